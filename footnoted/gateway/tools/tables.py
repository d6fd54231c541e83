"""The tools for tables."""

import json
from datetime import date
from typing import Annotated, Any

from pydantic import Field

from footnoted.gateway.table_progress import row_counts
from footnoted.gateway.tools import Dollars, Record, ToolGroup, Webhook
from footnoted.models.columns import MAX_ROWS
from footnoted.models.request import OnFault
from footnoted.models.table import Cell, TableRow

# A page ends early at this size, since a row may have 30 cells with several quotes each.
PAGE_CHARACTERS = 30_000
_MOST_WARNINGS = 10

Entries = list[str | dict[str, Any]]
Columns = Annotated[
    Entries | dict[str, Any],
    Field(
        description="The JSON Schema of a flat object, or a list of NAME:TYPE:DESCRIPTION. "
        "TYPE is text, number, integer, boolean, date or list. Name the period and the unit."
    ),
]
Rows = Annotated[
    Entries | str | None,
    Field(
        description="Names, or addresses of documents. Or the path of a list or a CSV, or of a "
        "folder whose files are the rows. With none, research finds them."
    ),
]


class TableTools(ToolGroup):
    async def start_table(
        self,
        topic: str,
        columns: Columns,
        rows: Rows = None,
        max_rows: Annotated[int | None, Field(description="The most rows to find (25).")] = None,
        name_column: Annotated[str | None, Field(description="A CSV's column of names.")] = None,
        header: Annotated[bool | None, Field(description="Whether a CSV has one.")] = None,
        row_heading: Annotated[str | None, Field(description="Such as Company.")] = None,
        row_field: Annotated[
            str | None, Field(description="The schema's property for the row's name.")
        ] = None,
        instructions: Annotated[str | None, Field(description="For every cell.")] = None,
        docs: Annotated[list[str] | None, Field(description="Folders, instead of the web.")] = None,
        sources: Annotated[
            list[str] | None, Field(description="Web addresses or files that must be read.")
        ] = None,
        only_domains: Annotated[list[str] | None, Field(description="Use no other site.")] = None,
        language: str | None = None,
        since: date | None = None,
        max_cost: Dollars = None,
        on_fault: Annotated[OnFault | None, Field(description="If a fault lasts.")] = None,
        webhook: Webhook = None,
    ) -> Record:
        """Start finding the same facts for each of up to 1,000 rows, and return the id at once.

        Each cell gets a typed value with a quote and a verdict, or is empty with the reason.
        """
        run = await self._client.table(
            topic,
            columns=columns,
            rows=rows,
            max_rows=max_rows,
            name_column=name_column,
            header=header,
            row_heading=row_heading,
            row_field=row_field,
            instructions=instructions,
            docs=docs,
            sources=sources,
            only_domains=only_domains,
            language=language,
            since=since,
            max_cost=max_cost,
            on_fault=on_fault,
            webhook=webhook,
        )
        assert run.job.table
        told = {"rows_read_as": run.job.table.rows_read_as, "warnings": run.job.warnings}
        return {"id": run.id} | {name: value for name, value in told.items() if value}

    async def get_table(
        self,
        id: str,
        offset: Annotated[int, Field(ge=0, le=MAX_ROWS, description="`next` of a page.")] = 0,
        limit: Annotated[int, Field(ge=1, le=100)] = 25,
        quotes: Annotated[bool, Field(description="Add each cell's quotes and working.")] = False,
    ) -> Record:
        """Return a page of a table's rows as they stand. `next` is null on the last page.

        Rely on a value only if its verdict is supported.
        """
        run = await self._client.get(id)
        report, table = await run.report(), await run.table()
        page, size = list[Record](), 0
        for row in table.rows[offset : offset + limit]:
            shown = _row(row, quotes=quotes)
            size += len(json.dumps(shown, ensure_ascii=False))
            if page and size > PAGE_CHARACTERS:
                break
            page.append(shown)
        end = offset + len(page)
        return {
            "status": report.status.name.lower(),
            "counts": await row_counts(self._client, run),
            "warnings": report.metadata.warnings[:_MOST_WARNINGS],
            "columns": [column.model_dump(exclude_defaults=True) for column in table.columns],
            "rows": page,
            "next": end if end < len(table.rows) else None,
        }


def _row(row: TableRow, *, quotes: bool) -> Record:
    about = row.model_dump(include={"number", "name", "status", "error"}, exclude_none=True)
    return about | {"cells": {name: _cell(cell, quotes=quotes) for name, cell in row.cells.items()}}


def _cell(cell: Cell, *, quotes: bool) -> Record:
    shown = {"unit", "bound", "verdict", "empty"}
    shown |= set() if cell.verdict == "supported" else {"reason"}
    shown |= {"quotes", "conflicting", "working"} if quotes else set()
    fields = cell.model_dump(mode="json", include=shown, exclude_defaults=True)
    return {"value": cell.value, **fields}
