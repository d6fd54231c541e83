"""Running a child workflow, such as a researcher or a row."""

from contextlib import suppress
from typing import Any, TypeVar

from temporalio import workflow
from temporalio.exceptions import ApplicationError

from footnoted.models.control import PauseState
from footnoted.models.names import SignalName, WorkflowName
from footnoted.models.steps import InvestigateStep, Investigation
from workflows.runtime import policies
from workflows.runtime.context import RunContext
from workflows.runtime.steps import summary_line

T = TypeVar("T")


async def supervised(context: RunContext, step: InvestigateStep) -> Investigation:
    """Run a researcher, and tell it of each pause and resume."""
    child = await workflow.start_child_workflow(
        WorkflowName.INVESTIGATE,
        step,
        result_type=Investigation,
        id=f"{context.job.id}/{step.subtask.id}",
        task_timeout=policies.TASK_TIMEOUT,
        static_summary=summary_line(step.subtask.name),
    )
    result: Investigation = await kept_informed(context, child, step.hold)
    return result


async def kept_informed(
    context: RunContext, child: "workflow.ChildWorkflowHandle[Any, T]", told: PauseState
) -> T:
    """Wait for a child that began in the pause state `told`, and tell it of each change."""

    def has_changed() -> bool:
        return child.done() or context.pause.state != told

    while not child.done():
        await workflow.wait_condition(has_changed)
        if not child.done():
            told = context.pause.state
            with suppress(ApplicationError):  # The child may have ended just now.
                await child.signal(SignalName.PAUSE_STATE, told)
    return await child
