"""Bullets and tick boxes that are drawn as shapes, as a browser or a flattened form has them."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from footnoted.documents.pdf.page import Box, Style, Word

LARGEST = 17  # in points
_LARGEST_BULLET, _SMALLEST_BOX = 5.9, 6.5
_TYPED_BOXES = str.maketrans("□■", "☐☒")
_MOST_SHAPES = 400  # more than this are the points of a chart


class Shape(NamedTuple):
    box: Box
    is_hollow: bool  # it is an outline, or is filled with a pale colour
    is_slanted: bool  # it is made of slanting strokes, as a cross or a tick is


def drawn_symbols(
    shapes: list[Shape], words: list[Word], is_field: Callable[[Box], bool]
) -> list[Word]:
    """Return the words, with a bullet or a tick box added for each such shape beside a label."""
    if not shapes or len(shapes) > _MOST_SHAPES:
        return words
    by_height = sorted(words, key=lambda word: word.baseline)
    heights = [word.baseline for word in by_height]
    added: list[Word] = []
    crosses: set[int] = set()
    for shape in sorted(shapes, key=lambda shape: shape.box.left - shape.box.right):
        left, top, right, bottom = box = shape.box
        if shape.is_slanted or abs((right - left) - (bottom - top)) > 0.12 * (right - left):
            continue
        level = by_height[
            bisect_left(heights, (top + bottom) / 2) : bisect_left(heights, bottom + 5)
        ]
        inside = [word for word in level if word.left < right - 1 and word.right > left + 1]
        beside = [w for w in level if max(w.left - right, left - w.right) < 2 * w.style.size]
        # A box in a table's cell is far from the label of its row.
        others = beside if right - left <= _LARGEST_BULLET else beside + level
        label = next((word for word in others if word not in inside), None)
        if not label or is_field(box) or any(_covers(word, box) for word in added):
            continue
        if right - left <= _LARGEST_BULLET:
            starts = all(word.left > right for word in beside)
            sign = "•" if starts and right - left < 0.5 * label.style.size else ""
        else:
            sign = _tick(shape, shapes, inside)
            crosses.update(map(id, inside if sign else []))
        if sign:
            style = Style(label.style.size)
            added.append(Word(sign, left, right, label.baseline, style, label.order, True))
    return [word for word in words if id(word) not in crosses] + added


def with_typed_boxes(words: list[Word]) -> list[Word]:
    """Take filled and hollow squares for tick boxes if they line up. Nested bullets do not."""
    hollow = [word for word in words if word.text[0] == "□"][:_MOST_SHAPES]
    if any(
        abs(word.left - other.left) < 1 or abs(word.baseline - other.baseline) < 1
        for word in (words if hollow else [])
        if word.text[0] in "■☒☑"
        for other in hollow
    ):
        return [replace(word, text=word.text.translate(_TYPED_BOXES)) for word in words]
    return words


def _tick(shape: Shape, shapes: list[Shape], inside: list[Word]) -> str:
    left, top, right, bottom = shape.box
    if right - left < _SMALLEST_BOX or any(word.text not in "xX✓✔✗✘●" for word in inside):
        return ""
    layers: list[Shape] = []
    marks: list[Shape] = []
    for other in shapes:
        a, b, c, d = other.box
        if left - 2 < a and top - 2 < b and c < right + 2 and d < bottom + 2:
            is_layer = max(abs(x - y) for x, y in zip(other.box, shape.box, strict=True)) < 1.2
            (layers if is_layer and not other.is_slanted else marks).append(other)
    if inside or marks:
        return "☒"
    # A square of solid colour is the key to a chart.
    return "☐" if all(layer.is_hollow for layer in layers) else ""


def _covers(word: Word, box: Box) -> bool:
    across = word.left - 2 < box.left and box.right < word.right + 2
    return across and box.top < word.baseline < box.bottom + 8
