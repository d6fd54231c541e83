"""Outlining, writing, editing and reviewing a report. Each activity makes at most one paid call."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from temporalio import activity

from activities.runtime.context import EventLog
from activities.runtime.model_calls import run_with_model
from activities.runtime.papers import Papers, passage_ids
from activities.runtime.services import Activities
from activities.runtime.streams import SectionStream
from footnoted.evidence.local_models import fold_twins
from footnoted.llm.choice import model_for
from footnoted.llm.turn import Turn
from footnoted.models.draft import ENDS, OPENING, Draft, Section
from footnoted.models.evidence import Finding, Passage, locate
from footnoted.models.plan import SectionPlan
from footnoted.models.research import standing_notes
from footnoted.models.steps import DraftReviewStep, StepResult, WriteStep
from footnoted.models.writing import (
    DraftStep,
    EditStep,
    EndsStep,
    FurtherStep,
    OutlineResult,
    OutlineStep,
    PartStep,
    PartSummary,
    ReportOutline,
    ReviewResult,
    ReviewStep,
    SectionBrief,
)
from footnoted.reasoning import listing, outlining, required
from footnoted.reasoning.chat import lead, planner, reviewer
from footnoted.reasoning.chat.editor import Editor
from footnoted.reasoning.chat.writer import Writer
from footnoted.reasoning.extractive import Extractive
from footnoted.reasoning.extractive.compose import within_limit
from footnoted.reasoning.measured_review import accuracy, weakest_point
from footnoted.reasoning.planning import with_subtasks
from footnoted.text.markdown import cited

_STEP_FIELDS = {"job", "today", "earlier"}


class Writing(Activities):
    @activity.defn(name="outline")
    async def outline(self, step: OutlineStep) -> StepResult[OutlineResult]:
        job, papers = step.job, Papers(self._store, step.job.key)
        model = model_for(job, self._settings, writes=True)

        async def work(turn: Turn | None) -> OutlineResult:
            notebooks = await asyncio.to_thread(papers.notebooks, step.notebooks)
            notes, gains = standing_notes(notebooks), None
            if step.revision and model:
                old = await asyncio.to_thread(papers.get, step.revision.outline, ReportOutline)
                outline, gains = outlining.extended(old, notes, step.revision.gaps, job)
            elif step.as_one_answer or not job.report_mode:
                outline = outlining.one_answer(step.plan, notes, job)
            else:
                thinks = turn and job.opening_last and not turn.is_small
                made = await lead.outline(turn, step, notebooks) if turn and thinks else None
                made = made or outlining.from_plan(step.plan, notes, job)
                if job.brief.sections:
                    made = required.in_outline(made, job.brief.sections)
                    made = required.with_lent_notes(made, notes) if model else made
                outline = await asyncio.to_thread(outlining.completed, made, notes, job)
            return await asyncio.to_thread(self._in_parts, step, outline, gains, notes, model)

        return await run_with_model(self._services, step, work, writes=True)

    @activity.defn(name="write_part")
    async def write_part(self, step: PartStep) -> StepResult[str]:
        async def write(writer: Writer | None, outline: ReportOutline) -> list[Section]:
            briefs = outline.parts[step.part]
            if writer:
                return await writer.write(briefs)
            notes, _, passages = await asyncio.to_thread(self._load, step)
            if step.as_list:
                return [listing.as_points(brief, notes) for brief in briefs]
            return await _composed(step, outline, briefs, notes, passages)

        return await self._written(step, write)

    @activity.defn(name="write_ends")
    async def write_ends(self, step: EndsStep) -> StepResult[str]:
        async def write(writer: Writer | None, outline: ReportOutline) -> list[Section]:
            if writer:
                return await writer.write_ends()
            notes, draft, _ = await asyncio.to_thread(self._load, step)
            has_opening = any(section.id == OPENING for section in draft.sections)
            return [] if has_opening else [listing.as_points(outline.sections[0], notes)]

        return await self._written(step, write)

    @activity.defn(name="edit")
    async def edit(self, step: EditStep) -> StepResult[list[str]]:
        """Return the drafts that make up the edited text. They are the same if nothing changed."""
        papers, revision = Papers(self._store, step.job.key), step.revision

        async def work(turn: Turn | None) -> list[str]:
            if not turn or turn.is_small:  # A small context can't hold the whole.
                return step.drafts
            notes, draft, passages = await asyncio.to_thread(self._load, step)
            checked = await asyncio.to_thread(papers.draft, revision.drafts if revision else [])
            changes, is_last = revision.changes if revision else [], step.to_brief is not None
            editor = Editor(
                turn, step, notes, passages, step.to_brief or changes, checked.sections, is_last
            )
            if (edited := Draft(sections=await editor.edit(draft.sections))) == draft:
                return step.drafts
            return [await asyncio.to_thread(papers.put, edited)]

        return await run_with_model(self._services, step, work, writes=True)

    @activity.defn(name="add_further")
    async def add_further(self, step: FurtherStep) -> StepResult[list[str]]:
        """List notes from the sources that the writers passed over, in a section of their own."""
        papers = Papers(self._store, step.job.key)

        async def work(turn: Turn | None) -> list[str]:
            notes = await asyncio.to_thread(papers.notes, step.notebooks)
            draft = await asyncio.to_thread(papers.draft, step.drafts)
            if not (wanted := listing.passed_over(draft.sections, notes, step.works, step.job)):
                return step.drafts
            if turn and step.translate:
                texts = await planner.translate(turn, step, list(wanted))
                wanted = dict(zip(texts, wanted.values(), strict=True))
            further = Draft(sections=[listing.further_evidence(wanted, step.job)])
            return [*step.drafts, await asyncio.to_thread(papers.put, further)]

        return await run_with_model(self._services, step, work, name="translate")

    @activity.defn(name="review_draft")
    async def review_draft(self, step: ReviewStep) -> StepResult[ReviewResult]:
        job, papers = step.job, Papers(self._store, step.job.key)

        async def work(turn: Turn | None) -> ReviewResult:
            sections = (await asyncio.to_thread(papers.draft, step.drafts)).sections
            snapshots = {locate(id)[0] for section in sections for id in cited(section.text)}
            whole = DraftReviewStep(
                **step.model_dump(include={*_STEP_FIELDS, "plan", "tried"}),
                sections=sections,
                works=[work for work in step.works if snapshots.intersection(work.snapshots)],
                accuracy=accuracy(sections),
            )
            if turn:
                notes = await asyncio.to_thread(papers.notes, step.notebooks)
                found = await reviewer.review(turn, whole, notes)
            else:
                found = await Extractive().review(whole)
            # A model flatters its own draft, but the next round must have something to do.
            gaps = found.gaps if found.gaps or found.changes else [weakest_point(whole)]
            return ReviewResult(
                scores=found.scores,
                gaps=with_subtasks(gaps[: job.pipeline.review_gaps], step.plan, job),
                changes=found.changes,
                cited=len(whole.works),
            )

        return await run_with_model(self._services, step, work, name="review")

    def _in_parts(
        self,
        step: OutlineStep,
        outline: ReportOutline,
        gains: list[SectionBrief] | None,
        notes: Sequence[Finding],
        model: str | None,
    ) -> OutlineResult:
        """Share the outline among calls, and store it. `gains` are what a revision adds."""
        job, sections = step.job, outline.sections
        body = [section for section in sections if section.id not in ENDS]
        needs_ends = bool(model and (gains is not None or (body and job.opening_last)))
        parts = [sections]
        if model:
            traits = self._services.chat.traits[model]
            wanted = gains if gains is not None else body if needs_ends else sections
            capacity = outlining.Capacity(traits.context, traits.cap)
            # A model that made no outline may ignore headings, and leave a required section empty.
            apart = bool(job.brief.sections and not outline.thesis)
            groups = [[section] for section in wanted] if apart else [wanted]
            parts = [p for group in groups for p in outlining.in_parts(group, notes, job, capacity)]
        return OutlineResult(
            outline=Papers(self._store, job.key).put(outline.model_copy(update={"parts": parts})),
            title=sections[0].heading,
            structure=outlining.structure(outline, notes),
            parts=[
                PartSummary(name=part[0].heading, words=sum(s.words for s in part))
                for part in parts
            ],
            needs_ends=needs_ends,
            is_extractive=not model,
        )

    async def _written(
        self,
        step: EndsStep,
        write: Callable[[Writer | None, ReportOutline], Awaitable[list[Section]]],
    ) -> StepResult[str]:
        """Run a writing step, stream its sections to the run's log, and store them as a draft."""
        papers, log = Papers(self._store, step.job.key), EventLog(self._store, step.job.key)
        streams: dict[str, SectionStream] = {}

        def stream(section: SectionBrief | Section) -> SectionStream:
            return streams.setdefault(section.id, SectionStream(log, section.id, section.heading))

        async def work(turn: Turn | None) -> str:
            outline, writer = await asyncio.to_thread(papers.get, step.outline, ReportOutline), None
            if turn:
                notes, draft, passages = await asyncio.to_thread(self._load, step)
                passages = await asyncio.to_thread(fold_twins, passages, self._settings)
                writer = Writer(
                    turn,
                    step,
                    outline,
                    notes,
                    passages,
                    draft.sections,
                    lambda section, text: stream(section).grow(text),
                )
            sections = await write(writer, outline)
            for section in sections:
                await stream(section).finish(section.text)
            return await asyncio.to_thread(papers.put, Draft(sections=sections))

        return await run_with_model(self._services, step, work, writes=True, name="write")

    def _load(self, step: DraftStep) -> tuple[list[Finding], Draft, list[Passage]]:
        """Return the notes, the text so far, and the passages that either of them points at."""
        papers = Papers(self._store, step.job.key)
        notes, draft = papers.notes(step.notebooks), papers.draft(step.drafts)
        told = (id for section in draft.sections for id in cited(section.text))
        return notes, draft, papers.passages([*passage_ids(notes), *told])


async def _composed(
    step: PartStep,
    outline: ReportOutline,
    briefs: Sequence[SectionBrief],
    notes: list[Finding],
    passages: Sequence[Passage],
) -> list[Section]:
    """Have the extractive reasoner write the sections."""
    structure = outlining.structure(outline, notes)
    plans = {section.id: section for section in structure}
    sections = []
    for brief in briefs:
        whole = WriteStep(
            **step.model_dump(include=_STEP_FIELDS),
            section=plans.get(brief.id) or SectionPlan(id=OPENING, heading="", subtask_ids=[]),
            outline=structure,
            findings=notes,
            words=brief.words,
        )
        text = await Extractive().write(whole, passages)
        sections.append(Section(id=brief.id, heading=brief.heading, text=text))
    return await asyncio.to_thread(within_limit, sections, step.job)
