"""Tell figures from words, and find the columns that a table's cells stand in."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from itertools import combinations, pairwise
from operator import attrgetter

from footnoted.documents.pdf.page import Line, Phrase, Rules

_MARKS = r"(?: ?(?:[*†‡⁽⁾⁰¹²³⁴-⁹⁻]|\^\([^)]*\)|\([a-z\d]\)))*"
_AMOUNT = r"[(<>≤≥~≈±+−–-]{0,2} ?(?:[A-Z]{0,2}\$|[€£¥₹])? ?[(−–-]? ?\.?\d[\d,.'’ ]{0,24}\)?"
_UNIT = r" ?(?:%|‰|[€£x×KMB]|bn|bps|pts?|[mb]illion|years|[万亿]?元|万|亿)?\)?"
_FIGURE = re.compile(
    rf"(?:~~)?{_AMOUNT}{_UNIT}(?: ?(?:[–±-]|to) ?{_AMOUNT}{_UNIT})?(?:~~)?{_MARKS}"
)
_NOTHING = re.compile(r"[$€£]? ?(?:[—–−*-]+|n/?[am]|n\.[am]\.) ?%?", re.IGNORECASE)
_YEAR = re.compile(rf"((?:19|20)\d\d)(?: ?[–/-] ?(?:19|20)?\d\d)?{_MARKS}")
_DATE = re.compile(r"\d\d?\.\d\d?\.(?:19|20)\d\d")
ANY_YEAR = re.compile(r"(?<![\d,.$])(?:19|20)\d\d(?![\d%]|[,.]\d)|\d\.\d\d\.20\d\d|\bFY ?\d\d\b")


def is_year(text: str) -> bool:
    return bool(_YEAR.fullmatch(text) or _DATE.fullmatch(text))


def is_figure(text: str) -> bool:
    """Tell whether a cell holds a number, or a sign such as a dash that stands in for one."""
    return len(text) < 50 and bool(_FIGURE.fullmatch(text) or _NOTHING.fullmatch(text))


def figures_of(line: Line, edge: float) -> list[Phrase]:
    """Return the figures of a line, leaving out its label, which starts left of `edge`."""
    return [p for n, p in enumerate(line.phrases) if (n or p.left > edge) and is_figure(p.text)]


@dataclass
class Column:
    left: float
    right: float
    rows: set[int] = field(default_factory=set)

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


def overlapped(columns: list[Column], cell: Phrase | Column) -> range:
    # A closing bracket hangs out of its column, and may reach the next one's currency sign.
    slack = min(2.5, (cell.right - cell.left) / 5)
    first = bisect_right(columns, cell.left + slack, key=attrgetter("right"))
    return range(first, bisect_left(columns, cell.right - slack, key=attrgetter("left")))


def column_of(columns: list[Column], phrase: Phrase) -> int:
    """Return the column where text starts or a figure ends, or else the nearest."""
    span = overlapped(columns, phrase)
    if len(span) > 1 and is_figure(phrase.text):
        return span[-1]
    beside = [n for n in (span.start - 1, span.start) if 0 <= n < len(columns)]
    return span[0] if span else min(beside, key=lambda n: distance(columns[n], phrase))


def distance(column: Column, phrase: Phrase) -> float:
    return max(column.left - phrase.right, phrase.left - column.right)


def find_columns(lines: list[Line], vertical: Rules) -> list[Column]:
    """Return a table's columns. Cells of one column need not overlap, if they are aligned apart."""
    columns: list[Column] = []
    found = _overlapping_cells(lines)
    heights = {lines[0].baseline - 2, lines[-1].baseline - 2}
    walls = [
        any(vertical.crossing(a.right - 1, b.left + 1, y) for y in heights)
        for a, b in pairwise(found)
    ]
    for column, wall in zip(found, [True, *walls], strict=False):
        last = columns[-1] if columns else column
        near = column.left - last.right < lines[0].size
        # In a grid, a centred heading shares its box with cells that are set to one side.
        boxed = any(walls) and {0} in (last.rows, column.rows)
        if not wall and (near or boxed) and last.rows.isdisjoint(column.rows):
            last.right, last.rows = column.right, last.rows | column.rows
        else:
            columns.append(column)
    return columns


def _overlapping_cells(lines: list[Line]) -> list[Column]:
    """Build the columns from the narrowest cells up, so that a spanning cell joins none."""
    cells = [(n, p) for n, line in enumerate(lines) if len(line.phrases) > 1 for p in line.phrases]
    columns: list[Column] = []
    for row, phrase in sorted(cells, key=lambda cell: cell[1].right - cell[1].left):
        span = overlapped(columns, phrase)
        hit = columns[span.start : span.stop]
        if not hit:
            columns.insert(span.start, Column(phrase.left, phrase.right, {row}))
        elif all(a.rows.isdisjoint(b.rows) for a, b in combinations(hit[:8], 2)):
            first = hit[0]
            first.left, first.right = min(first.left, phrase.left), max(hit[-1].right, phrase.right)
            first.rows.update([row], *(column.rows for column in hit[1:]))
            del columns[span.start + 1 : span.stop]
    return columns
