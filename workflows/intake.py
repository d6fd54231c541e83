"""From whatever a run was started with to its dossier, or to a failure that names the field."""

from collections.abc import Sequence
from typing import Any, NoReturn

from pydantic import ValidationError
from temporalio import workflow
from temporalio.exceptions import ActivityError, ApplicationError

from activities.archive import Archive
from footnoted.models.base import explain
from footnoted.models.control import PauseState
from footnoted.models.request import Job, ResearchRequest
from footnoted.models.state import BareRequest, RunState
from workflows import policies
from workflows.gate import Gate
from workflows.steps import reason, record


def dossier_from(given: Any) -> RunState | None:
    """The input is a job, or the dossier of a run that continues as new. None for a request."""
    try:
        if isinstance(given, dict) and "job" in given:
            return RunState.model_validate(given)
        if isinstance(given, dict) and "key" in given:
            return RunState(job=Job.model_validate(given), started=workflow.now())
    except ValidationError as error:
        raise _invalid(explain(error)) from None
    return None


async def resolve(given: Any, extra: Sequence[Any], gate: Gate) -> NoReturn:
    """A bare request is resolved and started anew, so that presets are only ever input."""
    if extra:
        raise _invalid("input: expected one JSON argument")
    fields = {"query": given} if isinstance(given, str) else {} if given is None else given
    try:
        request = ResearchRequest.model_validate(fields)
    except ValidationError as error:
        raise _invalid(explain(error)) from None
    info = workflow.info()
    typed = BareRequest(request=request, id=info.workflow_id, key=info.run_id)
    try:
        job = await record(Archive.resolve, typed)
    except ActivityError as error:
        raise _invalid(reason(error)) from None
    state = RunState(job=job, started=workflow.now(), hold=gate.hold)
    start = job if gate.hold == PauseState() else state
    workflow.continue_as_new(start, task_timeout=policies.TASK_TIMEOUT)


def _invalid(message: str) -> ApplicationError:
    return ApplicationError(message, type="InvalidInput", non_retryable=True)
