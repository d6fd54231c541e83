"""Turn queries into documents. This is the entry point for searching the web and folders."""

import asyncio
from collections.abc import Coroutine, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

from footnoted.documents.content import one_line
from footnoted.errors import UsageError
from footnoted.evidence.identity import work_key
from footnoted.models.evidence import Document, Gathered
from footnoted.models.request import Job
from footnoted.settings import Settings
from footnoted.sources.choice import choose
from footnoted.sources.folders.gather import Folders, OnIndex
from footnoted.sources.folders.index import FolderIndex
from footnoted.sources.given import GivenReader
from footnoted.sources.web.failures import soonest
from footnoted.sources.web.gather import Web
from footnoted.sources.web.retries import OnWait
from footnoted.sources.web.run import WebRun
from footnoted.store import Store

# The gatherer is not told when a run ends, so it remembers only the most recent runs. Forgetting a
# live run is harmless: its pages and files are looked up again in the store and on disk.
_RUNS_REMEMBERED = 256


@dataclass(frozen=True)
class _Run:
    web: WebRun
    folders: Folders | None


class Gatherer:
    """Gathers documents for all of a worker's runs. Use it from one event loop only."""

    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings = settings
        self._store = store
        self._web: Web | None = None  # a worker that only reads folders never makes a client
        self._runs: dict[str, _Run] = {}  # ordered from least to most recently used

    async def aclose(self) -> None:
        for run in self._runs.values():
            if run.folders:
                run.folders.stop()
        if self._web:
            await self._web.aclose()

    async def gather(
        self,
        job: Job,
        queries: list[str],
        *,
        links: Sequence[str] = (),
        on_index: OnIndex | None = None,
        on_wait: OnWait | None = None,
    ) -> Gathered:
        """Search and read, and read `links` too if the run may use the web.

        If no back end answers, the result says why. `on_wait` is told when one is backed off.
        Raises `UsageError` if a chosen back end lacks its setting.
        """
        run = self._run(job)
        texts = _texts(queries)
        work: list[Coroutine[Any, Any, Gathered]] = []
        if run.folders and texts:
            work.append(run.folders.gather(job.query, texts, job.scope.since, on_index))
        if run.web.choice.web and texts:
            work.append(self._client().gather(run.web, texts, on_wait))
        searches = len(work)
        if run.web.choice.web and links:
            work.append(self._client().read(run.web, links))
        if not (parts := await asyncio.gather(*work)):
            return Gathered()
        in_turn = chain.from_iterable(zip_longest(*(part.documents for part in parts)))
        documents = _with_ratings(list(filter(None, in_turn)), run.web.choice.ratings.local)
        warnings = [text for part in parts for text in part.warnings]
        if job.scope.since and any(not document.source.published for document in documents):
            warnings.append(
                f"Sources with no date were kept, and may be older than {job.scope.since}."
            )
        gathered = Gathered(
            documents=documents,
            skipped=[skipped for part in parts for skipped in part.skipped],
            warnings=list(dict.fromkeys(warnings)),
            caveats=parts[0].caveats,
            files=parts[0].files,
        )
        if searches and not any(part.answered for part in parts[:searches]):
            return _unanswered(gathered, parts[:searches])
        return gathered

    def read_ahead(self, job: Job, queries: list[str]) -> None:
        """Begin on the web what `gather` will soon be asked for. That reports any fault."""
        with suppress(UsageError):
            run = self._run(job)
            if run.web.choice.web and (texts := _texts(queries)):
                self._client().read_ahead(run.web, texts)

    async def read_given(self, job: Job) -> Gathered:
        """Read and store the job's given sources, whatever else the run may search."""
        return await GivenReader(job, self._settings, self._store, self._client).read()

    def try_again(self, job: Job) -> None:
        """End the rest of the run's back ends, except for any wait that one of them asked for.

        A failed update of a folder's index is never remembered, so it is tried again in any case.
        """
        if run := self._runs.get(job.key):
            for health in run.web.health.values():
                health.end_rest()

    async def is_up(self, job: Job) -> bool:
        """Put one uncached query to the run's web back ends, and say whether any answers."""
        run = self._run(job)
        if not run.web.choice.web:
            return False
        return await self._client().is_up(run.web)

    def _client(self) -> Web:
        self._web = self._web or Web(self._settings)
        return self._web

    def _run(self, job: Job) -> _Run:
        run = self._runs.pop(job.key, None)
        if run is None:
            choice = choose(job.scope, self._settings)
            index = FolderIndex(self._settings.home, choice.docs)
            web = WebRun(job, choice, self._store, self._settings.cache_seconds)
            run = _Run(web, Folders(index) if choice.docs else None)
        self._runs[job.key] = run
        if len(self._runs) > _RUNS_REMEMBERED:
            del self._runs[next(iter(self._runs))]
        return run


def _texts(queries: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(one_line, queries))))


def _unanswered(gathered: Gathered, searches: Sequence[Gathered]) -> Gathered:
    passing = [search for search in searches if not search.needs_person]
    return gathered.model_copy(
        update={
            "answered": False,
            "problem": " ".join(search.problem for search in searches),
            "needs_person": not passing,
            "retry_after": soonest([search.retry_after for search in passing]),
        }
    )


def _with_ratings(documents: list[Document], local_rating: float) -> list[Document]:
    """Give local files their credibility rating, and mark every copy of a retracted paper."""
    retracted = {work_key(d.source) for d in documents if d.source.retracted}
    return [
        document.with_source(
            credibility=local_rating if source.form == "file" else source.credibility,
            retracted=work_key(source) in retracted,
        )
        for document in documents
        for source in [document.source]
    ]
