"""CSV as tables, and JSON Lines as records, each of which names its own fields."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

from footnoted.documents import grid, markup, sheets
from footnoted.documents.content import (
    MAX_TEXT_CHARACTERS,
    Content,
    Unreadable,
    check_text_size,
    one_line,
    paragraphs,
)

_JSON_LINES = re.compile(r'\s*+\{\s*+".*\}[ \t,]*+(?:\n\s*+\{|\s*+\Z)')
# Numbers stay as they were written, so that a quote can be found in the file.
_JSON = json.JSONDecoder(parse_float=str, parse_int=str, strict=False)
_SEPARATOR_LINE = re.compile(r"\s*sep=.\n")  # Excel's line that names the delimiter
_DELIMITERS = "\t;,|"
_END = "\ufdd0"  # a noncharacter, put after the last row
_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 50, 200_000
# A field's name is capped because it is repeated for each of its values.
_NAME_CHARACTERS = 200
_PROSE_CHARACTERS = 200  # a longer value gets a paragraph of its own
_LONGEST_CELL = 1000  # a row with a longer one would not fit in a passage

csv.field_size_limit(MAX_TEXT_CHARACTERS)


def is_json_lines(text: str) -> bool:
    return bool(_JSON_LINES.match(text))


def is_table(text: str) -> bool:
    """Tell whether undeclared text is CSV. The test is strict, so that prose with commas fails."""
    delimiter, width = _shape(text)
    rows = list(islice(_rows(text[:_SAMPLE_CHARACTERS], delimiter), _SAMPLE_ROWS))
    regular = len(rows) > 2 and width > 2 and all(len(row) == width for row in rows)
    spaced = f"{delimiter} " in text.lstrip().partition("\n")[0]
    return regular and not spaced and all(0 < len(name) < 40 for name in rows[0])


def read_json_lines(text: str) -> Content:
    """Read JSON Lines, or one JSON array of records. A line that is not JSON is kept as it is."""
    with suppress(ValueError, RecursionError):
        if text.lstrip().startswith("["):
            return _joined(_record(list(_fields("", value))) for value in _JSON.decode(text))

    def records() -> Iterator[str]:
        for line in filter(str.strip, text.split("\n")):
            try:
                yield _record(list(_fields("", _JSON.decode(line.rstrip(", \t")))))
            except (ValueError, RecursionError):
                yield one_line(line)

    return _joined(records())


def read_csv(text: str) -> Content:
    """Read CSV as tables, with the lines above them kept. A table of prose is read as records."""
    delimiter, rows = csv_rows(text)
    if not delimiter:
        return Content(paragraphs(_without_separator_line(text)))
    return _joined(chain.from_iterable(map(_blocks, sheets.sheet_parts(rows))))


def csv_rows(text: str) -> tuple[str, Iterator[list[str]]]:
    """Return the delimiter, which is empty if there is only one column, and the rows."""
    text = _without_separator_line(text)
    delimiter, width = _shape(text)
    rows = ([_cell(cell) for cell in row] for row in _closed_rows(text, delimiter))
    return delimiter * (width > 1), rows


def _without_separator_line(text: str) -> str:
    return _SEPARATOR_LINE.sub("", text, count=1) if _SEPARATOR_LINE.match(text) else text


def _blocks(part: str | sheets.Table) -> Iterator[str]:
    if isinstance(part, str):
        yield markup.paragraph(part)
        return
    longest = [max(map(len, row)) for row in part.body]
    prose = sum(length > _PROSE_CHARACTERS for length in longest)
    if prose * 10 > len(longest) or max(longest, default=0) > _LONGEST_CELL:
        yield from (_record(list(zip(part.header, row, strict=True))) for row in part.body)
    else:
        yield grid.formatted(part.header, part.body)


def _reader(text: str, delimiter: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=delimiter == ",")


def _closed_rows(text: str, delimiter: str) -> Iterator[list[str]]:
    """Yield the rows. A quotation mark that is never closed does not swallow the rest of them."""
    for row in _reader(f"{text}\n{_END}", delimiter):
        if not row or not row[-1].endswith(_END):
            yield row
        elif row != [_END]:
            rest = io.StringIO(row[-1].removesuffix(_END))
            first, *others = csv.reader(rest, delimiter=delimiter, quoting=csv.QUOTE_NONE)
            yield from ([*row[:-1], *first], *others)


def _cell(text: str) -> str:
    return grid.on_one_line(text.split("\n")) if "\n" in text else one_line(text)


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    return (row for row in _reader(text, delimiter) if "".join(row).strip())


def _shape(text: str) -> tuple[str, int]:
    """Return the delimiter that splits the most rows into equally many cells, and that number.

    `csv.Sniffer` is not used, as it is misled by a title above the header and by decimal commas.
    """
    shapes = []
    for delimiter in _DELIMITERS:
        rows = islice(_rows(text[:_SAMPLE_CHARACTERS], delimiter), _SAMPLE_ROWS)
        widths = Counter(len(row) for row in rows if len(row) > 1)
        shapes += [(count, width, delimiter) for width, count in widths.items()]
    _, width, delimiter = max(shapes, key=lambda shape: shape[:2], default=(0, 1, ","))
    return delimiter, width


def _fields(name: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _fields(f"{name} {key}".strip()[-_NAME_CHARACTERS:], inner)
    elif isinstance(value, list) and all(isinstance(inner, str) for inner in value):
        yield name, ", ".join(value)
    elif isinstance(value, list):
        for inner in value:
            yield from _fields(name, inner)
    elif value is not None:
        yield name, value if isinstance(value, str) else json.dumps(value)


def _record(fields: list[tuple[str, str]]) -> str:
    """Format a record as a small document if it has prose, and otherwise as one line."""
    title = ""
    short: list[str] = []
    prose: list[str] = []
    for name, value in ((one_line(name), value) for name, value in fields if value.strip()):
        if name.lower() == "title" and not title:
            title = one_line(value)
        elif name.lower() in ("text", "content", "body"):
            prose.append(paragraphs(value))
        else:
            field = f"{name}: {one_line(value)}" if name else one_line(value)
            (prose if len(value) > _PROSE_CHARACTERS else short).append(field)
    # The title stays in the line, because a line quoted without its heading would lose its subject.
    if title and not prose:
        return "; ".join([f"title: {title}", *short])
    return "\n\n".join(filter(None, [title and f"## {title}", "; ".join(short), *prose]))


def _joined(records: Iterator[str]) -> Content:
    kept, size = [], 0
    for record in filter(None, records):
        kept.append(record)
        check_text_size(size := size + len(record) + 2)
    if not kept:
        raise Unreadable("it has no records")
    return Content("\n\n".join(kept))
