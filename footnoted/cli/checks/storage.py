"""Checks of the disk, the store, the cache and the folders. They block."""

import os
import secrets
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from pydantic import SecretStr

from footnoted.cli.checks import CheckWarning
from footnoted.errors import FootnotedError, UsageError
from footnoted.settings import Settings
from footnoted.sources.folders.files import list_files
from footnoted.sources.folders.index import FolderIndex
from footnoted.store import Store, open_redis_cache
from footnoted.store.database import Database

# A write must be larger than the slack in a file's last block, or a full disk would take it.
_TEST_BYTES = 64_000
# A run's pages and history may take tens of megabytes.
_FULL_MB, _NEARLY_FULL_MB = 20, 500
_FREE_SPACE = "Free some space there, or remove old runs with: footnoted prune"


def home(folder: Path) -> str:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder) as file:
            file.write(os.urandom(_TEST_BYTES))
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise UsageError(
            f"Can't write {folder}: {error.strerror}. Check that its disk has free space and can "
            "be written, or set FOOTNOTED_HOME."
        ) from None
    return f"{folder}, with {_free_megabytes(folder):,} MB free"


def _free_megabytes(folder: Path) -> int:
    """Return the free space, or raise an error if there is too little."""
    free = shutil.disk_usage(folder).free // 1_000_000
    if free < _NEARLY_FULL_MB:
        fault = FootnotedError if free < _FULL_MB else CheckWarning
        raise fault(f"The disk of {folder} has only {free} MB free. {_FREE_SPACE}")
    return free


def store(settings: Settings) -> str:
    with Store(Database.open(settings)) as opened:
        database = opened.database
        file = database.engine.dialect.name == "sqlite" and database.engine.url.database
        if file and (damage := _damage(Path(file))):
            raise FootnotedError(
                f"The store {file} is damaged: {damage}. Restore it from a backup, or move it "
                "away to begin a new one."
            )
        # With no Redis given, this cache is a table of the store. The entry expires at once.
        opened.cache.put("doctor", "tried", secrets.token_urlsafe(_TEST_BYTES), 1)
        if file and settings.database_url:
            _free_megabytes(Path(file).absolute().parent)
        return f"{database}, with {opened.runs.count():,} of your runs"


def _damage(file: Path) -> str | None:
    """Read every page of a SQLite file, and describe the first fault."""
    try:
        with closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=rw", uri=True)) as db:
            (found,) = db.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return str(error)
        raise FootnotedError(
            f"Can't read {file}: {error}. Check that its disk has free space, and can be written."
        ) from None
    return None if found == "ok" else str(found).splitlines()[-1]


def redis(url: SecretStr) -> str:
    with closing(open_redis_cache(url)) as cache:
        cache.put("doctor", "tried", "yes", 1)
        if cache.trouble:
            raise FootnotedError(f"{cache.trouble} Runs work meanwhile, with no cache.")
    return "It takes entries."


def indexes(home: Path) -> str | None:
    """Check every index, since `--docs` makes them for folders that no setting names."""
    if not (files := sorted(FolderIndex(home, []).path.parent.glob("*.sqlite"))):
        return None
    if damaged := [f"{file} ({damage})" for file in files if (damage := _damage(file))]:
        raise CheckWarning(
            f"Damaged: {', '.join(damaged)}. An index is safe to delete, and the next run that "
            "searches its folder builds it again."
        )
    return f"{len(files):,} checked, and none is damaged."


def folder(name: str) -> str:
    path = Path(name).expanduser().absolute()
    if not path.exists():
        raise UsageError(f"{path} does not exist. Check FOOTNOTED_DOCS.")
    listing = list_files([path])
    text = f"{path} has {len(listing.files):,} documents."
    if listing.skipped:
        first = listing.skipped[0]
        raise CheckWarning(
            f"{text} Left out: {len(listing.skipped):,}, as {first.url} ({first.reason})."
        )
    if not listing.files:
        raise CheckWarning(f"{path} has no document of a kind that can be read.")
    return text
