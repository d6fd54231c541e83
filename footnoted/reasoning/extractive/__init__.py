"""The reasoner that needs no model: it answers in the sources' own sentences."""

import asyncio
from collections.abc import Sequence
from typing import TypeVar

from footnoted.models.brief import Brief
from footnoted.models.draft import DraftReview
from footnoted.models.evidence import Finding, Passage
from footnoted.models.plan import PlanDraft
from footnoted.models.steps import (
    DraftReviewStep,
    Orientation,
    OrientStep,
    PlanStep,
    Step,
    WriteStep,
)
from footnoted.reasoning.extractive.compose import compose
from footnoted.reasoning.extractive.findings import (
    Pick,
    is_answered,
    select,
    select_more,
    sentence_limit,
)
from footnoted.reasoning.extractive.follow_up import standalone
from footnoted.reasoning.extractive.given import select_given, with_given
from footnoted.reasoning.extractive.hops import Chain
from footnoted.reasoning.extractive.matching import ParsedPassage, Terms
from footnoted.reasoning.extractive.planning import aim_of, aims, draft_plan
from footnoted.reasoning.given import own_files
from footnoted.reasoning.measured_review import measure
from footnoted.reasoning.understanding import stated_length, understood
from footnoted.text.tokens import tokens

AnyStep = TypeVar("AnyStep", bound=Step)

# Sentences on an added topic weigh less, so that the report opens with the question's answer.
_ADDED_TOPIC = 0.6


class Extractive:
    """A `Reasoner` with no state between calls. It works in threads, so heartbeats go on."""

    async def plan(self, step: PlanStep) -> PlanDraft:
        draft = await asyncio.to_thread(draft_plan, _alone(step).job)
        return draft.model_copy(update={"brief": understood(step.job, Brief())})

    async def orient(self, step: OrientStep, passages: Sequence[Passage]) -> Orientation:
        return await asyncio.to_thread(_orient, _alone(step), passages)

    async def write(self, step: WriteStep, passages: Sequence[Passage]) -> str:
        return await asyncio.to_thread(compose, _alone(step), passages)

    async def review(self, step: DraftReviewStep) -> DraftReview:
        return await asyncio.to_thread(measure, _alone(step))


def _alone(step: AnyStep) -> AnyStep:
    """Return the step with its question reworded to make sense without the earlier ones."""
    step = with_given(step)
    asked = stated_length(step.job.query)[1]
    job = step.job.model_copy(update={"query": asked if tokens(asked) else step.job.query})
    job = job.model_copy(update={"query": standalone(job, step.earlier)})
    return step.model_copy(update={"job": job})


def _orient(step: OrientStep, passages: Sequence[Passage]) -> Orientation:
    aim, again = aim_of(step.job, step.subtask), step.subtask.round > 1
    parsed_passages = [ParsedPassage(passage, place) for place, passage in enumerate(passages)]
    next_queries = []
    limit = sentence_limit(aim, step.job.words, len(aims(step.job)[1]))
    picks = (select_more if again else select)(aim, parsed_passages, limit)
    if step.is_given:
        picks = select_given(step, parsed_passages)
    # A chain searches for the names that it reads, which must not come from someone's own file.
    elif aim.chained and not again and not own_files(step):
        # The wording only suggests a chain. There is none to follow if one sentence answers.
        terms = Terms(aim.topic, parsed_passages)
        if step.known or not is_answered(picks, terms):
            chain = Chain(parsed_passages, terms, step.known)
            picks, next_queries = chain.picks(), chain.queries(step.tried, step.queries_left)
    if step.subtask.is_edited and step.subtask.priority > 1:
        picks = [Pick(pick.quote, _ADDED_TOPIC * pick.score) for pick in picks]
    known = {finding.text for finding in step.known}
    findings = [_finding(pick, step.subtask.id) for pick in picks]
    quoted = {pick.quote.passage.id for pick in picks}
    return Orientation(
        findings=[finding for finding in findings if finding.text not in known],
        gaps=[] if findings or known else [aim.topic],
        next_queries=next_queries,
        # An unquoted passage stays unread, since a name in the next queries may lead to it.
        unread=[p.id for p in passages if p.id not in quoted and next_queries],
    )


def _finding(pick: Pick, subtask_id: str) -> Finding:
    """Make a finding, with the page's subject in front if the sentence doesn't name it.

    A finding is read away from its page, so it must say what it is about.
    """
    quote = pick.quote
    named = not quote.subject or not quote.terms.isdisjoint(tokens(quote.subject))
    return Finding(
        subtask_id=subtask_id,
        text=quote.text if named else f"{quote.subject}: {quote.text}",
        passage_ids=[quote.passage.id],
        weight=round(pick.score, 5),
    )
