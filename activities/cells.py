"""Reading for one row of a table, and filling in and checking its cells."""

import asyncio
import re

from temporalio import activity

from activities.runtime.context import heartbeating
from activities.runtime.given import given_documents
from activities.runtime.model_calls import missing_model, run_with_model
from activities.runtime.papers import Papers
from activities.runtime.services import Activities
from activities.runtime.waiting import is_finishing
from activities.search import caveats_of, gather, tell_sources
from footnoted.llm.choice import model_for
from footnoted.llm.turn import Turn
from footnoted.models.caveat import WEAKER_CHECK, Caveat
from footnoted.models.evidence import Document, Gathered, Skipped
from footnoted.models.research import Lookup
from footnoted.models.row_steps import (
    CellsStep,
    EndRowStep,
    RowDraft,
    RowProgress,
    WhyStopped,
)
from footnoted.models.steps import StepResult, Wait
from footnoted.models.table import TableRow
from footnoted.render.messages import why_unread
from footnoted.tables import drafts, filling, reading
from footnoted.tables.checking import CellChecker, passages_for
from footnoted.tables.reasons import said

# A report has other pages to read, but a row has only its own and is never tried again.
_PAGE_WAITS = (0.5, 2)  # seconds before each further request
_MAY_PASS = re.compile(r"HTTP (?:429|5\d\d)\b")


class Cells(Activities):
    @activity.defn(name="read_row")
    async def read(self, step: CellsStep) -> RowProgress:
        """Begin a turn: get the row's documents, and choose passages for its open columns."""
        gone = await missing_model(self._services, step.job)
        if gone and step.job.on_fault != "finish" and not await is_finishing(self._store, step):
            raise gone
        async with heartbeating():
            row, draft = await asyncio.to_thread(self._load, step)
            if row.has_ended:  # An earlier attempt ended it.
                return RowProgress(failure=row.error)
            if row.status == "waiting":
                running = row.model_copy(update={"status": "running"})
                await asyncio.to_thread(self._store.tables.put, step.job.key, running)
            queries = reading.queries_for(step.job, row, draft)
            draft = draft.but(turn=draft.turn + 1, queries=[*draft.queries, *queries])
            gathered, waits = await self._gather(step, row, queries, draft.turn)
            if row.source and gathered.skipped:
                return await asyncio.to_thread(self._unreadable, step, row, gathered.skipped[0])
            held = draft.urls
            draft, read, caveats = await asyncio.to_thread(self._choose, step, row, draft, gathered)
            if new := [document for document in read if document.source.url not in held]:
                await tell_sources(self._services, step.job, row.agent_id, Gathered(documents=new))
            progress = await asyncio.to_thread(self._advance, step, row, draft)
        news = {"files": gathered.files, "waits": waits, "caveats": caveats}
        return progress.model_copy(update=news)

    @activity.defn(name="fill_cells")
    async def fill(self, step: CellsStep) -> StepResult[RowProgress]:
        job, papers = step.job, Papers(self._store, step.job.key)

        async def work(turn: Turn | None) -> RowProgress:
            row, draft = await asyncio.to_thread(self._load, step)
            if turn:
                passages = await asyncio.to_thread(papers.passages, draft.readings[0].passage_ids)
                documents = await asyncio.to_thread(self._held, step, draft)
                draft = await filling.fill(turn, step, row, draft, passages, documents)
            else:
                from footnoted.tables.extractive import extract_cells  # slow to import

                ids = [id for each in draft.readings for id in each.passage_ids]
                passages = await asyncio.to_thread(papers.passages, ids)
                cells = await asyncio.to_thread(extract_cells, job, row, passages)
                draft = drafts.with_extracted(draft, cells)
            if draft.next == "judge" and not self._has_a_model_judge(step):
                draft = await self._judged(None, step, row, draft)
            return await asyncio.to_thread(self._advance, step, row, draft)

        return await run_with_model(self._services, step, work, name="fill")

    @activity.defn(name="judge_cells")
    async def judge(self, step: CellsStep) -> StepResult[RowProgress]:
        async def work(turn: Turn | None) -> RowProgress:
            row, draft = await asyncio.to_thread(self._load, step)
            # If only doubts are left, a model has judged every cell.
            is_weaker = not turn and any(not claim.judgement for claim in draft.claims.values())
            draft = await self._judged(turn, step, row, draft)
            progress = await asyncio.to_thread(self._advance, step, row, draft)
            return progress.model_copy(update={"caveats": [WEAKER_CHECK] * is_weaker})

        return await run_with_model(self._services, step, work, name="judge")

    @activity.defn(name="end_row")
    async def end(self, step: EndRowStep) -> RowProgress:
        """End a row that can't go on. It keeps the cells that it has."""
        async with heartbeating():
            row, draft = await asyncio.to_thread(self._load, step)
            caveats = [WEAKER_CHECK] * (bool(draft.claims) and self._has_a_model_judge(step))
            draft = await self._judged(None, step, row, draft) if draft.claims else draft
            ended = await asyncio.to_thread(self._end, step, row, draft, step.why, step.failure)
        return ended.model_copy(update={"caveats": caveats})

    def _load(self, step: CellsStep) -> tuple[TableRow, RowDraft]:
        row = self._store.tables.row(step.job.key, step.number)
        if step.draft:
            return row, self._store.artifacts.get(step.job.key, step.draft, RowDraft)
        return row, drafts.untouched(step.job)

    def _held(self, step: CellsStep, draft: RowDraft) -> list[Document]:
        held = self._store.evidence.documents(step.job.key, draft.urls) if draft.urls else {}
        return [held[url] for url in draft.urls if url in held]

    async def _gather(
        self, step: CellsStep, row: TableRow, queries: list[str], turn: int
    ) -> tuple[Gathered, list[Wait]]:
        if queries:
            return await gather(self._services, step, row.agent_id, Lookup(queries=queries), turn)
        if not row.source or turn > 1:
            return Gathered(), []
        scope = step.job.scope.model_copy(update={"sources": [row.source]})
        job = step.job.model_copy(update={"scope": scope})
        gathered = await self._services.gatherer.read_given(job)
        for seconds in _PAGE_WAITS:
            if any(_MAY_PASS.match(each.reason) for each in gathered.skipped):
                await asyncio.sleep(seconds)
                gathered = await self._services.gatherer.read_given(job)
        return gathered, []

    def _unreadable(self, step: CellsStep, row: TableRow, skipped: Skipped) -> RowProgress:
        language, draft = step.job.language, self._load(step)[1].but(skipped=[skipped])
        failure = said("unreadable", language, reason=why_unread(skipped.reason, language))
        return self._end(step, row, draft, "failed", failure)

    def _choose(
        self, step: CellsStep, row: TableRow, draft: RowDraft, gathered: Gathered
    ) -> tuple[RowDraft, list[Document], list[Caveat]]:
        """Return the draft with its readings, the documents that those are from, and caveats."""
        job, model = step.job, model_for(step.job, self._settings, writes=False)
        given = [] if row.source else given_documents(self._store, step)
        documents = reading.usable(row, given, [*self._held(step, draft), *gathered.documents])
        context = self._services.chat.traits[model].context if model else None
        draft, shown = reading.choose_passages(job, row, draft, documents, context)
        self._store.evidence.add(job.key, [d for d in documents if d.source.url in draft.urls])
        Papers(self._store, job.key).keep_cards(shown)
        draft = draft.but(skipped=[*draft.skipped, *gathered.skipped])
        urls, caveats = {passage.source.url for passage in shown}, caveats_of(gathered, shown)
        if not gathered.answered:
            draft = draft.but(search_problem=gathered.problem)
            text = f"The searches for some rows failed: {gathered.problem}"
            caveats.append(Caveat(text=text, kind="search_failed"))
        return draft, [document for document in documents if document.source.url in urls], caveats

    def _has_a_model_judge(self, step: CellsStep) -> bool:
        wanted = step.job.enable_verification and not step.without_model
        return wanted and self._settings.judge in ("auto", "llm")

    async def _judged(
        self, turn: Turn | None, step: CellsStep, row: TableRow, draft: RowDraft
    ) -> RowDraft:
        papers = Papers(self._store, step.job.key)
        passages = await asyncio.to_thread(papers.passages, passages_for(draft))
        checker = CellChecker(step, row, passages, self._settings)
        draft = await checker.check(turn, draft)
        await asyncio.to_thread(papers.keep_cards, checker.cards)
        return draft

    def _advance(self, step: CellsStep, row: TableRow, draft: RowDraft) -> RowProgress:
        draft = drafts.within_turns(draft, step.job)
        if not draft.next:
            return self._end(step, row, draft)
        return RowProgress(next=draft.next, draft=self._store.artifacts.put(step.job.key, draft))

    def _end(
        self,
        step: CellsStep,
        row: TableRow,
        draft: RowDraft,
        why: WhyStopped | None = None,
        failure: str | None = None,
    ) -> RowProgress:
        ended = drafts.ended(step.job, row, draft, why, failure)
        self._store.tables.put(step.job.key, ended)
        return RowProgress(failure=ended.error)
