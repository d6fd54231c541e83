"""A research table, as it is stored while it fills in and as its result gives it."""

from typing import Literal

from footnoted.models.base import Model
from footnoted.models.columns import Column, Row
from footnoted.models.evidence import Skipped
from footnoted.models.verdicts import CitedWorking, SourcedQuote
from footnoted.models.verification import JudgeName, Verdict

CellValue = bool | int | float | str | list[str]  # A date is an ISO string.
WhyEmpty = Literal["not_found", "not_applicable", "unquoted", "budget", "finished_early", "failed"]
# "Over" stands for both "more than" and "at least", so its sign must be true of both.
BOUND_SIGNS = {"about": "≈", "over": "≥", "under": "≤"}
RowStatus = Literal["waiting", "running", "done", "failed"]


class Cell(Model):
    """It has a value, a verdict and a quote, or else `empty` and `reason` say why it has none."""

    value: CellValue | None = None  # of the column's type, and in its unit if it names one
    text: str = ""  # the value as a reader is shown it
    unit: str = ""
    bound: Literal["about", "over", "under"] | None = None  # if the source gives no exact figure
    verdict: Verdict | None = None
    confidence: float | None = None
    judge: JudgeName | None = None
    kind: Literal["fact", "calculation"] = "fact"
    quotes: list[SourcedQuote] = []  # the supporting ones, with those of a calculation's operands
    conflicting: list[SourcedQuote] = []
    working: list[CitedWorking] = []
    empty: WhyEmpty | None = None
    reason: str = ""  # for the verdict, or for the cell's being empty


class TableRow(Row):
    number: int  # from 1
    status: RowStatus = "waiting"
    cells: dict[str, Cell] = {}  # by column name. A row that has ended has all of them.
    error: str | None = None
    queries: list[str] = []
    skipped: list[Skipped] = []

    @property
    def has_ended(self) -> bool:
        return self.status in ("done", "failed")

    @property
    def agent_id(self) -> str:
        return f"row-{self.number}"


class Table(Model):
    row_heading: str = ""
    columns: list[Column]
    rows: list[TableRow]

    @property
    def has_values(self) -> bool:
        return any(cell.value is not None for row in self.rows for cell in row.cells.values())
