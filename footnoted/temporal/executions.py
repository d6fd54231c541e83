"""The client's calls to Temporal that start, inspect, steer and stop a run's workflow."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from temporalio.api.enums.v1 import TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest, DescribeTaskQueueResponse
from temporalio.client import (
    WorkflowExecutionDescription,
    WorkflowExecutionStatus,
    WorkflowFailureError,
    WorkflowHandle,
    WorkflowUpdateFailedError,
    WorkflowUpdateRPCTimeoutOrCancelledError,
)
from temporalio.exceptions import ApplicationError, WorkflowAlreadyStartedError
from temporalio.service import RPCError, RPCStatusCode

from footnoted.errors import Conflict, FootnotedError, Unavailable, UsageError
from footnoted.models.control import PlanDecision, PlanReview
from footnoted.models.names import FailureType, SignalName, UpdateName, WorkflowName
from footnoted.models.report import Status
from footnoted.models.request import RunKind
from footnoted.store import RunRecord
from footnoted.temporal.connection import TemporalService
from footnoted.temporal.failing_tasks import failing_task
from footnoted.text.markdown import escape

# If a worker is killed inside a workflow task, the run is delayed by this long.
TASK_TIMEOUT = timedelta(seconds=5)
RPC_TIMEOUT = timedelta(seconds=20)
REQUESTS_AT_ONCE = 10  # about the children of one run, of which a table has up to 1,000
# A decision on a plan is awaited for this long, since a model may have to revise the plan.
_DECISION_SECONDS = 180
# An idle worker polls again within a minute, so one that is silent for this long is dead.
_LONG_POLL = timedelta(seconds=75)
# A live worker takes waiting work well within this time.
_PICK_UP = timedelta(seconds=10)
_OPEN = (WorkflowExecutionStatus.RUNNING, WorkflowExecutionStatus.CONTINUED_AS_NEW)
_WORKFLOWS: dict[RunKind, WorkflowName] = {
    "research": WorkflowName.RESEARCH,
    "audit": WorkflowName.AUDIT,
    "table": WorkflowName.TABLE,
    "diff": WorkflowName.DIFF,
    "check": WorkflowName.WATCH,
}
_REFUSALS: dict[str, type[FootnotedError]] = {
    FailureType.CONFLICT: Conflict,
    FailureType.USAGE_ERROR: UsageError,
}


class Unreachable(Unavailable):
    """Temporal gave no answer, so what was asked of it may or may not have been done."""


class Executions:
    def __init__(self, service: TemporalService) -> None:
        self.service = service
        self._client = service.client

    async def start(self, run: RunRecord) -> None:
        """Start the run's workflow. A second start while it is open does nothing."""
        job = run.job
        try:
            with self.errors():
                await self._client.start_workflow(
                    _WORKFLOWS[job.kind],
                    job.model_dump(mode="json"),
                    id=job.id,
                    task_queue=run.task_queue,
                    task_timeout=TASK_TIMEOUT,
                    static_summary=_summary(job.query),
                    memo={"key": job.key},
                    rpc_timeout=RPC_TIMEOUT,
                )
        except WorkflowAlreadyStartedError:
            if await self.describe(run) is None:
                raise Conflict(f"Another run has the id {job.id} and has not ended.") from None

    async def describe(self, run: RunRecord) -> WorkflowExecutionDescription | None:
        """Describe this run's workflow, and never that of another run with the same id."""
        with self.errors(), unless_gone():
            found = await self._handle(run).describe(rpc_timeout=RPC_TIMEOUT)
            if key := await found.memo_value("key", None):
                return found if key == run.job.key else None
            # A workflow with no memo was started from Temporal's own CLI or UI.
            over_before = found.close_time and found.close_time < run.created_at
            return None if over_before or found.task_queue != run.task_queue else found
        return None

    async def is_open(self, run: RunRecord) -> bool:
        found = await self.describe(run)
        return found is not None and found.status in _OPEN

    async def closes_within(self, run: RunRecord, seconds: float) -> bool:
        deadline = asyncio.get_running_loop().time() + seconds
        while await self.is_open(run):
            if asyncio.get_running_loop().time() >= deadline:
                return False
            await asyncio.sleep(0.05)
        return True

    async def ending(self, found: WorkflowExecutionDescription) -> tuple[Status, str] | None:
        """Return the status and error to store for a workflow that closed without storing them."""
        if found.status in _OPEN:
            return None
        if found.status is WorkflowExecutionStatus.CANCELED:
            return Status.CANCELLED, "Cancelled in Temporal."
        if found.status is WorkflowExecutionStatus.TIMED_OUT:
            return Status.TIMEOUT, "The workflow timed out in Temporal."
        try:
            with self.errors():
                await self._client.get_workflow_handle(found.id, run_id=found.run_id).result()
        except WorkflowFailureError as failure:
            cause = _root(failure)
            terminated = found.status is WorkflowExecutionStatus.TERMINATED
            return Status.FAILED, f"{'Terminated' if terminated else 'Failed'} in Temporal: {cause}"
        return Status.FAILED, (
            "The workflow completed, but its worker wrote to another store. Give the workers "
            "and this client the same FOOTNOTED_DATABASE_URL or FOOTNOTED_HOME."
        )

    async def trouble(
        self, found: WorkflowExecutionDescription, since: datetime | None = None
    ) -> str | None:
        """Return the error with which the code of an open workflow, or of a child, keeps failing.

        With `since`, an error that Temporal recorded before then is left out.
        """
        if found.status not in _OPEN:
            return None
        with self.errors(), unless_gone():
            if cause := await failing_task(self._client, found, since, RPC_TIMEOUT):
                return cause
            children = (c for c in found.raw_description.pending_children if c.run_id)
            causes = await asyncio.gather(
                *(self._trouble_of(child.workflow_id, since) for child in children)
            )
            return next(filter(None, causes), None)
        return None

    async def _trouble_of(self, id: str, since: datetime | None) -> str | None:
        with unless_gone():
            found = await self._client.get_workflow_handle(id).describe(rpc_timeout=RPC_TIMEOUT)
            return await self.trouble(found, since)
        return None

    async def is_working(self, id: str) -> bool:
        """Whether a step of the workflow, or of one of its children, is under way."""
        with self.errors(), unless_gone():
            found = await self._client.get_workflow_handle(id).describe(rpc_timeout=RPC_TIMEOUT)
            pending = found.raw_description
            children = (self.is_working(child.workflow_id) for child in pending.pending_children)
            return bool(pending.pending_activities) or any(await asyncio.gather(*children))
        return False

    async def signal(self, run: RunRecord, name: SignalName, *args: object) -> None:
        with self.errors(), unless_gone():
            await self._handle(run).signal(name, args=args, rpc_timeout=RPC_TIMEOUT)

    async def decide(self, run: RunRecord, decision: PlanDecision) -> PlanReview:
        """Send a decision on the plan to the workflow, and return the updated plan review.

        The workflow refuses a decision with a failure whose type names one of our errors.
        """
        update = self._handle(run).execute_update(
            UpdateName.REVIEW_PLAN, decision, result_type=PlanReview
        )
        try:
            with self.errors(), unless_gone():
                review: PlanReview = await asyncio.wait_for(update, _DECISION_SECONDS)
                return review
        except WorkflowUpdateFailedError as failure:
            cause = _root(failure)
            if isinstance(cause, ApplicationError) and cause.type in _REFUSALS:
                refusal = _REFUSALS[cause.type](cause.message)
                refusal.coded = cause.details[0] if cause.details else {}
                raise refusal from None
            reason = cause.message if isinstance(cause, ApplicationError) else str(cause)
            raise FootnotedError(
                f"The plan could not be changed: {reason.rstrip('.')}. "
                "It is as it was: try again, edit it directly, or approve it.",
                code="plan_not_changed",
                detail=reason,
            ) from None
        except (TimeoutError, WorkflowUpdateRPCTimeoutOrCancelledError):
            if (task := asyncio.current_task()) and task.cancelling():
                # The SDK reports a cancellation as its own error, so turn it back into one.
                raise asyncio.CancelledError from None
            raise Unavailable(
                "No answer has come yet. Read the plan again later.", code="plan_unanswered"
            ) from None
        raise Conflict(f"The run {run.job.id} has ended already.", code="run_ended")

    async def cancel(self, run: RunRecord, reason: str) -> None:
        with self.errors(), unless_gone():
            await self._handle(run).cancel(reason=reason, rpc_timeout=RPC_TIMEOUT)

    async def terminate(self, run: RunRecord, reason: str) -> None:
        with self.errors(), unless_gone():
            await self._handle(run).terminate(reason=reason, rpc_timeout=RPC_TIMEOUT)

    async def has_worker(self, queue: str) -> bool:
        """Return whether a worker has polled recently. Temporal lists a dead one for minutes."""
        workflows, activities = await asyncio.gather(
            self._queue(queue, TaskQueueType.TASK_QUEUE_TYPE_WORKFLOW),
            self._queue(queue, TaskQueueType.TASK_QUEUE_TYPE_ACTIVITY),
        )
        pollers = [*workflows.pollers, *activities.pollers]
        ages = (q.stats.approximate_backlog_age.ToTimedelta() for q in (workflows, activities))
        work_waits = max(ages) > _PICK_UP
        since = datetime.now(UTC) - (_PICK_UP if work_waits else _LONG_POLL)
        return any(poller.last_access_time.ToDatetime(UTC) > since for poller in pollers)

    async def _queue(self, name: str, kind: TaskQueueType.ValueType) -> DescribeTaskQueueResponse:
        request = DescribeTaskQueueRequest(
            namespace=self._client.namespace,
            task_queue=TaskQueue(name=name),
            task_queue_type=kind,
            report_stats=True,
        )
        with self.errors():
            service = self._client.workflow_service
            return await service.describe_task_queue(request, retry=True, timeout=RPC_TIMEOUT)

    def _handle(self, run: RunRecord) -> WorkflowHandle[object, object]:
        return self._client.get_workflow_handle(run.job.id)

    @contextmanager
    def errors(self) -> Iterator[None]:
        """Turn the failure of a call to Temporal into one of our errors."""
        self.service.check()
        try:
            yield
        except RPCError as error:
            silent = error.status in (
                RPCStatusCode.UNAVAILABLE,
                RPCStatusCode.DEADLINE_EXCEEDED,
                RPCStatusCode.CANCELLED,
                RPCStatusCode.UNKNOWN,
            )
            kind, verb = (Unreachable, "does not answer") if silent else (FootnotedError, "refused")
            raise kind(f"Temporal at {self.service.address} {verb}: {error.message}") from error


@contextmanager
def unless_gone() -> Iterator[None]:
    """Ignore the error for a workflow that has closed or is unknown, which needs nothing done."""
    try:
        yield
    except RPCError as error:
        if error.status is not RPCStatusCode.NOT_FOUND:
            raise


def _root(error: BaseException) -> BaseException:
    return _root(error.__cause__) if error.__cause__ else error


def _summary(query: str) -> str:
    """Return the query as one line of Markdown of at most 200 bytes, for Temporal's UI."""
    return escape(query).encode()[:200].decode(errors="ignore")
