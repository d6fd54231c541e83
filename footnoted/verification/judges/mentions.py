"""A figure together with its labels: the words and periods that say what it measures.

In a table these are its row and its column. In prose they are its clause and the clauses before.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from footnoted.text.figures.dates import Date
from footnoted.text.figures.parsing import Amount, Figure
from footnoted.text.figures.roles import periods, scales
from footnoted.text.tokens import UNSPACED
from footnoted.text.wording import terms, weight
from footnoted.verification.judges.sentences import ParsedText, PassageSentence, parse_text

Labels = frozenset[str]
# This tag marks a figure that another is compared with, and that does not share its period.
BASELINE = "baseline:yes"
# A figure's labels are looked for in at most this many clauses before its own.
_REACH = 6
_UNSPACED = re.compile(f"[{UNSPACED}]")
_BREAK = re.compile(r"[,;、。(]|\b(?:but|while|whereas|although)\b")
_AND = re.compile(r"\band\b")
# After "and", one of these words starts a clause. Other words may go on with a label.
_NEW_CLAUSE = re.compile(
    r"and (?:[A-Z]|(?:it|its|the|a|an|is|was|has|had|will|then|\w+ed|expects?)\b)"
)
_CONNECTIVE = re.compile(r"\b(?:to|from|on|against|than|versus|vs|with|after)\b|[至到较比或和且]")
_LISTED = re.compile(r" ?(?:[,、和及]|,? ?and) ?")
# A figure or a year after one of these words is what something else is compared with.
_COMPARED = re.compile(
    r"(?:\b(?:from|versus|vs\.?|against|compared (?:with|to)|than|above|below|since|after|before"
    r"|over|on|unlike|exceed\w*|beat)(?: (?:the|that|those|its|of|in|about|fiscal)){0,3} (?:FY)?"
    r"|[由从较比于]的?)$",
    re.I,
)
_EARLIER = re.compile(r"\b(?:earlier|prior|previous\w*|before|ago|last year)\b|[上去前]一?年", re.I)
# What a number counts is the first plural after it, or else the next word.
_NOUN = re.compile(r"[- ]?(?:(?!of |in |for |to |and )[a-z-]+ (?=[a-z]+s\b)(?<!s ))?(\w+)")
_PART = re.compile(r"^to |\b(?:which|including)\b|其中")
_CELL_CLAIM = re.compile(r".{1,200} — .{1,200}?: ")
_LOOSE = frozenset(terms("total net gross consolidated per end ended year month quarter fiscal fy"))
_SILENT = frozenset(terms("million billion thousand dollar usd percent q h m bn first second"))


@dataclass(frozen=True, eq=False)
class Mention:
    figure: Figure | None  # An empty cell has none.
    written: str
    own: Labels  # those of its clause, or of its column
    outer: tuple[Labels, ...]  # those of the clauses before it, the nearest first, or of its row
    labels: Labels  # all that describe it and not another figure
    wording: str = ""  # the text of its clause, or of its row's label and its column's
    noun: str = ""  # the word that follows it
    is_name: bool = False
    is_label: bool = False  # It stands in the row's or the column's name, in a claim for a cell.
    scales: frozenset[float] = frozenset()  # what its column or its row says to multiply it by
    column: int | None = None  # A row's label is in column 0, and prose has no columns.

    @property
    def unit(self) -> str:
        return self.figure.dimension if isinstance(self.figure, Amount) else ""


class Place(NamedTuple):
    sentence: PassageSentence
    mention: Mention


def is_period(label: str) -> bool:
    return ":" in label


def worth(labels: Iterable[str]) -> float:
    """Return how many words the labels amount to, leaving out the periods."""
    return sum(
        0.6 if _UNSPACED.match(label) else 0.3 if label in _LOOSE else weight(label)
        for label in labels
        if not is_period(label)
    )


def words_in(text: str) -> Labels:
    """A single Chinese character matches by chance, so only pairs count."""
    return frozenset(t for t in terms(text) if len(t) > 1 or t.isascii()) - _SILENT


def labels_of(text: ParsedText) -> Labels:
    numbers = {f"#{f.value:g}" for f in text.figures if isinstance(f, Amount) and not f.dimension}
    return words_in(" ; ".join(text.between)) | periods(text.text, text.figures) | numbers


def years_in(labels: Iterable[str]) -> Labels:
    return frozenset(label for label in labels if label.startswith("year:"))


def stated_years(sentence: PassageSentence) -> Labels:
    """Return the year that a sentence is about, if a lead-in, a heading or a title names just one.

    A full date in a file's name is the day of a version, and not a period.
    """
    passage = sentence.passage
    above = sentence.line.setting.text if sentence.is_row else sentence.line.heading
    card = (passage.source.title, passage.source.file_name)
    for text in (above, *reversed(passage.section), *(_undated(name) for name in card)):
        if len(years := years_in(labels_of(parse_text(text)))) == 1:
            return years
    return frozenset()


def _undated(name: str) -> str:
    return re.sub(r"\d{4}-\d\d-\d\d|^\d{4}-(?=[a-z])|(?i:rfc|pep)[-_ ]?\d+|_", " ", name)


def in_claim(claim: ParsedText) -> list[Mention]:
    """A claim for one cell, "Row — Column: cell", gives its labels to every figure of the cell."""
    head = _CELL_CLAIM.match(claim.text)
    if not head:
        return in_prose(claim)
    shared, scaled = labels_of(parse_text(head[0])), frozenset(scales(head[0].rstrip(": ")))
    return [
        replace(m, own=m.own | shared, labels=m.labels | shared, scales=scaled)
        if m.figure and m.figure.span[0] >= head.end()
        else replace(m, is_label=True)
        for m in in_prose(claim)
    ]


def places_in(sentence: PassageSentence) -> list[Place]:
    cells = sentence.line.cells
    return [Place(sentence, m) for m in (_in_row(cells) if cells else in_prose(sentence.said))]


@lru_cache(maxsize=4096)
def _in_row(cells: tuple[tuple[str, str], ...]) -> list[Mention]:
    values = [parse_text(_signed(value)) for _, value in cells]
    label = parse_text(" ; ".join(v.text for at, v in enumerate(values) if not (at and v.figures)))
    row, found = labels_of(label), []
    for at, ((name, _), value) in enumerate(zip(cells, values, strict=True)):
        heading = parse_text(name)
        own = labels_of(heading)
        scaled = frozenset(scales(heading.text) or scales(label.text))
        wording = f"{label.text} ; {heading.text}"
        cell = Mention(None, value.text, own, (row,), own | row, wording, scales=scaled, column=at)
        found += [
            replace(cell, figure=figure, written=value.text[slice(*figure.span)], is_name=is_name)
            for figure, is_name in zip(value.figures, value.is_name, strict=True)
        ]
        found += [cell] if at and not value.text.strip("-–—$% ") else []
    # A row without figures heads a group, and its cells are not empty for want of a value.
    return found if any(m.figure and m.column for m in found) else [m for m in found if m.figure]


def _signed(cell: str) -> str:
    """Accounts print a negative amount in brackets."""
    return re.sub(r"^[*_]*\(([$€£¥]?[\d.,]+ ?(?:%|[a-z]{1,8})?)\)", r"-\1", cell)


@lru_cache(maxsize=4096)
def in_prose(text: ParsedText) -> list[Mention]:
    if not text.figures:
        return []
    named = dict(zip(map(id, text.figures), text.is_name, strict=True))
    values = [f for f in text.figures if isinstance(f, Amount) and not named[id(f)]]
    cuts = _clause_starts(text, values)
    clauses = [text.text[start:end] for start, end in pairwise([*cuts, len(text.text)])]
    within: list[list[Figure]] = [[] for _ in clauses]
    for figure in text.figures:
        within[bisect_right(cuts, figure.span[0]) - 1].append(figure)
    measured = set(map(id, values or text.quantities))
    has_value = [not measured.isdisjoint(map(id, own)) for own in within]
    tiers = [_clause_labels(text, *pair, named) for pair in zip(clauses, within, strict=True)]
    paired, found, last = dict(_paired_years(text)), [], frozenset[str]()
    for at, clause in enumerate(clauses):
        # A figure in brackets is an aside, whose labels say nothing of what follows.
        earlier = range(at - 1, max(-1, at - 1 - _REACH), -1)
        reach = [n for n in earlier if not (has_value[n] and clauses[n].startswith("("))]
        lead = next((n for n, before in enumerate(reach) if has_value[before]), len(reach))
        for figure in within[at]:
            own, outer = tiers[at], tuple(tiers[before] for before in reach)
            start, end = figure.span
            is_baseline = _is_compared(text.text, start) or _EARLIER.search(clause)
            if is_baseline:
                # In "sales in 2019 rose from 5 million", 2019 is not the year of the 5 million.
                after = parse_text(text.text[end : cuts[at] + len(clause)])
                later = years_in(labels_of(after) & own)
                own = (own - years_in(own) | later if later else without_periods(own)) | {BASELINE}
                outer = tuple(
                    t - years_in(t) if years_in(own) else without_periods(t) for t in outer
                )
            elif clauses[at + 1 : at + 2] and clauses[at + 1].startswith(("to ", "至")):
                # In "sales rose 5% to $4m in 2019", the period belongs to both figures.
                outer = (tiers[at + 1] - without_periods(tiers[at + 1]), *outer)
            if id(figure) in paired:
                own = (own - years_in(own)) | {paired[id(figure)]}
            labels = _inherited(own, outer, lead)
            # A clause such as "and $4m in 2021" leaves out the subject of the one before it.
            if is_baseline or worth(labels) < 0.6 or _PART.search(clause):
                labels |= last
            noun = _NOUN.match(text.text, end)
            mention = Mention(
                figure,
                text.text[start:end],
                own,
                outer,
                labels,
                clause,
                "".join(terms(noun[1])[:1]) if noun else "",
            )
            found.append(replace(mention, is_name=named[id(figure)]))
        last = without_periods(found[-1].labels) if has_value[at] else last
    return found


def without_periods(labels: Labels) -> Labels:
    return frozenset(label for label in labels if not is_period(label))


def _inherited(own: Labels, outer: tuple[Labels, ...], lead: int) -> Labels:
    """Add the words of the `lead` clauses before, and the nearest period of each missing kind."""
    labels = own.union(*map(without_periods, outer[:lead]))
    for tier in outer:
        known = {label.partition(":")[0] for label in labels if is_period(label)}
        labels |= {tag for tag in tier if is_period(tag) and tag.partition(":")[0] not in known}
    return labels


def _is_compared(text: str, start: int) -> bool:
    return bool(_COMPARED.search(text, max(0, start - 40), start))


def _clause_labels(
    text: ParsedText, clause: str, figures: list[Figure], named: dict[int, bool]
) -> Labels:
    dates: list[Figure] = [f for f in figures if not _is_compared(text.text, f.span[0])]
    numbers = {f"#{f.value:g}" for f in figures if isinstance(f, Amount) and named[id(f)]}
    words = words_in(clause) & text.wording
    return words | periods(clause, dates) | numbers


def _clause_starts(text: ParsedText, values: list[Amount]) -> list[int]:
    """Nothing is cut within a figure or a list of figures, and two other amounts are kept apart."""
    spans = [(run[0].span[0], run[-1].span[1]) for run in _lists(text)]
    whole = {at for span in spans for at in range(*span)}
    last = values[-1].span[0] if values else 0
    cuts = {found.start() for found in _BREAK.finditer(text.text)}
    for at in (found.start() for found in _AND.finditer(text.text)):
        cuts |= {at} if at < last or _NEW_CLAUSE.match(text.text, at) else set()
    cuts -= whole
    for one, other in pairwise(values):
        gap = one.span[1], other.span[0]
        if cuts.isdisjoint(range(*gap)) and (found := _CONNECTIVE.search(text.text, *gap)):
            cuts.add(found.start())
    return sorted({0, *cuts})


def _lists(text: ParsedText) -> list[list[Figure]]:
    """Group the figures into lists such as "2017, 2018 and 2019". Most lists have one member."""
    runs: list[list[Figure]] = []
    for figure, gap in zip(text.figures, text.between, strict=False):
        # A comma before "and" ends a longer list, but between two figures it ends a clause.
        is_listed = runs and _LISTED.fullmatch(gap) and (runs[-1][1:] or gap != ", and ")
        if is_listed and type(runs[-1][-1]) is type(figure):
            runs[-1].append(figure)
        else:
            runs.append([figure])
    return runs


def _paired_years(text: ParsedText) -> Iterator[tuple[int, str]]:
    """Pair the amounts of "$4m and $5m in 2018 and 2019" with their years, by the amount's id."""
    for _, group in groupby(sorted((r for r in _lists(text) if r[1:]), key=len), key=len):
        runs = list(group)
        years = {tuple(f.year for f in run if isinstance(f, Date)) for run in runs} - {()}
        if len(years) == 1:
            for run in (run for run in runs if isinstance(run[0], Amount)):
                yield from ((id(f), f"year:{y}") for f, y in zip(run, *years, strict=True))
