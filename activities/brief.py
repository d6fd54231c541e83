"""Reading a fork's instructions, and holding a finished text to its brief."""

import asyncio
from collections.abc import Sequence

from temporalio import activity

from activities.runtime.model_calls import run_with_model
from activities.runtime.papers import Papers
from activities.runtime.services import Activities
from footnoted.jobs.brief import is_off_length, length_of, misses_length, settled
from footnoted.llm.choice import model_for
from footnoted.llm.turn import Turn
from footnoted.models.brief import Brief
from footnoted.models.caveat import Caveat
from footnoted.models.draft import OPENING, Change, Draft, Section
from footnoted.models.request import Job
from footnoted.models.steps import StepResult
from footnoted.models.writing import BriefReview, DraftStep, UnderstandStep
from footnoted.reasoning import required
from footnoted.reasoning.chat import brief as chat
from footnoted.reasoning.understanding import understood
from footnoted.render.phrases import phrase


class Briefing(Activities):
    @activity.defn(name="understand")
    async def understand(self, step: UnderstandStep) -> StepResult[Brief]:
        job = step.job

        async def work(turn: Turn | None) -> Brief:
            if not turn:
                return settled(understood(job, Brief()), job)
            old = await asyncio.to_thread(Papers(self._store, job.key).draft, [step.draft])
            return settled(await chat.understand(turn, step, length_of(old.sections, job)), job)

        return await run_with_model(self._services, step, work)

    @activity.defn(name="review_brief")
    async def review_brief(self, step: DraftStep) -> StepResult[BriefReview]:
        """Code measures the length and looks for the sections. A model judges the rest."""
        job, papers = step.job, Papers(self._store, step.job.key)
        is_unfollowed = job.brief.requirements and not model_for(job, self._settings, writes=True)

        async def work(turn: Turn | None) -> BriefReview:
            sections = (await asyncio.to_thread(papers.draft, step.drafts)).sections
            missed = []
            if turn:
                missed = await chat.shortfalls(turn, step, sections)
            empty = required.lacking(sections, job.brief.sections)
            whole, drafts = _with_empty(sections, empty, job), step.drafts
            if empty:
                drafts = [await asyncio.to_thread(papers.put, Draft(sections=whole))]
            length = length_of(whole, job)
            return BriefReview(
                drafts=drafts,
                is_off_length=is_off_length(job.brief, length, job.pipeline.length_tolerance),
                changes=[Change(section=OPENING, wish=each.fix) for each in missed if each.fix],
                unmet=[
                    *_measured(job, length, empty),
                    *(_unmet(each.why, each.why.rstrip(".。")) for each in missed),
                    *([_worded("unmet_instructions", job)] if is_unfollowed else []),
                ],
            )

        return await run_with_model(self._services, step, work, name="review")


def _with_empty(sections: Sequence[Section], headings: Sequence[str], job: Job) -> list[Section]:
    """Add the required sections that nothing could be written for."""
    text = phrase("empty_section", job.language)
    added = {
        heading: Section(
            id=f"empty{number}",
            heading=heading,
            text=text,
            claims=[] if job.enable_verification else None,
        )
        for number, heading in enumerate(headings, 1)
    }
    return required.inserted(sections, job.brief.sections, added)


def _measured(job: Job, length: int, empty: Sequence[str]) -> list[Caveat]:
    sections = [_worded("unmet_section", job, heading=heading) for heading in empty]
    if misses_length(job.brief, length):
        return [_worded("unmet_length", job, asked=job.brief.words, actual=length), *sections]
    return sections


def _worded(name: str, job: Job, **values: object) -> Caveat:
    return _unmet(phrase(name, "en", **values), phrase(name, job.language, **values))


def _unmet(text: str, subject: str) -> Caveat:
    return Caveat(
        text=f"Asked for, but not met: {text.rstrip('.')}.", kind="unmet", subject=subject
    )
