"""Where a result goes: to the screen, a pipe or a file."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from footnoted.cli import terminal
from footnoted.errors import FootnotedError, UsageError
from footnoted.models.report import Report, Status
from footnoted.models.request import RunKind
from footnoted.render.export import export, format_of

READING_WIDTH = 100


class Output:
    """A result's destination. The file is checked at once, before a run spends anything.

    `kind` is None if the run exists already, and may be of any kind.
    """

    def __init__(self, as_json: bool, file: Path | None, kind: RunKind | None = "research") -> None:
        self._as_json = as_json
        self._file = file and file.expanduser()
        if self._file:
            self._format = _format(self._file, "json" if as_json else "md", kind)
            _check(self._file)

    def expect(self, kind: RunKind) -> None:
        """Refuse the file if a run of this kind can't be written in its format."""
        if self._file:
            _format(self._file, self._format, kind)

    def deliver(self, report: Report) -> None:
        if self._as_json:
            print(_json(report), flush=True)
        if report.result is None:
            return
        if self._file:
            self._save(report, self._file)
        elif not self._as_json:
            _print_markdown(report)

    def _save(self, report: Report, file: Path) -> None:
        content = export(report, self._format).content
        try:
            _write(file, content)
        except OSError as error:
            raise FootnotedError(
                f"Can't write {file}: {error.strerror}. "
                f"The report is kept: footnoted export {report.task_id} -o FILE"
            ) from None
        terminal.say(f"Saved {file}" + ("" if content else ", empty: the report has no sources"))
        if (table := report.metadata.table) and report.status is not Status.COMPLETED:
            ended = sum(row.has_ended for row in table.rows)
            terminal.say(
                f"Warning: the table is incomplete (status: {report.status.name.lower()}). "
                f"Rows finished: {ended:,} of {len(table.rows):,}."
            )


def exit_status(report: Report) -> int:
    if report.status is Status.COMPLETED:
        table = report.metadata.table
        is_empty = not table.has_values if table else report.metadata.outcome == "no_evidence"
        return terminal.NO_EVIDENCE if is_empty else 0
    return 0 if report.status in (Status.QUEUED, Status.RUNNING) else terminal.FAILED


def _format(file: Path, default: str, kind: RunKind | None) -> str:
    try:
        return format_of(file.suffix or default, kind)
    except UsageError as error:
        raise UsageError(f"-o: {error}") from None


def _write(file: Path, content: bytes) -> None:
    """Replace an existing file only with a complete one, so that a full disk can't destroy it."""
    if not file.is_file() or not os.access(file.resolve().parent, os.W_OK):
        # A new file, a device, a pipe or a file in a read-only folder is written directly.
        file.write_bytes(content)
        return
    target = file.resolve()
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".footnoted-") as folder:
        draft = Path(folder, target.name)
        draft.write_bytes(content)
        shutil.copymode(target, draft)
        draft.replace(target)


def _check(file: Path) -> None:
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


def _print_markdown(report: Report) -> None:
    if not sys.stdout.isatty():
        print(terminal.inert(report.result or "").rstrip("\n"), flush=True)
        return
    from rich.console import Console
    from rich.markdown import Markdown

    from footnoted.render.plain import for_reading

    console, text = Console(), terminal.inert(for_reading(report))
    width = min(console.width, READING_WIDTH)
    console.print()
    if (table := report.metadata.table) and table.rows:
        from footnoted.cli.table_output import print_table
        from footnoted.render.table.text import around_table

        head, text = around_table(text)
        console.print(Markdown(head, hyperlinks=False), "", width=width)
        print_table(console, table, report.metadata.language)
    console.print(Markdown(text, hyperlinks=False), width=width)
