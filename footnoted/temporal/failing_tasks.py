"""Finding out why an open workflow makes no progress.

An exception in workflow code fails only the workflow task, which Temporal tries again without end.
The workflow's status stays "running", and the cause is only in its history.
"""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Final

from temporalio.api.common.v1 import WorkflowExecution
from temporalio.api.enums.v1 import WorkflowTaskFailedCause
from temporalio.api.failure.v1 import Failure
from temporalio.api.history.v1 import HistoryEvent
from temporalio.api.workflowservice.v1 import GetWorkflowExecutionHistoryReverseRequest
from temporalio.client import Client, WorkflowExecutionDescription, WorkflowHistory

from footnoted.errors import UsageError
from footnoted.temporal.codec import decode_in_place

# A task keeps failing once it has reached this attempt.
_ATTEMPTS = 3
# The SDK reports a deadlock if a task takes two seconds, as it may on a busy machine.
_DEADLOCK, _DEADLOCK_ATTEMPTS = "[TMPRL1101]", 10
_MAX_CHARACTERS = 500
_COMPLETED: Final = "workflow_task_completed_event_attributes"
_FAILED: Final = "workflow_task_failed_event_attributes"
# With these causes the server asks for the task again, though nothing is wrong with the code.
_HARMLESS = (
    WorkflowTaskFailedCause.WORKFLOW_TASK_FAILED_CAUSE_UNHANDLED_COMMAND,
    WorkflowTaskFailedCause.WORKFLOW_TASK_FAILED_CAUSE_FORCE_CLOSE_COMMAND,
    WorkflowTaskFailedCause.WORKFLOW_TASK_FAILED_CAUSE_FAILOVER_CLOSE_COMMAND,
    WorkflowTaskFailedCause.WORKFLOW_TASK_FAILED_CAUSE_RESET_STICKY_TASK_QUEUE,
    WorkflowTaskFailedCause.WORKFLOW_TASK_FAILED_CAUSE_RESET_WORKFLOW,
)


async def failing_task(
    client: Client,
    found: WorkflowExecutionDescription,
    since: datetime | None,
    rpc_timeout: timedelta,
) -> str | None:
    """Return the error with which the workflow's task keeps failing, if it does."""
    attempt = found.raw_description.pending_workflow_task.attempt
    if attempt < _ATTEMPTS:
        return None
    event = await _last_failure(client, found, rpc_timeout)
    if event is None or (since and event.event_time.ToDatetime(UTC) < since):
        return None
    failure = event.workflow_task_failed_event_attributes.failure
    try:
        await decode_in_place(failure, client.data_converter)
    except UsageError as error:  # The worker that failed has another codec or key.
        return str(error)
    cause = _innermost(failure)
    return None if _DEADLOCK in cause and attempt < _DEADLOCK_ATTEMPTS else cause


def recorded_failure(history: WorkflowHistory) -> str | None:
    """Return the error and stack trace of a decoded history's last task, if that failed."""
    event = _last_outcome(reversed(history.events))
    if event is None or not event.HasField(_FAILED):
        return None
    failure = event.workflow_task_failed_event_attributes.failure
    return f"{_innermost(failure)}\n{failure.stack_trace}".rstrip()


def _last_outcome(newest_first: Iterable[HistoryEvent]) -> HistoryEvent | None:
    """Return the latest event in which a task was completed, or failed by its own fault."""
    for event in newest_first:
        cause = event.workflow_task_failed_event_attributes.cause
        if event.HasField(_COMPLETED) or (event.HasField(_FAILED) and cause not in _HARMLESS):
            return event
    return None


async def _last_failure(
    client: Client, found: WorkflowExecutionDescription, rpc_timeout: timedelta
) -> HistoryEvent | None:
    """Return the latest failure of a task since one was completed. A killed worker leaves none."""
    request = GetWorkflowExecutionHistoryReverseRequest(
        namespace=client.namespace,
        execution=WorkflowExecution(workflow_id=found.id, run_id=found.run_id),
        maximum_page_size=100,
    )
    while True:
        page = await client.workflow_service.get_workflow_execution_history_reverse(
            request, retry=True, timeout=rpc_timeout
        )
        if event := _last_outcome(page.history.events):
            return event if event.HasField(_FAILED) else None
        if not page.next_page_token:
            return None
        request.next_page_token = page.next_page_token


def _innermost(failure: Failure) -> str:
    while failure.HasField("cause"):
        failure = failure.cause
    kind = failure.application_failure_info.type
    named = f"{kind}: " if kind and kind != UsageError.__name__ else ""
    return " ".join(f"{named}{failure.message}".split())[:_MAX_CHARACTERS]
