"""The files of a folder, as a table's rows."""

import re
from pathlib import Path

from footnoted.models.columns import MAX_NAME_CHARACTERS, Row
from footnoted.models.evidence import Skipped
from footnoted.sources.folders.files import list_files


def folder_rows(roots: list[Path]) -> tuple[list[Row], list[Skipped]]:
    """Return a row for each document under these absolute paths, and the files that are left out.

    A row is named by its path within the folder. The number of rows is not limited here.
    """
    listing, rows = list_files(roots), []
    for file in listing.files.values():
        if is_storable(str(file.path)):
            rows.append(document_row(file.name, str(file.path)))
        else:
            listing.skip(file.path, "its name is not in UTF-8")
    return rows, listing.skipped


def is_storable(path: str) -> bool:
    """Python gives the bytes of a name that is not in UTF-8 as surrogates, which JSON refuses."""
    return not re.search("[\ud800-\udfff]", path)


def document_row(name: str, source: str) -> Row:
    """Make a row about one document. Nobody chose its name, so a long one is cut, not refused."""
    half = MAX_NAME_CHARACTERS // 2
    short = name if len(name) <= MAX_NAME_CHARACTERS else f"{name[: half - 1]}…{name[-half:]}"
    return Row(name=" ".join(short.split()), source=source)
