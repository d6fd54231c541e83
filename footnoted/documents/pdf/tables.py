"""Find the tables among the lines of one column of a page."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from footnoted.documents.markup import NOT_TICKED, TICKED
from footnoted.documents.pdf.cells import ANY_YEAR, Column, figures_of, find_columns, is_year
from footnoted.documents.pdf.headers import with_headed_columns
from footnoted.documents.pdf.page import Line, Page, Phrase
from footnoted.documents.pdf.prose import MARKER

_NOTE_MARK = re.compile(r"[⁽⁾⁰¹²³⁴-⁹]+|\^\(.{1,9}\)")
_LABEL = re.compile(r"(?:item|note|section|article) \d+[A-C]?(?:\.\d+)?\.?|\*+|[☐☒] .*\)", re.I)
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
        if not finder.is_row[position]:
            position += 1
            continue
        end = finder.end_of_rows(position)
        if table := finder.table(position, end, floor):
            yield table
            floor = position = end
        else:
            # A short run may hold a table that starts later. A long one is not searched twice.
            position = end if end - position > 20 else position + 1


class _Finder:
    def __init__(self, lines: list[Line], page: Page) -> None:
        self.lines, self.page = lines, page
        left, right = min(x.left for x in lines), max(x.right for x in lines)
        self.edge = left + 0.25 * (right - left)  # labels start to the left of this
        self.middle = (left + right) / 2
        self.steps = [0, *((b.baseline - a.baseline) / b.size for a, b in pairwise(lines))]
        self.figures = [figures_of(line, self.edge) for line in lines]
        self.is_row = [_has_cells(x, bool(f)) for x, f in zip(lines, self.figures, strict=True)]
        self.is_data = [_is_data(x, f) for x, f in zip(lines, self.figures, strict=True)]

    def end_of_rows(self, seed: int) -> int:
        """Return the end of the run of rows that starts here, without any loose lines after it."""
        lines, last = self.lines, seed
        data = [seed] if self.is_data[seed] else []
        for n in range(seed + 1, len(lines)):
            among_figures = data or any(self.is_data[n : n + 2])
            if self.steps[n] > (5 if data else 4.2 if among_figures else 3.6):
                break
            if self._opens_header(n, seed, data) or self._is_introduced(n, last, seed):
                break
            if all(p.is_field for p in lines[last].phrases) and not lines[n].phrases[0].is_field:
                break  # Those were the values of the labels above them, and other labels follow.
            is_total = self.is_data[n] and self.steps[n] < 3
            if self.is_row[n] or is_total or _lines_up(lines[n], lines[last]):
                if data and self.is_data[n] and _clash(lines[data[-1]], lines[n]):
                    break
                last = n
                data += [n] * self.is_data[n]
            elif self._interrupts(n, last):
                break
        end = last + 1
        while end < len(lines) and self._hangs(end, seed) and not self._interrupts(end, last):
            if self.is_row[end] or self._opens_header(end, seed, data):
                break
            end += 1
        return end

    def table(self, seed: int, end: int, floor: int) -> Table | None:
        rows = [n for n in range(seed, end) if self.is_row[n]]
        data = [n for n in rows if self.is_data[n]]
        cells = [self.lines[n].phrases for n in rows]
        if all(len(row) % 2 == 0 and all(p.text[-1] in ":：" for p in row[::2]) for row in cells):
            return None  # Labels and their values read better as lines of text.
        if any(p.is_field and p.text not in (TICKED, NOT_TICKED) for p in cells[0]):
            return None  # A form's line has labels of its own, and is no header.
        if data and len(data) >= 0.5 * sum(n >= data[0] for n in rows):
            first = self._first_row(rows, data[0])
            if first - seed <= _DEEPEST_HEADER and (first == data[0] or len(cells[-1]) > 2):
                return self._of_figures(seed, first, end, floor)
        return self._of_words(seed, rows, end, floor)

    def _interrupts(self, n: int, last_row: int) -> bool:
        """Tell whether a line without cells is prose, a title or a note, and so no section row."""
        line, row = self.lines[n], self.lines[last_row]
        # A header is often smaller than its body, so the rows that follow count as well.
        larger = line.size > 1.15 * max(x.size for x in [row, *self.lines[n + 1 : n + 4]])
        if larger or (_NOTE_MARK.match(line.text) and len(line.text) > 12):
            return True
        if self.steps[n] > 1.6 and line.text[0] != "(" and self._is_centred(line):
            return True
        cell = row.phrases[0 if row.left > self.edge or len(row.phrases) == 1 else 1]
        is_label = line.left < min(self.edge, cell.left - 2 * line.size)
        most_labels = 9 if self.is_data[last_row] else 6
        return is_label and (line.right > cell.middle or n - last_row > most_labels)

    def _is_introduced(self, n: int, last_row: int, seed: int) -> bool:
        """Tell whether a row of words follows a title or a sentence, and so heads another table."""
        if n - last_row < 2 or last_row == seed or not self.is_row[n] or self.is_data[n]:
            return False
        title, pitch = self.lines[last_row + 1], max(self.steps[seed + 1 : last_row + 1][:4])
        margin = min(line.left for line in self.lines[seed : last_row + 1][:9])
        is_section = title.text[-1] == ":" and _lines_up(self.lines[n], self.lines[last_row])
        if is_section or title.left > margin + 1 or self.steps[n] < 1:
            return False
        if all(p.style.bold > self.lines[last_row].style.bold for p in self.lines[n].phrases):
            return True
        step, outdented = self.steps[last_row + 1], title.left < margin - 2
        return step > max(1.5, 1.15 * pitch) or (
            outdented and (step > 1.5 or title.text[-1] == ".")
        )

    def _is_centred(self, line: Line) -> bool:
        return abs((line.left + line.right) / 2 - self.middle) < line.size and line.left > self.edge

    def _is_ruled_off(self, n: int) -> bool:
        line, above = self.lines[n], self.lines[n - 1]
        return bool(self.page.horizontal.crossing(above.baseline, line.baseline, line.left + 2))

    def _hangs(self, n: int, seed: int) -> bool:
        """Tell whether a line is the rest of a cell in the row above."""
        line, first = self.lines[n], self.lines[seed]
        if self.steps[n] > 1.6 or self._is_ruled_off(n):
            return False
        boxed = self.page.vertical.crossing(first.left - 30, line.left, line.baseline)
        inner = line.left > max(first.phrases[0].right, self.edge - 60)
        return self.steps[n] < 0.9 or line.text[0].islower() or bool(boxed) or inner

    def _opens_header(self, n: int, seed: int, data: list[int]) -> bool:
        """Tell whether new headings start here, so that the ones above no longer hold."""
        if not data or self.is_data[n]:
            return False
        line, row, figures = self.lines[n], self.lines[data[-1]], self.figures[data[-1]]
        words = len(row.phrases) - len(figures)
        labels_end = row.phrases[0].right if words else self.edge
        over = [
            p
            for p in line.phrases
            if p.left > labels_end and p.right > figures[0].left - 2 * line.size
        ]
        starts = [p.left for p in row.phrases[1:] if p not in figures]
        wrapped = self.steps[n] < 1.6 and any(abs(x - line.left) < 1 for x in starts)
        if self.steps[n] > 1.7 and len(line.phrases) > 1 and self._is_underlined(n, data):
            return True
        if not over or wrapped or (words > 2 and not line.style.bold):
            return False
        pitch = min((self.steps[m] for m in data[-3:] if m > seed), default=1.2)
        apart = self.steps[n] > 1.35 * max(pitch, 1.2) or n - data[-1] > 2
        if all(p.style.bold for p in over) and not figures[0].style.bold:
            return True
        if any(ANY_YEAR.search(p.text) for p in over):
            # Under headings that are not years, a row of dates is only a row.
            by_year = any(ANY_YEAR.search(x.text) for x in self.lines[max(0, seed - 2) : data[0]])
            return apart or (words < 2 and (by_year or len(over) == len(line.phrases)))
        unlabelled = len(over) == len(line.phrases) and over[0].text[0].isupper()
        return words < 2 and ((apart and len(over) > 1) or unlabelled)

    def _is_underlined(self, n: int, data: list[int]) -> bool:
        """Tell whether a line has a rule beneath it, unlike the rows above."""
        below = n + 1 < len(self.lines) and self._is_ruled_off(n + 1)
        return below and len(data) > 1 and not self._is_ruled_off(data[-1])

    def _first_row(self, rows: list[int], first_data: int) -> int:
        """Return where the header ends, since rows of words may come before the first figures."""
        data = self.lines[first_data]

        def is_labelled(line: Line) -> bool:
            return line.left < data.left + line.size and line.text[0].isupper()

        for m, n in pairwise(row for row in rows if row < first_data):
            above, line = self.lines[m], self.lines[n]
            if not is_labelled(line) or len(above.phrases) < len(data.phrases) - 1:
                continue
            if line.style.bold > data.style.bold or all(is_year(p.text) for p in line.phrases[1:]):
                continue
            parted = self._is_ruled_off(n) or self.steps[n] > 1.5 or above.style.bold
            closed = self._is_ruled_off(n + 1) and not self._is_ruled_off(n)
            if (parted or is_labelled(above)) and not closed:
                return n
        return first_data

    def _of_figures(self, seed: int, first: int, end: int, floor: int) -> Table | None:
        lines = self.lines
        columns = find_columns(lines[first:end], self.page.vertical)
        if not 2 <= len(columns) <= _MOST_COLUMNS:
            return None
        values = min(p.left for n in range(first, end) for p in self.figures[n])
        edge = min(columns[0].right, columns[0].middle + 30, values)

        def is_label(line: Line) -> bool:
            is_units = line.text[0] == "(" and line.text[-1] == ")"
            return len(line.phrases) == 1 and line.left < edge and not is_units

        # Labels between the header and the first figures are section rows, or start a long label.
        while first > seed and (
            is_label(lines[first - 1])
            or _starts_cell(lines[first - 1], lines[first])
            or (self.steps[first] < 0.8 and not self._is_ruled_off(first))
        ):
            first -= 1
        start = self._top(seed, floor, edge, values)
        if start == first and sum(self.is_data[first:end]) < 2 and len(self.figures[first]) < 2:
            return None
        while first > start and is_label(lines[first - 1]):
            first -= 1
        if start < first and len(lines[first - 1].phrases) > 1:
            columns = with_headed_columns(columns, lines[first - 1], lines[first:end]) or columns
        return Table(start, end, lines[start:first], lines[first:end], columns, True)

    def _top(self, seed: int, floor: int, edge: float, values: float) -> int:
        """Return the first line of the headings that stand alone above the first row of cells."""
        start = seed
        for n in range(seed - 1, max(floor, seed - 6) - 1, -1):
            line = self.lines[n]
            if self.steps[n + 1] > 2.6:
                break
            # A title is centred on the page, and a heading on its columns.
            title = (
                abs((line.left + line.right) / 2 - self.middle) < line.size and line.left < values
            )
            if line.left > edge and line.right > values - 3 * line.size and not title:
                start = n
            elif self.steps[n + 1] < 0.9:
                start = n  # It is a cell of two lines, beside others that are centred on it.
            elif start < seed or not self.is_data[seed] or line.right > values or seed - n > 3:
                break
        return start

    def _of_words(self, seed: int, rows: list[int], end: int, floor: int) -> Table | None:
        lines, vertical, start = self.lines, self.page.vertical, seed
        while start > floor and self.steps[start] < 1 and not self._is_ruled_off(start):
            start -= 1
        columns = find_columns(lines[seed:end], vertical)
        if not 2 <= len(columns) <= _MOST_COLUMNS:
            return None
        top, bottom = lines[start].baseline, lines[end - 1].baseline
        body, fitted = lines[seed + 1 : end], []
        if len(rows) > 1 and len(lines[seed].phrases) > 2 and any(c.rows == {0} for c in columns):
            fitted = with_headed_columns(find_columns(body, vertical), lines[seed], body)
        is_sparse = len(fitted) == len(columns)
        columns = fitted or columns
        ruled = len(self.page.horizontal.crossing(top - 20, bottom + 20, columns[1].middle)) > 1
        walled = ruled and vertical.crossing(columns[0].right, columns[1].left, top)
        headed = all(p.style.bold for p in lines[seed].phrases) and not lines[rows[-1]].style.bold
        filled = any(p.is_field for n in rows for p in lines[n].phrases)
        aligned = sum(len(column.rows) for column in columns if len(column.rows) > 1)
        is_plain = walled or is_sparse or (fitted and (ruled or headed or len(rows) > 2))
        if aligned < 0.7 * sum(len(lines[n].phrases) for n in rows) and not is_plain:
            return None
        if len(rows) < 3 and not (ruled or headed or filled or len(columns) > 2):
            return None
        return Table(start, end, [], lines[start:end], columns, False)


def _has_cells(line: Line, has_figures: bool) -> bool:
    phrases = line.phrases
    if len(phrases) < 2 or _EQUATION.search(line.text[-200:]):
        return False
    marked = any(kind.fullmatch(phrases[0].text) for kind in (MARKER, _NOTE_MARK, _LABEL))
    rest = phrases[1:] if marked and not has_figures else phrases
    gaps = [b.left - a.right for a, b in pairwise(rest)]
    # A long line with one slightly wide space, as after a full stop, is still prose.
    spaced = len(gaps) < 3 and all(gap < 1.2 * line.size for gap in gaps) and len(line.text) > 70
    return bool(gaps) and (has_figures or not spaced)


def _lines_up(line: Line, row: Line) -> bool:
    """Tell whether what looks like an item of a list is a row with only its first two cells."""
    if len(line.phrases) < 2 or len(row.phrases) < 2:
        return False
    return abs(line.phrases[1].left - row.phrases[1].left) < 1


def _starts_cell(line: Line, row: Line) -> bool:
    """Tell whether a line is the top of a tall cell, on which the row below it is centred."""
    first = line.phrases[0]
    is_within = row.phrases[0].order < first.order < row.phrases[-1].order
    return is_within and any(
        abs(p.left - first.left) < 1 and p.text[0].islower() for p in row.phrases[1:]
    )


def _is_data(line: Line, figures: list[Phrase]) -> bool:
    """Tell whether the numbers of a line are values, and not headings such as "1-3 years"."""
    texts = [figure.text for figure in figures]
    if all(text.endswith("years") for text in texts):
        return len(texts) >= max(1, len(line.phrases) - 1) and not line.style.bold
    return not all(map(is_year, texts))


def _clash(row: Line, other: Line) -> bool:
    """Tell whether a figure of one row lies across two figures of the other."""
    for one, two in ((row, other), (other, row)):
        index = 1
        for a, b in pairwise(two.phrases[1:]):
            while index < len(one.phrases) and one.phrases[index].right < b.left + 3:
                index += 1
            cell = one.phrases[index] if index < len(one.phrases) else None
            if cell and cell.left < a.right - 4 and len(cell.text) < 15 and cell.text[-1].isdigit():
                return True
    return False
