"""The run's record of the given sources that it has read."""

from collections.abc import Sequence
from pathlib import Path

from footnoted.models.evidence import Document
from footnoted.models.research import Given
from footnoted.models.steps import PlanStep, Step
from footnoted.reasoning.given import meant_exchange, openings, sources_of
from footnoted.reasoning.reading import reading_tokens
from footnoted.store import Store
from footnoted.store.uploads import upload_id

_FOR_OPENINGS = 1 / 4  # of what a researcher reads in one turn


def keep_given(store: Store, step: Step, read: Sequence[Document]) -> list[Document]:
    """Record the sources just read, and the earlier ones that a follow-up means. Returns all."""
    key, urls = step.job.key, [document.source.url for document in read]
    if (meant := meant_exchange(step)) and meant.key:
        snapshots = {
            source.url: snapshot
            for source, snapshot in store.evidence.sources(meant.key)
            if any(_is_address_of(given, source.url) for given in meant.sources)
        }
        store.evidence.copy(meant.key, key, list(snapshots.values()))
        urls += snapshots
    store.artifacts.put(key, Given(urls=urls))
    return given_documents(store, step)


def given_urls(store: Store, step: Step) -> list[str]:
    if not sources_of(step):
        return []
    # An attempt that was cut off may have left a record too.
    key = step.job.key
    records = store.artifacts.many(key, store.artifacts.names(key, Given), Given)
    return list(dict.fromkeys(url for record in records for url in record.urls))


def given_documents(store: Store, step: Step) -> list[Document]:
    urls = given_urls(store, step)
    held = store.evidence.documents(step.job.key, urls) if urls else {}
    return [held[url] for url in urls if url in held]


def with_openings(store: Store, step: PlanStep, context: int) -> PlanStep:
    room = round(reading_tokens(step.job, context) * _FOR_OPENINGS)
    return step.model_copy(update={"openings": openings(given_documents(store, step), room)})


def _is_address_of(source: str, url: str) -> bool:
    if id := upload_id(source):
        return url.startswith(f"file:uploads/{id}/")
    return url == (Path(source).as_uri() if Path(source).is_absolute() else source)
