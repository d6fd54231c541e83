"""Read a table into a grid, and tell a table of data from one that only lays out a page."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby, islice, pairwise

from lxml.html import HtmlElement

from footnoted.documents import markup
from footnoted.documents.content import Unreadable, check_text_size
from footnoted.documents.html.tree import CELLS, HEADINGS, every, has, set_text, text_of, within

MAX_CELLS = 1_000_000  # in all the tables of a page, with merged cells repeated
_MAX_COLSPAN = 1000  # as in browsers
_MAX_HEADER_ROWS = 4
_PROSE_CHARACTERS = 600
_ROLES = {"table": "table", "grid": "table", "row": "tr", "rowgroup": "tbody"}
_ROLES |= {"cell": "td", "gridcell": "td", "columnheader": "th", "rowheader": "th"}
_FIGURE = re.compile(r"[^\w]{0,4}\d[\d\s.,]*[^\w]{0,3}")
_YEAR = re.compile(r"(?:19|20)\d\d(?:[-/–]\d{2,4})?")
_SIGNS_BEFORE, _SIGNS_AFTER = {*"$€£¥(", "($", "$(", "US$"}, {")", "%", ")%", "%)"}


@dataclass(eq=False)
class _Cell:
    text: str = ""
    is_header: bool = False
    is_bold: bool = False


_Grid = list[list[_Cell]]


def settle_tables(page: HtmlElement) -> None:
    """Leave the tag `table` on all tables of data, and on nothing else."""
    for table in page.xpath("//*[@role='table' or @role='grid'][not(self::table)]"):
        for element in table.iter() if table.tag != "table" else ():
            element.tag = _ROLES.get(element.get("role", ""), element.tag)
    for table in reversed(every(page, "table")):
        if _is_layout(table, rows := _rows(table)):
            for row in rows:
                cells = _cells(row)
                # A bullet or a clause's number in a cell of its own belongs to the text beside it.
                is_item = len(cells) > 1 and all(len(text_of(cell)) < 8 for cell in cells[:-1])
                for cell in cells:
                    cell.tag, cell.tail = "span" if is_item else "div", f" {cell.tail or ''}"
                row.tag = "div"
            table.tag = "div"


def _rows(table: HtmlElement) -> list[HtmlElement]:
    rows = [row for row in table.iter("tr") if within(row, "table") is table]
    # The foot is shown last, though older pages write it before the body.
    return sorted(rows, key=lambda row: {"thead": 0, "tfoot": 2}.get(str(_group(row).tag), 1))


def _group(row: HtmlElement) -> HtmlElement:
    return next(row.iterancestors("thead", "tbody", "tfoot", "table"))


def _cells(row: HtmlElement) -> list[HtmlElement]:
    return [cell for cell in row.iter(*CELLS) if within(cell, "tr") is row]


def _is_layout(table: HtmlElement, rows: list[HtmlElement]) -> bool:
    cells = [_cells(row) for row in rows]
    if table.get("role") in ("presentation", "none") or not any(cells):
        return not (len(rows) > 1 and all(len(row) > 1 for row in cells)) or _holds_page(table)
    if any(cell.tag == "th" for row in cells for cell in row):
        return max(map(len, cells)) < 2 or has(table, "h1")
    full = [row for row in cells if sum(bool(cell.text_content().strip()) for cell in row) > 1]
    if not full or _holds_page(table):
        return True
    if len(full) > 2:
        return False
    is_long = any(len(text_of(cell)) > _PROSE_CHARACTERS for row in cells for cell in row)
    return is_long or (len(rows) == 1 and len(text_of(cells[0][0])) < 8 and len(cells[0]) < 4)


def _holds_page(table: HtmlElement) -> bool:
    rows = len(_rows(table))
    return has(table, "h1") or (rows < 4 and has(table, "table", "pre", *HEADINGS))


class TableWriter:
    """Writes the tables of one page, which share a limit on their size."""

    def __init__(self, line: Callable[[HtmlElement], str]) -> None:
        self._line = line
        self._cells = self._characters = 0

    def markdown(self, table: HtmlElement) -> str:
        grid = self._grid(table)
        # What is left is the caption, and any stray text, which browsers also show above the table.
        captions = [self._line(table) if table.text_content().strip() else ""]
        # A first row that is one cell across the table is its title, or states its units.
        titles = 0
        while titles < len(grid) - 1 and _is_title(grid[titles], grid[titles + 1]):
            titles += 1
        captions += [row[0].text for row in grid[:titles]]
        grid = grid[titles:]
        header_rows = _header_rows(grid)
        rows = [_texts(row, is_header=number < header_rows) for number, row in enumerate(grid)]
        body = markup.table(_without_doubled_columns(rows, header_rows), header_rows)
        return markup.joined([*map(markup.paragraph, captions), body])

    def _grid(self, table: HtmlElement) -> _Grid:
        grid: _Grid = []
        groups = [(group, list(rows)) for group, rows in groupby(_rows(table), key=_group)]
        for group, rows in groups:
            places: list[dict[int, _Cell]] = [{} for _ in rows]
            for number, row in enumerate(rows):
                column = 0
                for element in _cells(row):
                    while column in places[number]:
                        column += 1
                    across = min(_span(element, "colspan") or 1, _MAX_COLSPAN)
                    covered = places[number : number + (_span(element, "rowspan") or len(rows))]
                    cell = self._cell(element, in_head=group.tag == "thead")
                    self._count(across * len(covered), len(cell.text))
                    for place in covered:
                        place.update(dict.fromkeys(range(column, column + across), cell))
            grid += self._filled(places, len(grid[0]) if grid else 0)
        width = max(map(len, grid), default=0)
        self._count(sum(width - len(row) for row in grid), 0)
        return [row + [_Cell()] * (width - len(row)) for row in grid if any(c.text for c in row)]

    def _filled(self, places: list[dict[int, _Cell]], width: int) -> _Grid:
        width = max(width, *(max(row, default=-1) + 1 for row in places))
        self._count(sum(width - len(row) for row in places), 0)
        empty = _Cell()
        return [[row.get(column, empty) for column in range(width)] for row in places]

    def _cell(self, element: HtmlElement, *, in_head: bool) -> _Cell:
        words = text_of(element)
        is_bold = any(
            (part.tag in ("b", "strong") or part.get("data-bold") is not None)
            and text_of(part) == words
            for part in islice(element.iter(), 5)
        )
        is_header = in_head or element.tag == "th"
        cell = _Cell(self._line(element), is_header, is_bold)
        set_text(element)
        return cell

    def _count(self, cells: int, characters_each: int) -> None:
        self._cells += cells
        self._characters += cells * characters_each
        check_text_size(self._characters)
        if self._cells > MAX_CELLS:
            raise Unreadable(f"tables of more than {MAX_CELLS:,} cells")


def _span(cell: HtmlElement, name: str) -> int:
    found = re.match(r"\s*(\d{1,9})", cell.get(name, ""))
    return int(found[1]) if found else 1


def _is_banner(row: list[_Cell]) -> bool:
    return len(row) > 1 and row[0] is row[-1]


def _is_title(row: list[_Cell], below: list[_Cell]) -> bool:
    """A spreadsheet's export may leave a title in its first cell, and not merge it."""
    is_alone = len(row) > 2 and not row[0].is_header and not any(cell.text for cell in row[1:])
    return _is_banner(row) or (is_alone and not any(map(_is_figure, below)))


def _is_figure(cell: _Cell) -> bool:
    return bool(_FIGURE.fullmatch(cell.text[:40])) and not _YEAR.fullmatch(cell.text)


def _header_rows(grid: _Grid) -> int:
    count = 0
    while count < len(grid) and all(cell.is_header or not cell.text for cell in grid[count]):
        # A row with only its first cell filled names a group of rows, or has no values.
        if count and not any(cell.text and cell is not grid[count][0] for cell in grid[count]):
            break
        count += 1
    if count:
        return count if count < len(grid) else 1
    if len(grid) < 2 or not _could_be_header(grid):
        return 0
    count = 1
    while count < min(len(grid) - 1, _MAX_HEADER_ROWS) and _continues_header(
        grid[count - 1], grid[count]
    ):
        count += 1
    return count


def _could_be_header(grid: _Grid) -> bool:
    """Judge a first row that is not marked as a header, as word processors export it."""
    first = grid[0]
    if all(cell.is_bold or not cell.text for cell in first) and not grid[1][-1].is_bold:
        return True
    if any(map(_is_figure, first)) or (first[0].is_header and grid[1][0].is_header):
        return False
    # Two columns are more often names and their values than a table with a header.
    return len(first) > 2 or not first[0].text or all(_is_figure(row[-1]) for row in grid[1:])


def _continues_header(above: list[_Cell], row: list[_Cell]) -> bool:
    if any(map(_is_figure, row)) or not any(cell.text and cell is not row[0] for cell in row):
        return False
    is_divided = any(
        above[n].text and above[n] is above[n + 1] and row[n] is not row[n + 1]
        for n in range(len(row) - 1)
    )
    is_same_kind = not row[0].text or row[0] is above[0] or all(c.is_bold for c in row if c.text)
    return (is_divided and (is_same_kind or not above[0].text)) or not (
        row[0].text or above[0].text
    )


def _texts(row: list[_Cell], *, is_header: bool) -> list[str]:
    """Return a row's text, and rejoin the "$" and ")" that accounts put in cells of their own."""
    if _is_banner(row):
        return [row[0].text] + [""] * (len(row) - 1)
    if is_header:
        return [cell.text.replace("; ", " ") for cell in row]
    texts = {cell: cell.text for cell in row}
    for left, right in pairwise(row):
        if texts[left] in _SIGNS_BEFORE and _FIGURE.fullmatch(texts[right][:40]):
            texts[left], texts[right] = "", texts[left] + texts[right]
        elif texts[right] in _SIGNS_AFTER and texts[left][-1:].isdigit():
            texts[left], texts[right] = texts[left] + texts[right], ""
    return [texts[cell] for cell in row]


def _without_doubled_columns(rows: list[list[str]], header_rows: int) -> list[list[str]]:
    """Remove the columns that only align figures: spacers, and twins under one heading."""
    columns: list[list[str]] = []
    for column in zip(*rows, strict=True):
        if header_rows > 1 and not any(column[header_rows - 1 :]):
            continue
        last = columns[-1] if columns else []
        if (
            any(column[:header_rows])
            and last[:header_rows] == list(column[:header_rows])
            and all(a == b or not a or not b for a, b in zip(last, column, strict=True))
        ):
            columns[-1] = [a or b for a, b in zip(last, column, strict=True)]
        else:
            columns.append(list(column))
    return [list(row) for row in zip(*columns, strict=True)]
