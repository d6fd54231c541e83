"""The reasoner that asks a chat model."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from footnoted.evidence.citing import Cleaned, clean
from footnoted.llm.client import OnText
from footnoted.llm.faults import Unusable
from footnoted.llm.prompting import PassageLabels, gist, rating, render, system_prompt, within
from footnoted.llm.replies import Reply, unwrapped
from footnoted.llm.turn import Turn
from footnoted.models.caveat import Caveat
from footnoted.models.draft import OPENING, DraftReview, Gap, Scores
from footnoted.models.evidence import Finding, Passage
from footnoted.models.plan import Angle, PlanDraft, QueryType
from footnoted.models.request import Complexity
from footnoted.models.steps import (
    DraftReviewStep,
    Orientation,
    OrientStep,
    PlanStep,
    TranslateStep,
    WriteStep,
)
from footnoted.text.markdown import unmarked
from footnoted.text.sentences import sentence_spans

MAX_GAPS = 2  # A review is asked for at most this many gaps.
MAX_FINDINGS = 8  # At most this many findings are kept from one `orient` call.
# An `orient` call is shown at most this much evidence, however large the model's context is. The
# passages come best first, so more of them are not worth paying for.
READING_TOKENS = 2400
EVIDENCE_TOKENS_PER_WORD = 9
ELSEWHERE_TOKENS = 300
REVIEW_TOKENS = 8000
TOKENS_PER_FINDING = 70
TOKENS_PER_WORD = 2.2  # This allows for citations and tables, with a little to spare.

Score = Annotated[int, Field(ge=0, le=100)]


class PlannedAngle(Reply):
    name: str
    question: str = ""
    queries: list[str] = []
    scope: str = ""
    complexity: Complexity = "medium"


class PlanReply(Reply):
    language: str = ""
    query_type: QueryType
    title: str = ""
    angles: list[PlannedAngle] = Field(min_length=1)
    closing_heading: str = ""


class Noted(Reply):
    text: str
    passages: list[str] = []


class NotedGap(Reply):
    missing: str = ""
    query: str


class FindingsReply(Reply):
    findings: list[Noted]


class FindingsAndGapsReply(FindingsReply):
    gaps: list[NotedGap] = []


class ReviewedGap(Reply):
    missing: str
    heading: str = ""
    queries: list[str] = []


class ReviewReply(Reply):
    gaps: list[ReviewedGap] = []
    completeness: Score
    depth: Score
    source_quality: Score
    coherence: Score
    relevance: Score


class Translations(Reply):
    texts: list[str]


class Chat:
    """Each method makes one model call.

    While `write` runs, `on_text` is given the whole sentences written so far, already cleaned.
    """

    def __init__(self, turn: Turn, on_text: OnText | None = None) -> None:
        self._turn, self._on_text = turn, on_text

    async def plan(self, step: PlanStep) -> PlanDraft:
        prompt = render("plan", step)
        reply = await self._turn.structured(system_prompt(), lambda _: prompt, PlanReply)
        angles = [
            Angle(
                name=_plain(angle.name),
                objective=angle.question,
                queries=angle.queries,
                scope=angle.scope,
                complexity=angle.complexity,
            )
            for angle in reply.angles
        ]
        closing = _plain(reply.closing_heading)
        return PlanDraft(
            query_type=reply.query_type,
            title=_plain(reply.title),
            angles=angles,
            synthesis=[closing] if closing else [],
            language=reply.language,
        )

    async def orient(self, step: OrientStep, passages: Sequence[Passage]) -> Orientation:
        labels = PassageLabels(passages, self._turn.moderation)

        def prompt(room: int) -> str:
            labels.clear()
            room = min(room, READING_TOKENS)
            known = _recap(step.known, room // 5)
            shown = labels.show(passages, room * 4 // 5 if known else room)
            most = min(MAX_FINDINGS, self._turn.reply_tokens // TOKENS_PER_FINDING)
            return render("orient", step, passages=shown, known=known, most=most)

        shape = FindingsAndGapsReply if step.queries_left else FindingsReply
        reply = await self._turn.structured(system_prompt(), prompt, shape)
        findings = [
            Finding(
                subtask_id=step.subtask.id,
                text=text,
                passage_ids=ids,
                weight=1 / (1 + place),
            )
            for place, noted in enumerate(reply.findings[:MAX_FINDINGS])
            if (ids := labels.ids(noted.passages)) and (text := _plain(noted.text))
        ]
        shown = {passage.id for passage in labels.issued.values()}
        gaps = reply.gaps if isinstance(reply, FindingsAndGapsReply) else []
        return Orientation(
            findings=findings,
            gaps=[gap.missing for gap in gaps],
            next_queries=[gap.query for gap in gaps],
            unread=[p.id for p in passages if p.id not in shown and labels.allows(p)],
        )

    async def write(self, step: WriteStep, passages: Sequence[Passage]) -> str:
        labels = PassageLabels(passages, self._turn.moderation)

        async def stream(so_far: str) -> None:
            if self._on_text and (whole := _whole_sentences(unwrapped(so_far))):
                await self._on_text(clean(whole, labels.issued).text)

        def prompt(room: int) -> str:
            labels.clear()
            words = min(step.words, int(self._turn.reply_tokens / TOKENS_PER_WORD))
            return _writing_prompt(step.model_copy(update={"words": words}), labels, room)

        expect = math.ceil(step.words * TOKENS_PER_WORD)
        text, cut = await self._turn.prose(system_prompt(), prompt, stream, expect=expect)
        cleaned = clean(_whole_sentences(text) if cut else text, labels.issued)
        if cut and not cleaned.text:
            raise Unusable("The model's text was cut off in its first sentence.", None)
        self._turn.caveats += _caveats(step.section.heading, cleaned, cut)
        return cleaned.text

    async def review(self, step: DraftReviewStep) -> DraftReview:
        sources = Counter((w.source.domain, rating(w.source)) for w in step.works).most_common(20)

        def prompt(room: int) -> str:
            share = min(room, REVIEW_TOKENS) * 4 // 5 // len(step.sections)
            sections = [(s.heading, _start_of(unmarked(s.text), share)) for s in step.sections]
            tried = within(min(room, REVIEW_TOKENS) // 10, reversed(step.tried))
            return render(
                "review", step, sections=sections, sources=sources, tried=tried, most=MAX_GAPS
            )

        reply = await self._turn.structured(system_prompt(), prompt, ReviewReply, expect=300)
        return DraftReview(
            scores=Scores(**reply.model_dump(exclude={"gaps"}), accuracy=step.accuracy),
            gaps=[
                Gap(missing=missing, heading=_plain(gap.heading), queries=gap.queries)
                for gap in reply.gaps
                if (missing := _plain(gap.missing))
            ],
        )

    async def translate(self, step: TranslateStep) -> list[str]:
        prompt = render("translate", step)
        reply = await self._turn.structured(system_prompt(), lambda _: prompt, Translations)
        if len(reply.texts) != len(step.texts):
            raise Unusable("The model did not translate each heading.", None)
        return [_plain(new) or old for new, old in zip(reply.texts, step.texts, strict=True)]


def _writing_prompt(step: WriteStep, labels: PassageLabels, room: int) -> str:
    ours = step.section.subtask_ids
    own = [f for f in step.findings if f.subtask_id in ours and labels.find(f.passage_ids)]
    evidence = labels.find(_best_first(own))
    wanted = max(step.words, 200) * EVIDENCE_TOKENS_PER_WORD
    if step.section.id != OPENING:
        others = [f for f in step.findings if f.subtask_id not in ours]
        elsewhere = _recap(others, min(ELSEWHERE_TOKENS, room // 6))
        shown = labels.show(evidence, min(wanted, room * 2 // 3))
        unshown = [f for f in own if not labels.shows(f.passage_ids)]
        noted = _recap(unshown, min(ELSEWHERE_TOKENS, room // 6), labels)
        return render("section", step, passages=shown, elsewhere=elsewhere, noted=noted)
    if not step.written:
        return render(
            "opening", step, passages=labels.show(evidence, min(wanted, room)), sections=[]
        )
    share = room * 2 // 3 // len(step.written)
    sections = [
        (section.heading, _start_of(labels.relabel(section.text), share))
        for section in step.written
    ]
    shown = labels.show(evidence, min(wanted // 3, room // 3))
    return render("opening", step, passages=shown, sections=sections)


def _best_first(findings: Sequence[Finding]) -> list[str]:
    """List the passage ids, with every finding's first passage before any finding's second."""
    ranked = sorted(
        (place, -finding.weight, -number, passage_id)
        for number, finding in enumerate(findings)
        for place, passage_id in enumerate(finding.passage_ids)
    )
    return [row[-1] for row in ranked]


def _recap(
    findings: Sequence[Finding], tokens: int, labels: PassageLabels | None = None
) -> list[str]:
    """List the findings, newest first. If not all fit, the older ones are cut to their gist."""
    newest = list(reversed(findings))
    texts = [finding.text for finding in newest]
    if len(within(tokens, texts)) < len(texts):
        whole = len(within(tokens // 2, texts))
        texts[whole:] = map(gist, texts[whole:])
    kept = within(tokens * 9 // 10, texts)
    if labels:
        return [
            f"{text} {labels.cite(f.passage_ids)}" for text, f in zip(kept, newest, strict=False)
        ]
    return kept


def _start_of(text: str, tokens: int) -> str:
    """Cut the text to the whole sentences that fit in `tokens`, and mark a cut with "…"."""
    spans = sentence_spans(text)
    count = len(within(tokens, (text[start:end] for start, end in spans)))
    return text if count == len(spans) else text[: spans[count][0]] + "…"


def _whole_sentences(text: str) -> str:
    """Drop the last sentence, which may be unfinished, but keep the citations before it."""
    spans = sentence_spans(text)
    if len(spans) < 2:
        return ""
    end = max(spans[-1][0], text.rfind("\n"))
    while text.startswith("[", end) and "]" in text[end:]:
        end = text.index("]", end) + 1
    return text[:end].rstrip()


def _plain(text: str) -> str:
    """Reduce the text to one line with no link or citation. Escaping is left to the renderer."""
    return " ".join(unmarked(clean(text, {}).text).replace("\\", "").split()).lstrip("# ")


def _caveats(heading: str, cleaned: Cleaned, cut: bool) -> list[Caveat]:
    caveats = []
    if cleaned.removed:
        text = f'Removed {cleaned.removed} invented links or citations from "{heading}".'
        caveats.append(Caveat(text=text))
    if cut:
        text = f'The model\'s text for "{heading}" was cut off.'
        caveats.append(Caveat(text=text, kind="cut", subject=heading))
    return caveats
