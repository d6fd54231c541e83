"""A table's record in the store, from its opening to its result."""

import asyncio

from pydantic import ValidationError
from temporalio import activity
from temporalio.exceptions import ApplicationError

from activities.archive import within_payload
from activities.runtime.context import heartbeating
from activities.runtime.services import Activities
from footnoted.errors import Conflict, NotFound, UsageError
from footnoted.llm.choice import model_for
from footnoted.llm.prices import price_of
from footnoted.models.base import explain
from footnoted.models.caveat import FINISHED_EARLY
from footnoted.models.names import FailureType
from footnoted.models.report import Report
from footnoted.models.request import Job
from footnoted.models.table import WhyEmpty
from footnoted.models.table_state import BareTable, FailedRow, TableState, Tally
from footnoted.models.usage import Allowance, summed
from footnoted.reasoning.reading import reading_tokens
from footnoted.render.result import with_lost_calls
from footnoted.render.table.result import assemble_table, quoted_ids
from footnoted.tables.job import table_job, table_request
from footnoted.tables.record import ended_table, left_empty, passages_in_batches

# A generous guess at one call of a row, in tokens: its prompt less the passages, and its reply.
_PROMPT, _REPLY = 3_000, 2_000
_UNPAID = "The budget ran out before this row."


class Tables(Activities):
    @activity.defn(name="resolve_table")
    def resolve_table(self, typed: BareTable) -> Job:
        """Record a table from Temporal's own CLI or UI, as a client would have."""
        options = dict(typed.fields)
        try:
            request = table_request(_take_topic(options), options)
            job, attached = table_job(
                self._store, request, self._settings, id=typed.id, key=typed.key
            )
        except (UsageError, NotFound, Conflict, ValidationError) as error:
            cause = explain(error) if isinstance(error, ValidationError) else str(error)
            raise ApplicationError(
                cause, type=FailureType.INVALID_INPUT, non_retryable=True
            ) from None
        self._store.runs.create(job, activity.info().task_queue, attached)
        return job

    @activity.defn(name="tally")
    def tally(self, job: Job) -> Tally:
        return Tally(
            rows=sum(self._store.tables.counts(job.key).values()),
            spent=summed(self._store.events.calls(job.key)),
            enough=self._enough_for_a_row(job),
        )

    @activity.defn(name="fail_row")
    def fail_row(self, failed: FailedRow) -> None:
        key, spec, tables = failed.job.key, failed.job.table, self._store.tables
        assert spec
        tables.put(key, left_empty(tables.row(key, failed.number), spec, "failed", failed.error))

    @activity.defn(name="archive_table")
    async def archive_table(self, state: TableState) -> Report:
        async with heartbeating():
            return await asyncio.to_thread(self._finish, state)

    def _enough_for_a_row(self, job: Job) -> Allowance:
        """A row makes a call for each turn, and one to check its cells."""
        assert job.table
        if not (model := model_for(job, self._settings, writes=False)):
            return Allowance()
        calls, context = job.table.turns + 1, self._services.chat.traits[model].context
        read, written = calls * (reading_tokens(job, context) + _PROMPT), calls * _REPLY
        price = price_of(model, self._settings) if job.max_cost else None
        return Allowance(tokens=read + written, cost=price(read, written, 0) if price else None)

    def _finish(self, state: TableState) -> Report:
        store, key = self._store, state.job.key
        assert state.job.table
        table = ended_table(store, key, state.job.table, *_why_not_begun(state))
        running = store.runs.report(key)
        state = state.model_copy(update={"calls": running.metadata.calls})
        passages = passages_in_batches(store, key, quoted_ids(table))
        report = assemble_table(running, state, table, passages)
        report = with_lost_calls(report, store.calls.lost(key))
        store.runs.finish(key, report, state)
        return within_payload(report)


def _take_topic(fields: dict[str, object]) -> str:
    topics = [topic for name in ("topic", "query") if (topic := fields.pop(name, None)) is not None]
    if len(topics) > 1:
        raise UsageError("topic: give either topic or query, which mean the same.")
    if not topics or not isinstance(topics[0], str) or not topics[0].strip():
        raise UsageError("topic: say in words what the table is about.")
    return topics[0]


def _why_not_begun(state: TableState) -> tuple[WhyEmpty, str]:
    if state.stop_reason == "budget":
        return "budget", _UNPAID
    return "finished_early", state.stop_cause or FINISHED_EARLY.text
