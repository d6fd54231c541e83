"""The workflow that fills in a research table, with a child for each row."""

from typing import Any, NoReturn

from temporalio import workflow

from activities.tables import Tables
from footnoted.models.names import WorkflowName
from footnoted.models.report import Report
from footnoted.models.table_state import BareTable, TableState
from workflows.runtime.base import RunWorkflow
from workflows.runtime.context import RunContext
from workflows.runtime.inputs import continue_with_job, fields_of, invalid, state_from
from workflows.runtime.record import archive, continue_as_new
from workflows.runtime.steps import execute_local
from workflows.stages.fill import fill
from workflows.stages.plan import read_given
from workflows.stages.rows import find_rows


@workflow.defn(name=WorkflowName.TABLE)
class TableWorkflow(RunWorkflow):
    @workflow.run
    async def run(self, given: Any = None, *extra: Any) -> Report:
        self._pause.take_charge(None)
        state = state_from(given, TableState) or await self._resolve(given, extra)
        if not state.job.table:
            raise invalid("table: the job is not a table's")
        context = self._begin(state)
        async with context.recording_failure():
            if state.rows is None:
                await self._open(context, "Table started")
                state.rows = await _prepare(context, state)
            else:  # A pause may have come just as the run continued as new.
                await self._announce_if_paused(fault=False)
            if state.rows:
                await fill(context, state, state.rows)
            if state.begun < state.rows and not state.stop_reason:
                await self._continue(context)
            return await archive(context, Tables.archive_table)

    async def _resolve(self, given: Any, extra: tuple[Any, ...]) -> NoReturn:
        if not isinstance(fields := fields_of(given, extra), dict):
            raise invalid("input: expected a JSON object with topic and columns")
        info = workflow.info()
        bare = BareTable(fields=fields, id=info.workflow_id, key=info.run_id)
        await continue_with_job(Tables.resolve_table, bare, self._pause)

    async def _continue(self, context: RunContext) -> NoReturn:
        """A pause is waited out here, since the next history could not announce an early resume."""
        while self._pause.state.reason or not workflow.all_handlers_finished():
            await self._pause.wait_until_running()
            await workflow.wait_condition(workflow.all_handlers_finished)
        await continue_as_new(context)


async def _prepare(context: RunContext, state: TableState) -> int:
    """Store the sources and the rows that every child counts on, and return the number of rows."""
    assert context.job.table
    if context.job.table.finds_rows:
        await find_rows(context)
    else:
        await context.pause.wait_until_running()
        state.skipped += (await read_given(context)).skipped
    tally = await execute_local(Tables.tally, context.job)
    state.enough = tally.enough
    return tally.rows
