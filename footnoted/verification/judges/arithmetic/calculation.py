"""Checking a calculation: code recomputes it, from figures that each have an origin."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from itertools import pairwise

from footnoted.models.evidence import Passage
from footnoted.models.verification import Operand, Working
from footnoted.text.reasons import reason
from footnoted.verification.judges.arithmetic.expressions import (
    MAX_CHARACTERS,
    Node,
    Token,
    Unreadable,
    canonical,
    evaluate,
    number_of,
    parse,
    parse_tokens,
    tokenise,
)
from footnoted.verification.judges.arithmetic.origins import (
    Given,
    in_passages,
    of_result,
    origin_of,
)
from footnoted.verification.judges.arithmetic.quantities import Quantity, offered, plain, stated
from footnoted.verification.judges.arithmetic.results import Result

_MAX_EXPRESSIONS, _MAX_TOKENS = 40, 80
_CODE = re.compile(r"`[^`]*`")
_EQUALS = re.compile("[=≈]")
_FRACTION = re.compile(r"(?<![\d./,])(\d{1,4})/([1-9]\d{0,3})(?![\d/]|[.,]\d)")
_SIGNS = ("+", "-", "×", "/", "^")


@dataclass(frozen=True)
class Recomputed:
    """`working` has the expressions that stand, and `problem` tells of the first that does not.

    The value of a working that gives a date is that date's digits, such as 20250421.
    """

    working: list[Working]
    problem: str | None


@dataclass(eq=False)
class _Expression:
    text: str
    node: Node
    value: float
    announced: Quantity | None  # the result that follows its equals sign
    origins: dict[Quantity, Given] = field(default_factory=dict)

    @property
    def unexplained(self) -> list[Quantity]:
        return [one for one in self.node.operands if one not in self.origins]

    @property
    def steps(self) -> list[float]:
        """Its value and those of its parts."""
        values = []
        for part in self.node.walk():
            with suppress(Unreadable):
                values += [number_of(evaluate(part))] if part.parts else []
        return values


def recompute(
    claim: str,
    expressions: Sequence[str],
    passages: Sequence[Passage],
    question: str,
    earlier: Sequence[Working] = (),
) -> Recomputed:
    """Check that each expression gives one of the claim's figures, from figures that are given."""
    read: dict[str, _Expression] = {}
    problems = []
    for number, text in enumerate(dict.fromkeys(expressions)):
        try:
            if number >= _MAX_EXPRESSIONS:
                raise Unreadable
            for one in _chain(text):
                read.setdefault(re.sub("[ ,]", "", one.text), one)
        except Unreadable:
            if re.search(r"\d", text) or stated(text[:MAX_CHARACTERS]):
                problems.append(reason("calculation.unreadable", claim, expression=text[:100]))
    siblings = list(read.values())
    if not siblings:
        return Recomputed([], problems[0] if problems else None)
    sourced = in_passages(claim, passages)
    own = [
        *(Given(one, "question") for one in offered(question)),
        *(given for one in earlier for given in of_result(one.value, one.result)),
    ]
    outcomes = _outcomes(siblings, [*sourced, *own], claim)
    if any(isinstance(outcome, str) for outcome in outcomes):
        # A passage may have the same digits by chance, and so have lent an operand the wrong unit.
        units = {one.dimension for one in stated(claim)}
        likeliest = sorted([*own, *sourced], key=lambda one: one.quantity.dimension not in units)
        again = _outcomes(siblings, likeliest, claim)
        outcomes = again if all(isinstance(one, Working) for one in again) else outcomes
    problems += [outcome for outcome in outcomes if isinstance(outcome, str)]
    working = [outcome for outcome in outcomes if isinstance(outcome, Working)]
    return Recomputed(working, problems[0] if problems else None)


def _chain(text: str) -> list[_Expression]:
    """Read "a", "a = 5" or "name = a = b = 5" as the expressions in it."""
    if len(text) > MAX_CHARACTERS:
        raise Unreadable
    sides = [side.strip(" .;。") for side in _EQUALS.split(canonical(text))]
    nodes = []
    for side in sides:
        try:
            nodes.append((side, parse(side)))
        except Unreadable:
            if re.search(r"\d.*[-+×/÷^(]|[-+×/÷^(].*\d", side) and not nodes:
                raise
    if not nodes:
        raise Unreadable
    found = []
    for at, (side, node) in enumerate(nodes):
        if not _lone(node):
            results = (_lone(other) for _, other in [*nodes[at:], *nodes[:at]])
            announced = next(filter(None, results), None)
            found.append(_Expression(side, node, number_of(evaluate(node)), announced))
    side, node = nodes[0]
    return found or [_Expression(side, node, number_of(evaluate(node)), None)]


def _lone(node: Node) -> Quantity | None:
    return node.parts[0].quantity if node.operation == "negative" else node.quantity


def _outcomes(siblings: list[_Expression], givens: list[Given], claim: str) -> list[Working | str]:
    _trace(siblings, givens, claim)
    return [_checked(one, siblings, claim) for one in siblings]


def _trace(siblings: list[_Expression], givens: list[Given], claim: str) -> None:
    """Find the operands' origins.

    An expression gives its value to the others only when all its own operands have origins, so
    that two expressions can't vouch for each other.
    """
    waiting, figures = siblings, stated(claim)
    while waiting:
        for one in waiting:
            found = ((operand, origin_of(operand, givens)) for operand in one.node.operands)
            one.origins = {operand: given for operand, given in found if given}
        ready = next((one for one in waiting if not one.unexplained), None)
        if not ready:
            return
        waiting = [one for one in waiting if one is not ready]
        result = Result(ready.node, ready.origins, claim)
        printed = [Given(figure, "report") for figure in figures if result.gives(figure)]
        givens = [*givens, *printed, *(g for step in ready.steps for g in of_result(step))]


def _checked(one: _Expression, siblings: list[_Expression], claim: str) -> Working | str:
    """Return the expression's working, or the reason why it does not stand."""
    if one.unexplained:
        figure = one.unexplained[0].written
        return reason("calculation.no_origin", claim, figure=figure, expression=one.text)
    if fraction := _as_fraction(one, claim):
        return _working(one, fraction)
    result, figures = Result(one.node, one.origins, claim), stated(claim)
    # The figures that are not operands are the ones that the sentence may have calculated.
    used = [q for operand, given in one.origins.items() for q in (operand, given.quantity)]
    is_date = isinstance(result.value, date)
    outputs = [
        figure
        for figure in figures
        if bool(figure.day) == is_date and not any(_is_same(figure, other) for other in used)
    ]
    announced = [f for f in figures if one.announced and _is_same(f, one.announced)]
    candidates = announced or [
        *outputs,
        *(f for f in figures if f.day is None or f.face or is_date),
    ]
    if is_date and any(figure.day and figure.day.day for figure in outputs):
        candidates = [figure for figure in candidates if figure.day and figure.day.day]
    # A count is rounded up, but that must not let 1/8 + 1/32 pass for its own operand 1.
    given = [f for f in candidates if result.gives(f) and (f in outputs or result.off(f) < 0.5)]
    # Rounding may let the value pass for several of the sentence's figures.
    printed = min(
        given, key=lambda figure: (figure not in outputs, result.off(figure)), default=None
    )
    if not printed and (announced or outputs) and not _is_step(one, siblings):
        is_within_limit = len(outputs) == 1 and result.gives(outputs[0], as_limit=True)
        if announced or not is_within_limit:
            return _mismatch(one, result, announced or outputs, claim)
    return _working(one, printed.written if printed else "")


def _as_fraction(one: _Expression, claim: str) -> str | None:
    """Return the fraction in the claim, such as a share of 5/32, that is exactly the value."""
    fractions = _FRACTION.finditer(plain(claim))
    exact = (f[0] for f in fractions if math.isclose(int(f[1]) / int(f[2]), one.value))
    return next((text for text in exact if text != one.text.replace(" ", "")), None)


def _working(one: _Expression, result: str) -> Working:
    operands = [
        Operand(written=operand.written, origin=given.origin, quote=given.quote)
        for operand, given in one.origins.items()
    ]
    value = float(f"{one.value:.15g}")
    return Working(expression=one.text, value=value, result=result, operands=operands)


def _is_same(figure: Quantity, other: Quantity) -> bool:
    if figure.day and other.day:
        return (figure.day.month, figure.day.day) == (other.day.month, other.day.day) and (
            figure.day.year in (None, other.day.year)
        )
    return math.isclose(figure.face, other.face) or math.isclose(figure.number, other.number)


def _is_step(one: _Expression, siblings: list[_Expression]) -> bool:
    givens = of_result(one.value)
    for other in siblings:
        if other is one:
            continue
        found = (origin_of(operand, givens) for operand in other.node.operands)
        if any(given and given.origin == "report" for given in found):
            return True
        if not one.announced and any(math.isclose(one.value, step) for step in other.steps[1:]):
            return True
    return False


def _mismatch(one: _Expression, result: Result, figures: list[Quantity], claim: str) -> str:
    if isinstance(result.value, date):
        figure, value = figures[-1], result.value.isoformat()
    else:
        figure = min(figures, key=result.off)
        face = result.as_face_of(figure)
        shown = f"{face:,.2f}" if face >= 100 else f"{face:.4g}" if face >= 0.01 else f"{face:.2g}"
        shown = shown.rstrip("0").rstrip(".") if "." in shown and "e" not in shown else shown
        value, count = re.subn(r"\d(?:[\d,.]*\d)?", shown, figure.written.lstrip("-−"), count=1)
        value = value if count else f"{one.value:,.6g}"
    return reason(
        "calculation.wrong", claim, expression=one.text, value=value, figure=figure.written
    )


def shown_working(claim: str) -> list[str]:
    """Return the calculations that a sentence spells out, each as "expression = result"."""
    text = plain(_CODE.sub(";", claim))
    if not re.search("[=≈×÷]", text):
        return []
    tokens = tokenise(text)
    found = []
    for at, token in enumerate(tokens):
        if token.kind == "=":
            found += _equation(text, tokens, at)
        elif token.kind == "(" and at and tokens[at - 1].kind == "number":
            found += _bracketed(text, tokens[at - 1], tokens[at : at + _MAX_TOKENS])
    return list(dict.fromkeys(found))


def _equation(text: str, tokens: list[Token], at: int) -> list[str]:
    """Return the expression on the left of an equals sign, or on its right if it has none there."""
    before, after = tokens[max(0, at - _MAX_TOKENS) : at], tokens[at + 1 : at + _MAX_TOKENS]
    right = next(_openings(after), [])
    result = right
    while result and not _is_lone(result):  # a chain's result is at its end
        after = after[len(result) :]
        while after and after[0].kind == "word":
            after = after[1:]
        after = after[1:] if after and after[0].kind == "=" else []
        result = next(_openings(after), [])
    if result:
        sides = [side for side in _endings(before) if not _is_lone(side)]
        right_ones = [side for side in sides if _is_right(side, result)]
        for side in right_ones or [side for side in sides if _is_plainly_arithmetic(side)]:
            return [f"{_spelled(text, side)} = {_spelled(text, result)}"]
    elif right and before and before[-1].kind == "number" and _is_right(right, before[-1:]):
        return [f"{_spelled(text, right)} = {before[-1].text}"]
    return []


def _bracketed(text: str, figure: Token, rest: list[Token]) -> list[str]:
    """Read "3.0x (6,057 ÷ 2,018)". Only a right one counts, since "4K (3840 × 2160)" is no sum."""
    inside = next(_openings(rest[1:]), [])
    is_closed = [token.kind for token in rest[len(inside) + 1 : len(inside) + 2]] == [")"]
    if is_closed and inside and not _is_lone(inside) and _is_right(inside, [figure]):
        return [f"{_spelled(text, inside)} = {figure.text}"]
    return []


def _openings(tokens: list[Token]) -> Iterator[list[Token]]:
    """Yield the expressions that the tokens begin with, longest first."""
    prose = (
        at
        for at, token in enumerate(tokens[1:], 1)
        if token.kind == "(" and tokens[at - 1].kind not in (*_SIGNS, "(", "function", ",")
    )
    if not any(token.kind != "word" for token in tokens[:3]):
        return
    for end in range(next(prose, len(tokens)), 0, -1):
        if tokens[end - 1].kind in ("number", ")") and _parsed(tokens[:end]):
            yield tokens[:end]


def _endings(tokens: list[Token]) -> Iterator[list[Token]]:
    """Yield the whole expressions that the tokens end with, longest first."""
    for start, token in enumerate(tokens):
        earlier = [one.kind for one in tokens[max(0, start - 4) : start] if one.kind != "word"]
        is_a_part = bool(earlier) and earlier[-1] in _SIGNS
        opens = token.kind in ("number", "(", "function", "-")
        if opens and not is_a_part and _parsed(tokens[start:]):
            yield tokens[start:]


def _parsed(tokens: list[Token]) -> Node | None:
    with suppress(Unreadable):
        evaluate(node := parse_tokens(tokens))
        return node
    return None


def _is_lone(tokens: list[Token]) -> bool:
    return sum(token.kind == "number" for token in tokens) == 1


def _is_right(side: list[Token], result: list[Token]) -> bool:
    value = Result(parse_tokens(side), {}, "")
    return any(value.gives(token.quantity) for token in result if token.quantity)


def _is_plainly_arithmetic(side: list[Token]) -> bool:
    """Tell a wrong calculation from "2023-2024 revenue = 5" and "24/7 support = $500"."""
    kinds = [token.kind for token in side]
    pairs = list(pairwise(kinds))
    if kinds[0] == "-" or ("word", "number") in pairs or ("word", "(") in pairs:
        return False
    multiplies = "×" in kinds or ("word" not in kinds and ("+" in kinds or len(kinds) > 3))
    is_spaced = all(a.end < b.start for a, b in pairwise(side))
    return multiplies or is_spaced or ("word" not in kinds and "/" in kinds)


def _spelled(text: str, tokens: list[Token]) -> str:
    return text[tokens[0].start : tokens[-1].end]
