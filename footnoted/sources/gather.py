"""Queries in, documents out: the one door to the web and to folders."""

import asyncio
from collections.abc import Coroutine
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

from footnoted.models.evidence import Gathered
from footnoted.models.request import Job
from footnoted.settings import Settings
from footnoted.sources.choice import choose
from footnoted.sources.folders import Folders, OnIndex
from footnoted.sources.formats.content import one_line
from footnoted.sources.index import FolderIndex
from footnoted.sources.web import Web, WebRun
from footnoted.store import Store

# Nothing says when a run has ended. Forgetting a live one costs a look at the store and the disk.
_RUNS_REMEMBERED = 256


@dataclass(frozen=True)
class _Run:
    backends: list[str]
    web: WebRun
    folders: Folders | None


class Gatherer:
    """One for each worker, used from one event loop."""

    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings = settings
        self._store = store
        self._web: Web | None = None  # a worker that only reads folders never makes a client
        self._runs: dict[str, _Run] = {}  # the one used longest ago first

    async def aclose(self) -> None:
        for run in self._runs.values():
            if run.folders:
                run.folders.stop()
        if self._web:
            await self._web.aclose()

    async def gather(
        self, job: Job, queries: list[str], *, on_index: OnIndex | None = None
    ) -> Gathered:
        """Search and read. Raises `UsageError` if a chosen back end lacks its setting."""
        run = self._run(job)
        texts = list(dict.fromkeys(filter(None, map(one_line, queries))))
        if not texts:
            return Gathered()
        work: list[Coroutine[Any, Any, Gathered]] = []
        if run.backends:
            self._web = self._web or Web(self._settings, self._store)
            work.append(self._web.gather(run.web, job, run.backends, texts))
        if run.folders:
            work.insert(0, run.folders.gather(texts, on_index))
        parts = await asyncio.gather(*work)
        in_turn = chain.from_iterable(zip_longest(*(part.documents for part in parts)))
        return Gathered(
            documents=[document for document in in_turn if document],
            skipped=[skipped for part in parts for skipped in part.skipped],
            answered=any(part.answered for part in parts),
            warnings=list(dict.fromkeys(text for part in parts for text in part.warnings)),
        )

    def _run(self, job: Job) -> _Run:
        run = self._runs.pop(job.key, None)
        if run is None:
            choice = choose(job.scope, self._settings)
            index = FolderIndex(self._settings.home, choice.docs)
            run = _Run(choice.web, WebRun(), Folders(index) if choice.docs else None)
        self._runs[job.key] = run
        if len(self._runs) > _RUNS_REMEMBERED:
            del self._runs[next(iter(self._runs))]
        return run
