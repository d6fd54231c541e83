"""The workflow that answers one question: its input, its signals and its record in the store."""

import asyncio
from typing import Any

from temporalio import workflow

from activities.archive import Archive
from footnoted.models.control import PauseState, PlanDecision, PlanReview, RunStatus
from footnoted.models.event import EventType
from footnoted.models.names import PatchName, QueryName, SignalName, UpdateName, WorkflowName
from footnoted.models.plan import Plan
from footnoted.models.report import Report, Status
from footnoted.models.state import RunState, SessionContext
from workflows.legacy import research as legacy
from workflows.runtime.context import RunContext
from workflows.runtime.inputs import resolve, state_from
from workflows.runtime.pause import PauseControl
from workflows.runtime.plan_review import PlanReviewer, no_plan
from workflows.runtime.steps import event, execute_local
from workflows.stages.pipeline import research


@workflow.defn(name=WorkflowName.RESEARCH)
class ResearchWorkflow:
    def __init__(self) -> None:
        self._pause = PauseControl(self._announce_fault)
        self._context: RunContext | None = None
        self._reviewer: PlanReviewer | None = None
        self._announcing = asyncio.Lock()  # It keeps the start, pauses and resumes in their order.

    @workflow.run
    async def run(self, given: Any = None, *extra: Any) -> Report:
        is_new = workflow.patched(PatchName.ANALYST)
        self._pause.take_charge(None)
        state = state_from(given) or await resolve(given, extra, self._pause)
        self._pause.take_charge(state.job.on_fault)
        self._context = context = self._make_context(state)
        self._reviewer = reviewer = PlanReviewer(context)
        async with context.recording_failure():
            if not state.iterations:  # Otherwise the run has continued as new, and is open already.
                await self._open(context)
            # A run of release 1 that has continued as new has a new history, but no notebooks.
            if is_new and (state.notebooks or not state.iterations):
                return await research(context, reviewer)
            return await legacy.research(context, reviewer)

    @workflow.signal(name=SignalName.PAUSE)
    async def pause(self, reason: str = "") -> None:
        """No further step starts until `resume`. Calls in flight finish."""
        if self._pause.state.reason is None:
            self._pause.state = self._pause.state.model_copy(update={"reason": reason or "Paused."})
            await self._announce_if_paused(fault=False)

    @workflow.signal(name=SignalName.RESUME)
    async def resume(self) -> None:
        await self._resume(finish=False)

    @workflow.signal(name=SignalName.FINISH)
    async def finish(self) -> None:
        """Go on, but start no further research, and wait out no fault of an outside service."""
        await self._resume(finish=True)

    @workflow.signal(name=SignalName.FAULT)
    async def fault(self, paused: PauseState) -> None:
        """A child has met a lasting fault."""
        await self._pause.fault(paused)

    @workflow.query(name=QueryName.STATUS)
    def status(self) -> RunStatus:
        """The run's status, its current step, and why it is paused if it is."""
        if self._context is None:
            return RunStatus(status=Status.QUEUED, step="starting")
        return self._context.status

    @workflow.query(name=QueryName.PLAN)
    def plan(self) -> Plan | None:
        """The plan so far, or the one that waits for approval."""
        if self._context is None:
            return None
        state = self._context.state
        return state.plan or (state.plan_review.plan if state.plan_review else None)

    @workflow.update(name=UpdateName.REVIEW_PLAN)
    async def review_plan(self, decision: PlanDecision) -> PlanReview:
        return await self._require_reviewer().decide(decision)

    @review_plan.validator
    def _validate_decision(self, decision: PlanDecision) -> None:
        self._require_reviewer().validate(decision)

    def _make_context(self, state: RunState) -> RunContext:
        # A signal may have arrived before this. It is then newer than the pause in the input.
        signalled = self._pause.state
        reason = state.hold.reason if signalled == PauseState() else signalled.reason
        resumes = state.hold.resumes + signalled.resumes
        finish = state.hold.finish or signalled.finish
        self._pause.state = PauseState(reason=reason, resumes=resumes, finish=finish)
        return RunContext(state, self._pause)

    async def _open(self, context: RunContext) -> None:
        """Mark the run as started, and load what its session knows."""
        async with self._announcing:
            opened = await execute_local(Archive.open, context.job)
            context.state.memory = SessionContext(**opened.model_dump(exclude={"job"}))
            context.job = context.state.job = opened.job or context.job
            started = event(EventType.WORKFLOW_STARTED, "Research started")
            await context.announce(started, status=Status.RUNNING)
        await self._announce_if_paused(fault=False)

    async def _resume(self, *, finish: bool) -> None:
        # A step that is waiting already learns from this event that the run is to finish.
        if (self._pause.resume(finish=finish) or finish) and self._context:
            async with self._announcing:
                await self._context.announce_resumed()

    def _require_reviewer(self) -> PlanReviewer:
        if self._reviewer is None:
            raise no_plan()
        return self._reviewer

    async def _announce_fault(self, paused: PauseState) -> None:
        await self._announce_if_paused(fault=True)

    async def _announce_if_paused(self, *, fault: bool) -> None:
        if self._context:
            self._context.show_status()  # This does not wait for the store, which may be away.
        async with self._announcing:
            reason = self._pause.state.reason
            if self._context and reason is not None:
                await self._context.announce_paused(reason, fault=fault)
