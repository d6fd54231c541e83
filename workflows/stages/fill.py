"""Filling in a table's rows, with a child workflow for each."""

import asyncio
from dataclasses import dataclass

from temporalio import workflow
from temporalio.exceptions import FailureError

from activities.tables import Tables
from footnoted.models.caveat import FINISHED_EARLY, Caveat
from footnoted.models.control import PauseState
from footnoted.models.names import WorkflowName
from footnoted.models.row_steps import RowResult, RowStep
from footnoted.models.table_state import FailedRow, TableState
from footnoted.models.usage import Allowance, summed
from workflows.rules.rows import row_allowance, worth_keeping
from workflows.runtime import policies
from workflows.runtime.budget import BUDGET_SPENT
from workflows.runtime.children import kept_informed
from workflows.runtime.context import RunContext
from workflows.runtime.model_calls import PROMPT_FAILED
from workflows.runtime.steps import execute_local, message_or_raise


@dataclass(frozen=True)
class _Child:
    number: int
    allowance: Allowance
    has_all: bool  # It may spend all that is left of the budget.
    task: asyncio.Task[RowResult]


async def fill(context: RunContext, state: TableState, rows: int) -> None:
    """Fill in the next rows: as many as one history holds."""
    context.reach("fill", state.begun / rows)
    async with context.stage("fill"):
        await _Filler(context, state, rows).fill()


class _Filler:
    def __init__(self, context: RunContext, state: TableState, rows: int) -> None:
        assert context.job.table
        self._context, self._state, self._rows = context, state, rows
        self._first = state.begun
        self._last = min(rows, state.begun + context.job.table.rows_per_history)
        self._running: list[_Child] = []
        # A child that failed has not told what it spent, so all that it was allowed stays held.
        self._unaccounted: list[Allowance] = []

    async def fill(self) -> None:
        pause = self._context.pause
        while self._running or self._has_next():
            if not self._running:
                await self._recount()
                await pause.wait_until_running()
            while self._has_next() and not pause.state.reason and (share := self._next_share()):
                self._start(share)
            if self._running:
                await self._wait_for_news()
        await self._recount()

    def _has_next(self) -> bool:
        state = self._state
        if not state.stop_reason and state.begun < self._rows and self._context.pause.state.finish:
            self._context.caveats.add(FINISHED_EARLY)
            state.stop_reason = "finished_early"
        is_long = state.begun > self._first and workflow.info().is_continue_as_new_suggested()
        return state.begun < self._last and not (state.stop_reason or is_long)

    def _next_share(self) -> Allowance | None:
        context, state = self._context, self._state
        slots = context.job.max_concurrent_agents - len(self._running)
        held = [*(child.allowance for child in self._running), *self._unaccounted]
        places = min(slots, self._last - state.begun)
        return row_allowance(context.budget.left, held, state.enough, places)

    def _start(self, allowance: Allowance) -> None:
        self._state.begun = number = self._state.begun + 1
        task = asyncio.create_task(self._run_child(number, allowance))
        self._running.append(
            _Child(number, allowance, allowance == self._context.budget.left, task)
        )

    async def _run_child(self, number: int, allowance: Allowance) -> RowResult:
        context, told = self._context, self._context.pause.state
        # A report does without a model that is down. A table would do so in every row, so it waits.
        job = context.job.model_copy(update={"on_fault": context.job.on_fault or "pause"})
        fields = context.step_fields | {"job": job}
        child = await workflow.start_child_workflow(
            WorkflowName.ROW,
            RowStep(**fields, number=number, allowance=allowance, hold=told),
            result_type=RowResult,
            id=f"{job.id}/row-{number}",
            task_timeout=policies.TASK_TIMEOUT,
            static_summary=f"Row {number}",
        )
        result: RowResult = await kept_informed(context, child, told)
        return result

    async def _wait_for_news(self) -> None:
        """Wait for a row's end, or for a resume, after which further rows may begin."""
        context, seen = self._context, self._context.pause.state
        await workflow.wait_condition(
            lambda: context.pause.state != seen or any(c.task.done() for c in self._running)
        )
        for child in [child for child in self._running if child.task.done()]:
            self._running.remove(child)
            try:
                result = child.task.result()
            except FailureError as error:
                row = FailedRow(job=context.job, number=child.number, error=message_or_raise(error))
                self._unaccounted.append(child.allowance)
                await execute_local(Tables.fail_row, row)
            else:
                await self._settle(child, result)
        await context.advance("fill", (self._state.begun - len(self._running)) / self._rows)

    async def _settle(self, child: _Child, result: RowResult) -> None:
        context, state = self._context, self._state
        state.calls[:] = [summed([*state.calls, *result.calls])]
        state.files = result.files or state.files
        context.caveats.add(*worth_keeping(state.caveats, result.caveats))
        state.failing = state.failing + 1 if PROMPT_FAILED in result.caveats else 0
        is_short = any(caveat.kind == "budget" for caveat in result.caveats)
        if is_short and not child.has_all:
            state.enough = child.allowance.times(2)
        if state.stop_reason or state.begun == self._rows or context.pause.state.finish:
            return
        if is_short and child.has_all:
            context.caveats.add(BUDGET_SPENT)
            state.stop_reason = "budget"
        elif result.fault:
            await self._halt(result.fault.reason)
        elif state.failing > context.job.max_concurrent_agents:
            count, state.failing = state.failing, 0
            await self._halt(
                f"The model failed at {count} rows in succession. {result.failure or ''}"
            )

    async def _halt(self, cause: str | None) -> None:
        """Pause for a fault that the other rows would meet too, or begin none of them."""
        context = self._context
        if context.job.on_fault == "finish":
            text = f"A fault ended the table early. {cause}"
            context.caveats.add(Caveat(text=text, kind="finished_early"))
            self._state.stop_reason = "finished_early"
        else:
            coded, resumes = {"code": "model_fault", "values": {}}, context.pause.state.resumes
            await context.pause.fault(PauseState(reason=cause, coded=coded, resumes=resumes))

    async def _recount(self) -> None:
        """Once no row is under way, the store's sum is exact."""
        if self._unaccounted and self._context.budget.left != Allowance():
            self._state.calls[:] = [(await execute_local(Tables.tally, self._context.job)).spent]
        self._unaccounted = []
