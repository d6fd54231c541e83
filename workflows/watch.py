"""The workflow that a watch's Schedule starts."""

from typing import Any

from temporalio import workflow

from footnoted.models.names import WorkflowName


@workflow.defn(name=WorkflowName.WATCH)
class WatchWorkflow:
    @workflow.run
    async def run(self, given: Any = None) -> Any:
        raise NotImplementedError
