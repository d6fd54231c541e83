"""A research table on a terminal: as a grid if it fits, and otherwise one row under another."""

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.padding import Padding
from rich.table import Column
from rich.table import Table as Grid
from rich.text import Text

from footnoted.cli.terminal import one_line
from footnoted.models.table import Table
from footnoted.render.table.cells import Entry, TableLabels, entries_of
from footnoted.render.table.text import cites, empty_sign

# A column may be wrapped down to this width. Any narrower, and a grid is hard to read.
_NARROWEST, _GAP = 16, 3


def print_table(console: Console, table: Table, language: str | None) -> None:
    label = TableLabels(language)
    names = [label.row_heading(table), *(column.name for column in table.columns)]
    head = [Text(one_line(name)) for name in names]
    rows = [
        [Text(one_line(row.name), "bold"), *(_cell(e, label) for e in entries_of(row, table))]
        for row in table.rows
    ]
    widths = [max(cell_len(text.plain) for text in own) for own in zip(head, *rows, strict=True)]
    if sum(min(width, _NARROWEST) + _GAP for width in widths) - _GAP > console.width:
        for name, *cells in rows:
            record = Grid.grid(Column(overflow="fold"), Column(overflow="fold"), padding=(0, 2))
            for heading, cell in zip(head[1:], cells, strict=True):
                record.add_row(heading, cell)
            console.print(name, Padding(record, (0, 0, 1, 2), expand=False))
        return
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading, column in zip(head, [None, *table.columns], strict=True):
        is_figure = column and column.type in ("number", "integer")
        grid.add_column(heading, justify="right" if is_figure else "left", overflow="fold")
    for row in rows:
        grid.add_row(*row)
    console.print(grid, "")


def _cell(entry: Entry, label: TableLabels) -> Text:
    if entry.cell.value is None:
        return Text(empty_sign(entry), "dim")
    text = Text(one_line(entry.text))
    if entry.citations:
        text.append(f" {cites(entry.citations)}", "dim")
    if entry.is_doubtful or entry.is_disputed:
        text.append(f" (⚠ {label.verdict(entry)})", "bold yellow")
    return text
