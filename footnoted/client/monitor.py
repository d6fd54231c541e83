"""Waiting for a run's news, and finding out why there is none."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from typing import Any, TypeVar

from footnoted.client import queues
from footnoted.client.backend import ClientBackend, Head, log
from footnoted.errors import (
    Conflict,
    FootnotedError,
    NotFound,
    RunFailed,
    StoreFault,
    coded,
)
from footnoted.models.event import EventType, NewEvent
from footnoted.models.report import Status
from footnoted.outages import Outage
from footnoted.store import RunRecord

T = TypeVar("T")
# Commands silence the client's log, as its news is in the events too. This news can't be.
_store_log = logging.getLogger("footnoted.store")

# A run with no new events is looked up in Temporal, at intervals that double from the first of
# these values up to the last.
FIRST_CHECK_SECONDS = 2
LAST_CHECK_SECONDS = 10
# A run's step begins with this while Temporal keeps trying workflow code that fails.
_STUCK = "Stuck, because the workflow's code keeps failing: "


class Monitor:
    def __init__(self, backend: ClientBackend, record: RunRecord) -> None:
        self._backend, self._runs, self._record = backend, backend.store.runs, record
        self.job, self.id, self.task_queue = record.job, record.job.id, record.task_queue
        self.served_since = record.created_at  # when the run's present worker took it up

    async def reconcile(self) -> bool:
        """Do the work of `Run.reconcile`."""
        temporal = await self._backend.temporal()
        found = await temporal.describe(self._record)
        if found is None:
            status = await self.status()
            if status is not Status.QUEUED:
                return status.ended
            try:
                # The process that stored the run died before it could start the workflow.
                await temporal.start(self._record)
            except Conflict as error:
                await asyncio.to_thread(self._runs.end, self.job.key, Status.FAILED, str(error))
                self._backend.ended(self._record)
        elif ending := await temporal.ending(found):
            await asyncio.to_thread(self._runs.end, self.job.key, *ending)
            self._backend.ended(self._record)
        else:
            await self._note_trouble(await temporal.trouble(found))
        return True

    async def _note_trouble(self, cause: str | None) -> None:
        """Keep the error of a stuck run as its step, where every reader sees it."""
        run = await self.current()
        step = _STUCK + cause if cause else "resuming" if is_stuck(run) else run.step
        if step != run.step and run.status is not Status.PAUSED:
            await asyncio.to_thread(self._runs.update, self.job.key, step=step)

    async def heads(self) -> AsyncIterator[Head]:
        """Yield the run's head now, and then each time that it changes, until the run has ended."""
        head = await self.patiently(self.head)
        yield head
        while not head[0].ended:
            head = await self.patiently(partial(self._next, head))
            yield head

    async def patiently(self, work: Callable[[], Awaitable[T]]) -> T:
        """Wait out a fault of the store, as the run's worker does."""
        outage = Outage()
        while True:
            try:
                return await work()
            except StoreFault as fault:
                if outage.since is None:
                    _store_log.warning("Waiting for the store. %s", fault)
                if (wait := outage.next_wait(self._backend.settings.fault_patience)) is None:
                    raise StoreFault(f"{fault}\n{self._how_to_go_on}") from None
                await asyncio.sleep(wait)

    async def _next(self, head: Head) -> Head:
        change = self._backend.changes.after(self.job.key, head)
        patience = FIRST_CHECK_SECONDS
        try:
            while True:
                worker = self._backend.worker_on(self.task_queue)
                awaited: list[asyncio.Future[Any]] = [change, worker] if worker else [change]
                await asyncio.wait(awaited, timeout=patience, return_when=asyncio.FIRST_COMPLETED)
                if change.done():
                    if moved := change.result():
                        return moved
                    raise self.deleted()
                if worker and worker.done():
                    raise FootnotedError(f"{worker.result()}\n{self._how_to_go_on}")
                await self._check(head[0])
                patience = min(patience * 2, LAST_CHECK_SECONDS)
        finally:
            change.cancel()

    async def _check(self, status: Status) -> None:
        """Find out why the run is quiet, so that nobody waits without being told."""
        from footnoted.temporal.executions import Unreachable

        if status is Status.RUNNING:
            # A store on a full disk can still be read, so only a write shows the fault.
            await asyncio.to_thread(self._runs.update, self.job.key)
        try:
            if not await self.reconcile():
                raise await self.lost()
            if status is not Status.PAUSED and await self._backend.lacks_worker(self.task_queue):
                await self._warn(no_worker(await self.current(), None), "no_worker")
            elif is_stuck(run := await self.current()):
                await self._tell_of_stuck(run)
        except Unreachable as error:
            if (await self._backend.temporal()).service.embedded:
                raise FootnotedError(f"{error}\n{self._how_to_go_on}") from error
            await self._warn(
                "Temporal does not answer. The run goes on when it does.", "no_temporal"
            )

    async def _tell_of_stuck(self, run: RunRecord) -> None:
        """Shared workers may be mended while we wait, but this client's own worker won't be."""
        if queues.is_private(self.task_queue) and self._backend.worker_on(self.task_queue):
            temporal = await self._backend.temporal()
            found = await temporal.describe(run)
            # An earlier error may be one that this worker's code no longer has.
            if found and await temporal.trouble(found, since=self.served_since):
                raise FootnotedError(f"{run.step}\n{self._how_to_go_on}")
        await self._warn(f"{run.step}\nThe run goes on once a worker has code that works.", "stuck")

    async def _warn(self, message: str, code: str) -> None:
        """Add a warning to the event log, where every reader sees it, once for each step."""
        key = f"waiting:{(await self.current()).step}:{message}"
        event = NewEvent(
            key=key,
            type=EventType.WARNING,
            message=message,
            payload={"passing": True, **coded(code)},
        )
        before = await self.head()
        await asyncio.to_thread(self._backend.store.events.append, self.job.key, [event])
        if await self.head() != before:
            log.warning("%s: %s", self.id, message, extra={"run": self.id})

    async def head(self) -> Head:
        heads = await asyncio.to_thread(self._runs.heads, [self.job.key])
        if not heads:
            raise self.deleted()
        return heads[self.job.key]

    async def status(self) -> Status:
        return (await self.head())[0]

    async def current(self) -> RunRecord:
        return await asyncio.to_thread(self._runs.get, self.job.key)

    async def lost(self) -> RunFailed:
        # The run is not marked as failed, because it may be intact on another server.
        address = (await self._backend.temporal()).service.address
        return RunFailed(
            f"Temporal at {address} has no workflow for the run {self.id}. Set TEMPORAL_ADDRESS "
            f"as it was when the run began, or give the run up with: footnoted cancel {self.id}"
        )

    def deleted(self) -> NotFound:
        return NotFound(f"The run {self.id} has been deleted.")

    @property
    def _how_to_go_on(self) -> str:
        return f"The work so far is kept. Go on with: footnoted resume {self.id}"


def is_stuck(run: RunRecord) -> bool:
    return not run.status.ended and (run.step or "").startswith(_STUCK)


def no_worker(run: RunRecord, step: str | None) -> str:
    """Return the message for a run that has no live worker."""
    state = f"No worker is alive (last step: {step})" if step else "No worker is alive"
    if queues.is_private(run.task_queue):
        return f"{state}. Go on with: footnoted resume {run.job.id}"
    return f"{state} on the task queue {run.task_queue}. Start one with: footnoted worker"
