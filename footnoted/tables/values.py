"""Turning a value, as a model or a source writes it, into one of its column's type."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from footnoted.models.columns import Column
from footnoted.models.table import BOUND_SIGNS, Cell, CellValue
from footnoted.tables.reasons import said
from footnoted.text.figures.dates import Date
from footnoted.text.figures.numerals import NUMBER, tidy
from footnoted.text.figures.parsing import Amount, figures, normalised
from footnoted.text.figures.units import CURRENCIES, CURRENCY, UNIT
from footnoted.verification.judges.arithmetic.quantities import quantity

MAX_TEXT, MAX_ITEMS, _MAX_UNIT = 1000, 50, 40

# A scale counts where it is part of a unit, and not in "over 5 million", "per million" or 每万人.
_IN_A_UNIT = r"(?<![\d每百千万十])(?<!\d )(?<!\bper )(?<!\bnot )(?<!\bnot in )"
_MONEY = r"(?:(?<=[$€£¥])|(?<=[$€£¥] )|(?<=(?-i:\b[A-Z]{3} ))|(?<=\b(?:usd|eur|gbp) ))"
_SCALE_PATTERNS = {
    1e12: r"\b(?:trillions?|tn)\b|万亿",
    1e9: rf"\b(?:billions?|bn)\b|{_MONEY}b\b|十亿",
    1e8: "[亿億]",
    1e6: rf"\b(?:millions?|mn)\b|{_MONEY}mm?\b|百万",
    1e4: "[万萬]",
    1e3: rf"\bthousands?\b|['’]?\b000s\b|['’]000\b|{_MONEY}k\b|千(?=[美欧港日]?元|人)",
}
_SCALES = {
    scale: re.compile(f"{_IN_A_UNIT}(?:{words})", re.I) for scale, words in _SCALE_PATTERNS.items()
}
_IN_ENGLISH = {1e3: "thousand", 1e6: "million", 1e9: "billion", 1e12: "trillion"}
_IN_CHINESE = {1e3: "千", 1e4: "万", 1e6: "百万", 1e8: "亿", 1e9: "十亿", 1e12: "万亿"}
_PERCENT = re.compile(r"%|\bper ?cent\b|百分比", re.I)
_NUMBER = re.compile(rf"(?P<power>\d{{1,9}}(?:\.\d{{1,15}})?e[-+]?\d\d?\b)|{NUMBER}", re.I)
_CURRENCY = re.compile(rf"\b[A-Z]{{1,2}}\$|{CURRENCY}")
_CURRENCY_CODE = re.compile(r"\b[A-Z]{3}(?= ?$)")
_NEGATIVE = re.compile(rf"(?:[-−–]|\bminus |负) ?(?:{CURRENCY})? ?$|^\W*\((?:{CURRENCY})? ?$")
_BRACKETS = re.compile(r"(.+?) ?[(（]([^()（）]+)[)）]")
_UNIT = re.compile(rf"(?:in )?[ ,]*(?:{CURRENCY}|{UNIT})?[ ,]*", re.I)
_OTHER_CURRENCY = re.compile(
    r"\b(?:(?!US)[A-Z]{1,2}\$|(?:AUD|BRL|CAD|CHF|DKK|HKD|INR|KRW|NOK|NZD|SEK|SGD)\b)|港[元币]"
)
# A description names a unit as "in megawatts" does, and not as "the cost for one year" does.
_SCALE_WORD = r"(?:(?:thousand|[mb]illion)s?(?: of)?|[mb]n?|[百千万亿]+?)"
_ASKED_UNIT = re.compile(
    rf"(?:^|[,;，；(（] ?|\bin |单位[:：为]? ?)(?:{_SCALE_WORD} ?)??(?P<unit>{CURRENCY}|{UNIT})"
    rf"(?: ?{_SCALE_WORD})?(?=$|[,;.，；。)）])",
    re.I,
)
_A_FIGURE = re.compile(rf"[-−(]?(?:(?:{CURRENCY}) ?)?\d")
_ISO = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?)?")
_LIMIT = re.compile(
    r"\b(?:max|min|maximum|minimum|highest|lowest|largest|smallest|top|limit|cap|ceiling|threshold)\b"
    r"|最[高低多少大小长短]|[上下]限|限额|门槛",
    re.I,
)
_BOOLEANS = {
    **dict.fromkeys(("true", "yes", "是", "有"), True),
    **dict.fromkeys(("false", "no", "否", "无", "没有"), False),
}


@dataclass(frozen=True)
class Number:
    """In "1.25 million USD", the face is 1.25, the scale 1e6 and the precision 0.01."""

    face: float
    scale: float = 1
    precision: float = 1
    unit: str = ""  # without the scale

    def at_scale(self, scale: float) -> "Number":
        factor = self.scale / scale
        return Number(tidy(self.face * factor), scale, tidy(self.precision * factor), self.unit)


@dataclass(frozen=True)
class Typed:
    value: CellValue
    text: str  # as a reader is shown it, with its unit
    unit: str = ""
    number: Number | None = None
    day: Date | None = None


def readings(
    column: Column, written: str | Sequence[str], unit: str = "", language: str = "en"
) -> list[Typed]:
    """Return what the value can mean in this column, the likeliest first, or nothing.

    Only a number has several: one with no scale may be in its column's already, or in full.
    """
    if column.type == "list":
        return _list(column, re.split("[;；\n]", written) if isinstance(written, str) else written)
    text = " ".join((written if isinstance(written, str) else "; ".join(written)).split())
    if column.type in ("number", "integer"):
        return _numbers(column, text, unit)
    if column.type == "date":
        return _date(text)
    if column.type == "boolean":
        value = _BOOLEANS.get(text.casefold().rstrip(".。"))
        return [] if value is None else [Typed(value, said(str(value).lower(), language))]
    text = _chosen(column, text)
    # A text that is only a figure is held to its quote as a number is.
    meant = _numbers(column, text, unit) if _A_FIGURE.match(text) and not column.choices else []
    return [Typed(text, text, number=one.number) for one in meant] or [Typed(text, text)] * bool(
        text
    )


def with_bound(cell: Cell, column: Column) -> Cell:
    """Show "more than 90,000" as "≥90,000", since the value alone would pass for exact.

    It is exact if the column asks for the limit itself, as "Highest fine" does of "up to $500".
    """
    if cell.working or cell.bound or type(cell.value) not in (int, float):
        return cell
    meant = [one for one in figures(cell.text) if isinstance(one, Amount)]
    bounds = {
        one.bound
        for quote in cell.quotes
        for one in figures(quote.text)
        if isinstance(one, Amount) and any(one.value == own.value for own in meant)
    }
    if len(bounds) != 1 or (bound := bounds.pop()) not in BOUND_SIGNS:
        return cell
    if bound != "about" and _LIMIT.search(f"{column.name} {column.description}"):
        return cell
    return cell.model_copy(update={"bound": bound, "text": BOUND_SIGNS[bound] + cell.text})


def _chosen(column: Column, text: str) -> str:
    """Return the column's own spelling of a choice, or nothing if the text is none of them."""
    if not column.choices or text in column.choices:
        return text if len(text) <= MAX_TEXT else text[: MAX_TEXT - 1] + "…"
    return next((one for one in column.choices if one.casefold() == text.casefold()), "")


def _list(column: Column, written: Sequence[str]) -> list[Typed]:
    given = filter(None, (" ".join(item.split()) for item in written))
    items = list(dict.fromkeys(_chosen(column, item) for item in given))[:MAX_ITEMS]
    return [Typed(items, "; ".join(items))] if items and all(items) else []


def _date(text: str) -> list[Typed]:
    """A source may give only a month or a year, and the value then has no more."""
    found = [figure for figure in figures(text) if isinstance(figure, Date)]
    if iso := _ISO.fullmatch(text):
        year, month, day = (int(part) if part else None for part in iso.groups())
        found = [Date(year, month, day)]
    if len(found) != 1 or not (one := found[0]).year or one.years > 1 or 0 in (one.month, one.day):
        return []
    with suppress(ValueError):
        whole = date(one.year, one.month or 1, one.day or 1).isoformat()
        value = whole[: 10 if one.day else 7 if one.month else 4]
        return [Typed(value, value, day=one)]
    return []


def scale_in(text: str) -> float:
    """Return the scale that a unit or a column's wording names, or else 1."""
    spaced = text.replace("_", " ")  # as in a model's field, "revenue_millions"
    return next((scale for scale, words in _SCALES.items() if words.search(spaced)), 1)


def units_in(text: str) -> set[tuple[str, float]]:
    """Return the dimension and size of each unit among the words."""
    written = (each for word in re.split(r"[ _()（）]", text) for each in figures(f"2 {word}"))
    return {
        (each.dimension, each.size)
        for each in written
        if isinstance(each, Amount) and each.dimension
    }


def is_in_another_unit(column: Column, typed: Typed) -> bool:
    """Whether a number is in gigawatts or euros, say, and its column asks for MW or dollars."""
    name = re.sub(r"(?<!per)_(?=[^_]*$)", ", ", column.name)  # as in "capacity_mw"
    wordings = (*_ASKED_UNIT.finditer(name, 1), *_ASKED_UNIT.finditer(column.description))
    words = " ".join(found["unit"] for found in wordings)
    if _OTHER_CURRENCY.search(typed.unit):  # A bare "$" may be any country's.
        return bool(re.search(r"\b(?:US|EUR|GBP|RMB|CNY|JPY)|[€£]|[美欧]元", words, re.I))
    asked, own = units_in(words), units_in(typed.unit)

    def kinds(units: set[tuple[str, float]]) -> set[str]:
        return {"money" if dimension in CURRENCIES else dimension for dimension, _ in units}

    return not asked & own and bool(kinds(asked) & kinds(own))


def without_unit(name: str) -> str:
    """Return a column's name without a unit in brackets, as in "Revenue (USD millions)"."""
    if found := _BRACKETS.fullmatch(name):
        unit = _SCALES[scale].sub("", found[2]) if (scale := scale_in(found[2])) != 1 else found[2]
        if _UNIT.fullmatch(unit):
            return found[1]
    return name


def number_in(written: str, unit: str = "") -> Number | None:
    """Read a text that has exactly one number."""
    text = normalised(written.replace("\u00a0", " "))
    if len(found := list(_NUMBER.finditer(text))) != 1:
        return None
    before, digits, after = text[: found[0].start()], found[0][0], text[found[0].end() :]
    currency = _CURRENCY.search(before)
    money = currency or _CURRENCY_CODE.search(before)
    if money and re.match(r" ?[mb]\b", after, re.I):  # as in $5m or CHF 5m
        currency = money
        digits, after = f"{digits} {after.strip()[0]}n", after.strip()[1:]
    if found[0]["power"]:
        mantissa, _, exponent = digits.lower().partition("e")
        decimals = len(mantissa.partition(".")[2])
        face, scale, precision = float(digits), 1.0, 10.0 ** (int(exponent) - decimals)
    else:
        read = quantity(digits, digits, "")
        face, scale, precision = read.face, read.scale, read.precision
    unit = " ".join(unit.split()) or f"{currency[0] if currency else ''} {after.strip(' ().。')}"
    if (named := scale_in(unit)) != 1:
        unit = re.sub(r"\b(?:in|of)\b|[(),（）]", " ", _SCALES[named].sub(" ", unit))
    unit = " ".join(unit.split())[:_MAX_UNIT]
    face *= -1 if _NEGATIVE.search(before) else 1
    unit = "%" if _PERCENT.fullmatch(unit) else unit
    return Number(face, scale if scale != 1 else named, precision, unit)


def _numbers(column: Column, text: str, unit: str) -> list[Typed]:
    if not (number := number_in(text, unit)):
        return []
    if not number.unit and _PERCENT.search(column.name):
        number = Number(number.face, number.scale, number.precision, "%")
    wanted = scale_in(column.name)
    wanted = 1 if number.unit == "%" else wanted if wanted != 1 else scale_in(column.description)
    meant = [number.at_scale(wanted)]
    if number.scale == 1 != wanted:
        meant.insert(0, Number(number.face, wanted, number.precision, number.unit))
    if column.type == "integer" and wanted != 1:
        meant = [Number(round(n.face), n.scale, max(n.precision, 1), n.unit) for n in meant]
    return [_typed(one) for one in meant if column.type != "integer" or one.face % 1 == 0]


def _typed(number: Number) -> Typed:
    value = int(number.face) if number.face % 1 == 0 else number.face
    decimals = len(f"{min(number.precision, 1):.15f}".rstrip("0").partition(".")[2])
    # A year or an id, such as an RFC's number, would be misread with a comma.
    is_bare = number.scale == 1 and not decimals and 0 < value <= (2200 if number.unit else 9999)
    digits = f"{value:{'' if is_bare else ','}.{decimals}f}"
    if number.scale == 1:
        unit = number.unit
    elif number.scale in _IN_ENGLISH and not _is_chinese(number.unit):
        unit = f"{_IN_ENGLISH[number.scale]} {number.unit}".strip()
    else:
        unit = _IN_CHINESE[number.scale] + number.unit
    if number.unit in ("$", "€", "£", "¥"):
        text = f"{number.unit}{digits} {unit.removesuffix(number.unit)}".strip()
        return Typed(value, text.replace(f"{number.unit}-", f"-{number.unit}"), unit, number)
    space = "" if unit in ("", "%", "x") or _is_chinese(unit) else " "
    return Typed(value, f"{digits}{space}{unit}", unit, number)


def _is_chinese(unit: str) -> bool:
    return "\u3400" <= unit[:1] <= "\u9fff"
