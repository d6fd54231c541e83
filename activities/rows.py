"""Finding a table's rows by research."""

import asyncio
from pathlib import Path

from temporalio import activity

from activities.runtime.context import heartbeating
from activities.runtime.model_calls import run_with_model
from activities.runtime.papers import Papers
from activities.runtime.services import Activities
from footnoted.llm.turn import Turn
from footnoted.models.columns import Row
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

ROW_FINDER = "rows"  # its id as a sub-task


class Rows(Activities):
    @activity.defn(name="list_rows")
    async def list_rows(self, step: ListRowsStep) -> StepResult[ListedRows]:
        papers = Papers(self._store, step.job.key)

        def load() -> tuple[Reading, FoundRows]:
            reading = papers.get(step.reading, Reading) if step.reading else Reading(passage_ids=[])
            return reading, papers.get(step.found, FoundRows) if step.found else FoundRows()

        async def work(turn: Turn | None) -> ListedRows:
            reading, before = await asyncio.to_thread(load)
            folders = self._only_folders(step.job)
            if turn:
                passages = await asyncio.to_thread(papers.passages, reading.passage_ids)
                files = await asyncio.to_thread(list_files, [] if before.rows else folders)
                names = [file.name for file in files.files.values()]
                listing = await row_finder.list_rows(turn, step, before, passages, names)
            else:
                found = FoundRows(each_file=bool(folders), by_rules=True)
                listing = row_finder.Listing(found, [], [])
            read = Notebook(subtask_id=ROW_FINDER, shown=listing.shown, urls=reading.urls)
            found = listing.found
            return ListedRows(
                found=await asyncio.to_thread(papers.put, found),
                count=len(found.rows),
                notebook=await asyncio.to_thread(papers.put, read),
                queries=new_queries(listing.queries, step.tried),
                is_settled=found.each_file or found.is_cut or (not turn and bool(found.rows)),
            )

        return await run_with_model(self._services, step, work)

    @activity.defn(name="keep_rows")
    async def keep_rows(self, step: KeepRowsStep) -> KeptRows:
        async with heartbeating():
            return await asyncio.to_thread(self._keep, step)

    def _keep(self, step: KeepRowsStep) -> KeptRows:
        job = step.job
        found = (
            Papers(self._store, job.key).get(step.found, FoundRows) if step.found else FoundRows()
        )
        rows = found.rows
        if found.each_file:
            files = list_files(self._only_folders(job)).files.values()
            rows = [Row(name=file.name, source=str(file.path)) for file in files]
        self._store.tables.add(job.key, rows)
        # An earlier attempt may have stored the rows of a folder that has changed since.
        return KeptRows(
            count=sum(self._store.tables.counts(job.key).values()), heading=found.heading
        )

    def _only_folders(self, job: Job) -> list[Path]:
        """Return the run's folders, if it searches nothing else."""
        choice = choose(job.scope, self._settings)
        return [] if choice.web else [Path(folder) for folder in choice.docs]
