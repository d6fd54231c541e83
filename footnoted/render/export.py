"""A report as a file, in any of the formats that footnoted writes."""

import re
import unicodedata
from typing import NamedTuple
from urllib.parse import quote

from footnoted.errors import Conflict, UsageError
from footnoted.models.report import Report
from footnoted.models.request import RunKind
from footnoted.models.table import Table

FORMATS = {
    "md": "text/markdown; charset=utf-8",
    "html": "text/html; charset=utf-8",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "json": "application/json",
    "bib": "application/x-bibtex; charset=utf-8",
    "ris": "application/x-research-info-systems; charset=utf-8",
}
TABLE_FORMATS = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    **{name: media_type for name, media_type in FORMATS.items() if name != "docx"},
}
_ALL_FORMATS = FORMATS | TABLE_FORMATS
_OTHER_NAMES = {"markdown": "md", "txt": "md", "htm": "html", "bibtex": "bib"}
# File systems allow 255 bytes, and a browser adds to a name while it downloads and if it is taken.
_NAME_CHARACTERS, _NAME_BYTES = 80, 180
_NOT_IN_A_NAME = re.compile(r'[<>:"/\\|?*\s]+')
# Windows keeps these names for devices, whatever follows their first dot.
_DEVICE = re.compile(r"(?:con|conin\$|conout\$|prn|aux|nul|(?:com|lpt)[\d¹²³])(?= *(?:\.|$))", re.I)


class Export(NamedTuple):
    content: bytes
    media_type: str
    filename: str  # the report's title, as a name that every system accepts

    @property
    def disposition(self) -> str:
        """The header that names a download (RFC 6266), with an ASCII name for older clients."""
        stem, _, extension = self.filename.rpartition(".")
        unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", stem))
        plain = _stem(re.sub(r"[^\w .,()-]", " ", unaccented, flags=re.ASCII)) or "report"
        encoded = quote(self.filename, safe="")
        return f"attachment; filename=\"{plain}.{extension}\"; filename*=UTF-8''{encoded}"


def format_of(name: str, kind: RunKind | None = None) -> str:
    """Return a format's own name, for any of its names or a file's extension.

    With `kind`, the format must be one that such a run can be written in.
    """
    plain = name.strip().lower().removeprefix(".")
    fitting = _ALL_FORMATS if kind is None else TABLE_FORMATS if kind == "table" else FORMATS
    if (format := _OTHER_NAMES.get(plain, plain)) in fitting:
        return format
    *most, last = (f".{known}" for known in fitting)
    advice = f"Use {', '.join(most)} or {last}."
    if format in _ALL_FORMATS:
        subject = "a table can't" if kind == "table" else "only a table can"
        raise UsageError(f"{subject} be written as .{format}. {advice}")
    hint = " For a PDF, print the .html from a browser." * (plain == "pdf")
    raise UsageError(f"can't write .{plain[:20]} files. {advice}{hint}")


def export(report: Report, format: str) -> Export:
    """Return the report as a file. A run that has no report can be exported only as JSON."""
    if report.result is None and format_of(format) != "json":
        state = report.status.name.lower()
        raise Conflict(f"The run {report.task_id} has no report to export: it is {state}.")
    from footnoted.render.parsed import parse

    if report.metadata.table:
        format, name = format_of(format, "table"), _stem(report.query) or "table"
    else:
        format, name = format_of(format, "research"), _stem(parse(report).title) or "report"
    return Export(_content(report, format), _ALL_FORMATS[format], f"{name}.{format}")


def show_in_notebooks() -> None:
    """Have every `Report` display as the report. The renderer is loaded when one first does."""

    def display(report: Report) -> dict[str, str]:
        from footnoted.render.notebook import bundle

        return bundle(report)

    Report.display_with(display)


def _stem(title: str) -> str:
    """Return a title as a file's name without its extension, or nothing if none of it can be."""
    spaced = _NOT_IN_A_NAME.sub(" ", unicodedata.normalize("NFC", title))
    # Persian and Indic spellings need the joiners. Other invisible characters could hide a name.
    words = "".join(c for c in spaced if c.isprintable() or c in "\u200c\u200d").split()
    # A first dot would hide the file, and a first dash would make an option of its name.
    name = " ".join(words).lstrip(".-~ ")[:_NAME_CHARACTERS]
    name = name.encode()[:_NAME_BYTES].decode(errors="ignore").rstrip(". 。？…")
    return f"_{name}" if _DEVICE.match(name) else name


def _content(report: Report, format: str) -> bytes:
    """Render the report, importing only the libraries that this format needs.

    The imports are late because `ask` loads this module to check its `-o` before it starts.
    """
    if (table := report.metadata.table) and format in ("csv", "xlsx", "html"):
        return _table_content(report, table, format)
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


def _table_content(report: Report, table: Table, format: str) -> bytes:
    if format == "xlsx":
        from footnoted.render.table.workbook import workbook

        return workbook(report, table)
    if format == "html":
        from footnoted.render.table.page import document

        return document(report, table).encode()
    from footnoted.render.table.delimited import delimited

    return delimited(table, report.metadata.citations, report.metadata.language)
