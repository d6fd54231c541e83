"""The rows of a Markdown table, with each cell named by its column."""

import re
from collections import Counter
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
        names, lines = cells_of(text[slice(*lines[0])]), lines[2:]
    else:
        names = cells_of(above[0]) if len(above) == 2 and _RULE.fullmatch(above[1]) else []
    grid = [cells_of(text[first:last]) for first, last in lines]
    labels, group = Counter(values[0] for values in grid), ""
    for (first, last), values in zip(lines, grid, strict=True):
        # A row with only a label heads a group. Nothing marks a group's end, so it is named only
        # where a label recurs, as "Net income" does under "Earnings per share".
        if values[1:] and not any(values[1:]):
            group = values[0].rstrip(":：")
        elif group and values[0] and labels[values[0]] > 1:
            values[0] = f"{group} › {values[0]}"
        yield Row(first, last, list(zip(names + [""] * len(values), values, strict=False)))


def cells_of(line: str) -> list[str]:
    inner = re.sub(r"^\||(?<!\\)\|$", "", line.strip())
    return [cell.strip() for cell in _BETWEEN_CELLS.split(inner)]
