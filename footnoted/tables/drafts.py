"""How a row's draft ends, and what its empty cells then say."""

from footnoted.models.columns import Column
from footnoted.models.request import Job
from footnoted.models.research import Lookup
from footnoted.models.row_steps import OpenCell, RowDraft, WhyStopped
from footnoted.models.table import Cell, TableRow
from footnoted.tables.reasons import said
from footnoted.tables.values import with_bound


def columns_of(job: Job) -> dict[str, Column]:
    assert job.table
    return {column.name: column for column in job.table.columns}


def untouched(job: Job) -> RowDraft:
    return RowDraft(open=dict.fromkeys(columns_of(job), OpenCell()))


def turns_left(job: Job, draft: RowDraft) -> int:
    assert job.table
    return job.table.turns - draft.turn


def within_turns(draft: RowDraft, job: Job) -> RowDraft:
    """Close the open cells, if they wait for a turn that the row does not have."""
    return draft.but(open={}) if draft.next == "read" and turns_left(job, draft) <= 0 else draft


def with_extracted(draft: RowDraft, cells: dict[str, Cell]) -> RowDraft:
    """Fill in the rest with no model, which has nothing to ask of a further turn."""
    kept = {
        name: cell
        for name, cell in draft.cells.items()
        if cell.value is not None or cell.empty == "not_applicable"
    }
    return draft.but(cells=cells | kept, open={}, readings=[], lookup=Lookup())


def ended(
    job: Job,
    row: TableRow,
    draft: RowDraft,
    why: WhyStopped | None = None,
    failure: str | None = None,
) -> TableRow:
    """Return the row with all its cells. `why` is what stopped it, if it had more to do."""
    language = job.language
    waiting = {*draft.open, *(name for each in draft.readings for name in each.columns)}
    unsearched = draft.search_problem and said(
        "search_failed", language, problem=draft.search_problem
    )
    cells = {}
    for name, column in columns_of(job).items():
        cell = draft.cells.get(name, Cell(empty="not_found", reason=said("nothing_read", language)))
        if why and name in waiting and cell.value is None:
            cell = Cell(empty=why, reason=said(why, language, failure=failure))
        elif unsearched and cell.empty == "not_found":
            cell = Cell(empty="failed", reason=unsearched)
        cells[name] = with_bound(cell, column)
    if unsearched and all(cell.empty == "failed" for cell in cells.values()):
        failure = failure or unsearched
    outcome = {"status": "failed" if failure else "done", "error": failure, "cells": cells}
    skipped = list(dict.fromkeys(draft.skipped))
    return row.model_copy(update=outcome | {"queries": draft.queries, "skipped": skipped})
