"""The reasoner that asks a chat model."""

from collections.abc import Sequence
from textwrap import shorten

from pydantic import Field

from footnoted.evidence.citing import Cleaned, clean
from footnoted.evidence.markers import unmarked
from footnoted.evidence.text import sentence_spans
from footnoted.llm.client import OnText
from footnoted.llm.replies import Reply, unwrapped
from footnoted.llm.turn import Turn
from footnoted.models.caveat import Caveat
from footnoted.models.draft import OPENING
from footnoted.models.evidence import Finding, Passage
from footnoted.models.plan import Angle, QueryType, Sketch
from footnoted.models.request import Complexity
from footnoted.models.steps import Orientation, OrientStep, PlanStep, WriteStep
from footnoted.reasoning.outline import findings_of
from footnoted.reasoning.prompting import Labels, render, system_prompt, within

MAX_FINDINGS = 8  # from one reading
# A larger context is no reason to pay for more: the passages come best first.
READING_TOKENS = 2400
EVIDENCE_TOKENS_PER_WORD = 9
ELSEWHERE_TOKENS = 300


class PlannedAngle(Reply):
    name: str
    question: str = ""
    queries: list[str] = []
    scope: str = ""
    complexity: Complexity = "medium"


class PlanReply(Reply):
    query_type: QueryType
    title: str = ""
    angles: list[PlannedAngle] = Field(min_length=1)
    closing_heading: str = ""


class Noted(Reply):
    text: str
    passages: list[str] = []


class Gap(Reply):
    missing: str = ""
    query: str


class LastReading(Reply):
    findings: list[Noted]


class Reading(LastReading):
    gaps: list[Gap] = []


class Chat:
    """Each method makes one call. `on_text` is given the cleaned whole sentences so far."""

    def __init__(self, turn: Turn, on_text: OnText | None = None) -> None:
        self._turn, self._on_text = turn, on_text

    async def plan(self, step: PlanStep) -> Sketch:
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
        return Sketch(
            query_type=reply.query_type,
            title=_plain(reply.title),
            angles=angles,
            synthesis=[closing] if closing else [],
        )

    async def orient(self, step: OrientStep, passages: Sequence[Passage]) -> Orientation:
        labels = Labels(passages)

        def prompt(room: int) -> str:
            room = min(room, READING_TOKENS)
            known = within(room // 5, (finding.text for finding in reversed(step.known)))
            shown = labels.show(passages, room * 4 // 5 if known else room)
            return render("orient", step, passages=shown, known=known, most=MAX_FINDINGS)

        shape = Reading if step.queries_left else LastReading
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
        gaps = reply.gaps if isinstance(reply, Reading) else []
        return Orientation(
            findings=findings,
            gaps=[gap.missing for gap in gaps],
            next_queries=[gap.query for gap in gaps],
            read=len(labels.issued),
        )

    async def write(self, step: WriteStep, passages: Sequence[Passage]) -> str:
        labels = Labels(passages)

        async def stream(so_far: str) -> None:
            if self._on_text and (whole := _whole_sentences(unwrapped(so_far))):
                await self._on_text(clean(whole, labels.issued).text)

        text, cut = await self._turn.prose(
            system_prompt(), lambda room: _writing_prompt(step, passages, labels, room), stream
        )
        cleaned = clean(_whole_sentences(text) if cut else text, labels.issued)
        self._turn.caveats += _caveats(step.section.heading, cleaned, cut)
        return cleaned.text


def _writing_prompt(step: WriteStep, passages: Sequence[Passage], labels: Labels, room: int) -> str:
    own = findings_of(step.section, step.findings)
    evidence = _best_first(own, passages)
    wanted = max(step.words, 200) * EVIDENCE_TOKENS_PER_WORD
    if step.section.id != OPENING:
        others = (shorten(f.text, 120) for f in step.findings if f not in own)
        elsewhere = within(min(ELSEWHERE_TOKENS, room // 6), others)
        shown = labels.show(evidence, min(wanted, room * 5 // 6))
        return render("section", step, passages=shown, elsewhere=elsewhere)
    if not step.written:
        return render(
            "opening", step, passages=labels.show(evidence, min(wanted, room)), sections=[]
        )
    share = room * 2 // 3 // len(step.written)
    sections = [
        (section.heading, "\n".join(within(share, labels.relabel(section.text).splitlines())))
        for section in step.written
    ]
    shown = labels.show(evidence, min(wanted // 3, room // 3))
    return render("opening", step, passages=shown, sections=sections)


def _best_first(findings: Sequence[Finding], passages: Sequence[Passage]) -> list[Passage]:
    """Every finding's first passage before any finding's second."""
    by_id = {passage.id: passage for passage in passages}
    ranked = sorted(
        (place, -finding.weight, number, passage_id)
        for number, finding in enumerate(findings)
        for place, passage_id in enumerate(finding.passage_ids)
    )
    return [by_id[passage_id] for passage_id in dict.fromkeys(row[-1] for row in ranked)]


def _whole_sentences(text: str) -> str:
    """Without the last sentence, which may be unfinished, but with the citations before it."""
    spans = sentence_spans(text)
    if len(spans) < 2:
        return ""
    end = max(spans[-1][0], text.rfind("\n"))
    while text.startswith("[", end) and "]" in text[end:]:
        end = text.index("]", end) + 1
    return text[:end].rstrip()


def _plain(text: str) -> str:
    """One line with no link or citation. It is escaped when it is rendered."""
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
