"""Reading a table from the store: its rows once its run has ended, and the passages they quote."""

from collections.abc import Iterable, Iterator

from footnoted.models.columns import TableSpec
from footnoted.models.evidence import Passage, locate
from footnoted.models.table import Cell, Table, TableRow, WhyEmpty
from footnoted.store import Store

_TEXTS_AT_ONCE = 10


def left_empty(row: TableRow, spec: TableSpec, why: WhyEmpty, reason: str) -> TableRow:
    """End a row with no value in any cell. A row that has ended stays as it is."""
    if row.has_ended:
        return row
    cells = {column.name: Cell(empty=why, reason=reason) for column in spec.columns}
    ending = {"status": "failed", "error": reason} if why == "failed" else {"status": "done"}
    return row.model_copy(update={"cells": cells, **ending})


def ended_table(store: Store, key: str, spec: TableSpec, why: WhyEmpty, reason: str) -> Table:
    """Return the table of a run that has stopped. `why` is for the rows that it did not end."""
    rows = [left_empty(row, spec, why, reason) for row in store.tables.rows(key)]
    return Table(row_heading=spec.row_heading, columns=spec.columns, rows=rows)


def passages_in_batches(store: Store, key: str, ids: Iterable[str]) -> Iterator[Passage]:
    """Load a few texts at a time, since each of 1,000 rows may quote a long document."""
    by_text: dict[str, list[str]] = {}
    for id in ids:
        by_text.setdefault(locate(id)[0], []).append(id)
    groups = list(by_text.values())
    for start in range(0, len(groups), _TEXTS_AT_ONCE):
        batch = groups[start : start + _TEXTS_AT_ONCE]
        yield from store.evidence.passages(key, (id for group in batch for id in group))
