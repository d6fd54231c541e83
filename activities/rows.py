"""Finding a table's rows by research."""

import asyncio
from pathlib import Path

from temporalio import activity

from activities.runtime.context import heartbeating
from activities.runtime.model_calls import run_with_model
from activities.runtime.papers import Papers
from activities.runtime.services import Activities
from footnoted.errors import UsageError
from footnoted.llm.turn import Turn
from footnoted.models.columns import MAX_ROWS
from footnoted.models.found_rows import (
    FoundRows,
    KeepRowsStep,
    KeptRows,
    ListedRows,
    ListRowsStep,
)
from footnoted.models.request import Job
from footnoted.models.research import Notebook, Reading
from footnoted.models.steps import StepResult
from footnoted.reasoning.planning import new_queries
from footnoted.sources.choice import choose
from footnoted.sources.folders.files import list_files
from footnoted.tables import row_finder
from footnoted.tables.folder_rows import folder_rows
from footnoted.tables.row_lists import best_list

ROW_FINDER = "rows"  # its id as a sub-task
_MAX_SKIPPED = 100  # The list travels in the history.


class Rows(Activities):
    @activity.defn(name="list_rows")
    async def list_rows(self, step: ListRowsStep) -> StepResult[ListedRows]:
        papers = Papers(self._store, step.job.key)

        def load() -> tuple[Reading, FoundRows]:
            reading = papers.get(step.reading, Reading) if step.reading else Reading(passage_ids=[])
            return reading, papers.get(step.found, FoundRows) if step.found else FoundRows()

        async def work(turn: Turn | None) -> ListedRows:
            reading, before = await asyncio.to_thread(load)
            if turn:
                folders = [] if before.rows else self._only_folders(step.job)
                passages = await asyncio.to_thread(papers.passages, reading.passage_ids)
                files = await asyncio.to_thread(list_files, folders)
                names = [file.name for file in files.files.values()]
                listing = await row_finder.list_rows(turn, step, before, passages, names)
            else:
                found = await asyncio.to_thread(self._by_rules, step.job, reading)
                listing = row_finder.Listing(found, [], [])
            read = Notebook(subtask_id=ROW_FINDER, shown=listing.shown, urls=reading.urls)
            found = listing.found
            return ListedRows(
                found=await asyncio.to_thread(papers.put, found),
                count=len(found.rows),
                notebook=await asyncio.to_thread(papers.put, read),
                queries=new_queries(listing.queries, step.tried),
                is_cut=found.is_cut,
                is_settled=found.each_file or (not turn and bool(found.rows)),
            )

        return await run_with_model(self._services, step, work)

    @activity.defn(name="keep_rows")
    async def keep_rows(self, step: KeepRowsStep) -> KeptRows:
        async with heartbeating():
            return await asyncio.to_thread(self._keep, step)

    def _by_rules(self, job: Job, reading: Reading) -> FoundRows:
        if self._only_folders(job):
            return FoundRows(each_file=True, by_rules=True)
        held = self._store.evidence.documents(job.key, reading.urls)
        return best_list(job, [held[url] for url in reading.urls if url in held])

    def _keep(self, step: KeepRowsStep) -> KeptRows:
        job, papers = step.job, Papers(self._store, step.job.key)
        found = papers.get(step.found, FoundRows) if step.found else FoundRows()
        rows, skipped = (
            folder_rows(self._only_folders(job)) if found.each_file else (found.rows, [])
        )
        if len(rows) > MAX_ROWS:
            raise UsageError(
                f"The folders hold {len(rows):,} files, and a table can have {MAX_ROWS:,} rows. "
                "Give a smaller folder, or name the rows with --row or --rows.",
                code="too_many_files",
                count=len(rows),
                most=MAX_ROWS,
            )
        self._store.tables.add(job.key, rows)
        # An earlier attempt may have stored the rows of a folder that has changed since.
        count = sum(self._store.tables.counts(job.key).values())
        return KeptRows(
            count=count,
            heading=found.heading,
            skipped=skipped[:_MAX_SKIPPED],
            caveats=row_finder.caveats(found, count, len(skipped), job.language),
        )

    def _only_folders(self, job: Job) -> list[Path]:
        """Return the run's folders, if it searches nothing else."""
        choice = choose(job.scope, self._settings)
        return [] if choice.web else [Path(folder) for folder in choice.docs]
