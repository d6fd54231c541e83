"""Turning a workflow's input into the run's state, or into a failure that names the wrong field."""

from collections.abc import Sequence
from typing import Any, NoReturn

from pydantic import ValidationError
from temporalio import workflow
from temporalio.exceptions import ActivityError, ApplicationError

from activities.archive import Archive
from footnoted.models.base import explain
from footnoted.models.control import PauseState
from footnoted.models.names import FailureType
from footnoted.models.request import Job, ResearchRequest
from footnoted.models.state import BareRequest, RunState
from workflows.runtime import policies
from workflows.runtime.pause import PauseControl
from workflows.runtime.steps import execute_local, failure_message


def state_from(given: Any) -> RunState | None:
    """Read a job, or the state of a run that continues as new. A bare request gives None."""
    try:
        if isinstance(given, dict) and "job" in given:
            return RunState.model_validate(given)
        if isinstance(given, dict) and "key" in given:
            return RunState(job=Job.model_validate(given), started=workflow.now())
    except ValidationError as error:
        raise _invalid(explain(error)) from None
    return None


async def resolve(given: Any, extra: Sequence[Any], pause: PauseControl) -> NoReturn:
    """Turn a bare request into a job, and continue as new with it.

    That way, the preset reaches the workflow as its input, as it does when a client starts the run.
    """
    if extra:
        raise _invalid("input: expected one JSON argument")
    fields = {"query": given} if isinstance(given, str) else {} if given is None else given
    try:
        request = ResearchRequest.model_validate(fields)
    except ValidationError as error:
        raise _invalid(explain(error)) from None
    pause.take_charge(request.on_fault)
    info = workflow.info()
    bare = BareRequest(request=request, id=info.workflow_id, key=info.run_id)
    try:
        job = await execute_local(Archive.resolve, bare)
    except ActivityError as error:
        raise _invalid(failure_message(error)) from None
    state = RunState(job=job, started=workflow.now(), hold=pause.state)
    start = job if pause.state == PauseState() else state
    workflow.continue_as_new(start, task_timeout=policies.TASK_TIMEOUT)


def _invalid(message: str) -> ApplicationError:
    return ApplicationError(message, type=FailureType.INVALID_INPUT, non_retryable=True)
