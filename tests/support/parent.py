"""A user's workflow, which has footnoted's as a child. CI also type-checks it."""

from temporalio import workflow

from footnoted.workflow import Report, ResearchRequest, ResearchWorkflow


@workflow.defn
class Briefing:
    @workflow.run
    async def run(self, question: str, queue: str) -> Report:
        request = ResearchRequest(query=question, research_strategy="quick", on_fault="finish")
        id = f"{workflow.info().workflow_id}/research"
        report = await workflow.execute_child_workflow(
            ResearchWorkflow.run, request, id=id, task_queue=queue
        )
        assert isinstance(report, Report)
        return report
