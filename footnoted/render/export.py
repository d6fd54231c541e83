"""A report as a file, in any of the formats that footnoted writes."""

import re
from typing import NamedTuple

from footnoted.errors import Conflict, UsageError
from footnoted.models.report import Report

FORMATS = {
    "md": "text/markdown; charset=utf-8",
    "html": "text/html; charset=utf-8",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "json": "application/json",
    "bib": "application/x-bibtex; charset=utf-8",
    "ris": "application/x-research-info-systems; charset=utf-8",
}
_OTHER_NAMES = {"markdown": "md", "txt": "md", "htm": "html", "bibtex": "bib"}


class Export(NamedTuple):
    content: bytes
    media_type: str
    filename: str  # ASCII, and safe in a header


def format_of(name: str) -> str:
    """Return the key of `FORMATS` for a format's name or a file's extension."""
    plain = name.strip().lower().removeprefix(".")
    if (format := _OTHER_NAMES.get(plain, plain)) in FORMATS:
        return format
    hint = " For a PDF, print the .html from a browser." * (plain == "pdf")
    *most, last = (f".{known}" for known in FORMATS)
    raise UsageError(f"can't write .{plain[:20]} files. Use {', '.join(most)} or {last}.{hint}")


def export(report: Report, format: str) -> Export:
    """Return the report as a file. A run that has no report can be exported only as JSON."""
    format = format_of(format)
    if report.result is None and format != "json":
        state = report.status.name.lower()
        raise Conflict(f"The run {report.task_id} has no report to export: it is {state}.")
    name = re.sub(r"[^\w-]", "-", report.task_id, flags=re.ASCII)
    return Export(_content(report, format), FORMATS[format], f"{name}.{format}")


def _content(report: Report, format: str) -> bytes:
    """Render the report, importing only the libraries that this format needs.

    The imports are late because `ask` loads this module to check its `-o` before it starts.
    """
    if format == "docx":
        from footnoted.render.word import docx

        return docx(report)
    if format == "html":
        from footnoted.render.html import document

        return document(report).encode()
    if format in ("bib", "ris"):
        from footnoted.render.bibliography import bibtex, ris

        return (bibtex if format == "bib" else ris)(report).encode()
    text = report.model_dump_json(indent=2) if format == "json" else report.result or ""
    return text.rstrip("\n").encode() + b"\n"
