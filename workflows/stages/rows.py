"""Finding a table's rows by research, when none were given."""

from temporalio.exceptions import FailureError

from activities.rows import ROW_FINDER, Rows
from activities.search import Searching
from footnoted.models.caveat import Caveat
from footnoted.models.evidence import Skipped
from footnoted.models.found_rows import KeepRowsStep, ListedRows, ListRowsStep
from footnoted.models.plan import SubTask
from footnoted.models.research import Lookup, ReadResult, ReadStep
from footnoted.models.steps import Step
from workflows.runtime import policies
from workflows.runtime.context import RunContext
from workflows.runtime.steps import execute, message_or_raise
from workflows.stages.research import pause_or_fail

_SUMMARY = "List the rows"


async def find_rows(context: RunContext) -> int:
    """Store the rows that the topic means, and return their number.

    What they are, such as "Company", becomes the job's `row_heading` unless it has one.
    """
    table = context.job.table
    assert table
    async with context.stage("find_rows"):
        step = KeepRowsStep(**context.step_fields, found=await _RowFinder(context).find())
        kept = await execute(Rows.keep_rows, step, policies.SEARCH, "Keep the rows")
    context.caveats.add(*kept.caveats)
    _add_skipped(context, kept.skipped)
    table = table.model_copy(update={"row_heading": table.row_heading or kept.heading})
    context.job = context.state.job = context.job.model_copy(update={"table": table})
    return kept.count


class _RowFinder:
    def __init__(self, context: RunContext) -> None:
        assert context.job.table
        self._context, self._table = context, context.job.table
        self._model = context.model.portion(context.job.pipeline.shares.plan)
        self._listed: list[ListedRows] = []
        self._tried: list[str] = []

    async def find(self) -> str | None:
        """Read and list in turns, and return the name of the last list."""
        job = self._context.job
        if job.scope.docs and set(job.scope.search) <= {"docs"} and "llm_model" not in job.needs:
            # Each file will be a row, whatever a search finds, so nothing has to be indexed.
            step = ListRowsStep(**self._context.step_fields)
            return (await self._model.do_without(Rows.list_rows, step, _SUMMARY)).found
        # A source that the person gave is the likeliest to hold the list, so it is read first.
        lookups = [Lookup(given=urls, why=job.query) for urls in await self._given()]
        lookups.append(Lookup(queries=[job.query], why=job.query))
        last = len(lookups) + self._table.turns - 1
        for turn in range(1, last + 1):
            read = await self._read(lookup := lookups.pop(0), turn)
            if not read.reading and turn == last > 1:
                break
            if not (listed := await self._list(read, last - turn)):
                break
            self._listed.append(listed)
            is_full = listed.is_cut and listed.count == self._table.max_rows
            if listed.is_cut:
                lookups.insert(0, lookup)
            elif listed.queries and not lookups:
                queries = listed.queries[: job.pipeline.queries_per_turn]
                lookups.append(Lookup(queries=queries, why=job.query))
            if listed.is_settled or is_full or not lookups or turn == last:
                break
            if self._context.was_told_to_finish():
                break
        return self._listed[-1].found if self._listed else None

    @property
    def _has_rows(self) -> bool:
        return bool(self._listed and self._listed[-1].count)

    async def _given(self) -> list[list[str]]:
        context = self._context
        if not context.job.scope.sources:
            return []
        step = Step(**context.step_fields)
        read = await execute(Searching.read_given, step, policies.SEARCH, "Read the given sources")
        context.caveats.add(*read.caveats)
        _add_skipped(context, read.skipped)
        return read.given

    async def _read(self, lookup: Lookup, turn: int) -> ReadResult:
        """A search that failed must not end as a topic that has no rows."""
        context = self._context
        self._tried += lookup.queries
        step = ReadStep(
            **context.step_fields,
            subtask=_subtask(context.job.query),
            lookup=lookup,
            turn=turn,
            notebooks=[listed.notebook for listed in self._listed],
        )
        while not (read := await self._search(step)).answered and not self._has_rows:
            await pause_or_fail(context, read.problem)
        if not read.answered:
            text = f"Searches for further rows failed: {read.problem}"
            context.caveats.add(Caveat(text=text, kind="search_failed"))
        context.caveats.add(*read.caveats)
        context.state.queries += read.searched or []
        context.state.files = read.files or context.state.files
        _add_skipped(context, read.skipped)
        return read

    async def _search(self, step: ReadStep) -> ReadResult:
        await self._context.pause.wait_until_running()
        queries = "; ".join(step.lookup.queries)
        summary = f"Search: {queries}" if queries else "Read the given sources"
        try:
            return await execute(Searching.read, step, policies.SEARCH, summary)
        except FailureError as error:
            return ReadResult(reading=None, answered=False, problem=message_or_raise(error))

    async def _list(self, read: ReadResult, turns_left: int) -> ListedRows | None:
        """If the model fails, the rows that it has found stand. With none, rules take the step."""
        step = ListRowsStep(
            **self._context.step_fields,
            reading=read.reading,
            found=self._listed[-1].found if self._listed else None,
            tried=self._tried,
            turns_left=turns_left,
        )
        if not self._has_rows:
            return await self._model.ask_or_do_without(Rows.list_rows, step, _SUMMARY)
        try:
            return await self._model.ask(Rows.list_rows, step, _SUMMARY)
        except FailureError as error:
            text = f"The search for further rows was given up. {message_or_raise(error)}"
            self._context.caveats.add(Caveat(text=text))
            return None


def _subtask(topic: str) -> SubTask:
    return SubTask(
        id=ROW_FINDER,
        name=topic,
        description=topic,
        search_queries=[topic],
        priority=1,
        expected_output="The table's rows",
        scope_boundaries="",
        research_objective=topic,
        expected_sources=[],
        complexity="medium",
    )


def _add_skipped(context: RunContext, skipped: list[Skipped]) -> None:
    context.state.skipped = list(dict.fromkeys([*context.state.skipped, *skipped]))
