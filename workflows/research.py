"""The workflow that answers one question."""

import asyncio
from typing import Any

from temporalio import workflow
from temporalio.exceptions import FailureError

from activities.archive import Archive
from activities.cache import Caching
from footnoted.models.caveat import Caveat
from footnoted.models.control import PauseState, PlanDecision, PlanReview
from footnoted.models.event import EventType
from footnoted.models.plan import Plan
from footnoted.models.report import Report, Status
from footnoted.models.state import RunState
from workflows import policies
from workflows.delegating import investigate
from workflows.desk import Desk
from workflows.drafting import Drafter, cite_enough
from workflows.forking import rework
from workflows.gate import Gate
from workflows.intake import dossier_from, resolve
from workflows.ledger import BUDGET_SPENT
from workflows.planning import Planner, no_plan
from workflows.reviewing import review
from workflows.steps import event, execute, record, survivable

ROUNDS_PER_HISTORY = 8  # then the run continues as new, far inside Temporal's limits


@workflow.defn
class ResearchWorkflow:
    def __init__(self) -> None:
        self._gate = Gate(self._tell_of_fault)
        self._desk: Desk | None = None
        self._planner: Planner | None = None
        self._telling = asyncio.Lock()

    @workflow.run
    async def run(self, given: Any = None, *extra: Any) -> Report:
        desk = self._sit_down(dossier_from(given) or await resolve(given, extra, self._gate))
        state = desk.state
        async with desk.on_record():
            if not state.iterations and (cached := await self._open(desk)):
                return cached
            if desk.job.fork:
                await rework(desk, desk.job.fork)
                return await self._archive(desk)
            while not state.stop_reason:
                plan = await self._plan(desk)
                if not await investigate(desk, plan):
                    state.stop_reason = "no_new_evidence"
                elif draft := await Drafter(desk, plan).draft():
                    await review(desk, plan, draft)
                    await self._keep_history_short(desk)
                else:
                    state.stop_reason = "budget" if BUDGET_SPENT in state.caveats else "model_down"
            await cite_enough(desk)
            return await self._archive(desk)

    @workflow.signal
    async def pause(self, reason: str = "") -> None:
        """No further step starts until `resume`. Calls in flight finish."""
        if self._gate.hold.reason is None:
            self._gate.hold = PauseState(
                reason=reason or "Paused.", resumes=self._gate.hold.resumes
            )
            await self._tell_of_pause(fault=False)

    @workflow.signal
    async def resume(self) -> None:
        was_paused = self._gate.hold.reason is not None
        self._gate.hold = PauseState(resumes=self._gate.hold.resumes + 1)
        if was_paused and self._desk:
            async with self._telling:
                news = event(EventType.WORKFLOW_RESUMED, "Resumed")
                await self._desk.announce(news, status=Status.RUNNING, step=self._desk.doing)

    @workflow.signal
    async def fault(self, hold: PauseState) -> None:
        """A child's call was refused for a reason that a person must mend."""
        await self._gate.fault(hold)

    @workflow.update
    async def review_plan(self, decision: PlanDecision) -> PlanReview:
        return await self._reviewer().decide(decision)

    @review_plan.validator
    def _check_decision(self, decision: PlanDecision) -> None:
        self._reviewer().validate(decision)

    def _sit_down(self, state: RunState) -> Desk:
        # A signal may have come before this, and is then the newer state.
        reason = state.hold.reason if self._gate.hold == PauseState() else self._gate.hold.reason
        self._gate.hold = PauseState(
            reason=reason, resumes=state.hold.resumes + self._gate.hold.resumes
        )
        self._desk = Desk(state, self._gate)
        self._planner = Planner(self._desk)
        return self._desk

    async def _open(self, desk: Desk) -> Report | None:
        """Start the run's record, and recall what is known: its session, or the whole answer."""
        async with self._telling:
            desk.state.memory = await record(Archive.open, desk.job)
            await desk.announce(
                event(EventType.WORKFLOW_STARTED, "Research started"), status=Status.RUNNING
            )
        await self._tell_of_pause(fault=False)
        job = desk.job
        if not job.use_cache or job.review_plan or job.fork or desk.state.memory.earlier:
            return None
        await self._gate.passed()
        try:
            recalled = await execute(Caching.recall, job, policies.CACHE, "Look in the cache")
        except FailureError as error:
            desk.ledger.note(Caveat(text=f"The cache could not be read: {survivable(error)}"))
            return None
        desk.state.cache_name = recalled.name
        return recalled.report

    async def _plan(self, desk: Desk) -> Plan:
        desk.state.plan = desk.state.plan or await self._reviewer().approved_plan()
        return desk.state.plan

    async def _keep_history_short(self, desk: Desk) -> None:
        due = len(desk.state.iterations) % ROUNDS_PER_HISTORY == 0
        if not desk.state.stop_reason and (due or workflow.info().is_continue_as_new_suggested()):
            await workflow.wait_condition(workflow.all_handlers_finished)
            desk.state.hold = self._gate.hold
            workflow.continue_as_new(desk.state, task_timeout=policies.TASK_TIMEOUT)

    async def _archive(self, desk: Desk) -> Report:
        await self._gate.passed()
        desk.state.latest = []
        desk.state.timings["total"] = round(
            (workflow.now() - desk.state.started).total_seconds(), 3
        )
        report = await execute(Archive.archive, desk.state, policies.ARCHIVE, "Render and store")
        await workflow.wait_condition(workflow.all_handlers_finished)
        return report

    def _reviewer(self) -> Planner:
        if self._planner is None:
            raise no_plan()
        return self._planner

    async def _tell_of_fault(self, hold: PauseState) -> None:
        await self._tell_of_pause(fault=True)

    async def _tell_of_pause(self, *, fault: bool) -> None:
        async with self._telling:
            reason = self._gate.hold.reason
            if self._desk and reason is not None:
                news = event(EventType.WORKFLOW_PAUSED, reason, fault=fault)
                await self._desk.announce(news, status=Status.PAUSED, step=reason)
