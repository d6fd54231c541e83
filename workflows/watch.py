"""The workflow that makes one check of a watch: look, and if anything changed, research again."""

import asyncio
from contextlib import suppress
from typing import Any

from pydantic import ValidationError
from temporalio import workflow
from temporalio.common import SearchAttributeKey
from temporalio.exceptions import (
    ApplicationError,
    ChildWorkflowError,
    FailureError,
    is_cancelled_exception,
)

from activities.watches import Watches
from footnoted.models.base import explain
from footnoted.models.check_steps import (
    BareCheck,
    CheckRequest,
    CheckStep,
    FailedCheck,
    FinishedCheck,
)
from footnoted.models.control import PauseState
from footnoted.models.event import EventType
from footnoted.models.names import FailureType, SignalName, WorkflowName
from footnoted.models.report import Report
from footnoted.models.state import RunState
from footnoted.models.steps import Step
from workflows.runtime import policies
from workflows.runtime.base import RunWorkflow
from workflows.runtime.context import RunContext
from workflows.runtime.inputs import invalid, state_from
from workflows.runtime.steps import event, execute, execute_local, failure_message, summary_line
from workflows.stages.compare import compare

_SCHEDULED_TIME = SearchAttributeKey.for_datetime("TemporalScheduledStartTime")


@workflow.defn(name=WorkflowName.WATCH)
class WatchWorkflow(RunWorkflow):
    def __init__(self) -> None:
        super().__init__()
        self._fault: PauseState | None = None  # the last pause that a fault caused

    @workflow.run
    async def run(self, given: Any = None) -> Report | None:
        """Take a check's job, or `{"watch": ID}`. The result is None if no check was due."""
        self._pause.take_charge("finish")
        if not (state := state_from(given, RunState) or await _begin_check(given)):
            return None
        context = self._begin(state)
        async with context.recording_failure():
            try:
                await self._open(context, "Check started")
                return await self._check(context)
            except (FailureError, asyncio.CancelledError) as error:
                failed = FailedCheck(
                    state=state,
                    error=failure_message(error),
                    is_cancelled=is_cancelled_exception(error),
                )
                await execute_local(Watches.fail_check, failed)
                raise

    async def _check(self, context: RunContext) -> Report:
        async with context.stage("look"):
            step = Step(**context.step_fields)
            looked = await execute(Watches.look, step, policies.SEARCH, "Look for changes")
        context.caveats.add(*looked.caveats)
        found: dict[str, Any] = {"sighting": looked.sighting}
        if looked.needs_research:
            found = await self._renew(context, CheckStep(**context.step_fields, **found))
        await context.pause.wait_until_running()
        state = context.state
        state.timings["total"] = round((workflow.now() - state.started).total_seconds(), 3)
        done = FinishedCheck(state=state, **found)
        report = await execute(Watches.archive_check, done, policies.ARCHIVE, "Render and store")
        await workflow.wait_condition(workflow.all_handlers_finished)
        return report

    async def _renew(self, context: RunContext, step: CheckStep) -> dict[str, Any]:
        """Research again and compare. Returns fields of `FinishedCheck`."""
        async with context.stage("research"):
            await self._research(context, step)
            appraisal = await execute_local(Watches.appraise_research, step)
            context.budget.charge(*appraisal.calls)
            if appraisal.problem:
                type = FailureType.FOOTNOTED_ERROR
                raise ApplicationError(appraisal.problem, type=type, non_retryable=True)
            sighting = step.sighting
            if appraisal.is_adopted:
                summary = "Read the other hits"
                sighting = await execute(Watches.extend_baseline, step, policies.SEARCH, summary)
        diff = await compare(context, appraisal.compared) if appraisal.compared else None
        return {"sighting": sighting, "is_adopted": appraisal.is_adopted, "diff": diff}

    async def _research(self, context: RunContext, step: CheckStep) -> None:
        """Run the research to its end, however that turns out. It is a run of its own."""
        state = await execute(Watches.prepare_research, step, policies.ARCHIVE, "Prepare research")
        state.hold = context.pause.state
        child = await workflow.start_child_workflow(
            WorkflowName.RESEARCH,
            state,
            id=state.job.id,
            task_timeout=policies.TASK_TIMEOUT,
            static_summary=summary_line(state.job.query),
            memo={"key": state.job.key},
        )
        message = f"Researching as {state.job.id}"
        await context.announce(event(EventType.PROGRESS, message, research=state.job.id))
        await self._pass_pauses_on(child, state.hold)
        with suppress(ChildWorkflowError):  # The research has stored its failure.
            await child
        if self._pause.state == self._fault:  # A person has resumed the research, not the check.
            await self._resume(finish=False)

    async def _pass_pauses_on(
        self, child: "workflow.ChildWorkflowHandle[Any, Any]", told: PauseState
    ) -> None:
        def has_changed() -> bool:
            return child.done() or self._pause.state != told

        while True:
            await workflow.wait_condition(has_changed)
            if child.done():
                return
            before, told = told, self._pause.state
            with suppress(ApplicationError):  # The child may have ended just now.
                if told.resumes != before.resumes:
                    await child.signal(SignalName.FINISH if told.finish else SignalName.RESUME)
                if told.reason is not None and told != self._fault:
                    await child.signal(SignalName.PAUSE, told.reason)

    async def _announce_fault(self, paused: PauseState) -> None:
        self._fault = paused
        await super()._announce_fault(paused)


async def _begin_check(given: Any) -> RunState | None:
    try:
        request = CheckRequest.model_validate({"watch": given} if isinstance(given, str) else given)
    except ValidationError as error:
        raise invalid(explain(error)) from None
    info = workflow.info()
    due = info.typed_search_attributes.get(_SCHEDULED_TIME) or info.workflow_start_time
    bare = BareCheck(request=request, id=info.workflow_id, key=info.run_id, asked_at=due)
    job = await execute(Watches.begin_check, bare, policies.ARCHIVE, "Begin the check")
    return RunState(job=job, started=workflow.now()) if job else None
