"""One run: follow it, read it, steer it or stop it."""

import asyncio
from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING

from pydantic import ValidationError

from footnoted.client import queues
from footnoted.client.backend import ClientBackend
from footnoted.client.monitor import Monitor, no_worker
from footnoted.errors import (
    Conflict,
    FootnotedError,
    NotFound,
    RunFailed,
    RunPaused,
    Unavailable,
    UsageError,
)
from footnoted.models.base import explain
from footnoted.models.control import PlanDecision, PlanReview, SubTaskEdit
from footnoted.models.event import Event, EventType
from footnoted.models.evidence import Passage
from footnoted.models.names import SignalName
from footnoted.models.plan_edit import edit_problem
from footnoted.models.report import Report, Status
from footnoted.models.request import KIND_NAMES
from footnoted.models.table import Table
from footnoted.store import RunRecord

if TYPE_CHECKING:
    from footnoted.temporal.replay.timeline import Span

# `report` waits this long for Temporal, and then returns what the store says.
STATUS_SECONDS = 10
# `pause` waits this long for a worker to confirm the pause.
PAUSE_SECONDS = 5
# `cancel` gives a worker this long to wind the workflow down, and then terminates the workflow.
CANCEL_SECONDS = 3
_PLAN_NEWS = (
    EventType.RESEARCH_PLAN_READY,
    EventType.RESEARCH_PLAN_UPDATED,
    EventType.RESEARCH_PLAN_APPROVED,
)


class Run:
    """A handle on one run. `ResearchClient` makes it, and it works while that client is open."""

    def __init__(
        self, backend: ClientBackend, record: RunRecord, *, repeated: bool = False
    ) -> None:
        self._backend = backend
        self._runs = backend.store.runs
        self._record = record
        self.job = record.job
        self.id = record.job.id
        self.task_queue = record.task_queue
        self.created_at = record.created_at
        # This is True if an earlier submission with the same idempotency key made the run.
        self.repeated = repeated
        self._monitor = Monitor(backend, record)

    def __repr__(self) -> str:
        return f"<Run {self.id}>"

    async def events(self, after: int = 0, *, through_pause: bool = False) -> AsyncIterator[Event]:
        """Yield every event numbered above `after`, as it happens, until the run ends or pauses."""
        async for status, last in self._monitor.heads():
            while after < last:
                read = partial(self._backend.store.events.after, self.job.key, after)
                page = await self._monitor.patiently(partial(asyncio.to_thread, read))
                if not page:
                    raise self._monitor.deleted()
                for event in page:
                    yield event
                after = page[-1].seq
            if status is Status.PAUSED and not through_pause:
                return

    async def past_events(
        self,
        types: Collection[EventType] = tuple(EventType),
        *,
        limit: int | None = None,
        offset: int = 0,
    ) -> list[Event]:
        """Return the events so far, oldest first, without waiting for more."""
        events = self._backend.store.events
        return await asyncio.to_thread(events.of_types, self.job.key, types, limit, offset)

    async def result(self) -> Report:
        """Wait for the report. Raises `RunFailed` if there will be none, or `RunPaused`."""
        async for status, _ in self._monitor.heads():
            if status is Status.PAUSED:
                break
        report = await self._monitor.patiently(
            partial(asyncio.to_thread, self._runs.report, self.job.key)
        )
        if report.status is Status.COMPLETED:
            return report
        if report.status is Status.CANCELLED:
            raise RunFailed(f"The run {self.id} was cancelled.")
        if report.status.ended:
            raise RunFailed(f"The run {self.id} failed: {report.error}")
        raise RunPaused(
            f"The run is paused: {report.metadata.step}\n"
            f"Fix that, then go on with: footnoted resume {self.id}\n"
            f"Or end it with what it has: footnoted resume {self.id} --finish"
        )

    async def report(self) -> Report:
        """Return the run's report as it stands.

        Until the run ends, `metadata.step` says what it is doing or waiting for.
        """
        report = await asyncio.to_thread(self._runs.report, self.job.key)
        if report.status.ended:
            return report
        try:
            async with asyncio.timeout(STATUS_SECONDS):
                if self._backend.connected:
                    await self.reconcile()
                    report = await asyncio.to_thread(self._runs.report, self.job.key)
                active = report.status in (Status.QUEUED, Status.RUNNING)
                if not active or not await self._backend.lacks_worker(self.task_queue):
                    return report
            step = no_worker(self._record, report.metadata.step)
        except (TimeoutError, Unavailable):
            step = f"Temporal does not answer (last step: {report.metadata.step or 'none'})"
        metadata = report.metadata.model_copy(update={"step": step})
        return report.model_copy(update={"metadata": metadata})

    async def report_so_far(self) -> Report:
        """Return `report()`. A table that has no result yet is given with the rows that it has."""
        report = await self.report()
        if report.result is not None or not self.job.table:
            return report
        from footnoted.render.table.result import quoted_ids, unfinished_table
        from footnoted.tables.quoted import passages_in_batches

        table = await self.table()
        passages = passages_in_batches(self._backend.store, self.job.key, quoted_ids(table))
        return await asyncio.to_thread(unfinished_table, report, self.job, table, passages)

    async def passage(self, id: str) -> tuple[Passage, str]:
        """Return a passage that the run has read, and the whole stored text of its source."""
        evidence, key = self._backend.store.evidence, self.job.key
        (passage,) = await asyncio.to_thread(evidence.passages, key, [id])
        documents = await asyncio.to_thread(evidence.by_snapshot, key, {passage.snapshot})
        return passage, documents[passage.snapshot].text

    async def table(self, after: int | None = None) -> Table:
        """Return a table as it stands. With `after`, it has the rows changed since that event.

        Once the run has ended, it has all rows. Any that the run's end cut off is "waiting" again.
        """
        if not (spec := self.job.table):
            raise Conflict(f"The run {self.id} is {KIND_NAMES[self.job.kind]}, not a table.")
        read = partial(self._backend.store.tables.rows, self.job.key)
        if not (await self._monitor.status()).ended:
            rows = await asyncio.to_thread(read, after=after)
        elif table := (await asyncio.to_thread(self._runs.report, self.job.key)).metadata.table:
            return table
        else:
            rows = [
                row if row.has_ended else row.model_copy(update={"status": "waiting"})
                for row in await asyncio.to_thread(read)
            ]
        return Table(row_heading=spec.row_heading, columns=spec.columns, rows=rows)

    async def timeline(self) -> list["Span"]:
        """Return the run's steps with their attempts, time and cost.

        This works only for as long as Temporal keeps the run's history.
        """
        from footnoted.temporal.replay.histories import fetch
        from footnoted.temporal.replay.timeline import timeline

        histories = await fetch(await self._backend.temporal(), self._record)
        return await asyncio.to_thread(timeline, histories)

    async def plan_review(self) -> PlanReview:
        """Return the plan that was put up for review, and what has been said about it."""
        if news := await self.past_events(_PLAN_NEWS):
            return PlanReview.model_validate(news[-1].payload["review"])
        raise NotFound(self._no_plan)

    async def approve(self, version: int | None = None) -> PlanReview:
        """Approve the plan. With `version`, do so only if the plan is still at that version."""
        return await self._decide(PlanDecision(version=version))

    async def give_feedback(self, text: str, version: int | None = None) -> PlanReview:
        """Have the plan changed, and wait for its next version."""
        return await self._decide(PlanDecision(feedback=text, version=version))

    async def edit_plan(
        self, subtasks: Sequence[SubTaskEdit | Mapping[str, str]], version: int | None = None
    ) -> PlanReview:
        """Give the plan these sub-tasks, in this order. No model is asked.

        Each has the `id` of one in the plan, or the `name` of a new one. Either may have a new
        `name` or `objective`. The next version numbers them anew.
        """
        try:
            decision = PlanDecision.model_validate({"subtasks": subtasks or [], "version": version})
        except ValidationError as error:
            raise UsageError(explain(error)) from None
        return await self._decide(decision)

    async def pause(self, reason: str = "Paused.") -> None:
        """Start no further step until `resume`. Calls in flight finish."""
        if not await self.reconcile():
            raise await self._monitor.lost()
        before, (_, last) = await self._monitor.current(), await self._monitor.head()
        if before.status.ended or before.status is Status.PAUSED:
            state = "has ended" if before.status.ended else "is paused"
            raise Conflict(f"The run {self.id} {state} already.")
        # The client stores the pause itself, so that it shows at once, even with no worker alive.
        await asyncio.to_thread(self._runs.update, self.job.key, status=Status.PAUSED, step=reason)
        try:
            await (await self._backend.temporal()).signal(self._record, SignalName.PAUSE, reason)
        except FootnotedError:
            await asyncio.to_thread(
                self._runs.update, self.job.key, status=before.status, step=before.step
            )
            raise
        # The workflow records the pause too, so wait until it has. Otherwise its record could
        # arrive after a quick resume, and make the run look paused again.
        if not await self._backend.lacks_worker(self.task_queue):
            with suppress(TimeoutError):
                async with asyncio.timeout(PAUSE_SECONDS):
                    async for event in self.events(last, through_pause=True):
                        if event.type is EventType.WORKFLOW_PAUSED:
                            break

    async def resume(self, *, finish: bool = False) -> None:
        """Go on with an interrupted or paused run. One that has ended is left as it is.

        With `finish`, it starts no further research, and no outside fault holds it up again.

        The worker serves the run's whole queue, so any other interrupted runs of the client that
        submitted this run go on too.
        """
        if (await self._monitor.status()).ended:
            return
        self._monitor.served_since = datetime.now(UTC)
        # Nobody else will serve a queue that belonged to one client.
        if self._backend.brings_worker or queues.is_private(self.task_queue):
            await self._backend.serve(self.task_queue)
        if not await self.reconcile():
            raise await self._monitor.lost()
        status = await self._monitor.status()
        if status.ended:
            return
        self._backend.wait_for_on_close(self._record)
        if status is Status.PAUSED:
            # The client stores the status itself, so that no reader takes the old pause for a new
            # one.
            await asyncio.to_thread(
                self._runs.update, self.job.key, status=Status.RUNNING, step="resuming"
            )
        signal = SignalName.FINISH if finish else SignalName.RESUME
        await (await self._backend.temporal()).signal(self._record, signal)

    async def cancel(self, reason: str = "Cancelled.") -> None:
        """Stop the run for good, whether or not a worker is alive."""
        if not (await self._monitor.status()).ended:
            temporal = await self._backend.temporal()
            closed = not await temporal.is_open(self._record)
            if not closed:
                await temporal.cancel(self._record, reason)
                if not await self._backend.lacks_worker(self.task_queue):
                    closed = await temporal.closes_within(self._record, CANCEL_SECONDS)
            await asyncio.to_thread(self._runs.end, self.job.key, Status.CANCELLED, reason)
            self._backend.ended(self._record)
            if not closed:
                await temporal.terminate(self._record, reason)
        if await self._monitor.status() is not Status.CANCELLED:
            raise Conflict(f"The run {self.id} has ended already.")

    async def reconcile(self) -> bool:
        """Bring the store and Temporal back into agreement after a crash or a termination.

        Return False if the store says that the run is under way, but Temporal doesn't know it.
        """
        return await self._monitor.reconcile()

    async def _decide(self, decision: PlanDecision) -> PlanReview:
        try:
            review = await self.plan_review()
        except NotFound:
            raise UsageError(self._no_plan) from None
        is_current = decision.version in (None, review.version)
        if decision.approves and is_current and review.status == "approved":
            return review
        if (await self._monitor.status()).ended:
            raise Conflict(f"The run {self.id} has ended already.", code="run_ended")
        # The workflow checks this too, but a huge list would be too large to reach it.
        edits = decision.subtasks if is_current and review.status == "reviewing" else None
        if edits is not None and (problem := edit_problem(edits, review.plan, self.job)):
            raise problem
        temporal = await self._backend.temporal()
        # Temporal keeps a signal until a worker comes, but an update needs a live worker.
        ours = self._backend.worker_on(self.task_queue)
        if not ours and await self._backend.lacks_worker(self.task_queue):
            raise Unavailable(no_worker(self._record, None))
        return await temporal.decide(self._record, decision)

    @property
    def _no_plan(self) -> str:
        why = "has no plan yet" if self.job.review_plan else "did not ask for a review of its plan"
        return f"The run {self.id} {why}."
