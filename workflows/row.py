"""The child workflow that fills in one row of a table."""

from temporalio import workflow

from footnoted.models.names import WorkflowName
from footnoted.models.row_steps import RowResult, RowStep
from workflows.runtime.child import ChildWorkflow
from workflows.stages.cells import RowFiller


@workflow.defn(name=WorkflowName.ROW)
class RowWorkflow(ChildWorkflow):
    @workflow.init
    def __init__(self, step: RowStep) -> None:
        super().__init__(step.job.id, step.hold)

    @workflow.run
    async def run(self, step: RowStep) -> RowResult:
        self._pause.take_charge(step.job.on_fault)
        return await RowFiller(step, self._pause).fill()
