"""Find the tables among the lines of one column of a page."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from footnoted.documents.pdf.cells import ANY_YEAR, Column, figures_of, find_columns, is_year
from footnoted.documents.pdf.page import Line, Page
from footnoted.documents.pdf.prose import MARKER

_LABEL = re.compile(
    r"(?:item|note|section|article) \d+[A-C]?(?:\.\d+)?\.?|[⁽⁾⁰¹²³⁴-⁹]+|\^\(.+\)|\*+|[☐☒] .*\)",
    re.I,
)
_EQUATION = re.compile(r"= .* \(\d\d?\)$|_\(.* [=∈] |[=∈] .*_\(")
_DEEPEST_HEADER, _MOST_COLUMNS = 9, 60


@dataclass
class Table:
    start: int  # These count the lines that it was found among.
    end: int
    header: list[Line]
    body: list[Line]
    columns: list[Column]
    has_figures: bool


def find_tables(lines: list[Line], page: Page) -> Iterator[Table]:
    finder = _Finder(lines, page)
    floor = position = 0
    while position < len(lines):
        table = finder.table_at(position, floor) if finder.is_row[position] else None
        if table:
            yield table
            floor = position = table.end
        else:
            position = max(position + 1, finder.tried)


class _Finder:
    def __init__(self, lines: list[Line], page: Page) -> None:
        self.lines, self.page = lines, page
        left, right = min(x.left for x in lines), max(x.right for x in lines)
        self.edge = left + 0.25 * (right - left)
        self.middle = (left + right) / 2
        self.figures = [figures_of(line, self.edge) for line in lines]
        self.is_row = [_has_cells(x, bool(f)) for x, f in zip(lines, self.figures, strict=True)]
        self.is_data = [
            bool(figures) and not _are_years([p.text for p in figures], line)
            for line, figures in zip(lines, self.figures, strict=True)
        ]
        self.tried = 0

    def table_at(self, seed: int, floor: int) -> Table | None:
        end = self._end(seed)
        self.tried = end if end - seed > 20 else 0
        rows = [n for n in range(seed, end) if self.is_row[n]]
        data = [n for n in rows if self.is_data[n]]
        cells = [self.lines[n].phrases for n in rows]
        if all(len(row) % 2 == 0 and all(p.text[-1] in ":：" for p in row[::2]) for row in cells):
            self.tried = end
            return None  # Labels and their values read better as lines of text.
        if data and data[0] - seed <= _DEEPEST_HEADER and self._heads(seed, data[0]):
            if len(data) >= 0.5 * sum(n >= data[0] for n in rows):
                return self._of_figures(seed, data[0], end, floor)
        return self._of_words(seed, rows, end, floor)

    def _heads(self, seed: int, first: int) -> bool:
        """Tell whether the lines above the first figures are one header, and not rows of words."""
        left = self.lines[first].left + self.lines[first].size
        labelled = [x for x in self.lines[seed:first] if len(x.phrases) > 1 and x.left < left]
        return (
            len(labelled) < 2
            or (
                len(labelled) < 4
                and (labelled[-1].style.bold or bool(ANY_YEAR.search(labelled[-1].text)))
            )
            or all(line.text[0].islower() or line.text[0] == "(" for line in labelled[1:])
        )

    def _end(self, seed: int) -> int:
        """Return the end of the run of rows that starts here, without any loose lines after it."""
        lines, last, data = self.lines, seed, seed if self.is_data[seed] else None
        for n in range(seed + 1, len(lines)):
            line, gap = lines[n], (lines[n].baseline - lines[n - 1].baseline) / lines[n].size
            if gap > (5 if data is not None else 3.6) or self._opens_header(n, data):
                break
            if self.is_row[n] or (self.is_data[n] and gap < 3):
                if data is not None and self.is_data[n] and _clash(lines[data], line):
                    break
                last, data = n, n if self.is_data[n] else data
            elif _crosses(line, lines[last], self.edge) or (line.left < self.edge and n - last > 6) or (gap > 1.6 and line.text[0] != "(" and self._is_centred(line)):
                break
        end = last + 1
        while (
            end < len(lines) and self._hangs(end, lines[seed]) and not self._opens_header(end, data)
        ):
            if _crosses(lines[end], lines[last], self.edge) or self.is_row[end]:
                break
            end += 1
        return end

    def _is_centred(self, line: Line) -> bool:
        return abs((line.left + line.right) / 2 - self.middle) < line.size

    def _hangs(self, n: int, first: Line) -> bool:
        """Tell whether a line is the rest of a cell in the row above."""
        line, above = self.lines[n], self.lines[n - 1]
        step = (line.baseline - above.baseline) / line.size
        if step > 1.6 or self.page.horizontal.crossing(
            above.baseline, line.baseline, line.left + 2
        ):
            return False
        boxed = self.page.vertical.crossing(first.left - 30, line.left, line.baseline)
        inner = line.left > max(first.phrases[0].right, self.edge - 60)
        return step < 0.9 or line.text[0].islower() or bool(boxed) or inner

    def _opens_header(self, n: int, data: int | None) -> bool:
        """Tell whether new headings start here, so that the ones above no longer hold."""
        if data is None or self.is_data[n]:
            return False
        line, figures = self.lines[n], self.figures[data]
        words = len(self.lines[data].phrases) - len(figures)
        over = [p for p in line.phrases if p.right > figures[0].left - 2 * line.size]
        over = [p for p in over if p.left > self.lines[data].phrases[0].right or words == 0]
        if not over or (words > 2 and not line.style.bold):
            return False
        apart = line.baseline - self.lines[n - 1].baseline > 1.7 * line.size
        bold = all(p.style.bold for p in over) and not figures[0].style.bold
        dated = any(ANY_YEAR.search(p.text) for p in over) and (words < 2 or apart)
        return bold or dated or (apart and words < 2 and (len(over) > 1 or len(line.phrases) == 1))

    def _of_figures(self, seed: int, first: int, end: int, floor: int) -> Table | None:
        lines = self.lines
        columns = find_columns(lines[first:end], self.page.vertical)
        if not 2 <= len(columns) <= _MOST_COLUMNS:
            return None
        values = min(p.left for n in range(first, end) for p in self.figures[n])
        edge = min(columns[0].right, columns[0].middle + 30, values)

        def is_label(line: Line) -> bool:
            return len(line.phrases) == 1 and line.left < edge and line.right < values

        # Labels between the header and the first figures are section rows, or start a long label.
        while first > seed and is_label(lines[first - 1]) and not _is_units(lines[first - 1].text):
            first -= 1
        start = self._top(seed, floor, edge, values)
        if start == first and sum(self.is_data[first:end]) < 2 and len(self.figures[first]) < 2:
            return None
        return Table(start, end, lines[start:first], lines[first:end], columns, True)

    def _top(self, seed: int, floor: int, edge: float, values: float) -> int:
        """Return the first line of the headings that stand alone above the first row of cells."""
        lines, start, skipped = self.lines, seed, 0
        for n in range(seed - 1, max(floor, seed - 6) - 1, -1):
            line = lines[n]
            if lines[n + 1].baseline - line.baseline > 2.6 * line.size:
                break
            # A title is centred on the page, and a heading on its columns.
            title = self._is_centred(line) and line.left < values
            if line.left > edge and line.right > values - 3 * line.size and not title:
                start = n
            elif start == seed and self.is_data[seed] and line.right < values and skipped < 3:
                skipped += 1
            else:
                break
        return start

    def _of_words(self, seed: int, rows: list[int], end: int, floor: int) -> Table | None:
        lines = self.lines
        columns = find_columns(lines[seed:end], self.page.vertical)
        if not 2 <= len(columns) <= _MOST_COLUMNS:
            return None
        walled = self.page.vertical.crossing(
            columns[0].right, columns[1].left, lines[seed].baseline
        )
        top, bottom, middle = lines[seed].baseline, lines[end - 1].baseline, columns[1].middle
        ruled = len(self.page.horizontal.crossing(top - 20, bottom + 20, middle)) > 1
        headed = all(p.style.bold for p in lines[seed].phrases) and not lines[rows[-1]].style.bold
        filled = any(p.is_field for n in rows for p in lines[n].phrases)
        aligned = sum(len(column.rows) for column in columns if len(column.rows) > 1)
        if aligned < 0.7 * sum(len(lines[n].phrases) for n in rows) and not (walled and ruled):
            return None
        if len(rows) < 3 and not (ruled or headed or filled or len(columns) > 2):
            return None
        while seed > floor and lines[seed].baseline - lines[seed - 1].baseline < lines[seed].size:
            seed -= 1
        return Table(seed, end, [], lines[seed:end], columns, False)


def _has_cells(line: Line, has_figures: bool) -> bool:
    phrases = line.phrases
    if len(phrases) < 2 or _EQUATION.search(line.text[-200:]):
        return False
    marked = MARKER.fullmatch(phrases[0].text) or _LABEL.fullmatch(phrases[0].text)
    rest = phrases[1:] if marked and not has_figures else phrases
    gaps = [b.left - a.right for a, b in pairwise(rest)]
    # A long line with one slightly wide space, as after a full stop, is still prose.
    spaced = len(gaps) < 3 and all(gap < 1.2 * line.size for gap in gaps) and len(line.text) > 70
    return bool(gaps) and (has_figures or not spaced)


def _are_years(texts: list[str], line: Line) -> bool:
    """Tell whether the numbers of a line are headings, and not values that look like years."""
    if not all(map(is_year, texts)):
        return False
    years = sorted({int(year) for text in texts for year in re.findall(r"\d{4}", text)})
    steps = {b - a for a, b in pairwise(years)}
    labelled = len(line.phrases) > len(texts)
    return not labelled or line.style.bold or steps <= {1} or steps in ({5}, {10})


def _is_units(text: str) -> bool:
    return text[0] == "(" and text[-1] == ")"


def _crosses(line: Line, row: Line, edge: float) -> bool:
    """Tell whether a line runs from the labels on through the next cell, as a paragraph does."""
    cells = [p for p in row.phrases[1:] or row.phrases]
    if row.left > edge and line.left < edge:
        cells = row.phrases
    start = line.phrases[0].left
    return start < cells[0].left - 2 * line.size and start < edge and line.right > cells[0].middle


def _clash(row: Line, other: Line) -> bool:
    """Tell whether a figure of one row lies across two figures of the other."""
    for one, two in ((row, other), (other, row)):
        index = 1
        for a, b in pairwise(two.phrases[1:]):
            while index < len(one.phrases) and one.phrases[index].right < b.left + 2:
                index += 1
            cell = one.phrases[index] if index < len(one.phrases) else None
            if cell and cell.left < a.right - 2 and len(cell.text) < 15 and cell.text[-1].isdigit():
                return True
    return False
