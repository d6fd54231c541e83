"""From whatever a run was started with to its job, or to a failure that names the field."""

from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError
from temporalio import workflow
from temporalio.exceptions import ActivityError, ApplicationError

from activities.archive import Archive
from footnoted.models.base import explain
from footnoted.models.dossier import Unresolved
from footnoted.models.request import Job, ResearchRequest
from workflows import policies
from workflows.ledger import reason


async def job_from(given: Any, extra: Sequence[Any]) -> Job:
    """A bare request is resolved and started anew, so that presets are only ever input."""
    if extra:
        raise _invalid("input: expected one JSON argument")
    try:
        if isinstance(given, dict) and "key" in given:
            return Job.model_validate(given)
        fields = {"query": given} if isinstance(given, str) else {} if given is None else given
        request = ResearchRequest.model_validate(fields)
    except ValidationError as error:
        raise _invalid(explain(error)) from None
    info = workflow.info()
    typed = Unresolved(request=request, id=info.workflow_id, key=info.run_id)
    try:
        job = await workflow.execute_local_activity_method(
            Archive.resolve, typed, summary="Resolve the preset", **policies.BOOKKEEPING
        )
    except ActivityError as error:
        raise _invalid(reason(error)) from None
    workflow.continue_as_new(job, task_timeout=policies.TASK_TIMEOUT)


def _invalid(message: str) -> ApplicationError:
    return ApplicationError(message, type="InvalidInput", non_retryable=True)
