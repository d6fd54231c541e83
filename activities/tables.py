"""A table's record in the store, from its opening to its result."""

import asyncio
from typing import Any

from temporalio import activity

from activities.archive import finish_run, refusing_bad_input
from activities.runtime.context import heartbeating
from activities.runtime.model_calls import run_with_model
from activities.runtime.services import Activities
from footnoted.errors import UsageError
from footnoted.llm.choice import model_for
from footnoted.llm.prices import price_of
from footnoted.llm.turn import Turn
from footnoted.models.columns import COLUMNS_PER_READING
from footnoted.models.report import Report
from footnoted.models.request import Job
from footnoted.models.row_steps import WhyStopped
from footnoted.models.steps import Step, StepResult
from footnoted.models.table import Table, TableRow
from footnoted.models.table_state import BareTable, FailedRow, TableState, Tally
from footnoted.models.usage import Allowance, summed
from footnoted.reasoning.estimate import estimate_events
from footnoted.reasoning.reading import reading_tokens
from footnoted.render.table.result import assemble_table, quoted_ids
from footnoted.tables import drafts
from footnoted.tables.job import table_job, table_request
from footnoted.tables.quoted import passages_in_batches
from footnoted.webhooks.addresses import attached_for

# These are generous guesses, in tokens, at the calls that fill in and judge one reading's cells.
_BESIDE_PASSAGES, _REPLIES = 8_000, 3_000


class Tables(Activities):
    @activity.defn(name="resolve_table")
    def resolve_table(self, typed: BareTable) -> Job:
        """Record a table from Temporal's own CLI or UI, as a client would have."""
        options = dict(typed.fields)
        with refusing_bad_input():
            request = table_request(_take_topic(options), options)
            job, attached = table_job(
                self._store, request, self._settings, id=typed.id, key=typed.key
            )
            attached = attached_for(attached, self._settings)
        self._store.runs.create(job, activity.info().task_queue, attached)
        return job

    @activity.defn(name="tally")
    def tally(self, job: Job) -> Tally:
        """Count the rows and the calls. The first tally also tells what the rows may cost."""
        rows = sum(self._store.tables.counts(job.key).values())
        self._store.events.append(job.key, estimate_events(job, self._settings, rows))
        return Tally(
            rows=rows,
            spent=summed(self._store.events.calls(job.key)),
            enough=self._enough_for_a_row(job),
        )

    @activity.defn(name="probe")
    async def probe(self, step: Step) -> StepResult[bool]:
        """Make the smallest call, to tell a model that is down from a prompt that it fails at."""

        async def work(turn: Turn | None) -> bool:
            if turn:
                await turn.prose("Answer in one word.", lambda _: "Say OK.", expect=10)
            return True

        return await run_with_model(self._services, step, work)

    @activity.defn(name="fail_row")
    def fail_row(self, failed: FailedRow) -> None:
        job, tables = failed.job, self._store.tables
        row = tables.row(job.key, failed.number)
        tables.put(job.key, _left_empty(job, row, "failed", failed.error))

    @activity.defn(name="archive_table")
    async def archive_table(self, state: TableState) -> Report:
        async with heartbeating():
            return await asyncio.to_thread(self._finish, state)

    def _enough_for_a_row(self, job: Job) -> Allowance:
        assert job.table
        if not (model := model_for(job, self._settings, writes=False)):
            return Allowance()
        context = self._services.chat.traits[model].context
        readings = job.table.turns * max(1, len(job.table.columns) / COLUMNS_PER_READING)
        read = round(readings * (reading_tokens(job, context) + _BESIDE_PASSAGES))
        written = round(readings * _REPLIES)
        price = price_of(model, self._settings) if job.max_cost else None
        return Allowance(tokens=read + written, cost=price(read, written, 0) if price else None)

    def _finish(self, state: TableState) -> Report:
        store, job, key = self._store, state.job, state.job.key
        assert job.table
        why: WhyStopped = "budget" if state.stop_reason == "budget" else "finished_early"
        rows = [_left_empty(job, row, why) for row in store.tables.rows(key)]
        table = Table(row_heading=job.table.row_heading, columns=job.table.columns, rows=rows)
        running = store.runs.report(key)
        state = state.model_copy(update={"calls": running.metadata.calls})
        passages = passages_in_batches(store, key, quoted_ids(table))
        report = assemble_table(running, state, table, passages)
        return finish_run(store, state, report)


def _take_topic(fields: dict[str, Any]) -> Any:
    topic, query = fields.pop("topic", None), fields.pop("query", None)
    if topic is not None and query is not None:
        raise UsageError("topic: give either topic or query, which mean the same.")
    return query if topic is None else topic


def _left_empty(job: Job, row: TableRow, why: WhyStopped, failure: str | None = None) -> TableRow:
    if row.has_ended:
        return row
    return drafts.ended(job, row, drafts.untouched(job), why, failure)
