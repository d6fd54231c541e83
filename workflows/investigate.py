"""The child workflow that researches one sub-task."""

from temporalio import workflow

from footnoted.models.control import PauseState
from footnoted.models.names import SignalName, WorkflowName
from footnoted.models.steps import InvestigateStep, Investigation
from workflows.legacy import researcher as legacy
from workflows.runtime.pause import PauseControl
from workflows.stages.researcher import Researcher


@workflow.defn(name=WorkflowName.INVESTIGATE)
class InvestigateWorkflow:
    @workflow.init
    def __init__(self, step: InvestigateStep) -> None:
        self._parent_id = step.job.id
        self._pause = PauseControl(self._tell_parent)
        self._pause.state = step.hold

    @workflow.run
    async def run(self, step: InvestigateStep) -> Investigation:
        self._pause.take_charge(step.job.on_fault)
        if step.notebooks is None:  # The parent is a run of release 1.
            return await legacy.Researcher(step, self._pause).investigate()
        return await Researcher(step, self._pause).investigate()

    @workflow.signal(name=SignalName.PAUSE_STATE)
    def set_pause_state(self, state: PauseState) -> None:
        self._pause.state = state

    async def _tell_parent(self, paused: PauseState) -> None:
        parent = workflow.get_external_workflow_handle(self._parent_id)
        await parent.signal(SignalName.FAULT, paused)
