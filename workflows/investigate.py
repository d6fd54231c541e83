"""The child workflow that researches one sub-task."""

from temporalio import workflow

from footnoted.models.names import WorkflowName
from footnoted.models.steps import InvestigateStep, Investigation
from workflows.legacy import researcher as legacy
from workflows.runtime.child import ChildWorkflow
from workflows.stages.researcher import Researcher


@workflow.defn(name=WorkflowName.INVESTIGATE)
class InvestigateWorkflow(ChildWorkflow):
    @workflow.init
    def __init__(self, step: InvestigateStep) -> None:
        super().__init__(step.job.id, step.hold)

    @workflow.run
    async def run(self, step: InvestigateStep) -> Investigation:
        self._pause.take_charge(step.job.on_fault)
        if step.notebooks is None:  # The parent is a run of release 1.
            return await legacy.Researcher(step, self._pause).investigate()
        return await Researcher(step, self._pause).investigate()
