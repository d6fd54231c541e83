"""A row's cells with no model: each is the best quoted phrase, or empty."""

from collections.abc import Sequence

from footnoted.evidence.quotable import quotes
from footnoted.models.columns import Column, Row
from footnoted.models.evidence import Passage
from footnoted.models.request import Job
from footnoted.models.table import Cell
from footnoted.models.verdicts import SourcedQuote
from footnoted.tables.naming import mentions
from footnoted.text.tokens import tokens


def extract_cells(job: Job, row: Row, passages: Sequence[Passage]) -> dict[str, Cell]:
    """Return a cell for each of the job's columns. `passages` come best first."""
    assert job.table
    return {column.name: _cell(row, column, passages) for column in job.table.columns}


def _cell(row: Row, column: Column, passages: Sequence[Passage]) -> Cell:
    asked = set(tokens(column.name))
    for passage in passages if column.type == "text" and not column.choices else ():
        for said in quotes(passage):
            is_about = row.source or mentions(row.name, said.text)
            if is_about and asked <= said.terms and said.text in passage.text:
                source = passage.source
                quote = SourcedQuote(
                    text=said.text, passage_id=passage.id, url=source.url, title=source.title
                )
                return Cell(
                    value=said.text,
                    text=said.text,
                    verdict="supported",
                    judge="rules",
                    quotes=[quote],
                    reason="Quoted from the source. No model read it.",
                )
    return Cell(empty="not_found", reason="No sentence names both the row and the column.")
