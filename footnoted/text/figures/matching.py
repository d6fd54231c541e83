"""Whether a source states a figure, or states other figures from which it follows."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from itertools import combinations

from footnoted.text.figures.dates import Date
from footnoted.text.figures.parsing import Amount, Figure

ROUNDING, HEDGED_ROUNDING = 0.05, 0.1  # the most by which a rounded figure may be off
# A derived figure is accepted only if a random figure would match with about this chance or less.
MAX_CHANCE = 0.15
_ADDS = re.compile(
    r"\b(?:total|combined|together|altogether|sum|in all|between them|both)|[共总總]|合计|累计",
    re.I,
)
_SHARES = re.compile(r"% of\b|\bshare\b|占", re.I)
_COMPARES = re.compile(
    r"\b(?:than|by|differ|gap|increas|decreas|ros?e|rise|gr[eo]w|f[ae]ll|drop|declin|gain|los[st]"
    r"|up\b|down\b|more|fewer|less|cheaper|higher|lower|add|sav|cut|reduc|remain)|[比增减減降涨跌差]",
    re.I,
)


def holds(source: Figure, claimed: Figure) -> bool:
    """Whether `claimed` is `source`, or a fair rounding or conversion of it."""
    if isinstance(claimed, Date):
        if isinstance(source, Date):
            return _within(source, claimed) or (
                source.either_way and _within(_turned(source), claimed)
            )
        return claimed == Date(claimed.year) and source.value / source.size == claimed.year
    if isinstance(source, Date):
        return source == Date(source.year) and claimed.value / claimed.size == source.year
    if {source.bound, claimed.bound} == {"over", "under"}:
        return False
    if source.dimension == claimed.dimension:
        return _rounds_to(source, claimed)
    if source.dimension and claimed.dimension:
        return (
            _rounds_to(_converted(source), claimed)
            and _converted(source).dimension == claimed.dimension
        )
    # Only one of the two has a unit. A table gives its unit once, and a sentence may rely on the
    # unit in the sentence before.
    bare = source.value / source.size, claimed.value / claimed.size
    return math.isclose(*bare) or (
        not source.dimension
        and claimed.dimension != "percent"
        and _rounds_to(replace(source, value=bare[0] * claimed.size), claimed)
    )


def scaled(amount: Amount, scale: float) -> Amount:
    """Return what an amount means under a heading such as "in millions", which no share obeys."""
    if amount.dimension in ("percent", "points"):
        return amount
    return replace(amount, value=amount.value * scale, precision=amount.precision * scale)


def comparable(one: Figure, other: Figure) -> bool:
    """Whether the two could be rival values of one thing."""
    if isinstance(one, Date) and isinstance(other, Date):
        return bool((one.year and other.year) or (one.month and other.month))
    return (
        isinstance(one, Amount) and isinstance(other, Amount) and one.dimension == other.dimension
    )


def _within(source: Date, claimed: Date) -> bool:
    if claimed.year is not None:
        last = claimed.year + claimed.years - source.years
        if source.year is None or not claimed.year <= source.year <= last:
            return False
    return claimed.month in (None, source.month) and claimed.day in (None, source.day)


def _turned(day: Date) -> Date:
    return Date(day.year, day.day, day.month)


def _converted(amount: Amount) -> Amount:
    if amount.dimension == "percent":
        return Amount(amount.value / 100, "times")
    if amount.dimension == "celsius":
        return Amount(amount.value * 1.8 + 32, "fahrenheit")
    if amount.dimension == "fahrenheit":
        return Amount((amount.value - 32) / 1.8, "celsius")
    return amount


def _rounds_to(source: Amount, claimed: Amount) -> bool:
    # "Fell by 3%" matches a table's -3%, but 3 degrees never matches -3 degrees.
    signed = claimed.value < 0 or claimed.dimension in ("celsius", "fahrenheit")
    value = source.value if signed else abs(source.value)
    if math.isclose(value, claimed.value, rel_tol=1e-14):
        return True
    low, high = _window(claimed)
    return low <= value <= high


def _window(claimed: Amount) -> tuple[float, float]:
    """Return the range of values that a writer could fairly report as the claimed amount."""
    value, precision = claimed.value, claimed.precision
    if not claimed.bound:
        # A number with no unit or scale may name a version or a model, and 3.11 is not 3.1.
        slack = (
            min(precision / 2, abs(value) * ROUNDING) if claimed.dimension or precision > 1 else 0
        )
        return value - slack, value + slack
    while value and round(abs(value) / precision) % 10 == 0 and precision < abs(value):
        precision *= 10  # the zeros of "about 1,200" are not significant digits
    if claimed.bound == "about":
        slack = min(precision / 2, abs(value) * HEDGED_ROUNDING)
        return value - slack, value + slack
    slack = min(precision, abs(value) / 2) * 0.999
    return (value, value + slack) if claimed.bound == "over" else (value - slack, value)


def follows(claimed: Figure, wording: str, premises: Sequence[Figure]) -> bool:
    """Whether `claimed` is a sum, difference, ratio, share or growth of the premises.

    Any number can be derived from enough premises, so the wording must call for the operation. The
    more results there are to choose from, the more digits have to agree.
    """
    if isinstance(claimed, Date) or not claimed.value:
        return False
    results = set(_results(claimed, wording, list(dict.fromkeys(premises))[:12]))
    low, high = _window(claimed if claimed.dimension else replace(claimed, dimension="count"))
    chance = len(results) * max(high - low, claimed.precision) / abs(claimed.value) / math.log(100)
    return (chance <= MAX_CHANCE or len(results) == 1) and any(
        low <= abs(r) <= high for r in results
    )


def falls_due(claimed: Date, premises: Sequence[Figure]) -> bool:
    """Whether a day ends one of the premises' periods, counted from one of their days."""
    wanted, starts = _day(claimed), filter(None, map(_day, premises))
    periods = [p.value / 86400 for p in premises if isinstance(p, Amount) and p.dimension == "time"]
    return any(
        # A period is often counted from the next day, and months differ in length.
        abs((wanted - start).days - days) <= (1 if days < 28 else 2)
        for start in starts
        if wanted and start != wanted
        for days in periods
    )


def _day(figure: Figure) -> date | None:
    with suppress(ValueError):
        if isinstance(figure, Date) and figure.year and figure.month and figure.day:
            return date(figure.year, figure.month, figure.day)
    return None


def _results(claimed: Amount, wording: str, premises: Sequence[Figure]) -> list[float]:
    amounts = [figure for figure in premises if isinstance(figure, Amount) and figure.value > 0]
    pairs = [
        (min(a.value, b.value), max(a.value, b.value), a.dimension)
        for a, b in combinations(amounts, 2)
        if a.dimension == b.dimension
    ]
    compares, unit = _COMPARES.search(wording), claimed.dimension
    if unit == "times":
        return [high / low for low, high, _ in pairs]
    if unit == "points":
        return [high - low for low, high, of in pairs if of == "percent"]
    results = [high - low for low, high, of in pairs if of == unit and compares]
    if unit == "percent" and compares:
        results += [100 * (high - low) / base for low, high, _ in pairs for base in (low, high)]
    if unit == "percent" and (not compares or _SHARES.search(wording)):
        results += [100 * low / high for low, high, of in pairs if of != unit]
    elif unit == "time":
        years = {day.year for day in premises if isinstance(day, Date) and day.year}
        results += [abs(a - b) * 31557600 for a, b in combinations(years, 2)]
    if _ADDS.search(wording):
        alike = [amount.value for amount in amounts if amount.dimension == unit]
        results += [low + high for low, high, of in pairs if of == unit]
        results += [sum(alike)] * (len(alike) > 2)
    return results
