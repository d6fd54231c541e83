"""Figures with their digits, scale and unit kept apart, since a calculation may use any of them."""

import re
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from footnoted.text.figures.dates import Date
from footnoted.text.figures.numerals import NUMBER, read_number, tidy
from footnoted.text.figures.parsing import Amount, figures, normalised
from footnoted.text.figures.units import read_unit

# These units matter in calculations, though figures are compared with sources without them.
_UNITS = {
    r"bps?\b|个?基点": ("points", 0.01),
    r"cents?\b|¢|美分": ("dollar", 0.01),
    **{rf"{letter}iB\b": ("data", 1024.0**power) for power, letter in enumerate("KMGTP", 1)},
    r"PB\b": ("data", 1e15),
    "日(?!元)": ("time", 86400.0),
}
EXTRA_UNIT = "|".join(_UNITS)
_EXTRA_UNIT = re.compile(rf"[- ]?({EXTRA_UNIT})", re.I)
_IN_A_NAME = re.compile(r"\b(?:[A-Z]|FY)\d$")  # as in H1 and FY23, which are no results
_DIGITS = re.compile(r"\d{1,3}(?:,\d{3}){1,5}(?!\d)(?:\.\d{1,15})?|\d{1,18}(?:\.\d{1,15})?")
_SMALL = r"(?:\d{1,3}(?:\.\d{1,4})?|[一二两三四五六七八九十零点]{1,6})"
# Chinese contracts give rates in ten-thousandths, in 分 and 厘, and discounts in tenths.
_RATES = [
    (re.compile(rf"万分之({_SMALL})"), 0.01),
    (re.compile(rf"千分之({_SMALL})"), 0.1),
    (re.compile(rf"(?<![\d.])({_SMALL})分(?![之钟])"), 1),
    (re.compile(rf"(?<![\d.])({_SMALL})厘(?!米)"), 0.1),
    (re.compile(rf"(?<![\d.])({_SMALL})折"), 10),
]
_IN_WORDS = [
    (re.compile(r"\bdoubl(?:e[sd]?|ing)\b|翻一?[倍番]|双倍|加倍", re.I), 2, "times"),
    (re.compile(r"\btripl(?:e[sd]?|ing)\b", re.I), 3, "times"),
    (re.compile(r"\bquadrupl(?:e[sd]?|ing)\b", re.I), 4, "times"),
    (re.compile(r"\bhal(?:f|ve[sd]?)\b|减半|半年", re.I), 50, "percent"),
]
_STAR = re.compile(r"(?<=[\w%)])\*(?=[\d($])|(?<=[^\s*] )\*(?= )")


@dataclass(frozen=True)
class Quantity:
    """In "$2.02 billion", the face is 2.02, the scale is 1e9 and the precision is 0.01."""

    written: str
    face: float  # never negative
    scale: float = 1
    dimension: str = ""
    size: float = 1  # of its unit, in the dimension's base unit
    precision: float = 1
    bound: str = ""
    day: Date | None = None  # if it is a date, whose face is then as `as_number` gives it

    @property
    def is_share(self) -> bool:
        return self.dimension in ("percent", "points")

    @property
    def number(self) -> float:
        """The value that arithmetic uses: with its scale, and 5% as 0.05."""
        return tidy(self.face * self.scale * (self.size / 100 if self.is_share else 1))

    @property
    def in_base_units(self) -> float:
        return self.number if self.is_share else tidy(self.number * self.size)

    @property
    def is_bare(self) -> bool:
        return self.scale == 1 and not self.dimension


def as_number(day: date) -> float:
    """Return a date in the form that a working's value has, such as 20250421."""
    return float(day.year * 10000 + day.month * 100 + day.day)


def plain(text: str) -> str:
    """Normalise prose, and keep a star that multiplies from being taken for emphasis."""
    return normalised(_STAR.sub("×", text))


def quantity(written: str, number: str, unit: str) -> Quantity:
    """Return the quantity that a match of `NUMBER` and a unit spell."""
    value, precision = read_number(number)
    scale = _scale(number, value)
    extra = (found for name, found in _UNITS.items() if re.fullmatch(name, unit, re.I))
    dimension, size = next(extra, None) or read_unit(unit)
    return Quantity(written, tidy(value / scale), scale, dimension, size, precision / scale)


def _scale(written: str, value: float) -> float:
    digits = _DIGITS.search(written)
    if not digits:
        return {"万": 1e4, "亿": 1e8}.get(written.rstrip("元")[-1:], 1)
    face = float(digits[0].replace(",", ""))
    scale = float(f"{value / face:.9g}") if face else 1
    return scale if scale >= 100 and f"{scale:e}".startswith("1.000000") else 1


@lru_cache(maxsize=4096)
def stated(text: str) -> list[Quantity]:
    """Return the figures of a sentence, with rates and multiples that are given in words."""
    text = plain(text)
    found = []
    for figure in figures(text):
        written = text[slice(*figure.span)]
        if isinstance(figure, Date):
            year = 0 if figure.month else figure.year or 0
            found.append(Quantity(written, year, day=figure))
        elif figure.dimension != "clock" and not _IN_A_NAME.search(text, 0, figure.span[0] + 1):
            found.append(_of_amount(figure, text))
    for pattern, size in _RATES:
        for rate in pattern.finditer(text):
            face, precision = read_number(rate[1])
            found.append(Quantity(rate[0], face, 1, "percent", size, precision))
    for pattern, face, dimension in _IN_WORDS:
        if word := pattern.search(text):
            found.append(Quantity(word[0], face, 1, dimension, 1, face / 10, "about"))
    return found


def _of_amount(amount: Amount, text: str) -> Quantity:
    start, end = amount.span
    value = abs(amount.value) / amount.size
    scale = _scale(text[start:end], value)
    dimension, size = amount.dimension, amount.size
    if not dimension and (extra := _EXTRA_UNIT.match(text, end)):
        unit = quantity("", "1", extra[1])
        dimension, size, end = unit.dimension, unit.size, extra.end()
    precision = amount.precision / amount.size / scale
    face = tidy(value / scale)
    return Quantity(text[start:end], face, scale, dimension, size, precision, amount.bound)


@lru_cache(maxsize=4096)
def offered(text: str) -> list[Quantity]:
    """Return every number that a source's sentence could give to a calculation.

    That is more than its figures. A row that has lost its layout can look like a date or like one
    long number, and 十五 with no measure word is not taken for a figure.
    """
    found = stated(text)
    faces = {one.face for one in found}
    text = plain(text)
    for one in found:
        if one.day and one.day.day and one.day.year:
            text = text.replace(one.written, ";")
    rest = [*_DIGITS.findall(text), *(m[0] for m in re.finditer(NUMBER, text, re.I))]
    others = (quantity(number, number, "") for number in dict.fromkeys(rest))
    return found + [one for one in others if one.face not in faces]
