"""The workflow that answers one question: its input, its signals and its record in the store."""

import asyncio
from typing import Any

from temporalio import workflow

from activities.archive import Archive
from footnoted.models.control import PauseState, PlanDecision, PlanReview
from footnoted.models.event import EventType
from footnoted.models.names import PatchName, SignalName, UpdateName, WorkflowName
from footnoted.models.report import Report, Status
from footnoted.models.state import RunState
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
        state = state_from(given) or await resolve(given, extra, self._pause)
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
            resumes = self._pause.state.resumes
            self._pause.state = PauseState(reason=reason or "Paused.", resumes=resumes)
            await self._announce_if_paused(fault=False)

    @workflow.signal(name=SignalName.RESUME)
    async def resume(self) -> None:
        if self._pause.resume() and self._context:
            async with self._announcing:
                await self._context.announce_resumed()

    @workflow.signal(name=SignalName.FAULT)
    async def fault(self, paused: PauseState) -> None:
        """A child's call was refused, for a reason that a person must correct."""
        await self._pause.fault(paused)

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
        self._pause.state = PauseState(reason=reason, resumes=resumes)
        return RunContext(state, self._pause)

    async def _open(self, context: RunContext) -> None:
        """Mark the run as started, and load what its session knows."""
        async with self._announcing:
            context.state.memory = await execute_local(Archive.open, context.job)
            started = event(EventType.WORKFLOW_STARTED, "Research started")
            await context.announce(started, status=Status.RUNNING)
        await self._announce_if_paused(fault=False)

    def _require_reviewer(self) -> PlanReviewer:
        if self._reviewer is None:
            raise no_plan()
        return self._reviewer

    async def _announce_fault(self, paused: PauseState) -> None:
        await self._announce_if_paused(fault=True)

    async def _announce_if_paused(self, *, fault: bool) -> None:
        async with self._announcing:
            reason = self._pause.state.reason
            if self._context and reason is not None:
                await self._context.announce_paused(reason, fault=fault)
