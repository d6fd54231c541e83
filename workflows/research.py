"""The workflow that answers one question: its input, and the review of its plan."""

from contextlib import suppress
from typing import Any

from temporalio import workflow
from temporalio.exceptions import ApplicationError

from footnoted.models.control import PauseState, PlanDecision, PlanReview
from footnoted.models.names import PatchName, QueryName, SignalName, UpdateName, WorkflowName
from footnoted.models.plan import Plan
from footnoted.models.report import Report
from footnoted.models.state import RunState
from workflows.legacy import research as legacy
from workflows.runtime.base import RunWorkflow
from workflows.runtime.inputs import resolve, state_from
from workflows.runtime.plan_review import PlanReviewer, no_plan
from workflows.stages.pipeline import research


@workflow.defn(name=WorkflowName.RESEARCH)
class ResearchWorkflow(RunWorkflow):
    def __init__(self) -> None:
        super().__init__()
        self._reviewer: PlanReviewer | None = None

    @workflow.run
    async def run(self, given: Any = None, *extra: Any) -> Report:
        is_new = workflow.patched(PatchName.ANALYST)
        self._pause.take_charge(None)
        state = state_from(given, RunState) or await resolve(given, extra, self._pause)
        context = self._begin(state)
        self._reviewer = reviewer = PlanReviewer(context)
        async with context.recording_failure():
            if not state.iterations:  # Otherwise the run has continued as new, and is open already.
                await self._open(context, "Research started")
            # A run of release 1 that has continued as new has a new history, but no notebooks.
            if is_new and (state.notebooks or not state.iterations):
                return await research(context, reviewer)
            return await legacy.research(context, reviewer)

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

    async def _announce_fault(self, paused: PauseState) -> None:
        """A watch's check is told too, or whoever follows it would wait in silence."""
        await super()._announce_fault(paused)
        parent = workflow.info().parent
        if parent and self._context and self._context.job.watch:
            with suppress(ApplicationError):  # The check may have been cancelled just now.
                check = workflow.get_external_workflow_handle(parent.workflow_id)
                await check.signal(SignalName.FAULT, paused)

    def _require_reviewer(self) -> PlanReviewer:
        if self._reviewer is None:
            raise no_plan()
        return self._reviewer
