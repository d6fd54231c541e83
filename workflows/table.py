"""The workflow that fills in a research table, with a child for each row."""

from typing import Any

from temporalio import workflow

from footnoted.models.names import WorkflowName


@workflow.defn(name=WorkflowName.TABLE)
class TableWorkflow:
    @workflow.run
    async def run(self, given: Any = None) -> Any:
        raise NotImplementedError
