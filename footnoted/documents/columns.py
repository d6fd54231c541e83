"""Reading order for a PDF page whose columns were drawn a row at a time.

Most programs draw one column after the other, and then the drawing order is the best guide.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

_FEWEST_ROWS = 5
_NARROWEST_LINE = 110  # points; a table's cells are narrower than a column's lines
_NARROWEST_GUTTER = 7
_FAR = 100_000


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float


def regions(pieces: Sequence[Box]) -> list[Box]:
    """The areas to read, in turn. None if the pieces of text are in reading order already."""
    gutters = _gutters(pieces)
    if not gutters:
        return []

    def spans(piece: Box) -> bool:
        return any(piece.left < gutter < piece.right for gutter in gutters)

    areas = []
    for is_wide, group in groupby(sorted(pieces, key=lambda piece: -piece.top), spans):
        band = list(group)
        bottom, top = min(piece.bottom for piece in band), band[0].top
        edges = [-_FAR, *([] if is_wide else gutters), _FAR]
        areas += [Box(left, bottom, right, top) for left, right in pairwise(edges)]
    # Were two bands to overlap, some text would be read twice.
    apart = all(a.top == b.top or a.bottom >= b.top for a, b in pairwise(areas))
    return areas if apart else []


def _gutters(pieces: Sequence[Box]) -> list[float]:
    """Where, row after row, one long line is followed by another to its right."""
    rows: dict[float, list[tuple[Box, Box]]] = defaultdict(list)
    for one, other in pairwise(pieces):
        level = one.bottom < other.top and other.bottom < one.top
        if level and other.left - one.right >= _NARROWEST_GUTTER:
            start = next((x for x in rows if abs(x - other.left) < 3), other.left)
            rows[start].append((one, other))
    gutters = [
        min(other.left for _, other in pairs) - _NARROWEST_GUTTER / 2
        for pairs in rows.values()
        if len(pairs) >= _FEWEST_ROWS
        and all(
            median(p.right - p.left for p in side) > _NARROWEST_LINE
            for side in zip(*pairs, strict=True)
        )
    ]
    return sorted(gutters)
