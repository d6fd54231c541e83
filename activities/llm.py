"""The steps of research that need judgement. Each activity makes at most one paid call."""

import asyncio
from collections.abc import Sequence

from temporalio import activity

from activities.runtime.context import EventLog
from activities.runtime.given import with_openings
from activities.runtime.model_calls import run_with_model
from activities.runtime.papers import Papers
from activities.runtime.services import Activities
from footnoted.evidence.local_models import fold_twins
from footnoted.llm.turn import Turn
from footnoted.models.event import EventType
from footnoted.models.evidence import Finding, locate
from footnoted.models.plan import Angle, Plan, SubTask
from footnoted.models.research import (
    Lookup,
    Notebook,
    NotesResult,
    NotesStep,
    Reading,
    StockStep,
    standing_notes,
)
from footnoted.models.steps import OrientStep, PlanStep, StepResult, TranslateStep
from footnoted.reasoning.amending import amend
from footnoted.reasoning.chat import lead, planner, researcher
from footnoted.reasoning.extractive import Extractive
from footnoted.reasoning.measured_review import weakest_angle
from footnoted.reasoning.planning import make_plan, make_subtask, new_queries, with_subtasks
from footnoted.reasoning.queries import searchable
from footnoted.reasoning.reading import reading_tokens

_CUT = "Not all that you asked to read had room. The rest is still listed as unread."


class Reasoning(Activities):
    @activity.defn(name="plan")
    async def plan(self, step: PlanStep) -> StepResult[Plan]:
        papers = Papers(self._store, step.job.key)

        def read_ahead(angle: Angle) -> None:
            """Search while the rest is being planned, unless a person is to see the plan first."""
            if not step.job.review_plan:
                queries = make_subtask(angle, 0, step.job).search_queries
                self._services.gatherer.read_ahead(step.job, searchable(queries, step))

        async def work(turn: Turn | None) -> Plan:
            shown = step
            if turn:
                shown = await asyncio.to_thread(with_openings, self._store, step, turn.context)
            if step.previous:
                return await amend(turn, shown, step.previous)
            if not turn:
                return make_plan(await Extractive().plan(step), step.job)
            hits = []
            if step.reading:
                reading = await asyncio.to_thread(papers.get, step.reading, Reading)
                hits = await asyncio.to_thread(papers.passages, reading.hits)
            return make_plan(await planner.plan(turn, shown, hits, read_ahead), step.job)

        return await run_with_model(self._services, step, work)

    @activity.defn(name="take_notes")
    async def take_notes(self, step: NotesStep) -> StepResult[NotesResult]:
        papers = Papers(self._store, step.job.key)

        async def work(turn: Turn | None) -> NotesResult:
            reading = await asyncio.to_thread(papers.get, step.reading, Reading)
            earlier = await asyncio.to_thread(papers.notebooks, step.notebooks)
            own = [note for note in standing_notes(earlier) if note.subtask_id == step.subtask.id]
            if turn:
                material = await asyncio.to_thread(self._material, step, reading, turn)
                notebook, lookup = await researcher.take_notes(turn, step, material)
            else:
                notebook, lookup = await self._extracted(step, reading, own)
            await EventLog(self._store, step.job.key, step.subtask.id).add(
                "oriented",
                EventType.AGENT_THINKING,
                f"{len(notebook.notes)} findings, {len(notebook.open)} gaps",
                findings=len(notebook.notes),
                gaps=notebook.open,
            )
            notebook = notebook.model_copy(update={"urls": reading.urls})
            queries = new_queries(lookup.queries, [*step.tried, *step.tried_by_others])
            return NotesResult(
                notebook=await asyncio.to_thread(papers.put, notebook),
                noted=len(notebook.notes),
                passages=len({id for note in (*own, *notebook.notes) for id in note.passage_ids}),
                next=lookup.model_copy(update={"queries": queries[: step.queries_left]}),
            )

        return await run_with_model(self._services, step, work, name="orient")

    @activity.defn(name="take_stock")
    async def take_stock(self, step: StockStep) -> StepResult[list[SubTask]]:
        papers = Papers(self._store, step.job.key)

        async def work(turn: Turn | None) -> list[SubTask]:
            notebooks = await asyncio.to_thread(papers.notebooks, step.notebooks)
            gaps = []
            if turn:
                sources = await asyncio.to_thread(self._how_much_was_read, step, notebooks)
                gaps = await lead.take_stock(turn, step, notebooks, sources)
            # Notes always have a weakest point, even if a model sees none.
            gaps = gaps or [weakest_angle(step, standing_notes(notebooks))]
            filled = with_subtasks(gaps[: step.job.pipeline.follow_ups], step.plan, step.job)
            return [gap.subtask for gap in filled if gap.subtask]

        return await run_with_model(self._services, step, work, writes=True)

    @activity.defn(name="translate")
    async def translate(self, step: TranslateStep) -> StepResult[list[str]]:
        async def work(turn: Turn | None) -> list[str]:
            return await planner.translate(turn, step, step.texts) if turn else step.texts

        return await run_with_model(self._services, step, work)

    def _material(self, step: NotesStep, reading: Reading, turn: Turn) -> researcher.Material:
        papers = Papers(self._store, step.job.key)
        is_deep = step.job.chase_gaps
        held = self._store.evidence.documents(step.job.key, reading.urls * is_deep)
        return researcher.Material(
            # A model is shown only one of several passages that say the same.
            passages=fold_twins(papers.passages(reading.passage_ids), self._settings),
            documents=[held[url] for url in reading.urls if url in held],
            notebooks=papers.notebooks(step.notebooks, with_others=is_deep and step.turn > 1),
            remarks=[
                *[_CUT] * reading.is_cut,
                *(f'Nothing more matches "{find.words}".' for find in reading.unmatched),
            ],
            reading_tokens=reading_tokens(step.job, turn.context),
        )

    async def _extracted(
        self, step: NotesStep, reading: Reading, own: list[Finding]
    ) -> tuple[Notebook, Lookup]:
        ids = reading.hits or reading.passage_ids
        passages = await asyncio.to_thread(Papers(self._store, step.job.key).passages, ids)
        fields = step.model_dump(include=set(OrientStep.model_fields))
        found = await Extractive().orient(
            OrientStep(**fields, passage_ids=ids, known=own), passages
        )
        notebook = Notebook(
            subtask_id=step.subtask.id,
            notes=found.findings,
            shown=[id for id in ids if id not in found.unread],
            open=found.gaps,
        )
        return notebook, Lookup(queries=found.next_queries)

    def _how_much_was_read(self, step: StockStep, notebooks: Sequence[Notebook]) -> list[str]:
        read: dict[str, int] = {}
        for snapshot, start, end in map(locate, {id for n in notebooks for id in n.shown}):
            read[snapshot] = read.get(snapshot, 0) + end - start
        return [
            f"{d.source.names[:120] or d.source.url} "
            f"({min(100, 100 * read.get(d.snapshot, 0) // max(len(d.text), 1))}%)"
            for d in self._store.evidence.everything(step.job.key)
        ]
