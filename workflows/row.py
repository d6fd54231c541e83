"""The child workflow that fills in one row of a table."""

from temporalio import workflow

from footnoted.models.control import PauseState
from footnoted.models.names import SignalName, WorkflowName
from footnoted.models.row_steps import RowResult, RowStep
from workflows.runtime.pause import PauseControl
from workflows.stages.cells import RowFiller


@workflow.defn(name=WorkflowName.ROW)
class RowWorkflow:
    @workflow.init
    def __init__(self, step: RowStep) -> None:
        self._parent_id = step.job.id
        self._pause = PauseControl(self._tell_parent)
        self._pause.state = step.hold

    @workflow.run
    async def run(self, step: RowStep) -> RowResult:
        self._pause.take_charge(step.job.on_fault)
        return await RowFiller(step, self._pause).fill()

    @workflow.signal(name=SignalName.PAUSE_STATE)
    def set_pause_state(self, state: PauseState) -> None:
        self._pause.state = state

    async def _tell_parent(self, paused: PauseState) -> None:
        parent = workflow.get_external_workflow_handle(self._parent_id)
        await parent.signal(SignalName.FAULT, paused)
