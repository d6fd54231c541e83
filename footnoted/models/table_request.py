"""What a user asks for in a research table."""

from footnoted.models.columns import Column, Row
from footnoted.models.request import ResearchRequest


class TableRequest(ResearchRequest):
    """`query` is the table's topic."""

    rows: list[Row] = []
    columns: list[Column]
