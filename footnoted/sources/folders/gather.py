"""Search a run's folders. Their index is updated once, for all the run's child workflows."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import date

from footnoted.models.evidence import Gathered
from footnoted.sources.folders.coverage import coverage
from footnoted.sources.folders.index import FolderIndex, IndexProgress

OnIndex = Callable[[int, int], Awaitable[None]]

_REPORT_SECONDS = 0.5


@dataclass
class _Update:
    progress: IndexProgress
    task: asyncio.Task[Gathered]  # its result has every field filled in except `documents`
    waiting: int = 0


class Folders:
    def __init__(self, index: FolderIndex) -> None:
        self._index = index
        self._update: _Update | None = None

    def stop(self) -> None:
        """Stop indexing after the current file. The files indexed so far stay in the index."""
        if self._update:
            self._update.progress.stop.set()
            self._update.task.cancel()
            self._update = None

    async def gather(
        self, question: str, queries: list[str], since: date | None, on_index: OnIndex | None
    ) -> Gathered:
        state = await self._updated(question, on_index)
        documents = await asyncio.to_thread(self._index.search, queries, since)
        return state.model_copy(update={"documents": documents})

    async def _updated(self, question: str, on_index: OnIndex | None) -> Gathered:
        if self._update is None:
            progress = IndexProgress()
            index = self._index
            work = asyncio.to_thread(
                lambda: coverage(index.update(progress), index.roots, question)
            )
            self._update = _Update(progress, asyncio.create_task(work))
        else:
            on_index = None  # only the caller that started the update reports its progress
        update, reported = self._update, 0
        update.waiting += 1
        succeeded = False
        try:
            while not succeeded:
                finished, _ = await asyncio.wait([update.task], timeout=_REPORT_SECONDS)
                if on_index and update.progress.done > reported:
                    reported = update.progress.done
                    await on_index(reported, update.progress.total)
                if finished:
                    state, succeeded = update.task.result(), True
            return state
        finally:
            update.waiting -= 1
            if not succeeded and not update.waiting and self._update is update:
                self.stop()
