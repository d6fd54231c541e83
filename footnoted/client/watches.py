"""One owner's watches, reached as `client.watches`."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any

from footnoted.client import queues
from footnoted.client.backend import ClientBackend, log
from footnoted.client.run import Run
from footnoted.errors import FootnotedError, NotFound, Unavailable
from footnoted.jobs.options import run_key
from footnoted.models.delivery import host_of
from footnoted.models.report import Status
from footnoted.models.request import ResearchRequest
from footnoted.models.watch import Check, Watch, WatchState
from footnoted.store import RunRecord
from footnoted.store.watches import WatchRecord
from footnoted.watches.intervals import interval_seconds, interval_text

if TYPE_CHECKING:
    from footnoted.temporal.schedules import Schedules

# Reading waits this long for Temporal, and then relies on the store alone.
_STATE_SECONDS = 5
_OF_THE_JOB = {"id", "query", "research_strategy", "max_cost", "max_tokens", "warnings"}
_OF_THE_RECORD = {"state", "created_at", "checks", "changes", "last_changed_at"}


class OwnerWatches:
    """Another owner's watch is `NotFound`."""

    def __init__(self, backend: ClientBackend, owner: str) -> None:
        self._backend, self._owner = backend, owner
        self._store, self._watches = backend.store, backend.store.watches

    async def add(
        self,
        question: str | ResearchRequest | None = None,
        *,
        every: str | timedelta = "1d",
        id: str | None = None,
        from_run: str | None = None,
        limit: int | None = None,
        **options: Any,
    ) -> Watch:
        """Ask a question on a schedule, or keep the report of `from_run` up to date.

        The options are those of `submit`. The checks are made by the workers on
        `settings.task_queue`. An owner who has `limit` watches gets `TooMany`.
        """
        from footnoted.watches.jobs import new_watch

        watch = await asyncio.to_thread(
            new_watch,
            self._store,
            self._backend.settings,
            question,
            options,
            id=id,
            owner=self._owner,
            every=interval_seconds(every),
            from_run=from_run,
            pins_services=self._backend.brings_worker,
        )
        await self._backend.temporal()
        # The store comes first, so a crash here leaves a watch that is listed as unscheduled.
        await asyncio.to_thread(self._watches.add, watch, limit)
        try:
            return await self._schedule(watch)
        except FootnotedError:
            # If Temporal has made the Schedule after all, that removes itself at its first check.
            await asyncio.to_thread(self._watches.remove, watch.job.key)
            raise

    async def list(self) -> Sequence[Watch]:
        """Return the watches, newest first. This never starts the embedded server."""
        return await self._current(await asyncio.to_thread(self._watches.newest, self._owner))

    async def get(self, id: str) -> Watch:
        return (await self._current([await self._named(id)]))[0]

    async def changes(self, id: str, *, limit: int = 20, offset: int = 0) -> Sequence[Check]:
        """Return the checks that found a change, newest first, for as long as they are kept."""
        watch = await self._named(id)
        return await asyncio.to_thread(self._watches.changes, watch.job.key, limit, offset)

    async def run(self, id: str) -> Run:
        """Start a check now, even if the watch is paused, or go on with one that has not ended.

        Its result has `metadata.check` and `metadata.diff`.
        """
        from footnoted.client.checks import claim, unfinished_check
        from footnoted.watches.jobs import check_id, job_of_check

        watch, backend = await self._named(id), self._backend
        if earlier := await unfinished_check(backend, watch):
            return await self._joined(earlier)
        queue = backend.task_queue if backend.brings_worker else watch.task_queue
        if backend.brings_worker:
            await backend.serve(queue)
        temporal, name = await backend.temporal(), check_id(watch)
        job = job_of_check(watch, name, run_key(name))
        record = await asyncio.to_thread(claim, self._store, watch, job, queue)
        if record.job.key != job.key:
            return await self._joined(record)
        await temporal.start(record)
        backend.wait_for_on_close(record)
        return Run(backend, record)

    async def pause(self, id: str) -> Watch:
        """Start no further check. One that is under way finishes."""
        watch = await self._named(id)
        state = await (await self._schedules()).pause(watch.schedule_id)
        return await self._with_state(watch.job.key, state)

    async def resume(self, id: str) -> Watch:
        """Check on schedule again. A Schedule that has gone from Temporal is made anew."""
        watch, schedules = await self._named(id), await self._schedules()
        if await schedules.unpause(watch.schedule_id, check_now=not watch.checks) == "active":
            return await self._with_state(watch.job.key, "active")
        return await self._schedule(watch)

    async def remove(self, id: str) -> None:
        """Delete the watch and its Schedule, and stop a check under way. Its reports are kept."""
        from footnoted.client.checks import stop, unfinished_check

        watch = await self._named(id)
        await (await self._schedules()).delete(watch.schedule_id)
        watch = await asyncio.to_thread(self._watches.remove, watch.job.key)
        if check := await unfinished_check(self._backend, watch):
            await stop(self._backend, check, "The watch was removed.")

    async def _named(self, id: str) -> WatchRecord:
        return await asyncio.to_thread(self._watches.named, self._owner, id)

    async def _schedules(self) -> "Schedules":
        from footnoted.temporal.schedules import Schedules

        return Schedules(await self._backend.temporal())

    async def _schedule(self, watch: WatchRecord) -> Watch:
        from footnoted.watches.jobs import check_id

        await (await self._schedules()).create(watch, check_id(watch))
        return await self._with_state(watch.job.key, "active")

    async def _joined(self, check: RunRecord) -> Run:
        run = Run(self._backend, check, repeated=True)
        is_served = queues.is_served(self._backend.settings.home, check.task_queue)
        if check.status is Status.PAUSED or not is_served:
            await run.resume()
        return run

    async def _current(self, watches: Sequence[WatchRecord]) -> Sequence[Watch]:
        """Take in what was done to the Schedules in Temporal, if that is running."""
        is_up = await asyncio.to_thread(self._is_temporal_up)
        try:
            if watches and is_up:
                async with asyncio.timeout(_STATE_SECONDS):
                    schedules = await self._schedules()
                    watches = await asyncio.gather(*(self._synced(w, schedules) for w in watches))
        except (FootnotedError, TimeoutError) as error:
            log.warning("The watches' states are as last stored. %s", str(error) or "It timed out.")
        return [await self._shown(watch) for watch in watches]

    def _is_temporal_up(self) -> bool:
        from footnoted.temporal.embedded.server import Server
        from footnoted.temporal.variables import is_embedded

        server = Server(self._backend.settings.home.expanduser().resolve() / "temporal")
        return bool(self._backend.connected or not is_embedded() or server.users())

    async def _synced(self, watch: WatchRecord, schedules: "Schedules") -> WatchRecord:
        if (state := await schedules.state(watch.schedule_id)) == watch.state:
            return watch
        return await asyncio.to_thread(self._watches.set_state, watch.job.key, state)

    async def _with_state(self, key: str, state: WatchState) -> Watch:
        return await self._shown(await asyncio.to_thread(self._watches.set_state, key, state))

    async def _shown(self, watch: WatchRecord) -> Watch:
        view = await asyncio.to_thread(self._view, watch)
        check = await asyncio.to_thread(self._run, watch.checking)
        if check is None or check.status.ended:
            return view
        state = "paused" if check.status is Status.PAUSED else "running"
        with suppress(Unavailable):
            if state == "running" and await self._backend.lacks_worker(check.task_queue):
                state = "interrupted"
        return view.model_copy(update={"checking": check.job.id, "check_state": state})

    def _view(self, watch: WatchRecord) -> Watch:
        job, last = watch.job, watch.last_check
        report = self._run(watch.report.key) if watch.report else None
        changes = self._watches.changes(job.key, 1)
        return Watch(
            **job.model_dump(include=_OF_THE_JOB),
            **watch.model_dump(include=_OF_THE_RECORD),
            every=interval_text(watch.every),
            every_seconds=watch.every,
            webhook_host=watch.webhook and host_of(watch.webhook),
            schedule_id=watch.schedule_id,
            report=report and report.job.id,
            last_checked_at=last and last.started_at,
            last_outcome=last and last.outcome,
            last_error=last and last.error,
            last_change=next((c for c in changes if c.checked_at == watch.last_changed_at), None),
            next_check_at=_next_time(watch),
        )

    def _run(self, key: str | None) -> RunRecord | None:
        with suppress(NotFound):
            return self._store.runs.get(key) if key else None
        return None


def _next_time(watch: WatchRecord) -> datetime | None:
    if watch.state != "active":
        return None
    if watch.last_check is None:
        return watch.state_since
    since = max(watch.last_check.started_at, watch.state_since)
    return watch.last_due(since) + timedelta(seconds=watch.every)
