"""Find the header of a sheet of rows, and the column that names them."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import zip_longest

from footnoted.documents.grid import FIGURES, SAMPLE_ROWS, column_kinds, kind_of, labels_figures
from footnoted.errors import UsageError
from footnoted.models.columns import Row
from footnoted.models.research import is_web_address
from footnoted.tables.given_columns import comparable

Line = list[str]

_MOST_TITLES = 10
_NAMES = re.compile(r"(?:\w+ )?(?:name|title)s?|\w{0,6}(?:名称|名字|姓名|标题|题目|名)")
_SUBJECTS = re.compile(
    r"(?:compan(?:y|ie)|firm|organi[sz]ation|institution|universit(?:y|ie)|entit(?:y|ie)|vendor"
    r"|supplier|competitor|customer|product|project|paper|article|stud(?:y|ie)|book|drug|model"
    r"|tool|item|subject|person|row|file|document|unternehmen|firma|entreprise|empresa|nom|nombre)s?"
    r"|公司|企业|机构|单位|产品|项目|论文|文件"
)
_ATTRIBUTES = re.compile(
    r"(?:countr(?:y|ie)|cit(?:y|ie)|state|region|location|sector|industr(?:y|ie)|categor(?:y|ie)"
    r"|type|group|status|note|comment|description|author|year|date|url|link|website|domain|source"
    r"|address|email|land|pays|país)s?|国家|城市|地区|行业|类别|类型|备注|作者|年份|网址|链接"
)
_IDS = re.compile(
    r"(?:\w+ )?(?:id|code|key|no|nr|number)|#|index|idx|rank|ref|unnamed 0|ticker|symbol|isin|cik"
    r"|doi|sku|\w{0,4}(?:序号|编号|代码)"
)
_TOTALS = ("total", "totals", "grand total", "sum", "合计", "总计")


@dataclass(frozen=True)
class Hints:
    """What the request says, or shows, about a sheet."""

    topic: str = ""
    columns: Collection[str] = ()
    name_column: str | int | None = None
    header: bool | None = None


@dataclass
class Understood:
    rows: list[Row] = field(default_factory=list)
    heading: str = ""
    how: list[str] = field(default_factory=list)  # clauses that tell how the sheet was read
    titles: list[str] = field(default_factory=list)  # lines that were taken for no row
    warnings: list[str] = field(default_factory=list)


def understand(lines: list[Line], hints: Hints) -> Understood:
    """Make a row of each line below the header. Raises `UsageError` if that is ambiguous."""
    found = Understood()
    start = _start(lines, hints)
    found.titles = [_shown(line) for line in lines[:start] if line]
    body = [line for line in lines[start:] if line]
    if not body:
        return found
    width = max(map(len, body))
    grid = [line + [""] * (width - len(line)) for line in body]
    header = grid[0] if _has_header(grid, hints, found) else []
    if header:
        _check_widths(body)
        grid = [line for line in grid if line != header]
    if not grid:
        return found
    at = _name_column(header, grid, hints)
    labels = _labels(header, width)
    found.heading = header[at] if header else ""
    found.how.append(f"the header is {_shown(header)!r}" if header else "it has no header")
    if _filled(grid[0]) > 1 or _filled(header) > 1:
        found.how.append(f"names are in {f'{header[at]!r}' if found.heading else labels[at]}")
    if len(grid) > 2 and _is_total(grid[-1]):
        found.titles.append(_shown(grid.pop()))
    for line in grid:
        details = {labels[n]: cell for n, cell in enumerate(line) if cell and n != at}
        found.rows.append(Row(name=line[at], details=details))
    return found


def is_heading(cell: str) -> bool:
    """Tell whether a cell is one of the words that commonly head a column."""
    return any(kind.fullmatch(_words(cell)) for kind in (_NAMES, _SUBJECTS, _ATTRIBUTES, _IDS))


def is_id(label: str) -> bool:
    return bool(_IDS.fullmatch(_words(label)))


def _words(cell: str) -> str:
    return " ".join(re.findall(r"[^\W_]+|#", comparable(cell[:100])))


def _filled(line: Line) -> int:
    return len(line) - line.count("")


def _shown(line: Line) -> str:
    text = ", ".join(filter(None, line))
    return text if len(text) <= 80 else f"{text[:79]}…"


def _start(lines: list[Line], hints: Hints) -> int:
    """Return the place of the header or the first row, below any titles."""
    places = [n for n, line in enumerate(lines) if line][:SAMPLE_ROWS]
    widest = max((_filled(lines[n]) for n in places), default=0)
    for n in places[:_MOST_TITLES]:
        line, is_set_apart = lines[n], n > places[0] and not lines[n - 1]
        is_full = _filled(line) * 2 > widest and not _is_field(line)
        is_known = hints.header is not False and any(_is_label(cell, hints) for cell in line)
        if widest > 1 and is_full and _filled(line) > 1:
            below = [lines[k] + [""] * len(line) for k in places if k > n]
            is_header = is_known or hints.header or labels_figures(line, below)
            return n if is_header or is_set_apart else 0
        if is_known and is_full:
            return n if is_set_apart or all(map(_is_title, filter(None, lines[:n]))) else 0
    return 0


def _is_field(line: Line) -> bool:
    cells = list(filter(None, line))
    return cells[0].startswith("# ") or (len(cells) == 2 and cells[0].endswith((":", "：")))


def _is_title(line: Line) -> bool:
    text = _shown(line)
    return bool(re.search(r"^#|[:：]|\S+ \S+ \S+ \S|[^\0-\u2e7f]{8}", text))


def _is_label(cell: str, hints: Hints) -> bool:
    given = {comparable(str(name)) for name in (*hints.columns, hints.name_column) if name}
    is_given = comparable(cell) in given and not cell.isdecimal()
    return bool(cell) and (is_heading(cell) or is_given or _is_topic(cell, hints.topic))


def _is_topic(cell: str, topic: str) -> bool:
    """Tell whether the topic has a cell's word in the plural, as "Stations" has "Station"."""
    word = _words(cell)
    plurals = {f"{word}s", f"{word}es", f"{word[:-1]}ies"}
    return len(word) > 2 and bool(plurals & set(re.findall(r"\w+", topic.casefold())))


def _has_header(grid: list[Line], hints: Hints, found: Understood) -> bool:
    if hints.header is not None:
        return hints.header
    top, below = grid[0], [line for line in grid[1:SAMPLE_ROWS] if line != grid[0]]
    recurring = {cell for n, cell in enumerate(top) if any(line[n] == cell for line in below)}
    if any(_is_label(cell, hints) for cell in set(top) - recurring):
        return True
    if sum(map(any, zip(*grid, strict=True))) == 1:
        return False  # If this is wrong, the table has one row too many, and has lost none.
    kinds = column_kinds(below, len(top))
    pairs = [(kind_of(cell), usual) for cell, usual in zip(top, kinds, strict=True)]
    has_address = any(map(is_web_address, top))
    if has_address or not below or any(own == usual in FIGURES for own, usual in pairs):
        return False
    has_index = not top[0] and kinds[0] == "number"  # as pandas writes it
    if has_index or labels_figures(top, below) or any(map(is_web_address, below[0])):
        return True
    if recurring - {""} or _filled(top) == 1:
        return False
    found.warnings.append(
        f"The line {_shown(top)!r} was taken for a header. If it is a row, say so with "
        "--no-header, or header: false."
    )
    return True


def _check_widths(lines: list[Line]) -> None:
    header, *body = lines
    if long := next((line for line in body if any(line[len(header) :])), None):
        raise UsageError(
            f"rows: the line {_shown(long)!r} has more fields than the header. Put a name that "
            "holds a comma in double quotes, or give each column a heading.",
            code="ragged_rows",
            line=_shown(long),
        )


def _labels(header: Line, width: int) -> list[str]:
    """Return a distinct label for each column."""
    labels: dict[str, None] = {}
    for n, label in zip_longest(range(1, width + 1), header, fillvalue=""):
        labels[f"{label} ({n})" if label in labels else str(label or f"column {n}")] = None
    return [*labels, *(f"column {n + 1}" for n in range(len(labels), width))]


def _name_column(header: Line, grid: list[Line], hints: Hints) -> int:
    columns = list(zip(*grid, strict=True))
    labels = header or [""] * len(columns)
    if hints.name_column is not None:
        return _chosen(str(hints.name_column), labels)
    is_named = [bool(_NAMES.fullmatch(w) or _SUBJECTS.fullmatch(w)) for w in map(_words, labels)]
    filled = [n for n, cells in enumerate(columns) if _filled(list(cells)) * 2 >= len(cells)]
    kinds = column_kinds(grid[:SAMPLE_ROWS], len(columns))
    texts = [n for n in filled if kinds[n] == "text" and not _holds_ids(labels[n], columns[n])]
    fit = texts or [n for n in filled if kinds[n] == "text"] or filled or [0]
    first, words = fit[0], {n: _words(labels[n]) for n in fit}
    # A column of names that was left empty is no reason to take the next one without asking.
    named = [n for n in (*sorted({*range(first)} - {*filled}), *fit) if is_named[n]]
    distinct = [n for n in fit if _is_distinct(columns[n])] or fit
    topical = [n for n in distinct if _is_topic(labels[n], hints.topic)]
    if first in distinct and (first in (*topical, *named) or not (topical or named)):
        return first
    if len(candidates := {*topical, *named[:1]}) == 1:
        likely = candidates.pop()
        is_plain = likely in topical or words.get(likely) in ("name", "title")
        if likely in distinct and (is_plain or _ATTRIBUTES.fullmatch(words[first])):
            return likely
    rivals = list(dict.fromkeys([first, *topical, *named, *distinct]))[:4]
    shown = ", ".join(repr(labels[n]) if labels[n] else str(n + 1) for n in rivals)
    raise UsageError(
        f"rows: it is not clear which column names the rows: {shown}. Choose one with "
        "--name-column, or name_column.",
        code="which_column",
        columns=shown,
    )


def _is_distinct(cells: tuple[str, ...]) -> bool:
    """Tell names, of which a few may be repeated by mistake, from the groups that they are in."""
    return len(set(cells)) * 3 >= len(cells) * 2


def _holds_ids(label: str, cells: tuple[str, ...]) -> bool:
    if is_id(label):
        return True
    is_code = re.compile(r"[A-Za-z]{0,4}[-_]?\d+\.?|[0-9a-f-]{16,}").fullmatch
    return not is_heading(label) and all(is_code(cell) for cell in cells if cell)


def _chosen(wanted: str, labels: Line) -> int:
    names = [comparable(label) for label in labels]
    if wanted.strip() and comparable(wanted) in names:
        return names.index(comparable(wanted))
    if re.fullmatch(r"\d{1,4}", wanted) and 0 < int(wanted) <= len(labels):
        return int(wanted) - 1
    headings = f"one of {_shown(labels)!r}, or " if any(labels) else ""
    raise UsageError(
        f"name_column: there is no column {wanted[:60]!r}. Give {headings}a number from 1 to "
        f"{len(labels)}.",
        code="no_such_column",
        name=wanted[:60],
    )


def _is_total(line: Line) -> bool:
    first, *rest = filter(None, line)
    return _words(first) in _TOTALS and bool(rest) and all(kind_of(c) != "text" for c in rest)
