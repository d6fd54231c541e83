"""The workflow that tells what changed between two runs."""

from typing import Any, NoReturn

from pydantic import ValidationError
from temporalio import workflow

from activities.diffs import Diffs
from footnoted.models.base import explain
from footnoted.models.comparison import BareDiff, DiffRequest, DiffState
from footnoted.models.names import WorkflowName
from footnoted.models.report import Report
from workflows.runtime.base import RunWorkflow
from workflows.runtime.inputs import continue_with_job, fields_of, invalid, state_from
from workflows.runtime.record import archive
from workflows.stages.compare import compare


@workflow.defn(name=WorkflowName.DIFF)
class DiffWorkflow(RunWorkflow):
    @workflow.run
    async def run(self, given: Any = None, *extra: Any) -> Report:
        self._pause.take_charge(None)
        state = state_from(given, DiffState) or await self._resolve(given, extra)
        if not (compared := state.job.compared):
            raise invalid("compared: the job is not a diff's")
        context = self._begin(state)
        async with context.recording_failure():
            await self._open(context, "Diff started")
            state.diff = await compare(context, compared)
            return await archive(context, Diffs.archive_diff)

    async def _resolve(self, given: Any, extra: tuple[Any, ...]) -> NoReturn:
        try:
            request = DiffRequest.model_validate(fields_of(given, extra))
        except ValidationError as error:
            raise invalid(explain(error)) from None
        self._pause.take_charge(request.on_fault)
        info = workflow.info()
        bare = BareDiff(request=request, id=info.workflow_id, key=info.run_id)
        await continue_with_job(Diffs.resolve_diff, bare, self._pause)
