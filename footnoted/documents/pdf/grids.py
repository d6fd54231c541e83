"""Read the tables that have every cell boxed in, since their rules say just what is merged."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise, product

from footnoted.documents.pdf.cells import ANY_YEAR, is_figure, is_year
from footnoted.documents.pdf.page import Page, Phrase, Rule
from footnoted.documents.pdf.phrases import lines_of
from footnoted.documents.pdf.rows import cell_text

_NEAR = 4  # in points; a double border counts as one
_MOST_COLUMNS, _MOST_ROWS, _MOST_GRIDS = 60, 200, 30
_LONGEST_CELL = 30  # in lines; a longer one is a column of a framed page
Place = tuple[int, int]


@dataclass
class Grid:
    edges: list[float]
    top: float
    phrases: list[Phrase]
    places: list[list[Place]]  # for each row and column, the corner of the cell that covers it
    cells: dict[Place, list[Phrase]]

    def rows(self) -> list[list[str]]:
        texts = {place: cell_text(cell) for place, cell in self.cells.items()}
        rows = [[texts.get(place, "") for place in row] for row in self.places]
        # A section row is not repeated in every column.
        return [
            [row[0]] + [""] * (len(row) - 1) if len(set(places)) == 1 else row
            for row, places in zip(rows, self.places, strict=True)
        ]

    def is_bold(self, row: int) -> bool:
        phrases = [p for place in self.places[row] for p in self.cells.get(place, [])]
        return bool(phrases) and all(phrase.style.bold for phrase in phrases)


def find_grids(page: Page) -> list[Grid]:
    grids: list[Grid] = []
    for number, (xs, ys) in enumerate(_lattices(page)):
        if number == _MOST_GRIDS:
            break
        if 2 < len(xs) <= _MOST_COLUMNS and 1 < len(ys) <= _MOST_ROWS:
            grid = _grid(xs, ys, page)
            grids += [grid] if _is_table(grid) and _is_whole(grid, page) else []
    return grids


def grid_parts(grid: Grid, carried: list[str]) -> Iterator[tuple[str, list[list[str]], int]]:
    """Yield each table in a grid: its title, its rows, and how many of those are its header."""
    rows = grid.rows()
    start = int(len(rows) > 1 and len(set(grid.places[0])) == 1 and not carried)
    title = rows[0][0] if start else ""
    count = _header_rows(grid, rows, start, carried)
    part = rows[start : start + count] or ([carried] if carried else [])
    body, count = rows[start + count :], len(part)
    for row in body:
        # New years part way down take the place of those at the top.
        if _names_periods(row) and any(map(_names_periods, part[:count])):
            yield title, part, count
            title, part, count = "", [], 1
        part.append(row)
    yield title, part, count


def _names_periods(row: list[str]) -> bool:
    cells = list(filter(None, row[1:]))
    return bool(cells) and all(len(cell) < 40 and ANY_YEAR.search(cell) for cell in cells)


def _header_rows(grid: Grid, rows: list[list[str]], start: int, carried: list[str]) -> int:
    def has_values(row: list[str]) -> bool:
        return any(is_figure(cell) and not is_year(cell) for cell in row[1:])

    first, body = rows[start], rows[start + 1 :]
    stands_out = grid.is_bold(start) and not (
        body and grid.is_bold(len(rows) - 1) and has_values(first)
    )
    if carried and not stands_out:
        repeats = all(cell in heading for cell, heading in zip(first, carried, strict=True))
        if not repeats and not _names_periods(first):
            return 0
    elif not stands_out:
        if not body or has_values(first) or any(len(c) > 60 or c.endswith(":") for c in first):
            return 0
        # Two columns may be names and their values, unless all the values are of one kind.
        values = [row[-1] for row in body if row[-1]]
        alike = all(map(is_figure, values)) or all(len(v) > 3 * len(first[-1]) for v in values)
        if len(first) == 2 and not (alike and len(values) > 1):
            return 0
    end = start + 1
    while end < len(rows) - 1 and end - start < 4 and not has_values(rows[end]):
        above, row = grid.places[end - 1], grid.places[end]
        if not any(
            a == b and c != d for (a, b), (c, d) in zip(pairwise(above), pairwise(row), strict=True)
        ):
            break
        end += 1
    return end - start


def _lattices(page: Page) -> Iterator[tuple[list[float], list[float]]]:
    """Yield the x and y positions of the rules in each set of rules that meet."""
    bands: list[list[Rule]] = []
    bottom = float("-inf")
    for rule in sorted(
        (r for r in page.vertical.all if r.end - r.start > 6), key=lambda r: r.start
    ):
        if rule.start > bottom + _NEAR:
            bands.append([])
        bands[-1].append(rule)
        bottom = max(bottom, rule.end)
    for band in bands:
        top, bottom = band[0].start, max(rule.end for rule in band)
        xs = _distinct(rule.at for rule in band)
        across = [
            rule
            for x in xs[:_MOST_COLUMNS]
            for rule in page.horizontal.crossing(top - _NEAR, bottom + _NEAR, x + _NEAR)
        ]
        if across:
            # A table may be open at its sides, and at a page break.
            sides = min(rule.start for rule in across), max(rule.end for rule in across)
            xs = _distinct([*xs, *sides])
            walls = [r.at for r in across if _meets(r.start, xs) and _meets(r.end, xs)]
            yield xs, _distinct([top, bottom, *walls])


def _meets(end: float, xs: list[float]) -> bool:
    return any(-_NEAR < end - x < 1.5 * _NEAR for x in xs[: _MOST_COLUMNS + 1])


def _distinct(positions: Iterable[float]) -> list[float]:
    kept: list[float] = []
    for position in sorted(positions):
        if not kept or position - kept[-1] > _NEAR:
            kept.append(position)
    return kept


def _grid(xs: list[float], ys: list[float], page: Page) -> Grid:
    places = [[(row, column) for column in range(len(xs) - 1)] for row in range(len(ys) - 1)]
    for row, column in product(range(len(ys) - 1), range(len(xs) - 1)):
        (left, right), (top, bottom) = xs[column : column + 2], ys[row : row + 2]
        if column and not page.vertical.crossing(left - 1, left + _NEAR + 1, (top + bottom) / 2):
            places[row][column] = places[row][column - 1]
        elif row and not page.horizontal.crossing(top - 1, top + _NEAR + 1, (left + right) / 2):
            places[row][column] = places[row - 1][column]
    inside = [
        p for p in page.phrases if xs[0] < p.middle < xs[-1] and ys[0] < p.baseline - 2 < ys[-1]
    ]
    cells = defaultdict(list)
    for p in inside:
        cells[places[bisect_right(ys, p.baseline - 2) - 1][bisect_right(xs, p.middle) - 1]].append(
            p
        )
    ordered = {
        place: [phrase for line in lines_of(cell) for phrase in line.phrases]
        for place, cell in cells.items()
    }
    if sum(p.backwards for p in inside) > sum(p.text[0].isalpha() for p in inside) / 2:
        places = [row[::-1] for row in places]
    return Grid(xs, ys[0], inside, places, ordered)


def _is_whole(grid: Grid, page: Page) -> bool:
    """Tell whether the rows end with the grid, since a table may box in only some columns."""
    inside = set(map(id, grid.phrases))
    outside = {round(p.baseline) for p in page.phrases if id(p) not in inside}
    heights = {round(phrase.baseline) for phrase in grid.phrases}
    return len(heights & outside) < len(heights) / 2


def _is_table(grid: Grid) -> bool:
    """Tell a full grid from a chart, a frame, or a table with only some of its rules drawn."""
    boxes = {place for row in grid.places for place in row}
    if len(grid.cells) < max(2, 0.3 * len(boxes)):
        return False
    stacked = 0
    for cell in grid.cells.values():
        figures = sum(is_figure(phrase.text) and not is_year(phrase.text) for phrase in cell)
        apart = any(
            abs(a.baseline - b.baseline) < 2
            and b.left - a.right > 2 * a.style.size
            and not (a.is_field or b.is_field or len(a.text) < 5)
            for a, b in pairwise(cell)
        )
        if apart or len(cell) > _LONGEST_CELL:
            return False
        stacked += figures > 1
    # With rules only round its header and its body, a table's rows show in its first column.
    unruled_rows = len(grid.places) == 2 and len(grid.cells.get((1, 0), [])) > 2
    return stacked <= 0.05 * len(grid.cells) and not unruled_rows
