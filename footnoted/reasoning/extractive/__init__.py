"""The reasoner that needs no model: it answers in the sources' own sentences."""

import asyncio
from collections.abc import Sequence

from footnoted.evidence.tokens import tokens
from footnoted.models.evidence import Finding, Passage
from footnoted.models.plan import Sketch
from footnoted.models.review import Review
from footnoted.models.steps import Orientation, OrientStep, PlanStep, ReviewStep, WriteStep
from footnoted.reasoning.coverage import measure
from footnoted.reasoning.extractive.compose import compose
from footnoted.reasoning.extractive.findings import Pick, allowance, select
from footnoted.reasoning.extractive.hops import Chain
from footnoted.reasoning.extractive.matching import Reading, Terms
from footnoted.reasoning.extractive.planning import aim_of, aims, sketch


class Extractive:
    """A `Reasoner` with no state between calls. It works in threads, so heartbeats go on."""

    async def plan(self, step: PlanStep) -> Sketch:
        return await asyncio.to_thread(sketch, step.job)

    async def orient(self, step: OrientStep, passages: Sequence[Passage]) -> Orientation:
        return await asyncio.to_thread(_orient, step, passages)

    async def write(self, step: WriteStep, passages: Sequence[Passage]) -> str:
        return await asyncio.to_thread(compose, step, passages)

    async def review(self, step: ReviewStep) -> Review:
        return await asyncio.to_thread(measure, step)


def _orient(step: OrientStep, passages: Sequence[Passage]) -> Orientation:
    aim = aim_of(step.job, step.subtask)
    readings = [Reading(passage) for passage in passages]
    if aim.chained:
        chain = Chain(readings, Terms(aim.topic, readings), step.known)
        picks, next_queries = chain.picks(), chain.queries(step.tried, step.queries_left)
    else:
        limit = allowance(aim, step.job.words, len(aims(step.job)[1]))
        picks, next_queries = select(aim, readings, limit), []
    known = {finding.text for finding in step.known}
    findings = [_finding(pick, step.subtask.id) for pick in picks]
    return Orientation(
        findings=[finding for finding in findings if finding.text not in known],
        gaps=[] if findings or known else [aim.topic],
        next_queries=next_queries,
    )


def _finding(pick: Pick, subtask_id: str) -> Finding:
    """A finding is read away from its page, so it names the page's subject if the words don't."""
    quote = pick.quote
    named = not quote.subject or not quote.terms.isdisjoint(tokens(quote.subject))
    return Finding(
        subtask_id=subtask_id,
        text=quote.text if named else f"{quote.subject}: {quote.text}",
        passage_ids=[quote.passage.id],
        weight=round(pick.score, 5),
    )
