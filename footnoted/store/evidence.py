"""What a run has read. A text is stored once, under its hash, however many runs read it."""

import json
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from sqlalchemy import Connection, Row, bindparam, select

from footnoted.errors import NotFound
from footnoted.models.evidence import Document, Passage, Source, locate
from footnoted.store.database import Database
from footnoted.store.events import lock_run
from footnoted.store.holding import obeys_holds
from footnoted.store.schema import digest, snapshots, sources
from footnoted.text.outline import passage_of

# These are built once, since they are made for every page that is read.
_OF_RUN = sources.c.run_key == bindparam("run")
_SOURCES = select(sources).where(_OF_RUN, sources.c.url_digest == bindparam("url"))
_DOCUMENTS = (
    select(sources, snapshots.c.text)
    .join(snapshots)
    .where(_OF_RUN, sources.c.url_digest.in_(bindparam("urls")), sources.c.is_current)
)
_RATE = sources.update().where(_OF_RUN, sources.c.url_digest == bindparam("url"))
# The shared lock stops another run's deletion from removing these texts before the commit.
_HELD_TEXTS = (
    select(snapshots.c.name)
    .where(snapshots.c.name.in_(bindparam("names")))
    .order_by(snapshots.c.name)
    .with_for_update(read=True)
)


@obeys_holds
class Evidence:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, key: str, documents: Sequence[Document], *, replaces: bool = False) -> None:
        """Keep each text, and for each URL the highest relevance that it has been given.

        A URL's first text stays its current one, except that a page replaces an excerpt.
        With `replaces`, the new text is current. Passages of its other texts stay readable.
        """
        if not documents:
            return
        with self._database.write() as connection:
            lock_run(connection, key)
            self._keep_texts(connection, {doc.snapshot: doc.text for doc in documents})
            for document in documents:
                _add_source(connection, key, document, replaces)

    def copy(self, old: str, new: str, snapshots: Collection[str] | None = None) -> list[str]:
        """Copy the sources of run `old` to run `new`, and return their URLs.

        With `snapshots`, only those sources are copied, and their relevance is reset to 0 so that
        the new run ranks them again.
        """
        query = select(sources).where(sources.c.run_key == old)
        if snapshots is not None:
            query = query.where(sources.c.snapshot.in_(snapshots))
        with self._database.write() as connection:
            lock_run(connection, new)
            rows = connection.execute(query.with_for_update(read=True)).all()
            held = set(
                connection.scalars(select(sources.c.url_digest).where(sources.c.run_key == new))
            )
            changes = {"run_key": new} | ({} if snapshots is None else {"relevance": 0})
            if fresh := [row._asdict() | changes for row in rows if row.url_digest not in held]:
                connection.execute(sources.insert(), fresh)
        return [_source(row).url for row in rows]

    def documents(self, key: str, urls: Collection[str]) -> dict[str, Document]:
        """Return the current documents that the run holds for these URLs."""
        if not urls:
            return {}
        with self._database.read() as connection:
            rows = connection.execute(_DOCUMENTS, {"run": key, "urls": [*map(digest, urls)]}).all()
        found = (_document(row, row.text) for row in rows)
        return {document.source.url: document for document in found}

    def everything(self, key: str) -> list[Document]:
        """Return every document that the run has fetched, the most relevant first."""
        urls = [source.url for source, _ in self.sources(key)]
        held = self.documents(key, urls)
        return [held[url] for url in urls]

    def sources(self, key: str) -> list[tuple[Source, str]]:
        """Return each source with the name of its current snapshot, the most relevant first."""
        query = select(sources).where(sources.c.run_key == key, sources.c.is_current)
        with self._database.read() as connection:
            found = [(_source(row), row.snapshot) for row in connection.execute(query)]
        return sorted(found, key=lambda pair: (-pair[0].relevance, pair[0].url))

    def passages(self, key: str, ids: Iterable[str]) -> list[Passage]:
        """Return the passages in the order of `ids`.

        If several sources have the same text, a passage names the most credible of them.
        """
        places = [locate(passage_id) for passage_id in ids]
        held = self.by_snapshot(key, {snapshot for snapshot, _, _ in places})
        passages = []
        for snapshot, start, end in places:
            document = held.get(snapshot)
            if document is None or not 0 <= start <= end <= len(document.text):
                raise NotFound(f"The run has no passage {snapshot}-{start}-{end}.")
            passages.append(passage_of(document, start, end, snapshot))
        return passages

    def by_snapshot(self, key: str, names: set[str]) -> dict[str, Document]:
        if not names:
            return {}
        query = select(sources).where(sources.c.run_key == key, sources.c.snapshot.in_(names))
        with self._database.read() as connection:
            rows = sorted(connection.execute(query), key=_preference, reverse=True)
            best = {row.snapshot: row for row in rows}
            texts = connection.execute(select(snapshots).where(snapshots.c.name.in_(best)))
            return {name: _document(best[name], text) for name, text in texts}

    def _keep_texts(self, connection: Connection, texts: dict[str, str]) -> None:
        held = connection.scalars(_HELD_TEXTS, {"names": list(texts)})
        if missing := sorted(texts.keys() - set(held)):
            rows = [{"name": name, "text": texts[name].encode()} for name in missing]
            connection.execute(self._database.insert(snapshots).on_conflict_do_nothing(), rows)


def _add_source(connection: Connection, key: str, document: Document, replaces: bool) -> None:
    source, name = document.source, digest(document.source.url)
    rows = connection.execute(_SOURCES, {"run": key, "url": name}).all()
    current = next((row for row in rows if row.is_current), None)
    relevance = max(source.relevance, current.relevance if current else 0)
    if current and relevance > current.relevance:
        connection.execute(_RATE, {"run": key, "url": name, "relevance": relevance})
    if current and (replaces or _source(current).form == "excerpt" != source.form):
        same_url = (sources.c.run_key == key) & (sources.c.url_digest == name)
        connection.execute(sources.update().where(same_url).values(is_current=False))
        connection.execute(
            sources.delete().where(same_url, sources.c.snapshot == document.snapshot)
        )
        current = None
    elif any(row.snapshot == document.snapshot for row in rows):
        return
    row = {
        "run_key": key,
        "url_digest": name,
        "snapshot": document.snapshot,
        "is_current": current is None,
        "relevance": relevance,
        "source": source.model_dump_json(exclude={"relevance"}),
        "page_starts": json.dumps(document.page_starts),
    }
    connection.execute(sources.insert(), row)


def _source(row: Row[Any]) -> Source:
    return Source.model_validate({**json.loads(row.source), "relevance": row.relevance})


def _document(row: Row[Any], text: bytes) -> Document:
    starts = json.loads(row.page_starts)
    return Document(source=_source(row), text=text.decode(), page_starts=starts)


def _preference(row: Row[Any]) -> tuple[float, str]:
    """Return a sort key, lowest for the most credible source. The URL breaks ties consistently."""
    source = _source(row)
    return -source.credibility, source.url
