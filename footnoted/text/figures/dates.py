"""Dates, in the spellings of English, Chinese and the larger European languages."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from footnoted.text.figures.numerals import read_number


@dataclass(frozen=True)
class Date:
    year: int | None = None
    month: int | None = None
    day: int | None = None
    # The date spans this many years from `year` on: 10 for a decade and 100 for a century.
    years: int = 1
    # The day and the month could be read the other way round, as in 01/02/2024.
    either_way: bool = field(default=False, compare=False)
    span: tuple[int, int] = field(default=(0, 0), compare=False)


_MONTHS = {
    name: number
    for number, names in enumerate(
        [
            "January Jan Januar janvier enero",
            "February Feb Februar février febrero",
            "March Mar März mars marzo",
            "April Apr avril abril",
            "May Mai mayo",
            "June Jun Juni juin junio",
            "July Jul Juli juillet julio",
            "August Aug août agosto",
            "September Sept Sep septembre septiembre",
            "October Oct Oktober octobre octubre",
            "November Nov novembre noviembre",
            "December Dec Dezember décembre diciembre",
        ],
        1,
    )
    for name in names.lower().split()
}
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})\b\.?"
_ANY_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_DAY = rf"(?P<day>{_ANY_DAY})(?:st|nd|rd|th|er)?\b(?![.,:]\d\d?\d?\b| ?%)"
_UNTIL = rf"(?: ?(?:[-–]|to|and) ?(?P<until>{_ANY_DAY})(?:st|nd|rd|th)?\b)?"
_YEAR = r"(?P<year>[12]\d{3})(?!\d|s\b)"
_HAN = "[一二三四五六七八九十]"
_HAN_YEAR = r"(?P<year>[12]\d{3}|[一二][〇零一二三四五六七八九]{3}) ?[年년]"
_HAN_MONTH = rf"(?P<month>1[012]|0?[1-9]|十[一二]|{_HAN}) ?[月월]"
_HAN_DAY = rf"(?P<day>{_ANY_DAY}|{_HAN}{{1,3}}) ?[日号號일]"
_CENTURY = rf"(?P<century>[12]?\d|{_HAN}{{1,3}}) ?世[纪紀]"
_SPELLINGS = [
    re.compile(rf"(?<![\da-z])(?<!\d[.,])(?:{pattern})", re.I)
    for pattern in (
        rf"{_YEAR}(?P<mark>[-/.])(?P<month>1[012]|0?[1-9])(?P=mark)(?P<day>{_ANY_DAY})(?!\d)",
        rf"(?P<day>{_ANY_DAY})(?P<either>[-/.])(?P<month>{_ANY_DAY})(?P=either){_YEAR}",
        rf"{_DAY}{_UNTIL}\.?(?: of| de)?[- ]{_MONTH}(?! {_ANY_DAY}\b(?!-[A-Z]))"
        rf"(?:(?:,| de)?[- ]{_YEAR})?",
        rf"{_MONTH} (?:the )?{_DAY}{_UNTIL}(?:(?: ?, ?| ){_YEAR})?",
        rf"{_MONTH}(?:,| of| de)? {_YEAR}",
        rf"(?:(?<=\bin )|(?<=\bsince )|(?<=\buntil )|(?<=\blast ))(?=(?-i:[A-Z])){_MONTH}",
        rf"(?:{_HAN_YEAR} ?)?{_HAN_MONTH}(?: ?{_HAN_DAY})?",
        rf"(?:{_CENTURY})?(?P<decade>(?:[12]\d)?\d0|{_HAN}十) ?年代",
        r"(?P<decade>[12]\d\d0)['’]?s\b",
        r"(?P<century>[12]?\d(?=st|nd|rd|th)|[a-z]+teenth|twentieth|twenty-first)\w*[- ]century",
        _CENTURY,
        _HAN_YEAR,
    )
]
_HINT = re.compile(r"\d|[年月世]|(?:in|since|until|last) [A-Z]|century|In ")


def dates(text: str) -> Iterator[Date]:
    """Yield every date except a bare year, which can't be told from a number."""
    if not _HINT.search(text):
        return
    taken: set[int] = set()
    for spelling in _SPELLINGS:
        for found in spelling.finditer(text):
            is_word = found.groupdict().get("month") in ("may", "march", "Mars", "Mayo")
            if not is_word and taken.isdisjoint(range(*found.span())):
                yield from _read(found)
                taken.update(range(*found.span()))


def _read(found: re.Match[str]) -> Iterator[Date]:
    parts = {
        name: _MONTHS.get(part.lower()) or int(read_number(part)[0])
        for name, part in found.groupdict().items()
        if part
    }
    year, month, day = parts.get("year"), parts.get("month"), parts.get("day")
    if "decade" in parts:
        decade = parts["decade"]
        start = decade if decade > 99 else decade + 100 * (parts.get("century", 20) - 1)
        yield Date(start, years=100 if decade > 99 and start % 100 == 0 else 10, span=found.span())
    elif "century" in parts:
        yield Date(100 * (parts["century"] - 1), years=100, span=found.span())
    elif "either" in parts and month and day:
        month, day = (day, month) if month > 12 else (month, day)
        yield Date(year, month, day, either_way=day <= 12, span=found.span())
    else:
        yield Date(year, month, day, span=found.span())
        if "until" in parts:
            yield Date(year, month, parts["until"], span=found.span())
