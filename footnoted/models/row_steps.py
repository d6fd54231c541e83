"""The input and the result of the child workflow that fills in a row, and those of its steps."""

from typing import Literal

from footnoted.models.base import Model
from footnoted.models.caveat import Caveat
from footnoted.models.control import PauseState
from footnoted.models.evidence import FileCounts, Skipped
from footnoted.models.research import Lookup
from footnoted.models.steps import Step, Wait
from footnoted.models.table import Cell
from footnoted.models.usage import Call
from footnoted.models.verification import CandidateClaim

RowTask = Literal["read", "fill", "judge"]
WhyStopped = Literal["budget", "finished_early", "failed"]


class RowStep(Step):
    number: int  # the row's, which is in the store
    hold: PauseState = PauseState()  # the run's pause state when the child workflow starts


class RowResult(Model):
    """The row itself is in the store by now, and has ended."""

    failure: str | None = None
    # This is a fault of the model, the search or the settings, which would fail any other row too.
    fault: PauseState | None = None
    files: FileCounts | None = None
    calls: list[Call] = []
    caveats: list[Caveat] = []


class CellsStep(Step):
    number: int
    draft: str | None = None  # the `RowDraft` in the store; None before the first step


class EndRowStep(CellsStep):
    why: WhyStopped
    failure: str | None = None


class RowProgress(Model):
    next: RowTask | None = None  # None once the row has ended
    draft: str | None = None
    failure: str | None = None
    files: FileCounts | None = None
    waits: list[Wait] = []
    caveats: list[Caveat] = []


class OpenCell(Model):
    """What the next turn needs to know of a cell that is not settled."""

    remark: str = ""  # why its last answer did not stand
    words: list[str] = []  # to look for
    passage_ids: list[str] = []  # read already, and to be shown again
    has_failed_check: bool = False


class ColumnsReading(Model):
    """The columns that one call fills in, and what it is shown for them."""

    columns: list[str]
    passage_ids: list[str]  # the most wanted first


class RowDraft(Model):
    """A row while it is being filled in. It is kept in the store. Columns go by their names."""

    turn: int = 0
    cells: dict[str, Cell] = {}  # the last answer for each column that has had one
    open: dict[str, OpenCell] = {}  # the columns to ask about in the next turn
    readings: list[ColumnsReading] = []  # those that this turn has yet to fill in
    claims: dict[str, CandidateClaim] = {}  # the cells that wait for a verdict
    retried: list[str] = []  # the columns that have had their try after a failed check
    lookup: Lookup = Lookup()
    urls: list[str] = []  # the documents at hand, the most relevant first
    strangers: list[str] = []  # the URLs of documents that never name the row
    seen: dict[str, list[str]] = {}  # the passages shown for each column
    queries: list[str] = []
    skipped: list[Skipped] = []
    search_problem: str = ""  # why some of its searches got no answer

    @property
    def next(self) -> RowTask | None:
        if self.readings:
            return "fill"
        return "judge" if self.claims else "read" if self.open else None

    def but(self, **changes: object) -> "RowDraft":
        return self.model_copy(update=changes)
