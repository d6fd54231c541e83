"""Where a result goes: to the screen, a pipe or a file."""

import os
import re
import sys
from pathlib import Path

from footnoted.cli import terminal
from footnoted.errors import FootnotedError, UsageError
from footnoted.models.report import Report, Status

_MARKDOWN = (".md", ".markdown")
_NOT_WRITTEN = (".html", ".htm", ".docx", ".doc", ".pdf", ".bib", ".ris")
READING_WIDTH = 100


class Output:
    """The file is checked when this is made, which is before a run spends anything."""

    def __init__(self, as_json: bool, file: Path | None) -> None:
        self._as_json = as_json
        self._file = file and file.expanduser()
        if self._file:
            _check(self._file)

    def deliver(self, report: Report) -> None:
        if self._as_json:
            print(_json(report), flush=True)
        if report.result is None:
            return
        if self._file:
            self._save(report, self._file)
        elif not self._as_json:
            _print_markdown(terminal.inert(report.result))

    def _save(self, report: Report, file: Path) -> None:
        suffix = file.suffix.lower()
        as_json = suffix == ".json" or (self._as_json and suffix not in _MARKDOWN)
        text = _json(report) if as_json else (report.result or "").rstrip("\n")
        try:
            file.write_text(f"{text}\n", encoding="utf-8")
        except OSError as error:
            raise FootnotedError(
                f"Can't write {file}: {error.strerror}. "
                f"The report is kept: footnoted show {report.task_id}"
            ) from None
        terminal.say(f"Saved {file}")


def exit_status(report: Report) -> int:
    if report.status is Status.COMPLETED:
        return terminal.NO_EVIDENCE if report.metadata.outcome == "no_evidence" else 0
    return 0 if report.status in (Status.QUEUED, Status.RUNNING) else terminal.FAILED


def _check(file: Path) -> None:
    if file.suffix.lower() in _NOT_WRITTEN:
        raise UsageError(f"-o: can't write {file.suffix} files. Use .md or .json.")
    try:
        if file.is_dir():
            raise UsageError(f"-o: {file} is a folder. Name a file.")
        if not file.parent.is_dir():
            raise UsageError(f"-o: the folder {file.parent} does not exist.")
        if not os.access(file if file.exists() else file.parent, os.W_OK):
            raise UsageError(f"-o: you may not write {file}.")
    except OSError as error:
        raise UsageError(f"-o: can't write {file}: {error.strerror}.") from None


def _json(report: Report) -> str:
    return terminal.inert_json(report.model_dump_json(indent=2))


def _print_markdown(text: str) -> None:
    if not sys.stdout.isatty():
        print(text.rstrip("\n"), flush=True)
        return
    from rich.console import Console
    from rich.markdown import Markdown

    # Markdown would run the lines of the Sources block together.
    text = re.sub(r"\n(?=\[\d+\] )", "  \n", text)
    console = Console()
    console.print()
    console.print(Markdown(text, hyperlinks=False), width=min(console.width, READING_WIDTH))
