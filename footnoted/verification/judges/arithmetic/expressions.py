"""A parser and evaluator for arithmetic as people write it. Nothing is passed to `eval`."""

import calendar
import math
import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from statistics import fmean
from typing import NamedTuple

from footnoted.text.figures.dates import dates
from footnoted.text.figures.numerals import NUMBER
from footnoted.text.figures.parsing import normalised
from footnoted.text.figures.units import CURRENCY, UNIT
from footnoted.verification.judges.arithmetic.quantities import (
    EXTRA_UNIT,
    Quantity,
    as_number,
    quantity,
)

MAX_CHARACTERS, _MAX_DEPTH, _MAX_EXPONENT, _MAX_VALUE = 400, 20, 20_000, 1e30
_DAY, _MONTH = 86400, 2629800  # seconds, as the table of units has them


def _rounded(value: float, digits: float = 0) -> float:
    """Round half up, as people do."""
    step = 10.0 ** -round(digits)
    return math.copysign(math.floor(abs(value) / step + 0.5 + 1e-9) * step, value)


_FUNCTIONS: dict[str, Callable[..., float]] = {
    "min": lambda *values: min(values),
    "max": lambda *values: max(values),
    "sum": lambda *values: math.fsum(values),
    **dict.fromkeys(("avg", "average", "mean"), lambda *values: fmean(values)),
    "abs": math.fabs,
    "sqrt": math.sqrt,
    "ln": math.log,
    "exp": math.exp,
    "ceil": math.ceil,
    "floor": math.floor,
    "round": _rounded,
}
_OPERATORS = {"+": operator.add, "-": operator.sub, "×": operator.mul, "/": operator.truediv}
_PERIODS = ("days", "weeks", "months", "years")
_SIGNS = str.maketrans("−–—·⋅∗✕÷[]{}≈", "---××××/()()=")
_SPELLED = {"x": "×", "times": "×", "plus": "+", "minus": "-", "乘以": "×", "除以": "/"}
_TOKEN = re.compile(
    rf"(?P<function>{'|'.join([*_FUNCTIONS, *_PERIODS])})(?=\()"
    r"|(?P<sign>[-+×/^(),=]|(?:x|times|plus|minus)(?= ?[\d$€£¥]|\()"
    r"|(?<= )(?:x|times|plus|minus)(?= \()|(?<=% )of\b|乘以|除以)"
    rf"|(?:(?P<currency>{CURRENCY}) ?)?(?:(?P<parts>[百千万])分之)?"
    rf"(?P<number>\d{{1,9}}(?:\.\d{{1,9}})?e[-+]?\d\d?\b|\.\d{{1,15}}|(?=\d)(?:{NUMBER})"
    rf"|(?(parts)(?:{NUMBER})|(?:{NUMBER})(?=[倍元]|个月| ?[-+×/)=]|$)))"
    r"(?(currency)(?P<letter> ?[mb]\b)?)"
    rf"(?: ?(?!×|(?:x|times)(?: ?[\d$€£¥]|\()|(?<= )(?:x|times) \(|[a-z]+\()"
    rf"(?P<unit>{EXTRA_UNIT}|{UNIT}))?"
    r"|(?P<word>[a-z](?:[a-z\d&'’]|-(?=[a-z]))*|[^\W\d]|[~$¥])|\S",
    re.I,
)


class Unreadable(ValueError):
    """The text is not arithmetic, or it has no value."""


class Token(NamedTuple):
    kind: str  # "number", "function", "word", "other", or the sign itself
    start: int
    end: int
    text: str
    quantity: Quantity | None = None


@dataclass(frozen=True)
class Node:
    operation: str  # a sign or a function's name; empty for a number
    parts: tuple["Node", ...] = ()
    quantity: Quantity | None = None

    def walk(self) -> Iterator["Node"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    @property
    def operands(self) -> list[Quantity]:
        return list(dict.fromkeys(node.quantity for node in self.walk() if node.quantity))


def canonical(expression: str) -> str:
    spaced = re.sub(r",(?=\d{4}\D)", ", ", expression)  # a date after a comma is otherwise missed
    return normalised(spaced.replace("**", "^").replace("*", "×"))


def tokenise(text: str) -> list[Token]:
    """Split normalised text. The tokens' offsets are offsets in it."""
    signs = text.translate(_SIGNS)
    found: list[Token] = []
    at = 0
    for day in [*_dates(signs), None]:
        for match in _TOKEN.finditer(signs, at, day.start if day else len(signs)):
            found.append(_token(match))
        if day:
            found.append(day)
            at = day.end
    return found


def _dates(text: str) -> list[Token]:
    # 2000/12/30 is a division, unless something else shows that the text is about time.
    about_time = re.search(r"(?:day|week|month|year)s?\(|\d ?(?:day|week|month|year|天|个月)", text)
    found = []
    for day in dates(text):
        written = text[slice(*day.span)]
        is_clear = about_time or re.search(r"[^\d/.-]|^\d{4}-\d\d-\d\d$", written)
        if day.year and day.month and 1800 < day.year < 2200 and is_clear:
            number = day.year * 10000 + day.month * 100 + (day.day or 1)
            found.append(Token("number", *day.span, written, Quantity(written, number, day=day)))
    return sorted(found, key=lambda token: token.start)


def _token(match: re.Match[str]) -> Token:
    text = match[0]
    if number := match["number"]:
        if re.fullmatch(r"[\d.]+e[-+]?\d+", number, re.I):
            read = Quantity(text, float(number))
        elif match["parts"]:
            size = {"百": 1, "千": 0.1, "万": 0.01}[match["parts"]]
            read = Quantity(text, quantity(text, number, "").number, 1, "percent", size)
        else:
            unit = match["currency"] or match["unit"] or ""
            read = quantity(text, number + (match["letter"] or ""), unit)
        return Token("number", *match.span(), text, read)
    if match["sign"]:
        return Token({**_SPELLED, "of": "×"}.get(text.lower(), text), *match.span(), text)
    kind = "function" if match["function"] else "word" if match["word"] else "other"
    return Token(kind, *match.span(), text)


def parse(text: str) -> Node:
    if len(text) > MAX_CHARACTERS:
        raise Unreadable
    try:
        return parse_tokens(tokenise(text))
    except Unreadable:
        # In min(100,200), the comma that looked like a thousands separator parts the arguments.
        return parse_tokens(tokenise(text.replace(",", ", ")))


def parse_tokens(tokens: Sequence[Token]) -> Node:
    parser = _Parser(_without_labels(tokens))
    node = parser.sum(0)
    if parser.next:
        raise Unreadable
    return node


def _without_labels(tokens: Sequence[Token]) -> list[Token]:
    """Drop the words that label numbers, as in "6 replicas", "$0.02/GB" and "2018 (EBITDA)"."""
    kept: list[Token] = []
    for at, token in enumerate(tokens):
        if token.kind == "word":
            continue
        after_words = at > 0 and tokens[at - 1].kind == "word"
        last = kept[-1].kind if kept else ""
        if after_words and last == "(" and token.kind == ")":
            kept.pop()
            continue
        if after_words and last == "/" and token.kind not in ("number", "(", "function"):
            kept.pop()
        kept.append(token)
    if kept and kept[-1].kind == "/" and tokens[-1].kind == "word":
        kept.pop()
    return kept


class _Parser:
    def __init__(self, tokens: list[Token]) -> None:
        self._rest = tokens[::-1]

    @property
    def next(self) -> str:
        return self._rest[-1].kind if self._rest else ""

    def _take(self, *kinds: str) -> Token:
        if self.next not in kinds:
            raise Unreadable
        return self._rest.pop()

    def sum(self, depth: int) -> Node:
        node = self._product(depth)
        while self.next in ("+", "-"):
            node = Node(self._rest.pop().kind, (node, self._product(depth)))
        return node

    def _product(self, depth: int) -> Node:
        node = self._power(depth)
        while self.next in ("×", "/", "("):
            sign = "×" if self.next == "(" else self._rest.pop().kind
            node = Node(sign, (node, self._power(depth)))
        return node

    def _power(self, depth: int) -> Node:
        if depth > _MAX_DEPTH:
            raise Unreadable
        if self.next in ("+", "-"):
            sign, node = self._rest.pop().kind, self._power(depth + 1)
            return Node("negative", (node,)) if sign == "-" else node
        node = self._atom(depth + 1)
        if self.next == "^":
            return Node(self._rest.pop().kind, (node, self._power(depth + 1)))
        return node

    def _atom(self, depth: int) -> Node:
        token = self._take("number", "(", "function")
        if token.kind == "number":
            return Node("", quantity=token.quantity)
        name = token.text.lower() if token.kind == "function" else ""
        if name:
            self._take("(")
        parts = [self.sum(depth)]
        while name and self.next == ",":
            self._rest.pop()
            parts.append(self.sum(depth))
        self._take(")")
        if name in ("min", "max") and len(parts) < 2:
            raise Unreadable
        node = Node(name, tuple(parts)) if name else parts[0]
        if self._rest and self._rest[-1].text == "%":
            self._rest.pop()
            return Node("%", (node,))
        return node


def evaluate(node: Node, values: Mapping[Quantity, float] | None = None) -> float | date:
    """Return the expression's value. `values` gives other values to some of its operands."""
    try:
        value = _value(node, values or {})
    except (ArithmeticError, ValueError, TypeError) as error:
        raise Unreadable from error
    if not isinstance(value, date) and not abs(value) < _MAX_VALUE:
        raise Unreadable
    return value


def number_of(value: float | date) -> float:
    return as_number(value) if isinstance(value, date) else value


def _value(node: Node, values: Mapping[Quantity, float]) -> float | date:
    if read := node.quantity:
        if read.day:
            return date(read.day.year or 0, read.day.month or 0, read.day.day or 1)
        return values.get(read, read.number)
    parts = [_value(part, values) for part in node.parts]
    numbers = [part for part in parts if not isinstance(part, date)]
    if len(numbers) < len(parts):
        return _of_dates(node, parts)
    if node.operation in _FUNCTIONS:
        return float(_FUNCTIONS[node.operation](*numbers))
    match node.operation, numbers:
        case "negative", [one]:
            return -one
        case "%", [one]:
            return one / 100
        case sign, [left, right] if sign in _OPERATORS:
            return float(_OPERATORS[sign](left, right))
        case "^", [left, right] if abs(right) <= _MAX_EXPONENT:
            return math.pow(left, right)
        case period, [one] if period in _PERIODS:
            return one
    raise Unreadable


def _of_dates(node: Node, parts: list[float | date]) -> float | date:
    match node.operation, parts:
        case "-", [date() as end, date() as start]:
            return float((end - start).days)
        case "days" | "weeks", [date() as start, date() as end]:
            return abs((end - start).days) / (7 if node.operation == "weeks" else 1)
        case "months" | "years", [date() as start, date() as end]:
            return _months(*sorted((start, end))) / (12 if node.operation == "years" else 1)
        case "min" | "max", [date() as one, date() as other]:
            return min(one, other) if node.operation == "min" else max(one, other)
        case "+" | "-", [date() as start, float() | int() as count]:
            count = -count if node.operation == "-" else count
            seconds = _period(node.parts[1])
            if seconds >= _MONTH:
                return _months_later(start, round(count * seconds / _MONTH))
            return start + timedelta(days=round(count * seconds / _DAY))
    raise Unreadable


def _period(node: Node) -> float:
    """Return the length in seconds of the unit of a period, which is a day if it names none."""
    if node.operation in _PERIODS and len(node.parts) == 1:
        return quantity("", "1", node.operation).size
    return next((one.size for one in node.operands if one.dimension == "time"), _DAY)


def _months_later(start: date, months: int) -> date:
    year, month = divmod(start.year * 12 + start.month - 1 + months, 12)
    return date(year, month + 1, min(start.day, calendar.monthrange(year, month + 1)[1]))


def _months(start: date, end: date) -> float:
    whole = (end.year - start.year) * 12 + end.month - start.month
    whole -= _months_later(start, whole) > end
    last, following = _months_later(start, whole), _months_later(start, whole + 1)
    return whole + (end - last) / (following - last)
