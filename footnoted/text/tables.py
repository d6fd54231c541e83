"""The rows of a Markdown table, with each cell named by its column."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_LINE = re.compile(r"\S(?:.*\S)?")
_RULE = re.compile(r"[:| ]*-[-:| ]*")
_BETWEEN_CELLS = re.compile(r"(?<!\\)\|")


class Row(NamedTuple):
    start: int
    end: int
    cells: list[tuple[str, str]]  # pairs of a column's name, which may be empty, and a value


def rows(text: str, start: int, end: int, header: str = "") -> Iterator[Row]:
    """Yield the table's rows below its header. A later part of a table is given its `header`."""
    lines = [line.span() for line in _LINE.finditer(text, start, end)]
    above = header.splitlines()[-2:]
    if len(lines) > 1 and _RULE.fullmatch(text, *lines[1]):
        names, lines = _cells(text[slice(*lines[0])]), lines[2:]
    else:
        names = _cells(above[0]) if len(above) == 2 and _RULE.fullmatch(above[1]) else []
    for first, last in lines:
        values = _cells(text[first:last])
        yield Row(first, last, list(zip(names + [""] * len(values), values, strict=False)))


def _cells(line: str) -> list[str]:
    inner = re.sub(r"^\||(?<!\\)\|$", "", line.strip())
    return [cell.strip() for cell in _BETWEEN_CELLS.split(inner)]
