"""The files of a folder, as a table's rows."""

from pathlib import Path

from footnoted.models.columns import MAX_NAME_CHARACTERS, Row
from footnoted.models.evidence import Skipped
from footnoted.sources.folders.files import list_files


def folder_rows(roots: list[Path]) -> tuple[list[Row], list[Skipped]]:
    """Return a row for each document under these absolute paths, and the files that are left out.

    A row is named by its path within the folder. The number of rows is not limited here.
    """
    listing = list_files(roots)
    files = listing.files.values()
    return [document_row(file.name, str(file.path)) for file in files], listing.skipped


def document_row(name: str, source: str) -> Row:
    """Make a row about one document. Nobody chose its name, so a long one is cut, not refused."""
    half = MAX_NAME_CHARACTERS // 2
    short = name if len(name) <= MAX_NAME_CHARACTERS else f"{name[: half - 1]}…{name[-half:]}"
    return Row(name=" ".join(short.split()), source=source)
