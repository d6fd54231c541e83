"""Search a run's folders. Their index is updated once, for all the run's child workflows."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import date

from footnoted.documents.content import one_line
from footnoted.models.evidence import FileCounts, Gathered
from footnoted.sources.folders.files import Listing
from footnoted.sources.folders.index import FolderIndex, IndexProgress

OnIndex = Callable[[int, int], Awaitable[None]]

_REPORT_SECONDS = 0.5
# The list of skipped files is capped because it is sent in events and in the result.
_MAX_SKIPPED = 100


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
        self, queries: list[str], since: date | None, on_index: OnIndex | None
    ) -> Gathered:
        state = await self._updated(on_index)
        documents = await asyncio.to_thread(self._index.search, queries, since)
        return state.model_copy(update={"documents": documents})

    async def _updated(self, on_index: OnIndex | None) -> Gathered:
        if self._update is None:
            progress = IndexProgress()
            work = asyncio.to_thread(lambda: self._describe(self._index.update(progress)))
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

    def _describe(self, listing: Listing) -> Gathered:
        warnings = []
        if listing.skipped:
            warnings.append(f"{_files(len(listing.skipped))} could not be read.")
        if len(listing.skipped) > _MAX_SKIPPED:
            warnings.append(f"Only the first {_MAX_SKIPPED} unreadable files are listed.")
        if others := listing.other_kinds:
            kinds = ", ".join(one_line(k) or "no extension" for k, _ in others.most_common(5))
            warnings.append(
                f"Left out {_files(others.total())} ({kinds}): "
                "only Markdown, text, HTML, PDF, DOCX, CSV and JSON Lines are read."
            )
        if not listing.files:
            roots = one_line(", ".join(map(str, self._index.roots)))
            warnings.append(f"There is no readable document in {roots}.")
        return Gathered(
            skipped=listing.skipped[:_MAX_SKIPPED],
            warnings=warnings,
            files=FileCounts(indexed=len(listing.files), unreadable=len(listing.skipped)),
            answered=any(root.exists() for root in self._index.roots),
        )


def _files(count: int) -> str:
    return "1 file" if count == 1 else f"{count:,} files"
