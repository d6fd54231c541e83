"""Scoring a draft, and saying what more research or rewriting it needs."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from footnoted.llm.prompting import rating, render, system_prompt, within
from footnoted.llm.replies import Reply
from footnoted.llm.turn import Turn
from footnoted.models.draft import OPENING, Change, DraftReview, Gap, Scores
from footnoted.models.evidence import Finding
from footnoted.models.steps import DraftReviewStep
from footnoted.reasoning.chat.editor import unused_notes
from footnoted.reasoning.chat.notes import plain
from footnoted.reasoning.chat.writer import start_of
from footnoted.text.markdown import unmarked

MAX_CHANGES = 8
_ASIDE_TOKENS = 1200  # for the queries tried, and again for the unused notes

Score = Annotated[int, Field(ge=0, le=100)]


class ReviewedGap(Reply):
    missing: str
    heading: str = ""
    queries: list[str] = []


class ReviewedChange(Reply):
    heading: str = ""
    wish: str


class ReviewReply(Reply):
    gaps: list[ReviewedGap] = []
    changes: list[ReviewedChange] = []
    completeness: Score
    depth: Score
    source_quality: Score
    coherence: Score
    relevance: Score


async def review(turn: Turn, step: DraftReviewStep, notes: Sequence[Finding] = ()) -> DraftReview:
    sources = Counter((w.source.domain, rating(w.source)) for w in step.works).most_common(20)
    unused = [note.text for note in unused_notes(notes, step.sections)]

    def prompt(room: int) -> str:
        share, aside = room * 4 // 5 // len(step.sections), min(room // 10, _ASIDE_TOKENS)
        return render(
            "review",
            step,
            sections=[(s.heading, start_of(unmarked(s.text), share)) for s in step.sections],
            sources=sources,
            tried=within(aside, reversed(step.tried)),
            unused=within(aside, unused),
        )

    reply = await turn.structured(system_prompt(), prompt, ReviewReply, expect=500)
    ids = {section.heading.casefold(): section.id for section in step.sections} | {"": OPENING}
    return DraftReview(
        scores=Scores(**reply.model_dump(exclude={"gaps", "changes"}), accuracy=step.accuracy),
        gaps=[
            Gap(missing=missing, heading=plain(gap.heading), queries=gap.queries)
            for gap in reply.gaps
            if (missing := plain(gap.missing))
        ],
        changes=[
            Change(section=id, wish=wish[:600])
            for change in reply.changes[:MAX_CHANGES]
            if (id := ids.get(plain(change.heading).casefold())) and (wish := plain(change.wish))
        ],
    )
