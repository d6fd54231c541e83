"""What changed between two runs."""

from typing import Literal

from footnoted.models.base import Model
from footnoted.models.verdicts import SourcedQuote


class RunName(Model):
    id: str
    key: str  # This names that very run, even after its id has been used again.


class Compared(Model):
    old: RunName
    new: RunName


class Statement(Model):
    """A claim or a cell of one run. Its quotes are in that run's passages."""

    claim: str
    value: str = ""  # in a change, the figure, name or words that differ
    quotes: list[SourcedQuote] = []


class ClaimChange(Model):
    kind: Literal["new", "changed", "unsupported"]
    old: Statement | None = None
    new: Statement | None = None
    row: str | None = None
    column: str | None = None
    reason: str = ""


class SourceChange(Model):
    kind: Literal["changed", "vanished", "retracted"]
    url: str
    title: str = ""
    reason: str = ""


class Diff(Compared):
    changes: list[ClaimChange] = []
    sources: list[SourceChange] = []
    unchanged: int = 0  # how many claims or cells both runs hold
