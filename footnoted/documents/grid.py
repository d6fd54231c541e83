"""Find a table's header from what its cells hold.

A merged cell is repeated in every place that it covers. CSV has no merged cells, so there a label
over several columns is followed by blank cells.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import groupby, pairwise

from footnoted.documents import markup
from footnoted.documents.content import Unreadable, check_text_size, one_line

MAX_CELLS = 5_000_000
SAMPLE_ROWS, MAX_HEADER_ROWS, _LONGEST_LABEL = 30, 4, 60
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
FIGURES = ("year", "date", "number")
_UNIT = re.compile(r"[(\[].*[)\]]")

Row = list[str]


def check_cells(count: int, limit: int = MAX_CELLS) -> None:
    if count > limit:
        raise Unreadable(f"its tables cover more than {limit:,} cells")


def on_one_line(lines: Iterable[str]) -> str:
    """Join the lines of a cell. Those that are not parts of one sentence are parted by "; "."""
    pieces: list[str] = []
    for line in filter(None, map(one_line, lines)):
        is_parted = not pieces or pieces[-1][-1] in ".:;,!?。：；"
        pieces += [" " if is_parted or line[0].islower() or line[0] == "(" else "; ", line]
    return "".join(pieces[1:])


def formatted(header: Row, body: list[Row]) -> str:
    check_text_size(sum(map(len, header)) + sum(sum(map(len, row)) for row in body))
    return markup.table([header, *body])


def split_header(rows: list[Row], declared: int | None = None) -> tuple[Row, list[Row]]:
    """Return a table's header, with its rows joined, and its body. The header may be blank."""
    rows = padded(rows) or [[]]
    count = int(is_header(rows[0], rows[1:SAMPLE_ROWS])) if declared is None else declared
    while 0 < count < min(MAX_HEADER_ROWS, len(rows) - 1):
        if not is_subheader(rows[count - 1], rows[count], rows[count + 1 : SAMPLE_ROWS]):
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
    repeats = rows[: min(count, MAX_HEADER_ROWS)]
    return header, [row for row in rows[count:] if any(row) and row not in repeats]


def padded(rows: Iterable[Row]) -> list[Row]:
    """Make the rows equally long. A gap of any size becomes one blank row."""
    kept: list[Row] = []
    width = filled = 0
    for is_filled, run in groupby(rows, any):
        for row in run if is_filled else [[]]:
            kept.append(row)
            width, filled = max(width, len(row)), filled + is_filled
            check_cells(width * filled)
    return [row if len(row) == width else row + [""] * (width - len(row)) for row in kept]


def kind_of(cell: str) -> str:
    """Return "year", "date", "number", "text", or "blank" for a cell that gives no value."""
    return _short_kind(cell) if len(cell) <= _LONGEST_LABEL else "text"


@lru_cache(4096)
def _short_kind(cell: str) -> str:
    found = _KIND.fullmatch(cell)
    return (found.lastgroup if found else None) or "text"


def column_kinds(rows: Sequence[Row], width: int) -> list[str]:
    counts = (Counter(kind_of(row[n]) for row in rows if row[n]) for n in range(width))
    return [
        max(kinds.keys() - {"blank"}, key=lambda k: (kinds[k], k != "text", k), default="blank")
        for kinds in counts
    ]


def is_line(row: Row) -> bool:
    """Tell whether a row holds one piece of text, as a title or a note does."""
    values = set(row) - {""}
    return len(values) == 1 and (row.count("") >= len(row) - 1 or kind_of(*values) == "text")


def labels_figures(row: Row, below: Sequence[Row]) -> bool:
    """Tell whether a row has a label over a column of figures."""
    kinds = list(map(kind_of, row))
    labels = ("text",) if "number" in kinds else ("text", "year", "date")
    pairs = zip(kinds, column_kinds(below, len(row)), strict=True)
    return any(own in labels and usual in FIGURES and own != usual for own, usual in pairs)


def is_header(row: Row, below: Sequence[Row]) -> bool:
    if len(row) == 2 and row[0].endswith((":", "：")):
        return False
    if any(cell.startswith(("☐", "☒")) for cell in row):
        return False
    has_figures = any(kind_of(cell) in FIGURES for cell in row)
    return not has_figures or not row[0] or has_periods(row) or labels_figures(row, below)


def has_periods(row: Row) -> bool:
    years = [int(cell) for cell in row if kind_of(cell) == "year"]
    return len(years) > 1 and all(abs(a - b) <= 1 for a, b in pairwise(years))


def is_subheader(upper: Row, lower: Row, below: Sequence[Row]) -> bool:
    """Tell whether `lower` goes on with the header that `upper` starts, or is already data."""
    if not below or not any(lower[1:]) or (is_line(lower) and lower[0]) or lower == upper:
        return False
    kinds, usual = list(map(kind_of, lower)), column_kinds(below, len(lower))
    if "number" in kinds or max(map(len, lower)) > _LONGEST_LABEL:
        return False
    spread = _spread(upper, lower)
    grouped = {n + k for n, (a, b) in enumerate(pairwise(spread)) if a and a == b for k in (0, 1)}
    divides = any(lower[n] != lower[n + 1] for n in grouped if n + 1 in grouped)
    single = [n for n in range(len(upper)) if n not in grouped]
    # A row of data has a value of its own under a label that spans only one column.
    own = [n for n in single if upper[n] and lower[n] not in ("", upper[n])]
    is_marked = _has_spans(upper) or bool(_repeats(lower))
    if labels_figures(lower, below):
        is_data = any(a == b and a in FIGURES for a, b in zip(kinds, usual, strict=True))
        has_units = all(_UNIT.fullmatch(cell) for cell in lower[1:] if cell)
        is_over_figures = all(usual[n] in FIGURES for n in own)
        is_grouped = divides and (is_over_figures or is_marked or kind_of(spread[-1]) == "year")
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
