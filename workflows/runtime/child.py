"""What a researcher's workflow and a row's share: they pause with their run, and can pause it."""

from temporalio import workflow

from footnoted.models.control import PauseState
from footnoted.models.names import SignalName
from workflows.runtime.pause import PauseControl


class ChildWorkflow:
    def __init__(self, parent_id: str, hold: PauseState) -> None:
        self._parent_id = parent_id
        self._pause = PauseControl(self._tell_parent)
        self._pause.state = hold

    @workflow.signal(name=SignalName.PAUSE_STATE)
    def set_pause_state(self, state: PauseState) -> None:
        self._pause.state = state

    async def _tell_parent(self, paused: PauseState) -> None:
        parent = workflow.get_external_workflow_handle(self._parent_id)
        await parent.signal(SignalName.FAULT, paused)
