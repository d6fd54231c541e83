"""A row's cells with no model: each is the best quoted phrase, or empty.

A wrong cell costs more than an empty one. So a value is taken only where a table, a labelled line
or a plain sentence gives it for this row under the column's own words, and no other gives another.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from footnoted.models.columns import Column, Row
from footnoted.models.evidence import Passage
from footnoted.models.request import Job
from footnoted.models.table import Cell
from footnoted.models.verdicts import SourcedQuote
from footnoted.models.verification import Quote
from footnoted.tables.backing import sourced
from footnoted.tables.candidates import Candidate, CandidateFinder, Rank
from footnoted.tables.column_words import ColumnWords, measure_of
from footnoted.tables.naming import mentions, name_key
from footnoted.tables.periods import PERIOD, Period, is_within, period_of, recency, years
from footnoted.tables.reasons import said
from footnoted.tables.row_subject import RowSubject
from footnoted.tables.values import Typed, is_in_another_unit, readings, scale_in, units_in
from footnoted.text.figures.dates import Date
from footnoted.text.figures.matching import holds, scaled
from footnoted.text.figures.numerals import NUMBER
from footnoted.text.figures.parsing import Amount, Figure, figures
from footnoted.text.sentences import count_words
from footnoted.text.wording import negated
from footnoted.verification.confidence import MAX_QUOTES

# The quote's words are certain, but nothing has read what surrounds them.
_CONFIDENCE = 0.7
_LONGEST_SHOWN = 60  # characters of a value, within a reason
_LONGEST_CHOICE = 4  # words of a value that is taken for the choice that it holds
_BETWEEN_ITEMS = re.compile(r"[;；、，]|,(?!\d)(?: and\b)?| and ")
_REMARK = re.compile(r" ?[(（][^()（）]*[)）]$")
# Any other word before a number makes it something else, as in "down 12%" or "see page 12".
_OPENS_WITH_A_NUMBER = re.compile(
    r"(?:\W|[A-Z]{1,3}(?![A-Za-z])|大?约为?|将?近|人民币|负|(?i:about|around|roughly|approx[a-z]*"
    rf"|nearly|almost|just|some|an estimated|circa|ca?\.|minus|in)(?![a-z]))*?(?i:{NUMBER})"
)
_QUALIFIER = re.compile(
    r"\b(?:loss|deficit|forecast|projected|expected|planned|target|guidance)\b|^(?:before|after)\b"
    "|亏损|预计|计划|目标",
    re.I,
)

_Reading = tuple[Candidate, Typed]


def extract_cells(job: Job, row: Row, passages: Sequence[Passage]) -> dict[str, Cell]:
    """Return a cell for each of the job's columns. `passages` come best first."""
    assert job.table
    subject = RowSubject(job, row, passages)
    if not subject.is_named:
        return {column.name: _empty("row_unnamed", job.language) for column in job.table.columns}
    finder = CandidateFinder(subject, job.table.columns)
    found: dict[str, list[Candidate]] = defaultdict(list)
    for passage in {passage.id: passage for passage in passages}.values():
        for name, candidate in finder.find(passage):
            found[name].append(candidate)
    # A year in a file's name or in the topic only chooses among the periods that a source gives.
    hints = [period_of(text) for text in (row.name, *row.details.values(), job.query)]
    return {
        words.column.name: _cell(
            words, found[words.column.name], words.period or subject.period, hints, job.language
        )
        for words in finder.columns
    }


def _cell(
    words: ColumnWords, found: list[Candidate], asked: Period, hints: list[Period], language: str
) -> Cell:
    column = words.column
    if not found:
        return _empty("unstated", language)
    if asked and not (found := [each for each in found if is_within(asked, each.period)]):
        return _empty("other_period", language)
    typed = [(each, value) for each in found if (value := _typed(words, each, language))]
    if not typed:
        return _empty("untyped", language, value=_short(found[0].value))
    best = min(each.rank for each, _ in typed)
    typed = _in_hinted_period([pair for pair in typed if pair[0].rank == best], hints)
    if _agree(typed):
        return _filled(typed, said("quoted", language))
    latest = max((each.period for each, _ in typed), key=recency)
    recent = [pair for pair in typed if recency(pair[0].period) == recency(latest)]
    if all(years(each.period) for each, _ in typed) and _agree(recent):
        year = years(latest)[-1]
        if column.type != "text":
            return _empty("several_periods", language, column=column.name, year=year)
        cell = _filled(recent, said("latest", language))
        notes = ", ".join(filter(None, [cell.unit, str(year)]))
        return cell.model_copy(update={"text": f"{cell.value} ({notes})"})
    return _in_dispute(typed if _agree(recent) else recent, language)


def _in_hinted_period(typed: list[_Reading], hints: list[Period]) -> list[_Reading]:
    for hint in filter(None, hints):
        if within := [pair for pair in typed if is_within(hint, pair[0].period)]:
            return within
    return typed


def _typed(words: ColumnWords, found: Candidate, language: str) -> Typed | None:
    column, written = words.column, found.value
    if words.wants_date and not any(isinstance(each, Date) for each in figures(written)):
        return None
    if column.type == "text" and not column.choices:
        has_unit = not found.unit or not re.fullmatch(r"[\W\d]*\d[^\w%]*", written)
        if not (text := next(iter(readings(column, written)), None)) or has_unit:
            return text
        return replace(text, text=f"{text.text} ({found.unit})", unit=found.unit)
    if found.rank >= Rank.LOOSE:
        return None
    if column.type in ("number", "integer", "date") and _is_qualified(column, written):
        return None
    if found.is_so is not None:
        written = str(found.is_so)
    elif column.type == "list":
        return next(iter(readings(column, _BETWEEN_ITEMS.split(written.rstrip(".")))), None)
    elif column.choices:
        written = _choice(column, written)
    elif column.type == "boolean":
        written = _REMARK.sub("", written)
    elif column.type != "date":
        return _number(column, written, found.unit, language)
    elif any(isinstance(each, Date) and each.either_way for each in figures(written)):
        return None
    return next(iter(readings(column, written, language=language)), None)


def _is_qualified(column: Column, written: str) -> bool:
    """Whether a typed value would drop a word that matters, as "$5m (forecast)" has."""
    asked = f"{column.name} {column.description}".lower()
    return any(word.lower() not in asked for word in _QUALIFIER.findall(written))


def _number(column: Column, written: str, unit: str, language: str) -> Typed | None:
    """A number must be no bound, and must be in the unit that the column names, if it names one."""
    if (remark := _REMARK.search(written)) and remark.start():
        written = written[: remark.start()]
        unit = measure_of(remark[0]) or unit
    if not (_OPENS_WITH_A_NUMBER.match(written) or PERIOD.fullmatch(written)):
        return None
    if any(
        isinstance(each, Amount) and each.bound in ("over", "under") for each in figures(written)
    ):
        return None
    is_bare = not re.search(r"[^\W\d]|%", written)
    currency = re.match(r"[$€£¥]?", written.lstrip("(-"))
    if is_bare and currency and currency[0] not in unit:
        unit = f"{currency[0]} {unit}".strip()
    # A source's number with no scale is meant in full, which is the last of the readings.
    found = readings(column, written, unit * is_bare, language)[-1:]
    if not found or is_in_another_unit(column, found[0]):
        return None
    if not found[0].value and re.search("[1-9]", written):  # 400,000 is not "0 million".
        return None
    asked, own = units_in(column.name), units_in(found[0].unit)
    return None if asked and own and asked != own else found[0]


def _choice(column: Column, written: str) -> str:
    if same := [each for each in column.choices if name_key(each) == name_key(written)]:
        return same[0]
    held = [each for each in column.choices if mentions(each, written)]
    is_plain = count_words(written) <= _LONGEST_CHOICE and not negated(written)
    return held[0] if is_plain and len(held) == 1 else ""


def _agree(typed: Sequence[_Reading]) -> bool:
    return all(_is_same(typed[0], other) for other in typed[1:])


def _is_same(one: _Reading, other: _Reading) -> bool:
    """A figure may be rounded or written in another scale, and a name may be given more fully."""
    if one[1].value == other[1].value and one[1].unit == other[1].unit:
        return True
    if one[0].rank == Rank.SECTION:
        return True  # Two sections' openings are no rival values, so the first stands.
    if isinstance(one[1].value, bool | list):
        return False
    ours, theirs = _figures(one[0]), _figures(other[0])
    if ours and theirs:
        pairs = product(ours[:1], theirs[:1])
        return any(holds(a, b) or holds(b, a) for a, b in pairs)
    return bool(mentions(one[1].text, other[1].text) or mentions(other[1].text, one[1].text))


def _figures(found: Candidate) -> list[Figure]:
    scale = scale_in(found.unit)
    return [
        scaled(each, scale) if isinstance(each, Amount) else each for each in figures(found.value)
    ]


def _filled(typed: list[_Reading], reason: str) -> Cell:
    (first, value), *rest = typed
    # Only a quote with the very value is cited for it, and not one that rounds it.
    same = [first, *(each for each, other in rest if other.value == value.value)]
    return Cell(
        value=value.value,
        text=value.text,
        unit=value.unit,
        verdict="supported",
        confidence=_CONFIDENCE,
        judge="rules",
        quotes=_quotes(same),
        reason=reason,
    )


def _in_dispute(typed: list[_Reading], language: str) -> Cell:
    one = typed[0]
    other = next(pair for pair in typed if not _is_same(one, pair))
    cell = _empty("disagree", language, one=_short(one[1].text), other=_short(other[1].text))
    return cell.model_copy(update={"conflicting": _quotes([one[0], other[0]])})


def _quotes(found: Sequence[Candidate]) -> list[SourcedQuote]:
    quotes = {Quote(passage_id=each.passage.id, text=each.quote): each.passage for each in found}
    return [sourced(quote, passage) for quote, passage in quotes.items()][:MAX_QUOTES]


def _empty(why: str, language: str, **values: object) -> Cell:
    return Cell(empty="not_found", reason=said(why, language, **values))


def _short(value: str) -> str:
    return value if len(value) <= _LONGEST_SHOWN else value[: _LONGEST_SHOWN - 1] + "…"
