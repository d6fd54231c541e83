"""Arrange the findings' sentences as a report in which nothing is said twice."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from footnoted.evidence.quotable import QuotableSentence, quotes
from footnoted.jobs.brief import is_over_limit, length_of
from footnoted.models.draft import OPENING, Section
from footnoted.models.evidence import Passage
from footnoted.models.request import Job
from footnoted.models.steps import WriteStep
from footnoted.reasoning.extractive.matching import repeats
from footnoted.reasoning.extractive.planning import aims, stock_angles
from footnoted.reasoning.extractive.question import clause_asked
from footnoted.text.markdown import escape, mark
from footnoted.text.names import capitalised, subject_of
from footnoted.text.sentences import CJK, CJK_CHARACTER
from footnoted.text.statements import statements
from footnoted.text.tokens import tokens

_LEAD = 2  # The report opens with this many sentences, as its direct answer.
_PARAGRAPH_WORDS = 110
_FACT_WORDS = 420  # A factual answer needs no more, however long the report may be.
_LABEL_CHARACTERS = 70
_PRONOUN = re.compile(r"\b(?:it|he|she|they)\b|[他她它]")
_WORD = re.compile(r"(?<![^\W_])[^\W\d_]{3,}(?![^\W_])")  # A hash has none.
_ENDS_WIDE = re.compile(rf"[{CJK}。！？；」』）]$")


@dataclass(eq=False)
class _Point:
    quote: QuotableSentence
    before: QuotableSentence | None  # the previous sentence, if `quote` refers back to it
    weight: float
    subtasks: list[str]  # the ids of the sub-tasks that found it, the best match first
    passage_ids: list[str] = field(default_factory=list)

    @property
    def url(self) -> str:
        return self.quote.passage.source.url

    @property
    def place(self) -> tuple[int, int]:
        return self.quote.passage.start, self.quote.position


def compose(step: WriteStep, passages: Sequence[Passage]) -> str:
    """Write the step's section. Every call arranges the whole report in the same way."""
    query_type, angles = aims(step.job)
    points = _points(step, passages)
    lead = _lead(points, comparing=query_type == "breadth_first")
    rest = [point for point in points if point not in lead]
    writer = _Writer(points, step.job.query)
    spent = sum(point.quote.words for point in lead)
    most = _FACT_WORDS - spent if angles[0].fact else step.job.words
    if step.section.id != OPENING:
        mine = [point for point in rest if _home(point, step) == step.section.id]
        writer.opening = [point.quote for point in lead]
        writer.add(_in_page_order(_within(mine, min(step.words, most))), step.section.heading)
    else:
        writer.add(lead)
        if not step.outline:
            # This uses the job's length. `step.words` may be lower, to keep a model from padding
            # out a few passages.
            writer.add(_in_page_order(_within(rest, min(step.job.words - spent, most), lead)))
    return "\n\n".join(writer.paragraphs)


def within_limit(sections: Sequence[Section], job: Job) -> list[Section]:
    """Drop the last quotes of the longest sections until the text is within the reader's limit."""
    kept = list(sections)
    while job.brief.is_limit and is_over_limit(job.brief, length_of(kept, job)):
        units = [statements(section.text) for section in kept]
        longest = max(range(len(kept)), key=lambda at: len(units[at]))
        if len(units[longest]) < 2:
            break
        text = kept[longest].text[: units[longest][-2].end]
        kept[longest] = kept[longest].model_copy(update={"text": text})
    return kept


def _points(step: WriteStep, passages: Sequence[Passage]) -> list[_Point]:
    """Make one point for each distinct thing that the findings say, the weightiest first."""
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


def _lead(points: list[_Point], *, comparing: bool) -> list[_Point]:
    if comparing:
        best = {point.subtasks[0]: point for point in reversed(points)}
        return [best[subtask] for subtask in sorted(best)]
    lead = points[:_LEAD]
    if len(lead) > 1 and lead[0].url == lead[1].url and not lead[1].quote.leans_back:
        # Put the sentence that names the page's subject before one that takes it for granted.
        return (
            lead[::-1]
            if lead[0].before is lead[1].quote
            or (lead[1].quote.opens_page and not _states_subject(lead[0].quote))
            else lead
        )
    return lead


def _home(point: _Point, step: WriteStep) -> str | None:
    """Choose a point's section. The overview takes only what no narrower section found."""
    stock = stock_angles(step.job.language)
    homes = [
        section
        for subtask in point.subtasks
        for section in step.outline
        if subtask in section.subtask_ids and not section.synthesis
    ]
    homes.sort(key=lambda section: stock is not None and section.heading == stock.overview)
    return homes[0].id if homes else None


def _within(points: list[_Point], words: int, said: Sequence[_Point] = ()) -> list[_Point]:
    """Keep the points that fit in `words`, taking one from each source before any second one."""
    heard = {point.url for point in said}
    firsts = {point.url: point for point in reversed(points) if point.url not in heard}
    kept: set[_Point] = set()
    for point in sorted(points, key=lambda point: firsts.get(point.url) is not point):
        if point.quote.words <= words or not (kept or said):
            kept.add(point)
            words -= point.quote.words
    return [point for point in points if point in kept]


def _in_page_order(points: list[_Point]) -> list[_Point]:
    """Group the points by source, the weightiest first, and keep each source's own order."""
    urls = list(dict.fromkeys(point.url for point in points))
    return sorted(points, key=lambda point: (urls.index(point.url), point.place))


class _Writer:
    """Sets sentences in paragraphs, each of one source, and keeps their subjects clear."""

    def __init__(self, points: list[_Point], question: str) -> None:
        self.paragraphs: list[str] = []
        self.opening: list[QuotableSentence] = []  # what the reader has read before this section
        self._points = points
        self._question = question
        self._asked_about = set(tokens(" ".join(capitalised(question))))
        self._last: QuotableSentence | None = None
        self._labelled: QuotableSentence | None = None  # the sentence that the last label is for

    def add(self, points: list[_Point], under: str = "") -> None:
        # This counts the current paragraph's words. It starts full, to force a new paragraph.
        words = _PARAGRAPH_WORDS
        for point in points:
            run = [(point.quote, point.passage_ids)]
            joined = point.before is not None and point.before is self._last
            if point.before and not joined and self._can_quote(point.before):
                run.insert(0, (point.before, [point.quote.passage.id]))
            first = run[0][0]
            adrift = first.leans_back and not joined and not self._introduced(first)
            if not joined and (words >= _PARAGRAPH_WORDS or adrift or not self._goes_on(first)):
                self.paragraphs.append(self._label(first, under))
                words = 0
            elif not _ENDS_WIDE.search(self._last.text if self._last else ""):
                self.paragraphs[-1] += " "
            self.paragraphs[-1] += ("" if _ENDS_WIDE.search(first.text) else " ").join(
                _cited(*quoted) for quoted in run
            )
            words += sum(quote.words for quote, _ in run)
            self._last = point.quote

    def _can_quote(self, before: QuotableSentence) -> bool:
        """Whether `before` is short, refers back to nothing, and is not elsewhere in the report."""
        told = any(repeats(before, point.quote) for point in self._points)
        points_back = before.leans_back or (
            _PRONOUN.search(before.text) and not _states_subject(before)
        )
        return not (points_back or before.words > 50 or told)

    def _goes_on(self, quote: QuotableSentence) -> bool:
        last = self._last
        if not (last and last.whole and quote.whole) or last.number != quote.number:
            return False
        next_one = last.passage is quote.passage and last.position + 1 == quote.position
        return (next_one and quote.follows) or _same_part(last, quote)

    def _introduced(self, quote: QuotableSentence) -> bool:
        """Whether the last sentence was about the page's subject, for a pronoun to point to."""
        last = self._last
        return bool(last and _same_part(last, quote) and last.opens_page and _states_subject(last))

    def _label(self, quote: QuotableSentence, under: str) -> str:
        """Return a label that names the sentence's page or heading, unless its subject is clear."""
        last = self._last
        is_asked = quote.number and quote.number == clause_asked(self._question)
        # A sentence that points back needs a label, unless its section has just been given one.
        is_labelled = self._labelled and _same_part(self._labelled, quote)
        is_clear = is_labelled or not quote.leans_back
        if last and _same_part(last, quote) and is_clear and not is_asked:
            return ""
        same_source = last and last.passage.source == quote.passage.source
        # A draft or a replaced rule must not be read as what holds today.
        status = "" if same_source or quote.passage.is_card else quote.passage.source.status
        known = f"{under} {self._question}" if quote.terms & set(tokens(quote.subject)) else under
        goes_on = not last and self.opening and all(_same_part(one, quote) for one in self.opening)
        clear = goes_on or _states_subject(quote, known) or quote.terms & self._asked_about
        if clear and quote.whole and not (quote.leans_back or is_asked or status):
            return ""
        parts = [] if same_source else [self._file_name(quote), quote.subject]
        if not set(tokens(quote.heading)) <= set(tokens(quote.passage.source.title)):
            parts.append(subject_of(re.sub(r"^[\d.]+ ", "", quote.heading)))
        parts.append(quote.number if is_asked else "")
        label = " › ".join(_clipped(part) for part in parts if part) or _clipped(quote.subject)
        label = f"{label} ({_clipped(status)})".strip() if status else label
        self._labelled = quote if label else None
        colon = "：" if CJK_CHARACTER.search(quote.text) else ": "
        return f"**{escape(label)}**{colon}" if label else ""

    def _file_name(self, quote: QuotableSentence) -> str:
        """Return the file's name if it tells what the title does not, or stands for a title."""
        source = quote.passage.source
        name = re.sub(r"\.\w+$", "", source.file_name) or source.title
        own = set(tokens(name)) - set(tokens(source.title))
        is_only_name = not quote.subject and _WORD.search(name)
        return name if is_only_name or own & self._asked_about else ""


def _same_part(one: QuotableSentence, other: QuotableSentence) -> bool:
    return one.passage.source == other.passage.source and other.heading in ("", one.heading)


def _states_subject(quote: QuotableSentence, under: str = "") -> bool:
    about = set(tokens(quote.subject))
    return len(about & (quote.terms | set(tokens(under)))) > len(about) / 2


def _cited(quote: QuotableSentence, passage_ids: list[str]) -> str:
    return f"{quote.markdown}{'' if _ENDS_WIDE.search(quote.text) else ' '}{mark(passage_ids)}"


def _clipped(label: str) -> str:
    if len(label) <= _LABEL_CHARACTERS:
        return label
    return label[:_LABEL_CHARACTERS].rsplit(" ", 1)[0] + "…"
