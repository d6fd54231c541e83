"""What code checks before a value enters a cell: its quotes are real, and its figure is theirs."""

import html
import math
import re
from collections.abc import Iterable, Iterator, Sequence

from footnoted.models.evidence import Passage
from footnoted.models.verdicts import CitedOperand, CitedWorking, SourcedQuote
from footnoted.models.verification import Quote, Working
from footnoted.tables.values import Number, Typed
from footnoted.text.figures.dates import Date
from footnoted.text.figures.matching import ROUNDING, holds
from footnoted.text.figures.parsing import figures
from footnoted.text.figures.roles import scales
from footnoted.text.figures.units import CURRENCIES, read_unit
from footnoted.verification.judges.arithmetic.calculation import recompute
from footnoted.verification.judges.arithmetic.quantities import Quantity, offered, plain
from footnoted.verification.judges.figure_readings import declared_scales
from footnoted.verification.judges.quotes import pointed_at, quote_of, sentences_with

MAX_QUOTES = 12
# A table's scale may be stated out of sight, such as once for a whole report.
_TABLE_SCALES = frozenset({1e3, 1e4, 1e6, 1e8, 1e9})
_HEAD_LINES = 5  # A table's scale is stated in its header row, or just above that.
_PER = re.compile(r"\bper\b|每", re.I)
_NONE = re.compile(r"\|[ $€£¥]*[—–-] *\||\b(?:no|not|none|never|nil)\b|[无未没不]", re.I)


def located(
    copied: Iterable[str], about: str, cited: Sequence[Passage], shown: Sequence[Passage]
) -> list[Quote]:
    """Return the sentences and rows that a model copied, in the source's own characters."""
    lines = [line for text in copied for line in html.unescape(text).splitlines() if line.strip()]
    found = (_found(line, about, cited) or _found(line, about, shown) for line in lines[:50])
    return list(dict.fromkeys(quote for quotes in found for quote in quotes))[:MAX_QUOTES]


def _found(words: str, about: str, passages: Sequence[Passage]) -> list[Quote]:
    if quotes := pointed_at(words, about, passages):
        return quotes
    # A quote may run over several short lines, as under a signature, or be a whole line of a word.
    runs = (sentences_with(words, passage) for passage in passages)
    return next(([quote_of(run)] for run, whole in runs if run and (whole or len(run) > 1)), [])


def is_stated(typed: Typed, quotes: Sequence[Quote], cited: Sequence[Passage]) -> bool:
    """Whether the quotes give a number or a date. Only a judge can tell that of other values."""
    if typed.day:
        return _has_date(typed.day, quotes, cited)
    if not (number := typed.number):
        return True
    declared = frozenset(scale for passage in cited for scale in declared_scales(passage))
    for quote in quotes:
        possible = {*(declared or (_TABLE_SCALES if "|" in quote.text else ()))}
        for given in offered(quote.text):
            is_scaled = _is_scaled(given.face, number, quote, cited)
            if _gives(given, possible if is_scaled else {1, *possible}, number):
                return True
    return number.face == 0 and any(_NONE.search(quote.text) for quote in quotes)


def _is_scaled(face: float, number: Number, quote: Quote, cited: Sequence[Passage]) -> bool:
    """Whether a figure must take its table's scale, which a count, a rate or a price need not."""
    is_a_sum = read_unit(number.unit)[0] in CURRENCIES and face >= 100 and face % 1 == 0
    if not is_a_sum or not quote.text.startswith("|") or _PER.search(quote.text):
        return False
    passage = next(passage for passage in cited if passage.id == quote.passage_id)
    above = passage.text.partition(quote.text)[0].rpartition("\n| ---")[0] or passage.header
    return any(scales(plain(line)) for line in above.splitlines()[-_HEAD_LINES:])


def _gives(given: Quantity, unseen: set[float], number: Number) -> bool:
    """Signs are left to the judge, since a loss is often printed without one, and a cost with."""
    claimed, slack = abs(number.face) * number.scale, number.precision * number.scale / 2
    if claimed >= 1e6:  # The zeros that end a large number may stand for digits rounded away.
        zeros = len(whole := f"{claimed:.0f}") - max(len(whole.rstrip("0")), 3)
        slack = max(slack, 10**zeros / 2)
    slack = min(slack, claimed * ROUNDING) + claimed * 1e-12
    return any(abs(value - claimed) <= slack for value in _values(given, unseen, number.unit))


def _values(given: Quantity, unseen: set[float], unit: str) -> Iterator[float]:
    """Yield what a source's figure may come to in a unit."""
    dimension, size = read_unit(unit)
    if given.day and not given.face:
        yield from [given.day.year] if given.day.year and not dimension else []
    elif given.is_share:
        yield from (given.face, given.number * 100) if dimension in ("percent", "points") else ()
        yield from () if dimension else (given.face, given.number)
    elif dimension == "percent":
        yield from (given.face, given.face * 100)[: 1 + (given.face <= 1)] * given.is_bare
    elif not (dimension and given.dimension) or dimension == given.dimension:
        value = given.number * (given.size / size if dimension == given.dimension else 1)
        yield from (value * scale for scale in (unseen if given.scale == 1 else [1]))


def _has_date(day: Date, quotes: Sequence[Quote], cited: Sequence[Passage]) -> bool:
    """A quote may leave the year to its table's header or to an earlier sentence."""
    stated = [one for quote in quotes for one in figures(quote.text) if isinstance(one, Date)]
    has_year = any(str(day.year) in f"{passage.header} {passage.text}" for passage in cited)
    return any(
        holds(one if one.year or not has_year else Date(day.year, one.month, one.day), day)
        for one in stated
    )


def worked_out(
    typed: Typed, expression: str, quotes: Sequence[Quote], cited: Sequence[Passage], request: str
) -> list[Working]:
    """Return the working, if the expression gives the value from the passages' figures."""
    by_id = {passage.id: passage for passage in cited}
    # Another line may have an operand's digits by chance, so the quoted lines come first.
    lines = [by_id[quote.passage_id].model_copy(update={"text": quote.text}) for quote in quotes]
    found = recompute(typed.text, [expression], [*lines, *cited], request)
    results = [one for one in found.working if one.result and one.result in plain(typed.text)]
    if found.problem or not results:
        return []
    if typed.number and not _has_sign_and_scale(typed.number, results[0], cited):
        return []
    # Small whole numbers pass for constants, which need no source. A tally has only ones.
    quoted = [one.face for quote in quotes for one in offered(quote.text)]
    operands = [operand for one in found.working for operand in one.operands]
    faces = [one.face for operand in operands for one in offered(operand.written)[:1]]
    is_sourced = any(operand.quote for operand in operands) or any(
        math.isclose(face, other) for face in faces for other in quoted
    )
    return found.working if is_sourced or set(faces) == {1} else []


def _has_sign_and_scale(number: Number, working: Working, cited: Sequence[Passage]) -> bool:
    """A report's sentence may say these in words, so `recompute` lets either go."""
    if number.face * working.value < 0:
        return False
    if number.scale != 1 or re.search("[×/^]", working.expression):
        return True
    quotes = [operand.quote for operand in working.operands if operand.quote]
    is_scaled = any(_is_scaled(abs(working.value), number, quote, cited) for quote in quotes)
    return not (is_scaled and math.isclose(number.face, working.value))


def sourced(quote: Quote, passage: Passage) -> SourcedQuote:
    return SourcedQuote.of(quote.text, passage)


def cited_working(working: Working, passages: dict[str, Passage]) -> CitedWorking:
    operands = [
        CitedOperand(
            written=one.written,
            origin=one.origin,
            quote=one.quote and sourced(one.quote, passages[one.quote.passage_id]),
        )
        for one in working.operands
    ]
    return CitedWorking(**working.model_dump(exclude={"operands"}), operands=operands)
