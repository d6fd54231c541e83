"""The input and the result of the child workflow that fills in a row, and those of its steps."""

from footnoted.models.base import Model
from footnoted.models.caveat import Caveat
from footnoted.models.control import PauseState
from footnoted.models.evidence import FileCounts
from footnoted.models.steps import Step
from footnoted.models.usage import Call


class RowStep(Step):
    number: int  # the row's, which is in the store
    hold: PauseState = PauseState()  # the run's pause state when the child workflow starts


class RowResult(Model):
    """The row itself is in the store by now, and has ended."""

    failure: str | None = None
    files: FileCounts | None = None
    calls: list[Call] = []
    caveats: list[Caveat] = []
