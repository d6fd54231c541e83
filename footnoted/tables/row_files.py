"""Read a list, a CSV or a workbook of rows into lines of cells."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from footnoted.documents import records
from footnoted.documents.content import Unreadable, one_line
from footnoted.documents.parse import decode, parse
from footnoted.documents.sheets import HIDDEN_ROW
from footnoted.models.columns import MAX_ROWS
from footnoted.tables.naming import LEGAL_FORM
from footnoted.tables.row_sheets import Line, is_heading
from footnoted.text.tables import cells_of

MAX_BYTES = 10_000_000
# Duplicates are merged, so a file may have more lines than a table has rows.
MAX_LINES = 10 * MAX_ROWS
MAX_FIELDS = 200

_DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_OFFICE = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")
_DOCUMENT = re.compile(r"\s*(?:%PDF-|<\?xml|<!doctype|<html|\{\s*\"|\[\s*[{\"])", re.IGNORECASE)
_BULLET = re.compile(r"(?:[-*+–—] |[•·‣◦▪●■] ?)(?:\[[ xX]\] )?")
_NUMBER = re.compile(r"[(（]?\d{1,5}(?:[)）、．] ?|\.(?: |(?=[^\W\d])))")
_RULE = re.compile(r"[-=*_:| ]*")
_WRAPPED = re.compile(r'\*\*(.+)\*\*|"([^"]+)"|“([^“”]+)”|<(https?://\S+)>')
_LINK = re.compile(r"\[([^\[\]]+)\]\((?:[^\s()]|\([^\s()]*\)){1,2000}+\)")
_FENCE = re.compile(r"^```.*\n?", re.MULTILINE)  # A list may be copied from a chat.
_FRONT_SHEET = re.compile(
    r"(?i)read ?me|cover|about|info|notes?|instructions|contents|说明|封面|目录"
)
_ASIDE = re.compile(r">|\[\^|Page (?:header|footer):")


@dataclass
class Sheet:
    form: str  # such as "a list"
    lines: list[Line]  # A blank line is an empty list.
    titles: list[str] = field(default_factory=list)  # lines that are plainly no rows
    warnings: list[str] = field(default_factory=list)


def read_sheet(name: str, data: bytes, content_type: str = "") -> Sheet:
    """Read a file of rows. Raises `Unreadable`."""
    if len(data) > MAX_BYTES:
        raise Unreadable(f"it is larger than {MAX_BYTES / 1e6:g} MB")
    if data.startswith(_OFFICE):
        return _office(parse(data).text)
    text = _FENCE.sub("", decode(data, content_type).replace("\u2028", "\n"))
    if text.count("\0") > 1 or _DOCUMENT.match(text):
        raise Unreadable(
            "it is not a list, a CSV or a workbook. For a row about it, give it as one row (--row)"
        )
    lines = _limited(text.split("\n"))
    if sum(line.lstrip().startswith("|") for line in lines) > 2:
        return Sheet("a table", _markdown_lines(lines))
    suffix = PurePosixPath(name).suffix.lower()
    if suffix in (".csv", ".tsv") or "csv" in content_type or _is_delimited(lines, suffix):
        return _delimited("\n".join(lines))
    return _list(lines)


def _limited(lines: Iterable[str]) -> list[str]:
    """Return the lines, with one blank line for each gap. A sheet's empty row is a gap too."""
    kept = [""]
    for line in lines:
        if line.strip(" \t,;"):
            kept.append(line)
        elif kept[-1]:
            kept.append("")
        if len(kept) > MAX_LINES:
            raise Unreadable(f"it has far more lines than a table's limit of {MAX_ROWS:,} rows")
    return kept[1:]


def _narrow(line: Line) -> Line:
    if any(line[MAX_FIELDS:]):
        raise Unreadable(f"it has more than {MAX_FIELDS} columns")
    return line[:MAX_FIELDS]


def _is_delimited(lines: list[str], suffix: str) -> bool:
    """Tell a CSV that is not called one from a list. A name has a space after its comma."""
    filled = [line.strip() for line in lines if line.strip()]
    # A word processor puts a tab after a list's bullet or number.
    if all(_marker(one_line(line)) for line in filled):
        return False
    marks = "\t" if suffix in (".txt", ".text", ".md") else r"\t|[,;](?=\S)"
    parted = [bool(re.search(marks, line)) for line in filled]
    return sum(parted) * 2 > len(parted) or (
        parted[0] and is_heading(re.split(marks, filled[0])[0])
    )


def _delimited(text: str) -> Sheet:
    delimiter, rows = records.csv_rows(text)
    lines = [_narrow(line) if any(line) else [] for line in rows]
    filled = [line for line in lines if line]
    parted = sum(len(line) > 1 for line in filled)
    # In a file of one column, nobody quotes "Acme, Inc.".
    is_spaced = bool(delimiter) and text.count(f"{delimiter} ") >= parted
    has_one_heading = filled and len(filled[0]) == 1 and is_heading(filled[0][0])
    are_firms = all(LEGAL_FORM.fullmatch(f" {cell}") for line in filled for cell in line[1:])
    if not delimiter or (is_spaced and (parted * 2 < len(filled) or has_one_heading or are_firms)):
        joined = [[f"{delimiter} ".join(line)] if line else [] for line in lines]
        return Sheet("one column", joined)
    return Sheet(f"columns parted by {_DELIMITERS[delimiter]}", lines)


def _list(typed: list[str]) -> Sheet:
    lines = ["" if _RULE.fullmatch(line) else line for line in map(one_line, typed)]
    is_title = [bool(re.match(r"#+ ", line)) or line.endswith((":", "：")) for line in lines]
    entries = [n for n, line in enumerate(lines) if line and not is_title[n]]
    marked = [n for n in entries if _marker(lines[n])]
    # "1. FC Köln" keeps its number among names that have none.
    is_numbered = sum(bool(_NUMBER.match(lines[n])) for n in entries) * 2 > len(entries)
    if len(marked) * 2 > len(entries) and entries[0] < marked[0] == entries[1]:
        is_title[entries[0]] = True
    names: list[Line] = []
    for line, is_left_out in zip(lines, is_title, strict=True):
        marker = _BULLET.match(line) or (_NUMBER.match(line) if is_numbered else None)
        name = _plain(line[marker.end() if marker else 0 :].rstrip(",;，；、 "))
        names.append([name] if name and not is_left_out else [])
    titles = [line for line, is_left_out in zip(lines, is_title, strict=True) if is_left_out]
    return Sheet("a list", names, list(filter(None, titles)))


def _marker(line: str) -> re.Match[str] | None:
    return _BULLET.match(line) or _NUMBER.match(line)


def _office(markdown: str) -> Sheet:
    _, *parts = re.split(r"(?m)^## Sheet: (.*)$", markdown)
    sheets = dict(zip(parts[::2], parts[1::2], strict=True))
    name = min(sheets, key=lambda each: bool(_FRONT_SHEET.fullmatch(each)), default="")
    lines = _limited(line for line in sheets.get(name, markdown).split("\n") if line)
    lines = [line for line in lines if not _ASIDE.match(line)]
    if not sheets:
        has_table = any(line.startswith("|") for line in lines)
        return Sheet("a table", _markdown_lines(lines)) if has_table else _list(lines)
    sheet = Sheet(f"the sheet {name!r}", _markdown_lines(lines, has_notes=True))
    if others := [repr(other) for other in sheets if other != name]:
        sheet.warnings.append(
            f"Rows were taken from the sheet {name!r}, and not from {', '.join(others[:5])}. "
            "To use another sheet, move it to the front."
        )
    return sheet


def _markdown_lines(lines: list[str], *, has_notes: bool = False) -> list[Line]:
    """Return the cells of tables. With `has_notes`, a line outside them is a line of one cell."""

    def cells() -> Iterator[Line]:
        for line in map(str.strip, lines):
            if line.startswith("|") and not _RULE.fullmatch(line):
                yield [_plain(cell.replace("\\|", "|")) for cell in _narrow(cells_of(line))]
            elif has_notes and not line.startswith("|"):
                yield [_plain(line.removeprefix("\\"))]

    return [line for line in cells() if any(line)]


def _plain(text: str) -> str:
    text = _LINK.sub(r"\1", one_line(text)).removesuffix(f" {HIDDEN_ROW}")
    return "".join(found.groups("")) if (found := _WRAPPED.fullmatch(text)) else text
