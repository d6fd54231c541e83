"""The workflow that tells what changed between two runs."""

from typing import Any

from temporalio import workflow

from footnoted.models.names import WorkflowName


@workflow.defn(name=WorkflowName.DIFF)
class DiffWorkflow:
    @workflow.run
    async def run(self, given: Any = None) -> Any:
        raise NotImplementedError
