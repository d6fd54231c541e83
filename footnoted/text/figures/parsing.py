"""Parsing numbers and dates into values that compare equal in any spelling or language."""

import re
import unicodedata
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Literal

from footnoted.text.figures.dates import Date, dates
from footnoted.text.figures.numerals import NUMBER, read_number, tidy
from footnoted.text.figures.units import CURRENCY, UNIT, read_unit
from footnoted.text.inline import in_force
from footnoted.text.sentences import CJK

Bound = Literal["", "about", "over", "under"]


@dataclass(frozen=True)
class Amount:
    value: float  # in the dimension's base unit
    dimension: str = ""
    # This is the size, in base units, of the unit that the amount was written in.
    size: float = field(default=1, compare=False)
    precision: float = field(default=1, compare=False)  # the place value of its last digit
    bound: Bound = field(default="", compare=False)
    span: tuple[int, int] = field(default=(0, 0), compare=False)  # in the `normalised` text


Figure = Amount | Date

_MARKUP = re.compile(r"\[\^?\d{1,3}\](?!\()|[*`\\]|⁽[^⁾]{1,9}⁾")
# Accounts print a negative amount in brackets: $(212), (8.8)%, or "the result was (212)".
_BRACKETED = re.compile(
    r"([$€£])\(([\d.,]+)\)|\(()([\d.,]+)\)(?=%)"
    r"|(?:(?<=: )|(?<=\bwas )|(?<=\bwere )|(?<=\bof ))\(([$€£]?)(\d[\d.,]+(?:%|m|bn)?)\)"
)
# In "$110–130m", the currency tells that the "m" is no metre.
_MONEY_RANGE = re.compile(r"([$€£¥])([\d.,]{1,20}[-–])(?=[\d.,]{1,20}[mbMB]\b)")
_RAISED = re.compile(r"(?<=\d)(?=[⁰¹²³⁴-⁻])")
_POWER_OF_TEN = re.compile(
    r"(?<![\d.,])(?:(?P<factor>\d{1,9}(?:\.\d{1,9})?) ?[×x·] ?)?10\^(?P<exponent>[-−]?\d\d?)(?!\d)"
)
_WRAPPED = re.compile(rf"(?<=[{CJK}]) (?=[{CJK}])")
_AMOUNT = re.compile(
    r"(?:(?<![a-z])|(?![a-z ]))"  # no amount starts inside a word, and trying there is slow
    rf"(?P<minus>(?<![^ (:])[-−]|零下|\bminus )?"
    rf"(?:(?P<currency>{CURRENCY}) ?|(?P<share>[百千万]分之))?"
    rf"(?P<number>{NUMBER})(?(currency)(?P<letter> ?[mb]\b)?)(?P<ordinal>(?:st|nd|rd|th)\b)?"
    rf"(?P<more>[多余+])?(?:[- ]?(?!× ?\d)(?P<unit>{UNIT}))?",
    re.I,
)
_FRACTION = re.compile(
    r"\b(?P<top>a|one|two|three|four)[- ](?P<bottom>third|quarter|fifth|tenth)s?(?= of\b|[.,;]|$)"
    r"|(?P<under>[二三四五六七八九十])分之(?P<over>[一二三四五六七八九])"
    r"|(?<!first )(?<!second )\bhalf(?= of\b| the\b)|一半|半数"
    r"|(?P<twice>\btwice\b|双倍)|(?P<months>(?<![上下])半年)",
    re.I,
)
_CLOCK = re.compile(
    r"(?<![\d:.])(?P<hour>[01]?\d|2[0-4])"
    r"(?:[:时点](?P<minute>[0-5]\d)(?![\d:])分?|(?= ?[ap]\.?m\b)|[时点])(?: ?[ap]\.?m\b)?",
    re.I,
)
# A short Chinese numeral is often part of a word (四川, 十分, 一样). One of these measure words
# after it shows that it is a count.
_COUNTS = re.compile(
    "[个個名位人次家座条條项項种種件所台辆部本枚届屆场場层章节期批支只张份套颗艘架款类国省站冠]"
)
# 上一年 is "last year", and 每一天 is "every day".
_VAGUE_ONE = re.compile("(?<=[上下这那每同某新第统])一|(?<=[前后])一(?!..?内)|一[成日天]")
_RANGE = re.compile(r" ?(?:[-–—~至到]|to|and|or) ?")
_NAME_BEFORE = re.compile(r"[A-Za-z]-?$")
_BEFORE: dict[Bound, re.Pattern[str]] = {
    "about": re.compile(
        r"(?:\b(?:about|around|roughly|approximately|approx\.|nearly|almost|some|close to|circa"
        r"|estimated(?: at)?)|[~≈约約近]为?|大概) ?$",
        re.I,
    ),
    "under": re.compile(
        r"(?:\b(?:(?:less|fewer|not? more) than|under|below|up to|at most)|[<≤]"
        r"|不到|不足|低于|少于|不超过|最多) ?$",
        re.I,
    ),
    "over": re.compile(
        r"(?:\b(?:more than|over|above|at least|exceed(?:s|ed|ing)?|in excess of|upwards of)|[>≥]"
        r"|超过?了?|逾|至少|高于|多于|突破) ?$",
        re.I,
    ),
}
_AFTER: dict[str, Bound] = {"左右": "about", "以上": "over", "以下": "under", "以内": "under"}


def normalised(text: str) -> str:
    """Return the text on one line, in ordinary characters, without markup or footnote numbers."""
    text = _MARKUP.sub("", in_force(text)).replace("，", ", ")
    # Normalising would turn 10⁵ into 105, and join a footnote's mark to its number.
    text = unicodedata.normalize("NFKC", _RAISED.sub("^", text))
    text = _BRACKETED.sub(lambda found: "-" + "".join(found.groups("")), text)
    text = _MONEY_RANGE.sub(r"\1\2\1", text)
    text = _POWER_OF_TEN.sub(_written_out, text) if "10^" in text else text
    return _WRAPPED.sub("", " ".join(text.replace("\u2011", "-").replace("\u2010", "-").split()))


def _written_out(power: re.Match[str]) -> str:
    return f"{Decimal(power['factor'] or 1).scaleb(int(power['exponent'].replace('−', '-'))):f}"


def figures(text: str) -> list[Figure]:
    """Return the text's figures in order.

    "One" and "first" are left out, because they are more often plain words than counts.
    """
    text = normalised(text)
    found: list[Figure] = [*dates(text), *map(_fraction, _FRACTION.finditer(text))]
    found += map(_time_of_day, _CLOCK.finditer(text))
    rest = list(text)
    for figure in found:
        start, end = figure.span
        rest[start:end] = "\0" * (end - start)
    found += _amounts("".join(rest))
    return sorted(found, key=lambda figure: figure.span)


def _fraction(found: re.Match[str]) -> Amount:
    if found["twice"]:
        return Amount(2, "times", span=found.span())
    if found["months"]:
        dimension, size = read_unit("month")
        return Amount(6 * size, dimension, size, size, span=found.span())
    top = read_number(found["top"] or found["over"] or "1")[0]
    bottom = read_number(found["bottom"] or found["under"] or "2")[0] or 4  # a quarter
    bound = _bound(found) or "about"
    return Amount(tidy(100 * top / bottom), "percent", precision=5, bound=bound, span=found.span())


def _time_of_day(found: re.Match[str]) -> Amount:
    """Read a time as minutes on a twelve-hour dial, so that 18:00 equals 6 p.m."""
    minutes = int(found["hour"]) % 12 * 60 + int(found["minute"] or 0)
    return Amount(minutes, "clock", span=found.span())


def _amounts(text: str) -> list[Figure]:
    matches = list(_AMOUNT.finditer(text))
    found: list[Figure] = []
    for at, match in enumerate(matches):
        amount = _amount(match)
        before, after = matches[at - 1] if at else None, matches[at + 1 : at + 2]
        last = found[-1] if found else None
        if re.fullmatch(r"(?:1\d|20)\d\d", match[0]):
            found.append(Date(int(amount.value), span=match.span()))
        elif before and isinstance(last, Date) and (year := _end_of_span(before, match)):
            found.append(Date(year, span=match.span()))
        elif after and _is_a_range(match, after[0]):
            found.append(_opening(amount, match, after[0]))
        elif _is_count(match):
            found.append(amount)
    return found


def _amount(found: re.Match[str]) -> Amount:
    value, precision = read_number(found["number"] + (found["letter"] or ""))
    dimension, size = read_unit("%" if found["share"] else found["currency"] or found["unit"] or "")
    if found["share"]:
        size = 100 / read_number("1" + found["share"][0])[0]
    value *= -size if found["minus"] else size
    return Amount(tidy(value), dimension, size, precision * size, _bound(found), found.span())


def _bound(found: re.Match[str]) -> Bound:
    if re.search("[多余+]", found[0]):
        return "over"
    before = found.string[max(0, found.start() - 16) : found.start()]
    after = _AFTER.get(found.string[found.end() : found.end() + 2], "")
    return next((bound for bound, cue in _BEFORE.items() if cue.search(before)), after)


def _end_of_span(first: re.Match[str], last: re.Match[str]) -> int | None:
    """Return the last year of a shortened span, such as 2020 for "2019–20"."""
    span = re.fullmatch(r"(\d\d)(\d\d)[-–/](\d\d)", first.string[first.start() : last.end()])
    return int(span[1] + span[3]) if span and span[3] > span[2] else None


def _is_a_range(first: re.Match[str], last: re.Match[str]) -> bool:
    """Whether two amounts are the ends of a range.

    Qwen2.5-7B and Llama-3-8B are not ranges but names, each with a version and a size.
    """
    text = first.string
    start = first.start("number")
    in_a_name = not first["currency"] and _NAME_BEFORE.search(text, max(0, start - 2), start)
    return not in_a_name and bool(_RANGE.fullmatch(text, first.end(), last.start()))


def _opening(amount: Amount, first: re.Match[str], last: re.Match[str]) -> Amount:
    """Give a range's first amount the scale and unit of its last, as in "3 to 5 million tonnes"."""
    closing = _amount(last)
    if not amount.dimension:
        value, precision = tidy(amount.value * closing.size), amount.precision * closing.size
        amount = Amount(
            value, closing.dimension, closing.size, precision, amount.bound, amount.span
        )
    digits = re.match(r"[\d.,]+", last["number"])
    bare = read_number(digits[0])[0] if digits else 0
    if (
        first["number"][-1].isdigit()
        and not first["unit"]
        and 0 < amount.value < bare * amount.size
    ):
        scale = abs(closing.value) / closing.size / bare
        return replace(amount, value=tidy(amount.value * scale), precision=amount.precision * scale)
    return amount


def _is_count(found: re.Match[str]) -> bool:
    number, text = found["number"].lower(), found.string
    if number in ("one", "first", "second", "zero", "一", "零"):
        is_measure = number == "one" or (
            number == "一" and not _VAGUE_ONE.match(text, found.start())
        )
        return bool(found["share"] or (found["unit"] and is_measure))
    if not re.match(f"[{CJK}〇]", number):
        return True
    if not re.search("[十百千万萬亿億点]", number) and len(number) > 1:  # 两三个, 五四运动
        return False
    marked = found["unit"] or found["share"] or text.endswith("第", 0, found.start())
    return bool(
        marked or len(number) > 2 or number[-1] in "万亿" or _COUNTS.match(text, found.end())
    )
