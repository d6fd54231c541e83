"""The child workflow that fills in one row of a table."""

from typing import Any

from temporalio import workflow

from footnoted.models.names import WorkflowName


@workflow.defn(name=WorkflowName.ROW)
class RowWorkflow:
    @workflow.run
    async def run(self, given: Any = None) -> Any:
        raise NotImplementedError
