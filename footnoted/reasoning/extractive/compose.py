"""Arrange the findings' sentences as a report in which nothing is said twice."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from footnoted.evidence.markers import mark
from footnoted.evidence.text import CJK
from footnoted.evidence.tokens import tokens
from footnoted.models.draft import OPENING
from footnoted.models.evidence import Passage
from footnoted.models.steps import WriteStep
from footnoted.reasoning.extractive.matching import repeats
from footnoted.reasoning.extractive.phrases import phrases
from footnoted.reasoning.extractive.planning import aims
from footnoted.reasoning.extractive.quotes import Quote, quotes
from footnoted.render.escape import escape

_LEAD = 2  # sentences that answer before the rest
_PARAGRAPH_WORDS = 110
_LABEL_CHARACTERS = 70
_ENDS_WIDE = re.compile(rf"[{CJK}。！？；」』）]$")


@dataclass(eq=False)
class _Point:
    quote: Quote
    before: Quote | None  # the sentence that it leans on
    weight: float
    subtasks: list[str]  # that found it, the best match first
    passage_ids: list[str] = field(default_factory=list)

    @property
    def url(self) -> str:
        return self.quote.passage.source.url

    @property
    def place(self) -> tuple[int, int]:
        return self.quote.passage.start, self.quote.position


def compose(step: WriteStep, passages: Sequence[Passage]) -> str:
    """The step's part of one arrangement, which every call works out alike."""
    points = _points(step, passages)
    comparing = aims(step.job)[0] == "breadth_first"
    lead = _lead(points, comparing)
    rest = [point for point in points if point not in lead]
    writer = _Writer(points)
    opening = writer.paragraphs(lead, by_source=comparing)
    if step.section.id != OPENING:
        mine = [point for point in rest if _home(point, step) == step.section.id]
        return "\n\n".join(writer.paragraphs(_within(mine, step.words), under=step.section.heading))
    if not step.outline:
        room = step.words - sum(point.quote.words for point in lead)
        opening += writer.paragraphs(_within(rest, room, lead))
    return "\n\n".join(opening)


def _points(step: WriteStep, passages: Sequence[Passage]) -> list[_Point]:
    """One point for each thing said, weightiest first."""
    quoted = {passage.id: quotes(passage) for passage in passages}
    points: list[_Point] = []
    for finding in sorted(step.findings, key=lambda f: (-f.weight, f.subtask_id, f.text)):
        # A chat model's finding is in its own words, so take the sentence nearest to them.
        terms = set(tokens(finding.text))
        options = [quote for id in finding.passage_ids for quote in quoted.get(id, [])]
        if not options:
            continue
        quote = max(
            options,
            key=lambda q: (finding.text.endswith(q.text), len(q.terms & terms), -len(q.terms)),
        )
        same = next((point for point in points if repeats(quote, point.quote)), None)
        if same is None:
            leans = quote.leans_back and quote.follows
            before = quoted[quote.passage.id][quote.position - 1] if leans else None
            points.append(same := _Point(quote, before, finding.weight, []))
        same.subtasks.append(finding.subtask_id)
        if same.quote.terms <= quote.terms:
            same.passage_ids.append(quote.passage.id)
    return points


def _lead(points: list[_Point], comparing: bool) -> list[_Point]:
    if comparing:
        best = {point.subtasks[0]: point for point in reversed(points)}
        return [best[subtask] for subtask in sorted(best)]
    lead = points[:_LEAD]
    if len({point.url for point in lead}) == 1 and lead[-1].before is not lead[0].quote:
        # The sentence that a pronoun points to goes first.
        return sorted(lead, key=lambda point: point.quote is not lead[0].before)
    return lead


def _home(point: _Point, step: WriteStep) -> str | None:
    """The section for a point. The overview takes only what no narrower section found."""
    stock = phrases(step.job.language)
    homes = [
        section
        for subtask in point.subtasks
        for section in step.outline
        if subtask in section.subtask_ids and not section.synthesis
    ]
    homes.sort(key=lambda section: stock is not None and section.heading == stock.overview)
    return homes[0].id if homes else None


def _within(points: list[_Point], words: int, said: Sequence[_Point] = ()) -> list[_Point]:
    """As many as fit, with each source heard once before any is heard again."""
    heard = {point.url for point in said}
    firsts = {point.url: point for point in reversed(points) if point.url not in heard}
    kept = set()
    for point in sorted(points, key=lambda point: firsts.get(point.url) is not point):
        if point.quote.words <= words or not (kept or said):
            kept.add(point)
            words -= point.quote.words
    return [point for point in points if point in kept]


class _Writer:
    def __init__(self, points: list[_Point]) -> None:
        self._points = points

    def paragraphs(
        self, points: list[_Point], *, by_source: bool | None = None, under: str = ""
    ) -> list[str]:
        """A paragraph for each source, in its own order; the lead keeps the order given."""
        groups: dict[str, list[_Point]] = {}
        for point in points:
            groups.setdefault(point.url, []).append(point)
        written = []
        for group in groups.values():
            ordered = sorted(group, key=lambda point: point.place) if by_source is None else group
            written += [self._paragraph(run, under) for run in _runs(ordered)]
        return written

    def _paragraph(self, points: list[_Point], under: str) -> str:
        text, last = "", None
        for point in points:
            quote = point.quote
            joined = last is not None and point.before is last
            if not joined and self._needs_antecedent(point) and point.before:
                text += _cited(point.before, [quote.passage.id])
                first = point.before
            else:
                first = quote
            if last is None:
                text = _label(first, under) + text
            elif not joined and first is quote and quote.leans_back:
                text = f"{text.rstrip()}\n\n{_label(quote, under)}"
            text += _cited(quote, point.passage_ids)
            last = quote
        return text.rstrip()

    def _needs_antecedent(self, point: _Point) -> bool:
        """Quote the sentence before, unless the report has it or it too points further back."""
        before = point.before
        if before is None or before.leans_back or before.words > 50:
            return False
        return not any(repeats(before, other.quote) for other in self._points)


def _runs(points: list[_Point]) -> list[list[_Point]]:
    runs: list[list[_Point]] = []
    for point in points:
        last = runs[-1][-1].quote if runs else None
        apart = last is None or last.heading != point.quote.heading or not last.whole
        full = runs and sum(one.quote.words for one in runs[-1]) > _PARAGRAPH_WORDS
        if apart or (full and point.before is not last):
            runs.append([])
        runs[-1].append(point)
    return runs


def _cited(quote: Quote, passage_ids: list[str]) -> str:
    if _ENDS_WIDE.search(quote.text):
        return quote.markdown + mark(passage_ids)
    return f"{quote.markdown} {mark(passage_ids)} "


def _label(quote: Quote, under: str) -> str:
    """What the page is about, for a sentence that doesn't say."""
    label = quote.subject or quote.heading
    about = set(tokens(label))
    stated = len(about & (quote.terms | set(tokens(under)))) > len(about) / 2
    if not about or (stated and not quote.leans_back):
        return ""
    if len(label) > _LABEL_CHARACTERS:
        label = label[:_LABEL_CHARACTERS].rsplit(" ", 1)[0] + "…"
    return f"**{escape(label)}**{'：' if _ENDS_WIDE.search(quote.text) else ': '}"
