"""The period that a column asks for, and the one that a text gives."""

import re
from functools import lru_cache

from footnoted.text.figures.parsing import figures, normalised
from footnoted.text.figures.roles import periods
from footnoted.text.figures.units import UNIT

Period = frozenset[str]  # the tags of `roles.periods`

_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\.?"
)
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_BEFORE_YEAR = (
    rf"the|fiscal|financial|calendar|full|years?|end(?:ed|ing| of)?|Q[1-4]|H[12]|(?:three|six|nine"
    rf"|twelve) months|(?:first|second|third|fourth)[- ](?:quarter|half)(?: of)?"
    rf"|{_DAY} {_MONTH},?|{_MONTH}(?: {_DAY},?)?"
)
_YEAR = (
    r"(?:FY ?)?(?<![\d$€£¥])(?<!\d[.,])(?:1[6-9]|20)\d\d(?:-\d\d-\d\d|[-/–]\d\d)?(?![\d%]|[.,]\d)"
)
_COUNTED = rf" ?[万亿人名元]| (?:people|staff|employees)\b| (?!year)(?:{UNIT})"
PERIOD = re.compile(
    rf"{_YEAR} ?(?:财年|年度?)(?:\d\d?月(?:\d\d?日)?|全年|[上下]半年|第?.季度|前三季度|[末底])?"
    rf"|(?:\b(?:{_BEFORE_YEAR})[- ]){{0,6}}(?:{_YEAR}(?: Q[1-4])?(?!{_COUNTED})|\bFY ?\d\d\b)"
    r"|\b(?:last|this) year\b|\bQ[1-4]\b|[去今]年",
    re.I,
)
_PART_OF_A_YEAR = ("quarter:", "months:")


@lru_cache(maxsize=4096)
def period_of(text: str) -> Period:
    written = normalised("; ".join(found[0] for found in PERIOD.finditer(text.replace("_", " "))))
    return frozenset(periods(written, figures(written)) - {"months:12"})


def is_within(asked: Period, given: Period) -> bool:
    """Whether `given` is the period asked for. A quarter of 2023 is not 2023."""
    return (
        asked <= given
        and _part(asked) == _part(given)
        and years(given) == (years(asked) or years(given))
    )


def years(period: Period) -> list[int]:
    return sorted(int(tag[5:]) for tag in period if tag.startswith("year:"))


def recency(period: Period) -> tuple[bool, list[int], list[str]]:
    """Order periods so that the latest whole year comes last."""
    return bool(period) and not _part(period), years(period), _part(period)


def _part(period: Period) -> list[str]:
    return sorted(tag for tag in period if tag.startswith(_PART_OF_A_YEAR))
