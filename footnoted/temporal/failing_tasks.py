"""Finding out why an open workflow makes no progress.

An exception in workflow code fails only the workflow task, which Temporal tries again without end.
The workflow's status stays "running", and the cause is only in its history.
"""

from datetime import UTC, datetime, timedelta

from temporalio.api.common.v1 import WorkflowExecution
from temporalio.api.enums.v1 import WorkflowTaskFailedCause
from temporalio.api.failure.v1 import Failure
from temporalio.api.history.v1 import HistoryEvent
from temporalio.api.workflowservice.v1 import GetWorkflowExecutionHistoryReverseRequest
from temporalio.client import Client, WorkflowExecutionDescription

from footnoted.errors import UsageError
from footnoted.temporal.codec import decode_in_place

# A task keeps failing once it has reached this attempt.
_ATTEMPTS = 3
# The SDK reports a deadlock if a task takes two seconds, as it may on a busy machine.
_DEADLOCK, _DEADLOCK_ATTEMPTS = "[TMPRL1101]", 10
_MAX_CHARACTERS = 500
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
        for event in page.history.events:
            if event.HasField("workflow_task_completed_event_attributes"):
                return None
            failed = event.HasField("workflow_task_failed_event_attributes")
            if failed and event.workflow_task_failed_event_attributes.cause not in _HARMLESS:
                return event
        if not page.next_page_token:
            return None
        request.next_page_token = page.next_page_token


def _innermost(failure: Failure) -> str:
    while failure.HasField("cause"):
        failure = failure.cause
    kind = failure.application_failure_info.type
    named = f"{kind}: " if kind and kind != UsageError.__name__ else ""
    return " ".join(f"{named}{failure.message}".split())[:_MAX_CHARACTERS]
