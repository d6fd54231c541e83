"""Whether a figure is the value of an expression, allowing for units, scale and rounding."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import date

from footnoted.verification.judges.arithmetic.expressions import (
    Node,
    Unreadable,
    evaluate,
    number_of,
)
from footnoted.verification.judges.arithmetic.origins import CONVERSIONS, Given
from footnoted.verification.judges.arithmetic.quantities import Quantity

_CHANGE = re.compile(
    r"\b(?:up|down|higher|lower|more|less|above|below|ros?e|rise|gr[eo]w\w*|f[ae]ll|drop\w*"
    r"|(?:in|de)creas\w+|declin\w+)\b|[增减降涨跌]|[高低][出于了]",
    re.I,
)


class Result:
    """The value of an expression, in each of the units that its operands allow."""

    def __init__(self, node: Node, origins: Mapping[Quantity, Given], claim: str) -> None:
        self.value = evaluate(node)
        self._node, self._claim = node, claim
        # An operand that is written without its unit has the unit that its origin gives it.
        self._meant = {one: _meant(one, origins.get(one)) for one in node.operands if not one.day}
        self._unseen = {
            scale * _shift(one, given)
            for one, given in origins.items()
            if one.scale == 1 and (one.face not in range(13) or len(origins) < 3)
            for scale in given.unseen_scales
        }
        self._operations = {part.operation for part in node.walk()}

    def gives(self, figure: Quantity, *, as_limit: bool = False) -> bool:
        """With `as_limit`, "under 3.5" is any value below 3.5, and not only one just below."""
        if isinstance(self.value, date):
            day, value = figure.day, self.value
            parts = (day.year, day.month, day.day) if day else ()
            wanted = zip(parts, (value.year, value.month, value.day), strict=False)
            return bool(parts) and all(part in (None, right) for part, right in wanted)
        if figure.day and not figure.face:
            return False
        if as_limit and figure.bound in ("over", "under"):
            face = self.as_face_of(figure)
            return face >= figure.face if figure.bound == "over" else face <= figure.face
        return any(_rounds_to(abs(face), figure) for face in self._faces(figure))

    def as_face_of(self, figure: Quantity) -> float:
        """Return the value in the figure's unit, by the reading that comes nearest to it."""
        faces = [abs(face) for face in self._faces(figure) if face]
        return min(faces, key=lambda face: abs(math.log(face / (figure.face or 1))), default=0)

    def off(self, figure: Quantity) -> float:
        """Return how far the value is from the figure, as a part of it. A date has no distance."""
        if isinstance(self.value, date):
            return 0
        return abs(self.as_face_of(figure) / (figure.face or 1) - 1)

    def _faces(self, figure: Quantity) -> Iterator[float]:
        value, unit = number_of(self.value), figure.scale * figure.size
        values = [value, *self._with_units()]
        if figure.is_share:
            yield from (one * 100 / unit for one in values)
            if self._may_be_in_percent():
                yield from (value, value / unit)
            if self._node.operation == "/" and _CHANGE.search(self._claim):
                yield (value - 1) * 100 / unit
            return
        if figure.dimension == "time" and not self._may_be_in_seconds():
            yield value
            return
        if self._may_be_in_unit_of(figure):
            yield from (value, *(one / figure.scale for one in values))
        yield from (one / unit for one in values[1:] or values)
        yield from (value * scale / unit for scale in self._unseen)
        for written, meant in self._meant.items():
            if written.number and not meant.is_share:
                yield value * meant.in_base_units / written.number / unit
            if meant.dimension == figure.dimension == "data":
                steps = round(math.log(meant.size / figure.size, 1000))
                yield value * 1024.0**steps / figure.scale
        if figure.dimension == "time" and self._operations & {"days", "months"}:
            yield value * (86400 if "days" in self._operations else 2629800) / unit
        if figure.dimension == "times" and self._node.operation == "/" and "倍" in figure.written:
            yield from [value - 1] * bool(_CHANGE.search(self._claim))  # 增长两倍 is threefold

    def _with_units(self) -> Iterator[float]:
        # In "950 - 85", both are in one scale, even if the source prints it for only one of them.
        for part in self._node.walk():
            terms = [one.quantity for one in part.parts if one.quantity in self._meant]
            scales = {self._meant[one].scale for one in terms if one and one.is_bare}
            if part.operation in ("+", "-") and len(scales) > 1:
                return
        for values in (
            {one: meant.number for one, meant in self._meant.items()},
            {one: meant.in_base_units for one, meant in self._meant.items()},
        ):
            with suppress(Unreadable):
                yield number_of(evaluate(self._node, values))

    def _may_be_in_percent(self) -> bool:
        """A plain quotient is a fraction, so 150 / 2000 is not 0.075%."""
        return "/" not in self._operations or any(
            meant.is_share or one.face in range(2, 13) or one.face in (100, 10000, 360, 365)
            for one, meant in self._meant.items()
        )

    def _may_be_in_seconds(self) -> bool:
        """A sum or a product of amounts is no length of time, though a quotient may be."""
        dimensions = {one.dimension for one in self._meant.values()} - {""}
        is_of_time = "time" in dimensions or self._operations & {"/", "days", "months"}
        return bool(is_of_time or not dimensions)

    def _may_be_in_unit_of(self, figure: Quantity) -> bool:
        """The digits alone decide, unless the operands are known to be in another unit or scale."""
        if figure.dimension == "time" or any(
            one.number in CONVERSIONS - {7, 8, 12} for one in self._meant
        ):
            return True
        unit = figure.scale * figure.size
        alike = [one for one in self._meant.values() if one.dimension == figure.dimension]
        if self._unseen and figure.size == 1:
            return unit == 1 or unit in self._unseen
        return not alike or unit == 1 or any(one.scale * one.size == unit for one in alike)


def _meant(operand: Quantity, given: Given | None) -> Quantity:
    if given and operand.scale == 1 and math.isclose(given.quantity.face, operand.face):
        return given.quantity if given.quantity.dimension or operand.is_bare else operand
    if given and (shift := _shift(operand, given)) != 1:
        return replace(given.quantity, face=operand.face, scale=shift)
    return operand


def _shift(operand: Quantity, given: Given) -> float:
    """Return the power of ten by which a writer rescaled a number: 1,000 for 6,057 as 6.1."""
    source = given.quantity
    if not (operand.is_bare and operand.face and source.face) or source.is_share:
        return 1
    power = round(math.log10(source.number / operand.face))
    return 10.0**power if abs(power) >= 2 else 1


def _rounds_to(value: float, figure: Quantity) -> bool:
    face, step = figure.face, figure.precision
    place = step  # of the last significant digit
    while face and round(face / place) % 10 == 0 and place < face:
        place *= 10
    off = abs(value - face) - face * 1e-12
    if off <= step / 2:
        return bool(face) or off <= 0 or step < 1
    if figure.bound == "about":
        return off <= min(place * 0.75, face / 10)
    if figure.bound:
        is_on_its_side = (value > face) == (figure.bound == "over")
        return is_on_its_side and off <= min(place, face / 2)
    if step >= 1 and off <= min(place / 2, face / 200):
        return True
    is_exact = math.isclose(value / step, round(value / step), abs_tol=1e-6, rel_tol=0)
    # Things are counted in wholes, so 8.2 servers are 9. A long figure's last digit may be cut off,
    # or come from a rounded step.
    # Any small value is a fraction of a month in some unit, so that is not counted as one.
    is_countable = figure.dimension == "" or (figure.dimension == "time" and value >= 0.5)
    is_count = step == figure.scale == 1 and is_countable
    return not is_exact and off < step and (is_count or face / step >= 1000)
