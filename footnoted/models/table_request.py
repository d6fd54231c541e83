"""What a user asks for in a research table."""

from pydantic import Field

from footnoted.models.columns import MAX_COLUMN_CHARACTERS, MAX_ROWS, Column, Row
from footnoted.models.request import ResearchRequest


class TableRequest(ResearchRequest):
    """`query` is the table's topic."""

    columns: list[Column]
    rows: list[Row] = []
    # Each is a list or a sheet of further rows: a path, a web address, `upload:ID`, or its text.
    row_lists: list[str] = []
    name_column: str | int | None = None  # the heading or number of the column that names a row
    header: bool | None = None  # whether a list's first line is a header. None: judge by it.
    row_heading: str | None = Field(None, max_length=MAX_COLUMN_CHARACTERS)
    row_field: str | None = Field(None, max_length=MAX_COLUMN_CHARACTERS)
    max_rows: int | None = Field(None, ge=1, le=MAX_ROWS)
