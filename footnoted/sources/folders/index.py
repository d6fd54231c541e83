"""An index of the passages in some folders, kept on disk and updated file by file. It blocks."""

import hashlib
import json
import logging
import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

from filelock import FileLock, Timeout

from footnoted.documents.content import Unreadable
from footnoted.evidence.ranking import fuse
from footnoted.evidence.terms import index_text
from footnoted.models.evidence import Document, PassageTerms, Skipped, Source, TermIndex
from footnoted.sources.folders.files import File, Listing, list_files, read_file
from footnoted.sources.folders.index_files import delete_files, delete_index, folder_of, parts_of
from footnoted.text.tokens import tokens

# Increase the version when the tables change.
_VERSION = 3
DOCUMENTS_PER_QUERY = 10
# A file is ranked by its best window of consecutive terms, so that a book with a single relevant
# page is still found. A window spans a few passages, as an answer often does.
_WINDOW, _OVERLAP = 400, 50
# A window's rowid holds its file's id in the high bits, and its own number in these low bits.
_WINDOW_BITS = 24
_MAX_TERMS = 200
_COMMIT_SECONDS = 1.0
_UNFINISHED = 1  # the file's `user_version`, until its first update has ended
# SQLite has no error code of their own for these kinds of damage.
_SIGNS_OF_DAMAGE = ("no such ", "file format", "vtable constructor", "Could not decode")

_MAX_LOADED = 12_000_000  # characters, for all the folders that a worker searches
_loaded: dict[tuple[str, ...], Document] = {}  # from least to most recently used
_LOADING = threading.Lock()

log = logging.getLogger(__name__)

_SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS files (
    id INTEGER PRIMARY KEY, url TEXT UNIQUE NOT NULL, stamp TEXT NOT NULL,
    problem TEXT, published TEXT, language TEXT, is_partial INTEGER, source TEXT
);
CREATE INDEX IF NOT EXISTS files_by_language ON files (language);
CREATE TABLE IF NOT EXISTS texts (
    id INTEGER PRIMARY KEY, page_starts TEXT, passages TEXT, text TEXT
);
CREATE VIRTUAL TABLE IF NOT EXISTS windows USING fts5(names, terms, tokenize = 'ascii');
"""


@dataclass
class IndexProgress:
    """The progress of an update and its stop signal, shared with the indexing thread."""

    done: int = 0
    total: int = 0  # files that are new or changed
    stop: threading.Event = field(default_factory=threading.Event)


class Stopped(Exception):
    pass


class _Damaged(Exception):
    pass


class _Unfinished(Exception):
    """The index has never held all the files, so a search would silently miss some."""


class FolderIndex:
    """Each set of paths has its own index file, so a word's rarity is judged within that set."""

    def __init__(self, home: Path, paths: list[str]) -> None:
        self.roots = sorted({Path(path).expanduser().resolve() for path in paths})
        name = hashlib.sha256(b"\0".join(map(os.fsencode, self.roots))).hexdigest()[:16]
        self.path = folder_of(home) / f"{name}-v{_VERSION}.sqlite"

    def update(self, progress: IndexProgress) -> Listing:
        """Index new and changed files. Return a listing whose `files` are the searchable ones."""
        with self._only_writer(progress.stop):
            try:
                return self._update(progress)
            except _Damaged:
                return self._rebuild(progress)

    def search(self, queries: list[str], since: date | None = None) -> list[Document]:
        """Return the best files for each query, leaving out files dated before `since`.

        An index that has been damaged or deleted since its update is built again first.
        """
        with suppress(_Damaged, _Unfinished):
            return self._search(queries, since)
        progress = IndexProgress()
        with self._only_writer(progress.stop):
            try:
                self._update(progress)  # this is quick if another search has built it meanwhile
                return self._search(queries, since)
            except _Damaged:
                self._rebuild(progress)
                return self._search(queries, since)

    def exists(self) -> bool:
        return bool(parts_of(self.path))

    def delete(self) -> None:
        delete_index(self.path)

    def _rebuild(self, progress: IndexProgress) -> Listing:
        """Build the index from nothing, which is safe as it holds only what the files do."""
        log.warning("The folder index %s is damaged, and is built again.", self.path)
        delete_files(self.path)
        progress.done = 0
        return self._update(progress)

    def _update(self, progress: IndexProgress) -> Listing:
        with self._connect() as db:
            if not db.execute("SELECT 1 FROM sqlite_master").fetchall():
                db.execute(f"PRAGMA user_version = {_UNFINISHED}")
            db.executescript(_SCHEMA)
            self._delete_older_versions()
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
            db.execute("PRAGMA user_version = 0")
            db.commit()
            for url, problem in db.execute("SELECT url, problem FROM files WHERE problem NOTNULL"):
                del listing.files[url]
                listing.skipped.append(Skipped(url=url, reason=problem))
            partial = db.execute("SELECT source FROM files WHERE is_partial ORDER BY url")
            with _parsing_rows():
                listing.partly_read = [Source.model_validate_json(source) for (source,) in partial]
        return listing

    def _search(self, queries: list[str], since: date | None) -> list[Document]:
        if not self.path.exists():
            raise _Unfinished
        with self._connect() as db:
            # The transaction gives a consistent view, even if another process updates the index.
            db.execute("BEGIN")
            if db.execute("PRAGMA user_version").fetchone()[0] == _UNFINISHED:
                raise _Unfinished
            used = db.execute("SELECT DISTINCT language FROM files WHERE language NOTNULL")
            languages = [language for (language,) in used]
            ids = fuse(_best_files(db, query, languages, since) for query in queries)
            with _parsing_rows():
                return [_document(db, id) for id in ids]

    def _delete_older_versions(self) -> None:
        name = self.path.name.partition("-")[0]
        for version in range(1, _VERSION):
            for path in self.path.parent.glob(f"{name}-v{version}.*"):
                with suppress(OSError):  # On Windows, an older release may still have it open.
                    path.unlink()

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=30)) as db:
                db.execute("PRAGMA synchronous = NORMAL")
                yield db
        except sqlite3.DatabaseError as error:
            if _is_damage(error):
                raise _Damaged from error
            raise

    @contextmanager
    def _only_writer(self, stop: threading.Event) -> Iterator[None]:
        """Hold the index's write lock. A second writer waits, and then finds the work done."""
        lock = FileLock(self.path.with_suffix(".lock"))
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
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
def readers_version() -> str:
    """Hash the code that reads, splits and tokenises files, so that a change indexes them again.

    Words that were indexed by a different tokenizer would silently fail to match. Installing the
    `ocr` extra counts as a change.
    """
    package = Path(__file__).parents[2]
    patterns = [
        *("documents/**/*.py", "text/*.py"),
        *("models/evidence.py", "evidence/passages.py", "evidence/terms.py"),
    ]
    code = b"".join(p.read_bytes() for pattern in patterns for p in sorted(package.glob(pattern)))
    return hashlib.sha256(code).hexdigest()[:8] + "+ocr" * bool(find_spec("rapidocr"))


@contextmanager
def _parsing_rows() -> Iterator[None]:
    try:
        yield
    except (TypeError, ValueError) as error:
        raise _Damaged from error


def _is_damage(error: sqlite3.DatabaseError) -> bool:
    """Tell a file whose content is wrong or missing from one that is full, locked or forbidden."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    known = code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
    return known or any(sign in str(error) for sign in _SIGNS_OF_DAMAGE)


def _stamp(file: File) -> str:
    return f"{file.stamp}:{readers_version()}"


def _remove(db: sqlite3.Connection, url: str) -> None:
    if row := db.execute("SELECT id FROM files WHERE url = ?", [url]).fetchone():
        span = [row[0] << _WINDOW_BITS, (row[0] + 1) << _WINDOW_BITS]
        db.execute("DELETE FROM windows WHERE rowid >= ? AND rowid < ?", span)
        db.execute("DELETE FROM texts WHERE id = ?", row)
        db.execute("DELETE FROM files WHERE id = ?", row)


def _add(db: sqlite3.Connection, url: str, file: File) -> None:
    insert = "INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)"
    try:
        document = read_file(file.path, file.name)
    except Unreadable as error:
        db.execute(insert, [url, _stamp(file), str(error), None, None, None, None])
        return
    source, language = document.source, document.source.language
    parts = index_text(document.text, document.page_starts, language)
    published, partial = source.published and str(source.published), bool(source.unread)
    values = [url, _stamp(file), None, published, language, partial, source.model_dump_json()]
    id = db.execute(insert, values).lastrowid or 0
    passages = json.dumps(parts, ensure_ascii=False)
    held = [id, json.dumps(document.page_starts), passages, document.text]
    db.execute("INSERT INTO texts VALUES (?, ?, ?, ?)", held)
    names = " ".join(tokens(source.names, language))
    db.executemany(
        "INSERT INTO windows (rowid, names, terms) VALUES (?, ?, ?)",
        (
            (rowid, names, window)
            for rowid, window in enumerate(_windows(source, parts), id << _WINDOW_BITS)
        ),
    )


def _windows(source: Source, parts: list[PassageTerms]) -> Iterator[str]:
    """Yield the terms of the card and the passages, in overlapping windows."""
    terms = tokens(" ".join(f"{label} {value}" for label, value in source.details), source.language)
    for part in parts:
        terms += part.terms.split()
        while len(terms) > _WINDOW:
            yield " ".join(terms[:_WINDOW])
            del terms[: _WINDOW - _OVERLAP]
    yield " ".join(terms)


def _document(db: sqlite3.Connection, id: int) -> Document:
    """Return a file's document, from memory if a recent search has loaded this version of it."""
    version = db.execute("SELECT url, stamp, source FROM files WHERE id = ?", [id]).fetchone()
    with _LOADING:
        document = _loaded.pop(version, None) or _load(db, id)
        _loaded[version] = document
        while len(_loaded) > 1 and sum(len(d.text) + 5000 for d in _loaded.values()) > _MAX_LOADED:
            del _loaded[next(iter(_loaded))]
    return document


def _load(db: sqlite3.Connection, id: int) -> Document:
    held = "SELECT source, page_starts, passages, text FROM files NATURAL JOIN texts WHERE id = ?"
    source, page_starts, passages, text = db.execute(held, [id]).fetchone()
    document = Document(
        source=Source.model_validate_json(source),
        text=text,
        page_starts=json.loads(page_starts),
        indexed=TermIndex([PassageTerms(*part) for part in json.loads(passages)]),
    )
    _ = document.snapshot  # The hash is worked out here, so that each search's copy has it.
    return document


def _best_files(
    db: sqlite3.Connection, query: str, languages: list[str], since: date | None
) -> list[int]:
    """Search for the query's words as each of the files' languages stems them."""
    stems = zip(*(tokens(query, language) for language in languages), strict=True)
    terms = list(dict.fromkeys(chain.from_iterable(stems)))[:_MAX_TERMS]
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
