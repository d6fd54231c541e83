"""Fill in a research table from a program, and get its rows as records or as instances."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar, overload

from pydantic import BaseModel

from footnoted.client.api import ResearchClient, blocking
from footnoted.client.backend import log
from footnoted.errors import Conflict, UsageError
from footnoted.models.columns import Column, Row
from footnoted.models.report import Report
from footnoted.models.table import Cell, Table
from footnoted.settings import Settings
from footnoted.tables.records import Instances, Record, record, without_partial_dates

T = TypeVar("T")
M = TypeVar("M", bound=BaseModel)

Place = str | os.PathLike[str]
Rows = Place | Iterable[Place | Row | Mapping[str, Any]] | None
PlainColumns = Sequence[str | Column | Mapping[str, Any]] | Mapping[str, Any]


class TableResult(list[T]):
    """A table's rows in order, with the evidence behind them."""

    def __init__(
        self, rows: Iterable[T], report: Report, table: Table, refused: Sequence[str] = ()
    ) -> None:
        super().__init__(rows)
        self.report = report
        self.table = table
        # Each row's cells by column name, with their quotes and verdicts. Sorting leaves them be.
        self.cells: list[dict[str, Cell]] = [row.cells for row in table.rows]
        self.refused = list(refused)  # a line for each value that the model did not take


@overload
def table(
    topic: str,
    *,
    columns: type[M],
    rows: Rows = None,
    row_field: str | None = None,
    settings: Settings | None = None,
    worker: bool | None = None,
    **options: Any,
) -> TableResult[M]: ...
@overload
def table(
    topic: str,
    *,
    columns: PlainColumns,
    rows: Rows = None,
    row_field: str | None = None,
    settings: Settings | None = None,
    worker: bool | None = None,
    **options: Any,
) -> TableResult[Record]: ...
def table(
    topic: str,
    *,
    columns: type[BaseModel] | PlainColumns,
    rows: Rows = None,
    row_field: str | None = None,
    settings: Settings | None = None,
    worker: bool | None = None,
    **options: Any,
) -> TableResult[Any]:
    """Fill in a table and wait for it. The options are those of `ResearchClient.table`.

    It gives instances of a pydantic model, or else dicts. An empty or unsupported cell is None,
    even in a required field.
    """

    async def fill() -> TableResult[Any]:
        async with ResearchClient.connect(settings, worker=worker) as client:
            run = await client.table(
                topic, rows=rows, columns=columns, row_field=row_field, **options
            )
            report = await run.result()
        if isinstance(columns, type):
            return table_result(report, columns, row_field=row_field)
        return _records(report, run.job.table.row_field if run.job.table else None)

    return blocking(fill())


@overload
def table_result(
    report: Report, model: type[M], *, row_field: str | None = None
) -> TableResult[M]: ...
@overload
def table_result(
    report: Report, model: None = None, *, row_field: str | None = None
) -> TableResult[Record]: ...
def table_result(
    report: Report, model: type[BaseModel] | None = None, *, row_field: str | None = None
) -> TableResult[Any]:
    """Return what `table` does, from the report of a table that was filled in earlier."""
    from footnoted.tables.given_columns import given_columns, name_field

    filled = _table_of(report)
    if model is None:
        return _records(report, row_field or name_field(filled.columns))
    columns, row_field = given_columns(model, row_field)
    known = {column.name for column in filled.columns}
    if missing := [column.name for column in columns if column.name not in known]:
        raise UsageError(
            f"The table has no column {missing[0]!r}. If that field is for the row's name, "
            "say so with row_field."
        )
    wanted = filled.model_copy(update={"columns": columns})
    instances, rows, refused = Instances(model), [], []
    for row in filled.rows:
        values, partial = without_partial_dates(wanted, record(wanted, row, row_field))
        instance, refusals = instances.of(values)
        refusals += [f"{name}: {row.cells[name].value!r}: it names no day" for name in partial]
        rows.append(instance)
        refused += [f"{row.name}: {refusal}" for refusal in refusals]
    if refused:
        log.warning(
            "Values that %s refused: %d, such as %s", model.__name__, len(refused), refused[0]
        )
    return TableResult(rows, report, filled, refused)


def _records(report: Report, row_field: str | None) -> TableResult[Record]:
    filled = _table_of(report)
    return TableResult((record(filled, row, row_field) for row in filled.rows), report, filled)


def _table_of(report: Report) -> Table:
    if report.metadata.table is None:
        raise Conflict(f"The report of {report.task_id} has no table.")
    return report.metadata.table
