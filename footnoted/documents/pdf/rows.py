"""Turn a table's printed lines into rows of cells under their headings."""

import re
from itertools import accumulate, pairwise

from footnoted.documents.pdf.cells import (
    ANY_YEAR,
    Column,
    column_of,
    is_figure,
    is_year,
    overlapped,
)
from footnoted.documents.pdf.headers import column_headings
from footnoted.documents.pdf.page import BULLETS, Line, Page, Phrase
from footnoted.documents.pdf.prose import join_lines
from footnoted.documents.pdf.tables import Table

Row = dict[int, list[Phrase]]
_UNITS = re.compile(r"\(.*\b(?:thousands|[mb]illions|000)\b.*\)", re.IGNORECASE)
_JOINING_WORDS = {"and", "of", "to", "for", "from", "in", "on", "the", "or", "by", "with", "&"}


def table_rows(table: Table, page: Page, carried: list[str]) -> tuple[list[str], list[list[str]]]:
    """Return what belongs above the table, and its rows, of which the first is the header.

    `carried` are the headings of a table that this one continues.
    """
    units = [line.text for line in _take_units(table)]
    builder = _RowBuilder(table, page)
    rows = builder.rows()
    if not table.has_figures:
        ruled_off = len(rows) > 2 and builder.ruled[0] and not any(builder.ruled[1:])
        count = _header_rows(rows, table.columns, carried) or int(ruled_off)
        last = max(
            (p.baseline for row in rows[:count] for c in row.values() for p in c), default=None
        )
        table.header = [x for x in table.body if last is not None and x.baseline <= last + 1]
        rows = rows[count:]
    headings, unplaced = column_headings(table.header, table.columns, page)
    headings = carried if carried and not table.header else headings
    body = [[cell_text(row.get(n, [])) for n in range(len(headings))] for row in rows]
    return [*unplaced, *units], [headings, *body]


def _take_units(table: Table) -> list[Line]:
    """Take out the header's lines that give the units of the whole table, to stand above it."""
    values = table.columns[1:]
    middle, width = (values[0].left + values[-1].right) / 2, values[-1].right - values[0].left
    # Under headings that are not all periods, the units may be those of the middle column alone.
    by_year = any(
        len(line.phrases) > 1 and all(ANY_YEAR.search(p.text) for p in line.phrases[1:])
        for line in table.header
    )
    units = [
        line
        for line in table.header[1:]
        if len(line.phrases) == 1
        and _UNITS.fullmatch(line.text)
        and abs(line.phrases[0].middle - middle) < 0.12 * width
        and (by_year or len(overlapped(values, line.phrases[0])) > 1)
    ]
    table.header = [line for line in table.header if line not in units]
    return units


def continued_columns(earlier: list[Column], table: Table) -> list[int]:
    """Return the columns of a table that those of a later one stand in, if they all do."""
    places: list[int] = []
    for column in table.columns:
        level = overlapped(earlier, column)
        if not level or level[0] in places or (places and len(level) > 1):
            return []
        old = earlier[level[0]]
        offsets = old.left - column.left, old.middle - column.middle, old.right - column.right
        if places and min(map(abs, offsets)) > 6:
            return []
        places.append(level[0])
    return places


def _header_rows(rows: list[Row], columns: list[Column], carried: list[str]) -> int:
    bold = [all(p.style.bold for cell in row.values() for p in cell) for row in rows]
    if bold[0] and not all(bold):
        return 1 + (bold[1] and len(rows[1]) > 1 and len(rows[0]) < len(columns))
    if len(rows) > 1 and all(cell[0].is_field for cell in rows[1].values()):
        return int(not any(cell[0].is_field for cell in rows[0].values()))
    # Two columns may be names and their values. A header has no figures and no long cells.
    texts = [cell_text(cell) for cell in rows[0].values()]
    if any(carried):
        return int(texts == list(filter(None, carried)))
    short = all(len(text) < 40 and text[-1:] not in ".:" for text in texts)
    short = short and all(is_year(text) or not is_figure(text) for text in texts)
    return int(short and len(rows) > 1 and len(columns) > 2 and len(texts) >= len(columns) - 1)


def cell_text(cell: list[Phrase]) -> str:
    items: list[list[str]] = []
    for phrase in cell:
        if not items or (phrase.text[0] in BULLETS and items[-1]):
            items.append([])
        if text := phrase.text.lstrip(f"{BULLETS} ") if len(cell) > 1 else phrase.text:
            items[-1].append(text)
    return "; ".join(map(join_lines, filter(None, items)))


def _has_figures(row: Row) -> bool:
    return any(n and is_figure(cell[0].text) for n, cell in row.items())


def _opens_section(label: Phrase, below: Row) -> bool:
    return label.text[-1] == ":" or (0 in below and label.style.bold != below[0][0].style.bold)


class _RowBuilder:
    def __init__(self, table: Table, page: Page) -> None:
        self.table, self.page, self.columns = table, page, table.columns
        pairs = list(pairwise(table.body))
        self.steps = [(b.baseline - a.baseline) / b.size for a, b in pairs]
        self.ruled = [self._has_rule(a, b) for a, b in pairs]
        self.lines = [self._cells(line) for line in table.body]
        self.widest = max(self.steps, default=0)
        # Rules only at the header, the totals and the foot of a table do not mark its rows.
        valued = [n for n, cells in enumerate(self.lines) if _has_figures(cells)]
        parted = all(any(self.ruled[m:n]) for m, n in pairwise(valued))
        starts = sum(0 in c and len(c) > 1 and c[0][0].text[0].isupper() for c in self.lines)
        self.by_rules = parted and sum(self.ruled) > max(2, 0.6 * starts)

    def rows(self) -> list[Row]:
        rows: list[Row] = []
        drawn = self._drawn_rows()
        for n, cells in enumerate(self.lines):
            if self._is_shared(n) and n not in drawn:
                rows[-1][0] = list(cells[0])
            elif self._is_shared(n - 1) and n - 1 not in drawn:
                rows.append({0: list(self.lines[n - 1][0]), **cells})
            elif n and not self.ruled[n - 1] and self._goes_on(rows[-1], n, drawn):
                for column, phrases in cells.items():
                    rows[-1].setdefault(column, []).extend(phrases)
            else:
                rows.append({column: list(phrases) for column, phrases in cells.items()})
        return rows

    def _drawn_rows(self) -> dict[int, range]:
        """Return the runs of lines that were drawn cell by cell, under each of their lines.

        This shows the rows whose wrapped cells are centred on each other, and so start unevenly.
        """
        orders = [[phrase.order for phrase in line.phrases] for line in self.table.body]
        latest = list(accumulate(map(max, orders), max))
        earliest = list(accumulate(map(min, reversed(orders)), min))[::-1]
        cuts = [0, *(n for n in range(1, len(orders)) if latest[n - 1] < earliest[n]), len(orders)]
        drawn: dict[int, range] = {}
        for start, end in pairwise(cuts):
            lines = self.lines[start:end]
            # A table that is drawn column by column is one long run, with many labels or figures.
            labels = sum(0 in cells and not cells[0][0].text[0].islower() for cells in lines)
            if len(lines) > 1 and labels == 1 and sum(map(_has_figures, lines)) < 2:
                drawn |= dict.fromkeys(range(start, end), range(start, end))
        return drawn

    def _goes_on(self, row: Row, n: int, drawn: dict[int, range]) -> bool:
        if n in drawn and (n > drawn[n].start or (len(row) > 1 and 0 not in self.lines[n])):
            return n > drawn[n].start
        return self._continues(row, self.lines[n], self.steps[n - 1])

    def _is_shared(self, n: int) -> bool:
        """Tell whether a line is a merged cell's label, halfway between the two rows it is for."""
        if not 0 < n < len(self.steps) or self.lines[n].keys() != {0}:
            return False
        above, below = self.steps[n - 1 : n + 1]
        unlabelled = all(0 not in r and _has_figures(r) for r in self.lines[n - 1 : n + 2 : 2])
        return unlabelled and above < 1.1 and abs(above - below) < 0.25

    def _has_rule(self, above: Line, line: Line) -> bool:
        """Tell whether a rule that is more than an underline parts two lines."""
        low, high = above.baseline, line.baseline - line.size / 2
        return any(
            all(abs(rule.end - p.right) + abs(rule.start - p.left) > 4 for p in above.phrases)
            and rule.end - rule.start > 0.9 * (column.right - column.left)
            for column in (self.columns[0], self.columns[-1])[: 2 - self.table.has_figures]
            for rule in self.page.horizontal.crossing(low, high, column.middle)
        )

    def _cells(self, line: Line) -> Row:
        cells: Row = {}
        for phrase in line.phrases:
            span = overlapped(self.columns, phrase)
            is_label = len(line.phrases) == 1 and not span and phrase.right < self.columns[1].left
            column = (
                0 if is_label and not is_figure(phrase.text) else column_of(self.columns, phrase)
            )
            cells.setdefault(column, []).append(phrase)
        return cells

    def _continues(self, row: Row, cells: Row, step: float) -> bool:
        shared = row.keys() & cells.keys()
        if any(is_figure(row[n][-1].text) and is_figure(cells[n][0].text) for n in shared):
            return False
        is_section = (
            self.table.has_figures and row.keys() == {0} and _opens_section(row[0][-1], cells)
        )
        bold = [all(cell[0].style.bold for cell in r.values()) for r in (row, cells)]
        is_header = len(row) > 1 and bold == [True, False]
        if step < 0.8 or (self.by_rules and not (is_section or is_header)):
            return True
        if step > 1.7:
            return False
        has_figures = _has_figures(row), _has_figures(cells)
        if all(has_figures):
            return False
        if 0 not in cells:
            return not has_figures[1] or (row.keys() == {0} and row[0][-1].text[-1] != ":")
        if not self.table.has_figures:
            lower = all(cell[0].text[0].islower() for cell in cells.values())
            tight = step < 0.8 * self.widest and all(self._is_full(row, cells, n) for n in shared)
            return tight or (lower and len(cells) < len(self.columns))
        return 0 in row and (len(row) == 1 or len(cells) == 1) and self._wraps(row, cells)

    def _is_full(self, row: Row, cells: Row, n: int) -> bool:
        """Tell whether the next word would not have fitted on the cell's line above."""
        last, following = row[n][-1], cells[n][0]
        word = len(following.text.split()[0]) + 1
        width = (following.right - following.left) * word / len(following.text)
        return last.right + width > self.columns[n].right

    def _wraps(self, row: Row, cells: Row) -> bool:
        """Tell whether a label goes on from the line above, which is then no section row."""
        last, following = row[0][-1], cells[0][0]
        if _opens_section(last, cells):
            return False
        if (
            following.text.split()[0].lstrip("(")[:2].islower()
            or last.text.split()[-1] in _JOINING_WORDS
        ):
            return True
        long = last.right - last.left > 15 * last.style.size and following.left >= last.left - 1
        unfinished = last.text[-1] in ",-" or (long and self._is_full(row, cells, 0))
        return len(row) == 1 and unfinished
