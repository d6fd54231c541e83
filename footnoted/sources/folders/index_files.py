"""The files of the folder indexes in a home, and their deletion."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from filelock import FileLock, Timeout

from footnoted.errors import Conflict

_WAIT_SECONDS = 10


def folder_of(home: Path) -> Path:
    return home / "indexes"


def parts_of(index: Path) -> list[Path]:
    """Return the index's file and SQLite's own beside it, for this version and any other."""
    name = index.name.partition("-")[0]
    return sorted(index.parent.glob(f"{name}-v*.sqlite*"), reverse=True)


def delete_files(index: Path) -> None:
    """Delete an index. The caller holds its lock."""
    for part in parts_of(index):
        part.unlink(missing_ok=True)


def delete_index(index: Path) -> None:
    try:
        with FileLock(index.with_suffix(".lock"), timeout=_WAIT_SECONDS):
            delete_files(index)
    except Timeout:
        raise Conflict(
            f"A run is writing the index {index}. When it has ended: footnoted delete-index FOLDER"
        ) from None


def delete_indexes(home: Path, folders: Sequence[Path] | None) -> int:
    """Delete the indexes that hold a file of these folders, or else all. Return their number."""
    urls = [folder.expanduser().resolve().as_uri() for folder in folders or ()]
    found = sorted(folder_of(home).glob("*.sqlite"))
    chosen = [index for index in found if not urls or _may_hold(index, urls)]
    for index in chosen:
        delete_index(index)
    return len(chosen)


def _may_hold(index: Path, urls: list[str]) -> bool:
    within = "SELECT 1 FROM files WHERE url = ? OR instr(url, ?) = 1"
    try:
        with closing(sqlite3.connect(index)) as db:
            return any(db.execute(within, [url, f"{url.rstrip('/')}/"]).fetchone() for url in urls)
    except sqlite3.DatabaseError:
        return True  # it can't be ruled out, and can be built again
