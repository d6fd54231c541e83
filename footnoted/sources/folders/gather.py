"""Search a run's folders. Their index is updated once, for all the run's child workflows."""

import asyncio
import errno
import logging
import sqlite3
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import date

from footnoted.documents.content import one_line
from footnoted.models.evidence import Gathered
from footnoted.sources.folders.coverage import coverage
from footnoted.sources.folders.index import FolderIndex, IndexProgress, Stopped

OnIndex = Callable[[int, int], Awaitable[None]]

_REPORT_SECONDS = 0.5
_FULL = {errno.ENOSPC, errno.EDQUOT}
_PASSING = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_IOERR", "SQLITE_NOMEM")
_UNWRITABLE = ("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM")

log = logging.getLogger(__name__)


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
        """Search the folders. A fault of theirs or of their index gives `answered=False`."""
        state = await self._updated(question, on_index)

        def search() -> Gathered:
            return state.model_copy(update={"documents": self._index.search(queries, since)})

        found = await asyncio.to_thread(self._guarded, search) if state.answered else state
        if not found.answered and self._update and self._update.task.done():
            self._update = None  # so that the next search looks at the folders again
        return found

    def _guarded(self, work: Callable[[], Gathered]) -> Gathered:
        """Do work that uses only the index, so that any error is the index's own."""
        try:
            return work()
        except Stopped:
            raise
        except Exception as error:  # Damaged rows can raise an error of any type.
            log.debug("The folder index failed", exc_info=True)
            problem, needs_person = _fault(self._index, error.__cause__ or error)
            return Gathered(
                answered=False, problem=problem, needs_person=needs_person, warnings=[problem]
            )

    def _state(self, question: str, progress: IndexProgress) -> Gathered:
        state = coverage(self._index.update(progress), self._index.roots, question)
        if state.answered:
            return state
        roots = one_line(", ".join(map(str, self._index.roots)))
        problem = f"There is nothing at {roots}, so put the documents back there."
        return state.model_copy(update={"problem": problem, "needs_person": True})

    async def _updated(self, question: str, on_index: OnIndex | None) -> Gathered:
        if self._update is None:
            progress = IndexProgress()
            work = asyncio.to_thread(self._guarded, lambda: self._state(question, progress))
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


def _fault(index: FolderIndex, error: BaseException) -> tuple[str, bool]:
    """Return the cause with its remedy, and whether a person must mend it."""
    subject = f"The folder index {one_line(str(index.path))}"
    code = getattr(error, "sqlite_errorname", "")
    if code == "SQLITE_FULL" or (isinstance(error, OSError) and error.errno in _FULL):
        return f"{subject} can't be written because the disk is full, so free some space.", False
    if code.startswith(_PASSING):
        return f"{subject} can't be used now ({error}), so check its disk if this lasts.", False
    if code.startswith(_UNWRITABLE) or isinstance(error, OSError):
        remedy = "make its folder writable, or set FOOTNOTED_HOME to one that is"
        return f"{subject} can't be written, so {remedy}.", True
    cause = error if isinstance(error, sqlite3.Error) else type(error).__name__
    return f"{subject} is damaged ({cause}), so delete that file, which is then built again.", True
