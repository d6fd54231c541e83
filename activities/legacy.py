"""The activities that only release 1's stages call, so that its unfinished runs can finish.

Each keeps its name, input and result, and does its work with today's researcher, writer and judge.
"""

import asyncio
from collections.abc import Iterable, Sequence

from temporalio import activity

from activities.audit import linked_claims
from activities.runtime.context import EventLog, heartbeating
from activities.runtime.model_calls import run_with_model
from activities.runtime.papers import Papers, passage_ids
from activities.runtime.services import Activities
from activities.runtime.streams import SectionStream
from activities.search import (
    caveats_of,
    gather,
    rank_and_store,
    retracted_among,
    tell_sources,
    with_held,
)
from footnoted.jobs import forks
from footnoted.llm.turn import Turn
from footnoted.models.caveat import WEAKER_CHECK
from footnoted.models.draft import OPENING, DraftReview
from footnoted.models.evidence import Passage
from footnoted.models.plan import SectionPlan
from footnoted.models.request import Job
from footnoted.models.research import Lookup, Notebook, NotesStep
from footnoted.models.state import RunState
from footnoted.models.steps import (
    DraftReviewStep,
    FindStep,
    JudgeStep,
    Observation,
    ObserveStep,
    Orientation,
    OrientStep,
    RewriteStep,
    Step,
    StepResult,
    WriteStep,
)
from footnoted.models.verification import CandidateClaim, Rewrite
from footnoted.models.writing import ReportOutline, SectionBrief
from footnoted.reasoning.chat import researcher, reviewer
from footnoted.reasoning.chat.writer import Writer
from footnoted.reasoning.extractive import Extractive
from footnoted.reasoning.measured_review import weakest_point
from footnoted.text.markdown import cited
from footnoted.verification.claims import find_claims
from footnoted.verification.rewriting import evidence_for, rewrite
from footnoted.verification.verifier import Verifier


class Legacy(Activities):
    @activity.defn(name="inherit")
    def inherit(self, job: Job) -> RunState:
        assert job.fork
        return forks.inherit(self._store, job, job.fork)

    @activity.defn(name="observe")
    async def observe(self, step: ObserveStep) -> Observation:
        services, job, agent_id = self._services, step.job, step.subtask.id
        async with heartbeating():
            gathered, _ = await gather(
                services, step, agent_id, Lookup(queries=step.queries), step.cycle
            )
            documents = await asyncio.to_thread(with_held, self._store, step, gathered.documents)
            passages, caveats = await asyncio.to_thread(rank_and_store, services, step, documents)
            await tell_sources(services, job, agent_id, gathered)
        return Observation(
            passage_ids=[passage.id for passage in passages if not passage.source.retracted],
            retracted=retracted_among(passages),
            answered=gathered.answered,
            skipped=gathered.skipped,
            caveats=[*caveats_of(gathered, passages), *caveats],
            files=gathered.files,
        )

    @activity.defn(name="orient")
    async def orient(self, step: OrientStep) -> StepResult[Orientation]:
        async def work(turn: Turn | None) -> Orientation:
            passages = await self._passages(step, step.passage_ids)
            if not turn:
                return await Extractive().orient(step, passages)
            fields = step.model_dump(include=set(NotesStep.model_fields))
            asked = NotesStep(**fields, reading="", turns_left=min(step.queries_left, 1))
            material = researcher.Material(passages, notebooks=[Notebook(notes=step.known)])
            notebook, lookup = await researcher.take_notes(turn, asked, material)
            return Orientation(
                findings=notebook.notes,
                gaps=notebook.open,
                next_queries=lookup.queries,
                unread=[id for id in step.passage_ids if id not in notebook.shown],
            )

        return await run_with_model(self._services, step, work)

    @activity.defn(name="write")
    async def write(self, step: WriteStep) -> StepResult[str]:
        log = EventLog(self._store, step.job.key)
        stream = SectionStream(log, step.section.id, step.section.heading)

        def brief(section: SectionPlan) -> SectionBrief:
            ids = [note.id for note in step.findings if note.subtask_id in section.subtask_ids]
            return SectionBrief(id=section.id, heading=section.heading, notes=ids, words=step.words)

        async def work(turn: Turn | None) -> str:
            told = (id for section in step.written for id in cited(section.text))
            passages = await self._passages(step, [*passage_ids(step.findings), *told])
            if not turn:
                text = await Extractive().write(step, passages)
            else:
                sums_up = step.section.id == OPENING and bool(step.written)
                outline = ReportOutline(
                    sections=list(map(brief, [step.section] if sums_up else step.outline))
                )
                writer = Writer(
                    turn,
                    step,
                    outline,
                    step.findings,
                    passages,
                    step.written,
                    lambda _, so_far: stream.grow(so_far),
                )
                writing = writer.write_ends() if sums_up else writer.write([brief(step.section)])
                text = (await writing)[0].text
            await stream.finish(text)
            return text

        return await run_with_model(self._services, step, work, writes=True)

    @activity.defn(name="review")
    async def review(self, step: DraftReviewStep) -> StepResult[DraftReview]:
        async def work(turn: Turn | None) -> DraftReview:
            found = await (reviewer.review(turn, step) if turn else Extractive().review(step))
            return DraftReview(scores=found.scores, gaps=found.gaps or [weakest_point(step)])

        return await run_with_model(self._services, step, work)

    @activity.defn(name="find_claims")
    async def find_claims(self, step: FindStep) -> list[CandidateClaim]:
        async with heartbeating():
            claims = await asyncio.to_thread(find_claims, step.text)
            verifier = await self._verifier(step, [*cited(step.text), *step.evidence])
            return _claims_only(await verifier.prepare(claims))

    @activity.defn(name="find_linked_claims")
    async def find_linked_claims(self, job: Job) -> list[CandidateClaim]:
        async with heartbeating():
            return _claims_only((await linked_claims(self._services, job))[0])

    @activity.defn(name="judge")
    async def judge(self, step: JudgeStep) -> StepResult[list[CandidateClaim | None]]:
        """Judge the first claims, up to what one call can take. A mere opinion becomes None."""

        async def work(turn: Turn | None) -> list[CandidateClaim | None]:
            verifier = await self._verifier(step, (i for c in step.claims for i in c.passage_ids))
            if turn:
                judged = await verifier.judge_by_model(turn, step.claims)
            else:
                judged = await verifier.judge_without_model(step.claims)
            papers = Papers(self._store, step.job.key)
            await asyncio.to_thread(papers.keep_cards, verifier.quoted_cards(judged))
            return [claim if _claims_only([claim]) else None for claim in judged]

        result = await run_with_model(self._services, step, work)
        if result.value and not result.call:
            return result.model_copy(update={"caveats": [WEAKER_CHECK]})
        return result

    @activity.defn(name="mend")
    async def rewrite_claims(self, step: RewriteStep) -> StepResult[list[Rewrite]]:
        async def work(turn: Turn | None) -> list[Rewrite]:
            if not turn:
                return []
            verifier = await self._verifier(step, [*cited(step.text), *step.evidence])
            passages = verifier.find(id for claim in step.claims for id in evidence_for(claim))
            return [
                new.model_copy(update={"claims": _claims_only(await verifier.prepare(new.claims))})
                for new in await rewrite(turn, step, {"": step.text}, step.claims, passages)
            ]

        return await run_with_model(self._services, step, work, writes=True)

    async def _passages(self, step: Step, ids: Iterable[str]) -> list[Passage]:
        return await asyncio.to_thread(Papers(self._store, step.job.key).passages, ids)

    async def _verifier(self, step: Step, ids: Iterable[str]) -> Verifier:
        return Verifier(await self._passages(step, ids), self._settings, step.job.query)


def _claims_only(claims: Sequence[CandidateClaim]) -> list[CandidateClaim]:
    """Leave out what release 1's stages have no check for: subheadings, absences and opinions."""
    return [
        claim
        for claim in claims
        if not claim.is_label
        and (not claim.judgement or claim.judgement.kind in ("fact", "calculation"))
    ]
