"""Find the tables in a grid of cells, with their titles and headers, from what the cells hold.

A merged cell is repeated in every place that it covers. CSV has no merged cells, so there a label
over several columns is followed by blank cells.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, pairwise, takewhile

from footnoted.documents import markup
from footnoted.documents.content import Unreadable, check_text_size

MAX_CELLS = 5_000_000
HIDDEN_ROW = "(hidden row)"
_SAMPLE_ROWS, _MAX_HEADER_ROWS, _LONGEST_LABEL = 30, 4, 60
_KIND = re.compile(
    r"(?P<blank>|[-–—.?*]+|n/?a|n\.a\.|nan|null|none|tb[acd]|unknown|#.*|\(formula.*)"
    r"|(?P<year>(?:19|20)\d\d)"
    r"|(?P<date>\d{4}[-/]\d\d(?:[-/]\d\d)?(?:[T ][\d:.+Z-]+)?"
    r"|\d\d?[./-]\d\d?[./-]\d{2,4}(?: [\d:]+)?"
    r"|(?:\d\d?[ -])?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?[ -]"
    r"\d\d?,? ?\d{0,4})"
    r"|(?!\W*0{3}\W*$)(?P<number>[-−+(<>~≈ ]{0,3}(?:[$€£¥₹]|(?-i:[A-Z]{3}) )?[-−( ]{0,2}\.?\d"
    r"[\d.,:' ]*+(?:e[-+]?\d+)?(?:[-%$€£¥₹)~ ]{1,4}|(?-i:[A-Z]{3}))?[⁰¹²³⁴-⁹*]*(?:\[\^\w+\])?)",
    re.IGNORECASE,
)
_FIGURES = ("year", "date", "number")
_UNIT = re.compile(r"[(\[].*[)\]]")

Row = list[str]


@dataclass
class Table:
    header: Row
    body: list[Row]


def check_cells(count: int, limit: int = MAX_CELLS) -> None:
    if count > limit:
        raise Unreadable(f"its tables cover more than {limit:,} cells")


def mark_hidden(row: Row) -> None:
    if first := next(filter(None, row), ""):
        row[:] = [f"{cell} {HIDDEN_ROW}" if cell is first else cell for cell in row]


def formatted(header: Row, body: list[Row]) -> str:
    check_text_size(sum(map(len, header)) + sum(sum(map(len, row)) for row in body))
    return markup.table([header, *body])


def sheet_blocks(rows: list[Row]) -> Iterator[str]:
    for part in sheet_parts(rows):
        yield markup.paragraph(part) if isinstance(part, str) else formatted(part.header, part.body)


def sheet_parts(rows: Iterable[Row]) -> Iterator[str | Table]:
    """Yield a sheet's tables, and the lines of text that stand between them."""
    for region in _regions(_padded(rows)):
        sides = _sides(region)
        if len(sides) == 1:
            yield from _parts(region)
        else:
            for side in sides:
                for inner in _regions(side):
                    yield from _parts(inner)


def split_header(rows: list[Row], declared: int | None = None) -> tuple[Row, list[Row]]:
    """Return a table's header, with its rows joined, and its body. The header may be blank."""
    rows = _padded(rows) or [[]]
    count = int(_is_header(rows[0], rows[1:_SAMPLE_ROWS])) if declared is None else declared
    while 0 < count < min(_MAX_HEADER_ROWS, len(rows) - 1):
        if not _is_subheader(rows[count - 1], rows[count], rows[count + 1 : _SAMPLE_ROWS]):
            break
        count += 1
    levels = rows[:count]
    for n in reversed(range(count - 1)):
        levels[n] = _spread(levels[n], levels[n + 1])
    check_text_size(sum(len(label) for level in levels for label in level))
    header = [
        " ".join(dict.fromkeys(filter(None, (level[n] for level in levels))))
        for n in range(len(rows[0]))
    ]
    # An export that was made page by page repeats its header.
    repeats = rows[: min(count, _MAX_HEADER_ROWS)]
    return header, [row for row in rows[count:] if any(row) and row not in repeats]


def _padded(rows: Iterable[Row]) -> list[Row]:
    """Make the rows equally long. A gap of any size becomes one blank row."""
    kept: list[Row] = []
    width = filled = 0
    for is_filled, run in groupby(rows, any):
        for row in run if is_filled else [[]]:
            kept.append(row)
            width, filled = max(width, len(row)), filled + is_filled
            check_cells(width * filled)
    return [row if len(row) == width else row + [""] * (width - len(row)) for row in kept]


def _trimmed(rows: list[Row]) -> list[Row]:
    used = [n for n, column in enumerate(zip(*rows, strict=True)) if any(column)]
    return rows if len(used) == len(rows[0]) else [[row[n] for n in used] for row in rows]


def _kind(cell: str) -> str:
    return _short_kind(cell) if len(cell) <= _LONGEST_LABEL else "text"


@lru_cache(4096)
def _short_kind(cell: str) -> str:
    found = _KIND.fullmatch(cell)
    return (found.lastgroup if found else None) or "text"


def _column_kinds(rows: Sequence[Row], width: int) -> list[str]:
    counts = (Counter(_kind(row[n]) for row in rows if row[n]) for n in range(width))
    return [
        max(kinds.keys() - {"blank"}, key=lambda k: (kinds[k], k != "text", k), default="blank")
        for kinds in counts
    ]


def _is_line(row: Row) -> bool:
    """Tell whether a row holds one piece of text, as a title or a note does."""
    values = set(row) - {""}
    return len(values) == 1 and (row.count("") >= len(row) - 1 or _kind(*values) == "text")


def _regions(rows: list[Row]) -> Iterator[list[Row]]:
    """Split the rows into one run for each table, which starts with the lines above the table."""
    region: list[Row] = []
    lines: list[Row] = []
    has_gap = False
    for n, row in enumerate(rows):
        if not any(row):
            has_gap = True
        elif _is_line(row):
            (lines if has_gap or lines or not region else region).append(row)
        else:
            is_titled = bool(lines or (region and _is_line(region[-1])))
            block = list(takewhile(any, rows[n : n + _SAMPLE_ROWS])) if has_gap else []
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
    if not below and len(above) > _SAMPLE_ROWS:
        return False
    earlier = [row for row in above[-_SAMPLE_ROWS:] if not _is_line(row)] or above[-1:]
    if first in above[:_MAX_HEADER_ROWS]:
        return is_titled
    columns, former = _filled_columns(block), _filled_columns(earlier)
    if len(columns) > len(former) + 1 or not columns & former:
        return len(earlier) > 1 or not _is_subheader(earlier[0], first, below)
    if len(earlier) == 1 and len(columns) <= len(former):
        return False  # A header is followed by a gap.
    if not below or not _is_header(first, below):
        return False
    if _labels_figures(first, below) or _labels_figures(first, earlier[1:]):
        return True
    recurs = any(cell and row[n] == cell for n, cell in enumerate(first) for row in earlier + below)
    is_set_apart = is_titled or columns != former
    return is_set_apart and not recurs and not any(_kind(cell) in _FIGURES for cell in first)


def _follows_table(above: list[Row], block: list[Row], is_titled: bool) -> bool:
    """Tell whether a new header stands right under the figures of a table, with no gap."""
    first, *below = block
    has_corner = first[0] in ("", *(row[0] for row in above[:2]))
    if not (is_titled or has_corner) or any(_kind(cell) == "number" for cell in first):
        return False
    if not is_titled and first in above[:_MAX_HEADER_ROWS]:
        return False
    last = above[-2:][0] if is_titled else above[-1]
    kinds = [_kind(first[n]) for n, cell in enumerate(last) if n and _kind(cell) == "number"]
    if len(kinds) < (1 if is_titled else 2) or not set(kinds) <= {"text", "year"}:
        return False
    return _labels_figures(first, below) and ("year" not in kinds or _has_periods(first))


def _filled_columns(rows: list[Row]) -> set[int]:
    return {n for row in rows for n, cell in enumerate(row) if cell}


def _sides(rows: list[Row]) -> list[list[Row]]:
    """Split tables that stand side by side. A blank column inside one table does not split it."""
    cells = [row for row in rows if not _is_line(row)]
    filled = [any(column) for column in zip(*cells, strict=True)]
    starts = [n for n, is_filled in enumerate(filled) if is_filled and not (n and filled[n - 1])]
    if len(starts) < 2:
        return [rows]
    kinds = _column_kinds(cells[1:_SAMPLE_ROWS], len(filled))
    cuts = [0]
    for before, start in pairwise(starts):
        if kinds[start] != "text" or not all(any(filled[n + 1 : n + 2]) for n in (before, start)):
            continue
        is_ragged = any(any(row[before:start]) != any(row[start : start + 2]) for row in cells)
        if is_ragged or (kinds[before + 1] in _FIGURES and kinds[start + 1] in _FIGURES):
            cuts.append(start)
    return [[row[left:right] for row in rows] for left, right in pairwise([*cuts, len(filled)])]


def _parts(rows: list[Row]) -> Iterator[str | Table]:
    start = 0
    while start < len(rows) and _is_preamble(rows[start], rows[start + 1 : start + _SAMPLE_ROWS]):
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
    if not below or (_is_line(row) and _is_line(below[0])):
        return _is_line(row)
    row, *below = _trimmed([row, *below])
    if _is_line(row):
        is_label = not row[0] and len(cells[0]) <= 30
        # A label over some of the columns belongs to the header, as a lone year does.
        return not is_label or (len(row) > 2 and not _is_subheader(row, below[0], below[1:]))
    widest = max(len(row) - other.count("") for other in below)
    is_pair = len(cells) == 2 and row[0] and row[1] and below[0][0]
    if len(cells) > widest / 2 or (not is_pair and _is_subheader(row, below[0], below[1:])):
        return False
    return any(
        other.count("") < row.count("") and _is_header(other, below[n + 1 :])
        for n, other in enumerate(below[:10])
    )


def _labels_figures(row: Row, below: Sequence[Row]) -> bool:
    """Tell whether a row has a label over a column of figures."""
    kinds = list(map(_kind, row))
    labels = ("text",) if "number" in kinds else ("text", "year", "date")
    pairs = zip(kinds, _column_kinds(below, len(row)), strict=True)
    return any(own in labels and usual in _FIGURES and own != usual for own, usual in pairs)


def _is_header(row: Row, below: Sequence[Row]) -> bool:
    if len(row) == 2 and row[0].endswith((":", "：")):
        return False
    if any(cell.startswith(("☐", "☒")) for cell in row):
        return False
    has_figures = any(_kind(cell) in _FIGURES for cell in row)
    return not has_figures or not row[0] or _has_periods(row) or _labels_figures(row, below)


def _has_periods(row: Row) -> bool:
    years = [int(cell) for cell in row if _kind(cell) == "year"]
    return len(years) > 1 and all(abs(a - b) <= 1 for a, b in pairwise(years))


def _is_subheader(upper: Row, lower: Row, below: Sequence[Row]) -> bool:
    """Tell whether `lower` goes on with the header that `upper` starts, or is already data."""
    if not below or not any(lower[1:]) or (_is_line(lower) and lower[0]) or lower == upper:
        return False
    kinds, usual = list(map(_kind, lower)), _column_kinds(below, len(lower))
    if "number" in kinds or max(map(len, lower)) > _LONGEST_LABEL:
        return False
    spread = _spread(upper, lower)
    grouped = {n + k for n, (a, b) in enumerate(pairwise(spread)) if a and a == b for k in (0, 1)}
    divides = any(lower[n] != lower[n + 1] for n in grouped if n + 1 in grouped)
    single = [n for n in range(len(upper)) if n not in grouped]
    # A row of data has a value of its own under a label that spans only one column.
    own = [n for n in single if upper[n] and lower[n] not in ("", upper[n])]
    is_marked = _has_spans(upper) or bool(_repeats(lower))
    if _labels_figures(lower, below):
        is_data = any(a == b and a in _FIGURES for a, b in zip(kinds, usual, strict=True))
        has_units = all(_UNIT.fullmatch(cell) for cell in lower[1:] if cell)
        is_over_figures = all(usual[n] in _FIGURES for n in own)
        is_grouped = divides and (is_over_figures or is_marked or _kind(spread[-1]) == "year")
        has_corner = lower[0] in ("", upper[0]) and is_over_figures
        return not is_data and (is_grouped or has_units or has_corner)
    has_stub = any(lower[n] in ("", upper[n]) for n in single)
    return divides and (has_stub or is_marked) and not own and all(lower[n] for n in grouped)


def _has_spans(row: Row) -> bool:
    return any(a and a == b for a, b in pairwise(row))


def _repeats(labels: Row) -> list[range]:
    """Return the runs of columns under which the same labels recur, as Sales and Profit may."""
    seen: dict[str, int] = {}
    for n, label in enumerate(labels):
        start = seen.setdefault(label, n)
        if label and start < n:
            size, end = n - start, n
            while labels[end : end + size] == labels[start:n]:
                end += size
            is_run = size > 1 and end > n
            return [range(k, k + size) for k in range(start, end, size)] if is_run else []
    return []


def _spread(upper: Row, lower: Row) -> Row:
    """Repeat each label of a header's upper row over the blank cells that it spans."""
    if _has_spans(upper):
        return upper  # The spans are known, so a blank cell is not part of one.
    spread = list(upper)
    runs = _repeats(lower)
    labels = [[upper[n] for n in run if upper[n]] for run in runs]
    if runs and all(len(found) == 1 for found in labels):
        for run, (label,) in zip(runs, labels, strict=True):
            spread[run.start : run.stop] = [label] * len(run)
        return spread
    for n in range(1, len(upper)):
        if not upper[n] and lower[n] and lower[n - 1]:
            spread[n] = spread[n - 1]
    return spread
