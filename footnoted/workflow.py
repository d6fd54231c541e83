"""The workflows' types and names, for your own workflows, Schedules and clients.

This module can be imported inside a workflow's sandbox.
"""

from typing import NoReturn

from temporalio import workflow
from temporalio.exceptions import ApplicationError

# Otherwise the sandbox would build these types again for each run of the importing workflow.
with workflow.unsafe.imports_passed_through():
    from footnoted.models.columns import Column, Row
    from footnoted.models.comparison import DiffRequest
    from footnoted.models.control import PlanDecision, PlanReview, RunStatus, SubTaskEdit
    from footnoted.models.names import QueryName, SignalName, UpdateName, WorkflowName
    from footnoted.models.plan import Plan
    from footnoted.models.report import Report, Status
    from footnoted.models.request import ResearchRequest
    from footnoted.models.table_request import TableRequest

__all__ = [
    "Column",
    "DiffRequest",
    "DiffWorkflow",
    "Plan",
    "PlanDecision",
    "PlanReview",
    "QueryName",
    "Report",
    "ResearchRequest",
    "ResearchWorkflow",
    "Row",
    "RunStatus",
    "SignalName",
    "Status",
    "SubTaskEdit",
    "TableRequest",
    "TableWorkflow",
    "UpdateName",
    "WorkflowName",
]


class _RunWorkflow:
    @workflow.signal(name=SignalName.PAUSE.value)
    async def pause(self, reason: str) -> None:
        """Start no further step until `resume`. Calls in flight finish."""
        _not_here()

    @workflow.signal(name=SignalName.RESUME.value)
    async def resume(self) -> None:
        _not_here()

    @workflow.signal(name=SignalName.FINISH.value)
    async def finish(self) -> None:
        """Go on, and end with what the run has."""
        _not_here()

    @workflow.query(name=QueryName.STATUS.value)
    def status(self) -> RunStatus:
        _not_here()


@workflow.defn(name=WorkflowName.RESEARCH.value)
class ResearchWorkflow(_RunWorkflow):
    """The interface of the workflow that footnoted's workers run. Register it on no worker."""

    @workflow.run
    async def run(self, request: ResearchRequest) -> Report:
        _not_here()

    @workflow.query(name=QueryName.PLAN.value)
    def plan(self) -> Plan | None:
        _not_here()

    @workflow.update(name=UpdateName.REVIEW_PLAN.value)
    async def review_plan(self, decision: PlanDecision) -> PlanReview:
        """Approve the plan, give it a new list of sub-tasks, or have it changed in words."""
        _not_here()


@workflow.defn(name=WorkflowName.TABLE.value)
class TableWorkflow(_RunWorkflow):
    """The interface of the workflow that fills in a table. Register it on no worker."""

    @workflow.run
    async def run(self, request: TableRequest) -> Report:
        _not_here()


@workflow.defn(name=WorkflowName.DIFF.value)
class DiffWorkflow(_RunWorkflow):
    """The interface of the workflow that compares two runs. Register it on no worker."""

    @workflow.run
    async def run(self, request: DiffRequest) -> Report:
        _not_here()


def _not_here() -> NoReturn:
    raise ApplicationError(
        f"footnoted.workflow.{workflow.info().workflow_type} only describes the workflow. "
        "Take it off your worker, and start it on the task queue of `footnoted worker`.",
        non_retryable=True,
    )
