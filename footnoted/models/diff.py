"""What changed between two runs."""

from typing import Literal

from pydantic import computed_field

from footnoted.models.base import Model
from footnoted.models.verdicts import SourcedQuote

SourceCause = Literal[
    "quoted_part", "other_part", "retracted", "not_found", "deleted", "unreadable", "not_seen"
]
ClaimCause = Literal[
    "",
    "old_source_only",
    "new_source_only",
    "not_stated",
    "source_gone",
    "source_retracted",
    "source_unseen",
    "not_researched",
]


class RunName(Model):
    id: str
    key: str  # This names that very run, even after its id has been used again.


class Compared(Model):
    old: RunName
    new: RunName


class Statement(Model):
    """A claim or a cell of one run. Its quotes are in that run's passages, and in the diff's."""

    claim: str
    value: str = ""  # in a change, the figure, name or words that differ
    quotes: list[SourcedQuote] = []


class ClaimChange(Model):
    kind: Literal["new", "changed", "unsupported"]
    old: Statement | None = None
    new: Statement | None = None
    row: str | None = None
    column: str | None = None
    cause: ClaimCause = ""
    reason: str = ""  # the cause, in English


class Aside(Model):
    """A claim or a cell that only one run has, though nothing shows that the facts changed."""

    claim: str
    row: str | None = None
    column: str | None = None  # A row without one stands for all of its cells.
    cause: ClaimCause = ""


class SourceChange(Model):
    kind: Literal["changed", "vanished", "retracted"]
    url: str
    title: str = ""
    cause: SourceCause = "other_part"
    detail: str = ""  # why it could not be read, such as "HTTP 404"
    reason: str = ""  # the cause and the detail, in English

    @property
    def is_gone(self) -> bool:
        return self.cause in ("not_found", "deleted")


class Diff(Compared):
    changes: list[ClaimChange] = []
    sources: list[SourceChange] = []
    unchanged: int = 0  # how many claims or cells both runs hold
    passages: list[SourcedQuote] = []  # for a watch's check, new relevant text in the sources
    new_rows: list[str] = []
    dropped_rows: list[str] = []
    new_columns: list[str] = []
    dropped_columns: list[str] = []
    left_out: list[Aside] = []  # The new run's sources still state these.
    already_stated: list[Aside] = []  # The old run's sources stated these too.
    not_compared: list[Aside] = []
    unseen: list[SourceChange] = []  # The new run did not read these, and they may still be there.
    # This many claims, of either run, were compared only by their figures, names and negations.
    without_model: int = 0

    @computed_field  # type: ignore[prop-decorator]
    @property
    def has_changes(self) -> bool:
        """A source that was edited is no change in itself, since it may say what it said before."""
        lost = [source for source in self.sources if source.kind != "changed"]
        shape = (self.new_rows, self.dropped_rows, self.new_columns, self.dropped_columns)
        return bool(self.changes or self.passages or lost or any(shape))

    @property
    def quotes(self) -> list[SourcedQuote]:
        sides = (side for change in self.changes for side in (change.old, change.new) if side)
        return [*(quote for side in sides for quote in side.quotes), *self.passages]

    @property
    def passage_ids(self) -> list[str]:
        return list(dict.fromkeys(quote.passage_id for quote in self.quotes))
