"""What every format says of a cell: its value in words, its verdict, and what it rests on."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from footnoted.models.columns import Column
from footnoted.models.table import Cell, CellValue, Table, TableRow
from footnoted.models.verdicts import CitedQuote
from footnoted.render.kinds import equation
from footnoted.render.labels import Labels
from footnoted.render.messages import verdict_reason
from footnoted.render.phrases import read_book

_UNFINISHED = Cell()
# A list of names in a notice or a note gives this many, and counts the rest.
MOST_NAMED = 8


class Entry(NamedTuple):
    row: TableRow
    column: Column
    cell: Cell

    @property
    def name(self) -> str:
        return f"{self.row.name} · {self.column.name}"

    @property
    def text(self) -> str:
        """The value as a reader is shown it."""
        return "" if self.cell.value is None else self.cell.text or plain(self.cell.value)

    @property
    def verdict(self) -> str:
        """The verdict on the value or, if there is none, why not."""
        if self.cell.value is not None:
            return self.cell.verdict or "unconfirmed"
        return self.cell.empty or ("failed" if self.row.status == "failed" else "unfinished")

    @property
    def is_doubtful(self) -> bool:
        return self.verdict in ("unconfirmed", "contradicted")

    @property
    def is_disputed(self) -> bool:
        return self.verdict == "supported" and bool(self.cell.conflicting)

    @property
    def quotes(self) -> list[CitedQuote]:
        """The quotes that the value rests on, with those of a calculation's operands."""
        operands = (o.quote for step in self.cell.working for o in step.operands if o.quote)
        distinct: dict[tuple[str, str], CitedQuote] = {}
        for quote in (*self.cell.quotes, *operands):
            distinct.setdefault((quote.passage_id, quote.text), quote)
        return list(distinct.values())

    @property
    def citations(self) -> list[int]:
        return sorted({quote.citation for quote in self.quotes})

    @property
    def working(self) -> str:
        return "; ".join(map(equation, self.cell.working))


def entries_of(row: TableRow, table: Table) -> list[Entry]:
    return [Entry(row, column, row.cells.get(column.name, _UNFINISHED)) for column in table.columns]


def entries(table: Table) -> Iterator[Entry]:
    return (entry for row in table.rows for entry in entries_of(row, table))


def detail_names(table: Table) -> list[str]:
    return list(dict.fromkeys(name for row in table.rows for name in row.details))


def headings(first: str, columns: Sequence[str], others: Iterable[str]) -> list[str]:
    """Return a header in which no name repeats. It is never one of the columns that gives way."""
    taken = {name.casefold() for name in columns}

    def free(wanted: str) -> str:
        name, number = wanted, 1
        while name.casefold() in taken:
            number += 1
            name = f"{wanted} ({number})"
        taken.add(name.casefold())
        return name

    return [free(first), *columns, *map(free, others)]


def plain(value: CellValue | None) -> str:
    """Return a value as a program reads it. A number has no exponent and no needless zeros."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{Decimal(repr(value)).normalize():f}"
    if isinstance(value, list):
        return "; ".join(value)
    return "" if value is None else str(value)


def phrasebook() -> dict[str, dict[str, str]]:
    return read_book("footnoted.render.table", "phrases.yaml")


class TableLabels(Labels):
    """A report's labels, and a table's own."""

    def __call__(self, name: str, /, **values: object) -> str:
        if label := phrasebook().get(self.language, phrasebook()["en"]).get(name):
            return label.format(**values)
        return super().__call__(name, **values)

    def row_heading(self, table: Table) -> str:
        names = [column.name for column in table.columns]
        return headings(table.row_heading or self("row_heading"), names, [])[0]

    def verdict(self, entry: Entry) -> str:
        if entry.cell.value is None:
            return self(f"empty_{entry.verdict}")
        return self("disputed" if entry.is_disputed else entry.verdict)

    def reason(self, entry: Entry) -> str:
        error = entry.row.error if entry.verdict == "failed" else None
        return verdict_reason(entry.cell.reason or error or "", self.language)

    def some(self, names: Sequence[str]) -> list[str]:
        rest = len(names) - MOST_NAMED
        return [*names[:MOST_NAMED], *([self("more", count=rest)] if rest > 0 else [])]
