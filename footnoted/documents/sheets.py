"""Find the tables on a sheet or in a CSV file, and the titles and notes between them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise, takewhile

from footnoted.documents import markup
from footnoted.documents.grid import (
    FIGURES,
    MAX_HEADER_ROWS,
    SAMPLE_ROWS,
    Row,
    column_kinds,
    formatted,
    has_periods,
    is_header,
    is_line,
    is_subheader,
    kind_of,
    labels_figures,
    padded,
    split_header,
)

HIDDEN_ROW = "(hidden row)"


@dataclass
class Table:
    header: Row
    body: list[Row]


def mark_hidden(row: Row) -> None:
    if first := next(filter(None, row), ""):
        row[:] = [f"{cell} {HIDDEN_ROW}" if cell is first else cell for cell in row]


def sheet_blocks(rows: list[Row]) -> Iterator[str]:
    for part in sheet_parts(rows):
        yield markup.paragraph(part) if isinstance(part, str) else formatted(part.header, part.body)


def sheet_parts(rows: Iterable[Row]) -> Iterator[str | Table]:
    """Yield a sheet's tables, and the lines of text that stand between them."""
    for region in _regions(padded(rows)):
        sides = _sides(region)
        if len(sides) == 1:
            yield from _parts(region)
        else:
            for side in sides:
                for inner in _regions(side):
                    yield from _parts(inner)


def _trimmed(rows: list[Row]) -> list[Row]:
    used = [n for n, column in enumerate(zip(*rows, strict=True)) if any(column)]
    return rows if len(used) == len(rows[0]) else [[row[n] for n in used] for row in rows]


def _regions(rows: list[Row]) -> Iterator[list[Row]]:
    """Split the rows into one run for each table, which starts with the lines above the table."""
    region: list[Row] = []
    lines: list[Row] = []
    has_gap = False
    for n, row in enumerate(rows):
        if not any(row):
            has_gap = True
        elif is_line(row):
            (lines if has_gap or lines or not region else region).append(row)
        else:
            is_titled = bool(lines or (region and is_line(region[-1])))
            block = list(takewhile(any, rows[n : n + SAMPLE_ROWS])) if has_gap else []
            if region and (
                _starts_table(region, block, is_titled)
                if has_gap
                else _follows_table(region, rows[n : n + 4], is_titled)
            ):
                if not has_gap and is_titled:
                    lines.append(region.pop())
                yield region
                region = []
            region += [*lines, row]
            lines, has_gap = [], False
    yield from filter(None, (region, *([line] for line in lines)))


def _starts_table(above: list[Row], block: list[Row], is_titled: bool) -> bool:
    """Tell whether the rows after a gap are a new table, or go on with the one above."""
    first, *below = block
    if not below and len(above) > SAMPLE_ROWS:
        return False
    earlier = [row for row in above[-SAMPLE_ROWS:] if not is_line(row)] or above[-1:]
    if first in above[:MAX_HEADER_ROWS]:
        return is_titled
    columns, former = _filled_columns(block), _filled_columns(earlier)
    if len(columns) > len(former) + 1 or not columns & former:
        return len(earlier) > 1 or not is_subheader(earlier[0], first, below)
    if len(earlier) == 1 and len(columns) <= len(former):
        return False  # A header is followed by a gap.
    if len(former) > 2 and all(map(_is_field, block)):
        return True
    if not below or not is_header(first, below):
        return False
    if labels_figures(first, below) or labels_figures(first, earlier[1:]):
        return True
    recurs = any(cell and row[n] == cell for n, cell in enumerate(first) for row in earlier + below)
    is_set_apart = is_titled or columns != former
    return is_set_apart and not recurs and not any(kind_of(cell) in FIGURES for cell in first)


def _is_field(row: Row) -> bool:
    """Tell whether a row is a label and its value, which the header above does not describe."""
    cells = list(filter(None, row))
    return len(cells) == 2 and (cells[0].endswith((":", "：")) or cells[1].startswith(("☐", "☒")))


def _follows_table(above: list[Row], block: list[Row], is_titled: bool) -> bool:
    """Tell whether a new header stands right under the figures of a table, with no gap."""
    first, *below = block
    has_corner = first[0] in ("", *(row[0] for row in above[:2]))
    if not (is_titled or has_corner) or any(kind_of(cell) == "number" for cell in first):
        return False
    if not is_titled and first in above[:MAX_HEADER_ROWS]:
        return False
    last = above[-2:][0] if is_titled else above[-1]
    kinds = [kind_of(first[n]) for n, cell in enumerate(last) if n and kind_of(cell) == "number"]
    if len(kinds) < (1 if is_titled else 2) or not set(kinds) <= {"text", "year"}:
        return False
    return labels_figures(first, below) and ("year" not in kinds or has_periods(first))


def _filled_columns(rows: list[Row]) -> set[int]:
    return {n for row in rows for n, cell in enumerate(row) if cell}


def _sides(rows: list[Row]) -> list[list[Row]]:
    """Split tables that stand side by side. A blank column inside one table does not split it."""
    cells = [row for row in rows if not is_line(row)]
    filled = [any(column) for column in zip(*cells, strict=True)]
    starts = [n for n, is_filled in enumerate(filled) if is_filled and not (n and filled[n - 1])]
    if len(starts) < 2:
        return [rows]
    kinds = column_kinds(cells[1:SAMPLE_ROWS], len(filled))
    cuts = [0]
    for before, start in pairwise(starts):
        if kinds[start] != "text" or not all(any(filled[n + 1 : n + 2]) for n in (before, start)):
            continue
        is_ragged = any(any(row[before:start]) != any(row[start : start + 2]) for row in cells)
        if is_ragged or (kinds[before + 1] in FIGURES and kinds[start + 1] in FIGURES):
            cuts.append(start)
    return [[row[left:right] for row in rows] for left, right in pairwise([*cuts, len(filled)])]


def _parts(rows: list[Row]) -> Iterator[str | Table]:
    start = 0
    while start < len(rows) and _is_preamble(rows[start], rows[start + 1 : start + SAMPLE_ROWS]):
        if not start or rows[start] != rows[start - 1]:  # A title may be merged over two rows.
            cells = [cell for cell, _ in groupby(rows[start]) if cell]
            yield "; ".join(cells).replace(":; ", ": ")
        start += 1
    if start < len(rows):
        yield Table(*split_header(_trimmed(rows[start:])))


def _is_preamble(row: Row, below: list[Row]) -> bool:
    """Tell whether a row stands above the table, as a title or a line such as "Unit: tonnes"."""
    cells = list(filter(None, row))
    if row[0].startswith("# ") or (len(cells) == 2 and cells[0].endswith((":", "："))):
        return True
    if not below or (is_line(row) and is_line(below[0])):
        return is_line(row)
    row, *below = _trimmed([row, *below])
    if is_line(row):
        is_label = not row[0] and len(cells[0]) <= 30
        # A label over some of the columns belongs to the header, as a lone year does.
        return not is_label or (len(row) > 2 and not is_subheader(row, below[0], below[1:]))
    widest = max(len(row) - other.count("") for other in below)
    is_pair = len(cells) == 2 and row[0] and row[1] and below[0][0]
    if len(cells) > widest / 2 or (not is_pair and is_subheader(row, below[0], below[1:])):
        return False
    return any(
        other.count("") < row.count("") and is_header(other, below[n + 1 :])
        for n, other in enumerate(below[:10])
    )
