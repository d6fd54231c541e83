"""A full-text index of some folders, kept on disk and updated file by file. Its calls block."""

import hashlib
import inspect
import os
import re
import sqlite3
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from pathlib import Path

from filelock import FileLock, Timeout

from footnoted.documents.content import Unreadable
from footnoted.errors import FootnotedError
from footnoted.evidence.ranking import fuse
from footnoted.models.evidence import Document, Skipped
from footnoted.sources.folders.files import File, Listing, list_files, read_file
from footnoted.text import language
from footnoted.text import tokens as tokenizer
from footnoted.text.tokens import tokens

# Increase the version when the tables change, or when files are read differently.
_VERSION = 2
DOCUMENTS_PER_QUERY = 10
# A file is split into overlapping windows and ranked by its best one, so that a book with a single
# relevant page is still found.
_WINDOW, _OVERLAP = 400, 50  # tokens
# A window's rowid holds its file's id in the high bits, and its own number in these low bits.
_WINDOW_BITS = 24
_MAX_TERMS = 200
_COMMIT_SECONDS = 1.0
_SLICE = re.compile(r".{1,50000}\S{0,100}", re.DOTALL)

_SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS files (
    id INTEGER PRIMARY KEY, url TEXT UNIQUE NOT NULL, stamp TEXT NOT NULL,
    problem TEXT, published TEXT, document TEXT
);
CREATE VIRTUAL TABLE IF NOT EXISTS windows USING fts5(title, body, tokenize = 'ascii');
"""


@dataclass
class IndexProgress:
    """The progress of an update and its stop signal, shared with the indexing thread."""

    done: int = 0
    total: int = 0  # files that are new or changed
    stop: threading.Event = field(default_factory=threading.Event)


class Stopped(Exception):
    pass


class FolderIndex:
    """Each set of paths has its own index file, so a word's rarity is judged within that set."""

    def __init__(self, home: Path, paths: list[str]) -> None:
        self.roots = sorted({Path(path).expanduser().resolve() for path in paths})
        name = hashlib.sha256(b"\0".join(map(os.fsencode, self.roots))).hexdigest()[:16]
        self.path = home / "indexes" / f"{name}-v{_VERSION}.sqlite"

    def update(self, progress: IndexProgress) -> Listing:
        """Index new and changed files. Return a listing whose `files` are the searchable ones."""
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._only_writer(progress.stop), self._connect() as db:
            db.executescript(_SCHEMA)
            listing = list_files(self.roots)
            known = dict(db.execute("SELECT url, stamp FROM files"))
            for url in known.keys() - listing.files.keys():
                _remove(db, url)
            changed = [url for url, file in listing.files.items() if known.get(url) != _stamp(file)]
            progress.total = len(changed)
            committed = time.monotonic()
            for url in changed:
                if progress.stop.is_set():
                    db.commit()
                    raise Stopped
                _remove(db, url)
                _add(db, url, listing.files[url])
                progress.done += 1
                if time.monotonic() - committed > _COMMIT_SECONDS:
                    db.commit()
                    committed = time.monotonic()
            db.commit()
            for url, problem in db.execute("SELECT url, problem FROM files WHERE problem NOTNULL"):
                del listing.files[url]
                listing.skipped.append(Skipped(url=url, reason=problem))
        return listing

    def search(self, queries: list[str], since: date | None = None) -> list[Document]:
        """Return the best files for each query, leaving out files dated before `since`."""
        with self._connect() as db:
            # The transaction gives a consistent view, even if another process updates the index.
            db.execute("BEGIN")
            ids = fuse(_best_files(db, query, since) for query in queries)
            rows = [db.execute("SELECT document FROM files WHERE id = ?", [n]) for n in ids]
            return [Document.model_validate_json(row.fetchone()[0]) for row in rows]

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=30)) as db:
                db.execute("PRAGMA synchronous = NORMAL")
                yield db
        except sqlite3.DatabaseError as error:
            raise FootnotedError(
                f"The folder index {self.path} can't be used: {error}. "
                "It is safe to delete, and is then built again."
            ) from error

    @contextmanager
    def _only_writer(self, stop: threading.Event) -> Iterator[None]:
        """Hold the index's write lock. A second writer waits, and then finds the work done."""
        lock = FileLock(self.path.with_suffix(".lock"))
        while not lock.is_locked:
            if stop.is_set():
                raise Stopped
            with suppress(Timeout):
                lock.acquire(timeout=0.2)
        try:
            yield
        finally:
            lock.release()


@cache
def _tokenizer_version() -> str:
    """Hash the tokenizer's source code, so that files are indexed again when it changes.

    Words that were indexed by a different tokenizer would silently fail to match.
    """
    # The `language` module is included because it holds the stop words.
    code = inspect.getsource(tokenizer) + inspect.getsource(language)
    return hashlib.sha256(code.encode()).hexdigest()[:8]


def _stamp(file: File) -> str:
    return f"{file.stamp}:{_tokenizer_version()}"


def _remove(db: sqlite3.Connection, url: str) -> None:
    if row := db.execute("SELECT id FROM files WHERE url = ?", [url]).fetchone():
        span = [row[0] << _WINDOW_BITS, (row[0] + 1) << _WINDOW_BITS]
        db.execute("DELETE FROM windows WHERE rowid >= ? AND rowid < ?", span)
        db.execute("DELETE FROM files WHERE id = ?", row)


def _add(db: sqlite3.Connection, url: str, file: File) -> None:
    insert = "INSERT INTO files (url, stamp, problem, published, document) VALUES (?, ?, ?, ?, ?)"
    try:
        document = read_file(file.path)
    except Unreadable as error:
        db.execute(insert, [url, _stamp(file), str(error), None, None])
        return
    published = document.source.published
    values = [url, _stamp(file), None, published and str(published), document.model_dump_json()]
    row = db.execute(insert, values).lastrowid or 0
    title, words = " ".join(tokens(document.source.title)), _words(document.text)
    starts = range(0, max(1, len(words) - _OVERLAP), _WINDOW - _OVERLAP)
    db.executemany(
        "INSERT INTO windows (rowid, title, body) VALUES (?, ?, ?)",
        (
            ((row << _WINDOW_BITS) + n, title, " ".join(words[start : start + _WINDOW]))
            for n, start in enumerate(starts)
        ),
    )


def _words(text: str) -> list[str]:
    """Tokenise the text in slices, since one regex call on a whole book blocks other threads."""
    return [sys.intern(word) for piece in _SLICE.finditer(text) for word in tokens(piece[0])]


def _best_files(db: sqlite3.Connection, query: str, since: date | None) -> list[int]:
    terms = list(dict.fromkeys(tokens(query)))[:_MAX_TERMS]
    if not terms:
        return []
    match = " OR ".join('"' + term.replace('"', '""') + '"' for term in terms)
    best: dict[int, None] = {}
    ranked = "SELECT rowid FROM windows WHERE windows MATCH ? ORDER BY bm25(windows, 2, 1), rowid"
    for (window,) in db.execute(ranked, [match]):
        file = window >> _WINDOW_BITS
        older = "SELECT 1 FROM files WHERE id = ? AND published < ?"
        if not (since and db.execute(older, [file, str(since)]).fetchone()):
            best[file] = None
        if len(best) == DOCUMENTS_PER_QUERY:
            break
    return list(best)
