"""A table's state, and the messages with which its workflow keeps its record."""

from typing import Any

from footnoted.models.base import Model
from footnoted.models.request import Job
from footnoted.models.state import RunState
from footnoted.models.usage import Allowance, Call


class TableState(RunState):
    """Its size does not grow with the rows: `calls` holds their sum, and the events have each."""

    rows: int | None = None  # how many the table has, once that is known
    begun: int = 0  # Rows are begun in order, so this is also the number of the latest.
    # Under a budget, rows run side by side only while each can be given this much.
    enough: Allowance = Allowance()
    failing: int = 0  # at how many rows in succession the model has failed, though it is up


class BareTable(Model):
    """A request for a table, as typed into Temporal's CLI or UI."""

    fields: dict[str, Any]
    id: str
    key: str


class Tally(Model):
    """What the store knows of a table."""

    rows: int
    spent: Call  # the sum of all its calls
    enough: Allowance  # for one row that takes all its turns


class FailedRow(Model):
    """A row whose workflow ended without storing it."""

    job: Job
    number: int
    error: str
