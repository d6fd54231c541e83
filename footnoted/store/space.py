"""The disk space of a SQLite file: keeping some in reserve, and giving back what is unused."""

import os
import shutil
import sqlite3
from contextlib import suppress
from pathlib import Path

# The reserve grows with the store, between these sizes. The largest covers a write-ahead log that
# is waiting to be merged, and a deletion's own log.
_LEAST_RESERVE, _MOST_RESERVE = 512 * 1024, 8 * 1024 * 1024
# Even a reader needs this much, for the index of the write-ahead log.
_TO_OPEN = 64 * 1024
_LEFT_FREE = 2 * 1024 * 1024  # The embedded Temporal server needs room to delete too.
# A file with no more data than this is written anew in about a second.
QUICK_BYTES = 64 * 1024 * 1024
_FIRST_PAGES, _MOST_PAGES = 16, 4096
_INCREMENTAL = 2


class Reserve:
    """A file that only holds space. Deleting rows takes space before it frees any."""

    def __init__(self, database: Path) -> None:
        self._database = database
        self._path = database.with_name(f"{database.name}.reserve")

    def fill(self) -> None:
        """Grow the reserve as far as the disk allows, but never from its last free space."""
        with suppress(OSError):  # the store works without a reserve
            held = _size(self._path)
            wanted = min(max(_size(self._database), _LEAST_RESERVE), _MOST_RESERVE)
            if held >= wanted * 3 / 4:
                return
            free = shutil.disk_usage(self._path.parent).free
            # A little of the reserve matters more than anything else that could use the space.
            spare = max(free - _LEFT_FREE, min(free - 2 * _TO_OPEN, _LEAST_RESERVE - held))
            if spare > 0:
                with self._path.open("ab") as file:
                    # A file system that compresses would keep zeros in no space at all.
                    file.write(os.urandom(min(wanted - held, spare)))

    def give_to_open(self) -> bool:
        """Give up enough to open the store, if the disk is full. Return whether it was done."""
        with suppress(OSError):
            if (held := _size(self._path)) and shutil.disk_usage(self._path).free < _TO_OPEN:
                os.truncate(self._path, max(held - _TO_OPEN, 0))
                return True
        return False

    def give_up(self) -> None:
        with suppress(OSError):
            self._path.unlink()


def compact(db: sqlite3.Connection, file: Path, *, thorough: bool) -> bool:
    """Give the unused space back to the file system. Return whether all of it was.

    Writing the file anew also drops the stray copies that SQLite leaves when it moves rows between
    pages. That blocks other writers, so a large file is rewritten only if `thorough`.
    """
    empty_log(db)
    used = (_pragma(db, "page_count") - _pragma(db, "freelist_count")) * _pragma(db, "page_size")
    if (thorough or used <= QUICK_BYTES) and shutil.disk_usage(file).free > 2 * used:
        db.executescript("PRAGMA auto_vacuum=INCREMENTAL; VACUUM")
    elif _pragma(db, "auto_vacuum") == _INCREMENTAL:
        _shrink(db)
    else:
        return False
    return empty_log(db)


def empty_log(db: sqlite3.Connection) -> bool:
    """Merge the write-ahead log and cut it to nothing. Return False if a reader prevents that."""
    return not _pragma(db, "wal_checkpoint(TRUNCATE)")


def _shrink(db: sqlite3.Connection) -> None:
    """Cut off the free pages in growing steps, so that each makes room for the next one's log."""
    left, step = _pragma(db, "freelist_count"), _FIRST_PAGES
    while left > 0:
        db.executescript(f"PRAGMA incremental_vacuum({step})")
        if not empty_log(db):
            return
        left, step = left - step, min(step + step // 2, _MOST_PAGES)


def _pragma(db: sqlite3.Connection, name: str) -> int:
    return int(db.execute(f"PRAGMA {name}").fetchall()[0][0])


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0
