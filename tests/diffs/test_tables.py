"""Comparing tables by code alone."""

from datetime import UTC, datetime

from footnoted.evidence.passages import split
from footnoted.models.columns import Column, TableSpec
from footnoted.models.state import RunState
from footnoted.models.table import Cell, Table, TableRow
from footnoted.models.verdicts import SourcedQuote
from footnoted.render.diff import assemble_diff
from footnoted.render.table.result import assemble_table, quoted_ids
from tests.support.stored_runs import changes_in, open_run, page, quote_in

COLUMNS = [Column(name="Staff", type="integer"), Column(name="Chief")]


def store_table(store, id, rows, columns=COLUMNS, unquoted=""):
    """Each row has a page of its own. A cell is a value with its sentence, or why it is empty."""
    pages, filled = [], []
    for number, (name, told) in enumerate(rows.items(), 1):
        text = " ".join(
            ["Notes.", *(cell[1] for cell in told if isinstance(cell, tuple)), unquoted]
        )
        pages.append(own := page(text, name.strip().lower()))
        cells = {c.name: cell_of(each, own) for c, each in zip(columns, told, strict=True)}
        filled.append(TableRow(number=number, name=name, status="done", cells=cells))
    job = open_run(store, id, pages, table=TableSpec(columns=columns))
    table, state = Table(columns=columns, rows=filled), RunState(job=job, started=datetime.now(UTC))
    passages = store.evidence.passages(job.key, quoted_ids(table))
    store.runs.finish(job.key, assemble_table(store.runs.report(job.key), state, table, passages))
    return job


def cell_of(told, document):
    if isinstance(told, str):
        return Cell(empty=told)
    value, sentence = told
    quote = SourcedQuote(**dict(quote_in(split(document), sentence)), url=document.source.url)
    return Cell(value=value, text=str(value), verdict="supported", quotes=[quote])


def staff(count):
    return count, f"The mill employs {count} people."


def chief(name):
    return name, f"Its chief executive is {name}."


def test_cells_are_paired_by_row_and_column_and_compared_by_value(store, by_code):
    old = {
        "Orrin": [staff(410), chief("Ada Lind")],
        "Tolle": [staff(90), chief("Per Moe")],
        "Vinje": [staff(12), chief("Dr Eva Dahl")],
        "Dropped": [staff(5), chief("Jon Ek")],
    }
    new = {
        "Added": [chief("Liv Aas"), staff(7), "not_found"],
        "vinje ": [chief("Eva Dahl"), (12.0, "Twelve people work at the mill."), "not_found"],
        "Tolle": [chief("Ola Rud"), staff(90), "not_found"],
        "Orrin": [chief("Ada Lind"), staff(455), "not_found"],
    }
    columns = [Column(name="chief"), COLUMNS[0], Column(name="Sales")]
    earlier, later = store_table(store, "old", old), store_table(store, "new", new, columns)
    diff = by_code(earlier, later)

    assert changes_in(diff) == [("changed", "410", "455"), ("changed", "Per Moe", "Ola Rud")]
    assert [(c.row, c.column) for c in diff.changes] == [("Orrin", "Staff"), ("Tolle", "chief")]
    assert (diff.new_rows, diff.dropped_rows, diff.new_columns) == (
        ["Added"],
        ["Dropped"],
        ["Sales"],
    )
    assert (diff.unchanged, diff.unseen) == (4, [])
    state = RunState(job=later, started=datetime.now(UTC))
    text = assemble_diff(store.runs.report(later.key), state, diff).result
    assert "- **410 → 455**: Orrin — Staff\n  - Before: “The mill employs 410 people.” [1]" in text
    assert "- New rows: Added\n- Dropped rows: Dropped\n- New columns: Sales\n" in text
    itself = by_code(later, later)
    assert (itself.has_changes, itself.unchanged) == (False, 8)


def test_an_empty_cell_is_a_change_only_if_the_sources_have_changed(store, by_code):
    full = store_table(store, "old", {"Orrin": [staff(410), chief("Ada Lind")]})

    def emptied(*cells, unquoted=""):
        return store_table(store, "new", {"Orrin": cells}, unquoted=unquoted)

    for cells, names in ((("budget", chief("Ada Lind")), ["Staff"]), (("failed",) * 2, [None])):
        for diff in (by_code(full, emptied(*cells)), by_code(emptied(*cells), full)):
            assert (diff.has_changes, [a.column for a in diff.not_compared]) == (False, names)
    cells = ("not_found", chief("Ada Lind"))
    assert changes_in(by_code(full, emptied(*cells))) == [("unsupported", "Orrin — Staff: 410")]
    assert changes_in(by_code(emptied(*cells), full)) == [("new", "Orrin — Staff: 410")]
    missed = by_code(full, emptied(*cells, unquoted=staff(410)[1]))
    assert (missed.has_changes, missed.left_out[0].column) == (False, "Staff")
    grown = by_code(full, emptied(*cells, unquoted=staff(455)[1]))
    assert changes_in(grown) == [("changed", "410", "455")]
