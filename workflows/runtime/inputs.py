"""Turning a workflow's input into the run's state, or into a failure that names the wrong field."""

from collections.abc import Callable, Sequence
from typing import Any, NoReturn, TypeVar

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

S = TypeVar("S", bound=RunState)


def state_from(given: Any, shape: type[S]) -> S | None:
    """Read a job, or the state of a run that continues as new. A bare request gives None."""
    try:
        if isinstance(given, dict) and "job" in given:
            return shape.model_validate(given)
        if isinstance(given, dict) and "key" in given:
            return shape(job=Job.model_validate(given), started=workflow.now())
    except ValidationError as error:
        raise invalid(explain(error)) from None
    return None


def fields_of(given: Any, extra: Sequence[Any]) -> Any:
    """Return a bare request's fields. A string alone is its query."""
    if extra:
        raise invalid("input: expected one JSON argument")
    return {"query": given} if isinstance(given, str) else {} if given is None else given


async def resolve(given: Any, extra: Sequence[Any], pause: PauseControl) -> NoReturn:
    try:
        request = ResearchRequest.model_validate(fields_of(given, extra))
    except ValidationError as error:
        raise invalid(explain(error)) from None
    pause.take_charge(request.on_fault)
    info = workflow.info()
    bare = BareRequest(request=request, id=info.workflow_id, key=info.run_id)
    await continue_with_job(Archive.resolve, bare, pause)


async def continue_with_job(
    activity: Callable[[Any, Any], Job], bare: object, pause: PauseControl
) -> NoReturn:
    """Have the activity turn a bare request into a job, and continue as new with it.

    That way, the preset reaches the workflow as its input, as it does when a client starts the run.
    """
    try:
        job = await execute_local(activity, bare)
    except ActivityError as error:
        raise invalid(failure_message(error)) from None
    state = RunState(job=job, started=workflow.now(), hold=pause.state)
    start = job if pause.state == PauseState() else state
    workflow.continue_as_new(start, task_timeout=policies.TASK_TIMEOUT)


def invalid(message: str) -> ApplicationError:
    return ApplicationError(message, type=FailureType.INVALID_INPUT, non_retryable=True)
