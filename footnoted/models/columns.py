"""What a research table asks: its columns and its rows."""

from typing import Literal

from pydantic import Field

from footnoted.models.base import Model

MAX_ROWS = 1_000
MAX_COLUMNS = 30
MAX_NAME_CHARACTERS = 300  # of a row, which may be a paper's title
MAX_COLUMN_CHARACTERS = 100
COLUMNS_PER_READING = 3  # This many columns get what a researcher reads in one turn.

ColumnType = Literal["text", "number", "integer", "boolean", "date", "list"]


class Column(Model):
    name: str
    type: ColumnType = "text"
    description: str = ""  # what exactly is wanted, such as the period and the unit
    choices: list[str] = []  # If there are any, a text or a list's item is one of them.


class Row(Model):
    """One subject of a table."""

    name: str
    details: dict[str, str] = {}  # the other fields of its line in a CSV
    # A row with a source is about that one document, and nothing else is read for it. It is a web
    # address, an absolute path or `upload:ID`.
    source: str | None = None


class TableSpec(Model):
    """A job's table. The rows are in the store, since a job travels in every step's input."""

    columns: list[Column]
    row_heading: str = ""  # what the rows are, such as "Company"
    rows_read_as: str = ""  # how a file of rows was understood, for whoever gave it
    # The caller's schema has this field for a row's name. It is not a column.
    row_field: str | None = None
    finds_rows: bool = False  # No rows were given, so research has to find them.
    max_rows: int = Field(25, ge=1, le=MAX_ROWS)  # the most that research may find
    turns: int = Field(3, ge=1)  # the most turns of reading that a row takes
    # After this many rows the workflow continues as new, which keeps its history short.
    rows_per_history: int = Field(100, ge=1)
