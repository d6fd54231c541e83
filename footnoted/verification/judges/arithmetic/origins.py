"""Finding where each operand of a calculation came from."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from footnoted.models.evidence import Passage
from footnoted.models.verification import Origin, Quote
from footnoted.verification.judges.arithmetic.quantities import Quantity, offered
from footnoted.verification.judges.sentences import parse_text, sentences_of

_POWERS = (1e3, 1e4, 1e6, 1e8, 1e9, 1e12)
CONVERSIONS = frozenset(
    {7, 8, 12, 24, 30, 31, 52, 60, 90, 100, 168, 180, 360, 365, 365.25, 366, 720, 730, 1440, 3600}
    | {8760, 86400, 1024, 1024**2, 1024**3, 1024**4, *_POWERS}
)
_DECLARED = {
    1e3: re.compile(r"\bthousands\b|['’$]000s?\b|千美?元", re.I),
    1e4: re.compile(r"(?<![\d百千])万美?元"),
    1e6: re.compile(r"\bmillions\b|[$€£] ?(?:m|mn|million)\b|百万美?元", re.I),
    1e8: re.compile(r"(?<!\d)亿美?元"),
    1e9: re.compile(r"\bbillions\b|[$€£] ?(?:bn|billion)\b", re.I),
}


@dataclass(frozen=True)
class Given:
    """A number that a calculation may use."""

    quantity: Quantity
    origin: Origin
    quote: Quote | None = None
    # These are the scales that it may have without showing them, as in a table in millions.
    unseen_scales: tuple[float, ...] = ()
    is_on_topic: bool = True


def in_passages(claim: str, passages: Sequence[Passage]) -> list[Given]:
    """Return the passages' numbers, first those of the sentences that are most like the claim."""
    said = parse_text(claim)
    declared = {passage.id: _scales(passage) for passage in passages}
    sentences = sorted(sentences_of(passages), key=lambda one: -len(said.terms & one.said.terms))
    found = []
    for sentence in sentences:
        quote, on_topic = sentence.quote, bool(said.wording & sentence.said.wording)
        for one in offered(quote.text):
            is_unscaled = one.scale == one.size == 1 and not one.is_share and not one.day
            scales = declared[quote.passage_id] if is_unscaled else ()
            found.append(Given(one, "source", quote, scales, on_topic))
    return found


def _scales(passage: Passage) -> tuple[float, ...]:
    text = " ".join([*passage.section, passage.header, passage.text])
    return tuple(scale for scale, words in _DECLARED.items() if words.search(text)) or _POWERS


def of_result(value: float, result: str = "") -> list[Given]:
    """Return what another working gives: its value, and the figure that was printed for it."""
    computed = Given(Quantity("", abs(value), precision=0), "report", unseen_scales=_POWERS)
    return [*(Given(one, "report") for one in offered(result)), computed]


def origin_of(operand: Quantity, givens: Sequence[Given]) -> Given | None:
    """Return the first of the givens that is the operand, or failing that, that rounds to it."""
    if operand.day:
        return _of_date(operand, givens)
    constant = Given(operand, "constant") if is_constant(operand) else None
    if constant and operand.is_bare and operand.face in (0, 1):
        return constant
    for given in givens:
        # Any long page has a 12 somewhere, which is not where the months of a year came from.
        if (given.is_on_topic or not constant) and _is_same(operand, given):
            return given
    if constant:
        return constant
    tests = (_is_factor, _rounds, _is_its_year)
    return next((given for test in tests for given in givens if test(operand, given)), None)


def is_constant(operand: Quantity) -> bool:
    if operand.is_share:
        return operand.number in (0, 1)
    is_money = operand.dimension in ("dollar", "euro", "pound", "yuan", "yen")
    is_usual = operand.face in range(13) or operand.face in CONVERSIONS or operand.face == 0.5
    return not is_money and (is_usual if operand.scale == 1 else operand.face == 1)


def _readings(operand: Quantity, given: Quantity) -> Iterator[float]:
    """Yield the faces that the operand could have if it stands for the given quantity."""
    if given.day and not given.face:
        return
    if operand.is_share:
        if given.is_share or given.is_bare:
            yield given.number * 100 / operand.size
        if given.is_bare:
            yield given.face
    elif operand.dimension and operand.dimension == given.dimension:
        yield given.in_base_units / operand.size / operand.scale
        if operand.size == given.size and 1 in (operand.scale, given.scale):
            yield given.face
    else:
        yield given.number / operand.scale
        if 1 in (operand.scale, given.scale):
            yield given.face
        if given.is_share:
            yield given.number * 100
        elif given.dimension == "dollar":
            yield given.in_base_units


def _is_same(operand: Quantity, given: Given) -> bool:
    return any(math.isclose(face, operand.face) for face in _readings(operand, given.quantity))


def _is_factor(operand: Quantity, given: Given) -> bool:
    """Whether the operand applies a given rate, as 0.9 and 1.1 apply 10%."""
    rate = given.quantity
    return (
        rate.is_share
        and (operand.is_bare or operand.is_share)
        and math.isclose(abs(operand.number - 1), rate.number)
    )


def _is_its_year(operand: Quantity, given: Given) -> bool:
    day = given.quantity.day
    return bool(day and operand.is_bare and day.year == operand.face)


def _rounds(operand: Quantity, given: Given) -> bool:
    """Whether the operand is the given number in another scale or unit, or with fewer digits."""
    faces = list(_readings(operand, given.quantity))
    number, is_computed = given.quantity.number, not given.quantity.precision
    if operand.is_bare and is_computed:
        faces += [number * 100, number / 100, 1 + number, 1 - number]
    elif operand.is_bare and given.quantity.dimension == "time":
        faces += [number * 12, number / 12]
    elif operand.is_bare and given.quantity.is_bare and operand.face < 1:
        faces.append(number / 100)  # a column of percentages has its sign in the header
    if faces and not (operand.is_share or given.quantity.is_share):
        wholes = [number * scale for scale in (1, *given.unseen_scales)]
        units = (1, *_POWERS) if operand.scale == operand.size == 1 else (operand.scale,)
        if operand.size == 1 or given.quantity.size == 1:
            faces += [whole / unit for whole in wholes for unit in units]
    digits = round(operand.face / operand.precision)
    # A source's 6,057 may become 6.1, but 61 is more likely to be another figure.
    may_round = digits >= 100 or (digits >= 10 and operand.precision < 1)
    slack = operand.precision / 2 if may_round or (is_computed and digits >= 10) else 0
    if is_computed and not operand.is_share and number > 1 and abs(number - operand.face) < 1:
        return operand.precision == 1 or abs(number - operand.face) <= slack
    return any(abs(face - operand.face) <= slack + operand.face * 1e-9 for face in faces)


def _of_date(operand: Quantity, givens: Sequence[Given]) -> Given | None:
    """Find a date, or else the day before or after, since a period often starts on the next day."""
    year, rest = divmod(int(operand.face), 10000)
    wanted = date(year, *divmod(rest, 100))
    for slack in (0, 1):
        for given in givens:
            day = given.quantity.day
            if given.origin == "report" and given.quantity.face == operand.face:
                return given
            if day and day.month and (day.day or slack):
                first = date(day.year or year, day.month, 1)
                apart = (wanted - first).days + 1 - (day.day or wanted.day)
                if abs(apart) <= (slack if day.day else 0):
                    return replace(given, quantity=operand)
    return Given(operand, "constant") if rest in (101, 1231) else None
