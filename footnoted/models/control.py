"""How people steer a run: pausing it, and reviewing its plan."""

import re
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict

from footnoted.models.base import Model
from footnoted.models.plan import Plan
from footnoted.models.report import Status

MAX_SUBTASKS = 12  # in a plan that a person edits
_SPACE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff\ufeff]+")


def _one_line(value: object) -> object:
    return _SPACE.sub(" ", value).strip() if isinstance(value, str) else value


Line = Annotated[str, BeforeValidator(_one_line)]


class PauseState(Model):
    """Whether a run is paused, and why.

    `resumes` counts the run's resumes, so that a fault from before the latest one can be ignored.
    """

    reason: str | None = None  # None while the run may work
    coded: dict[str, Any] = {}  # a fault's code and values
    resumes: int = 0
    finish: bool = False  # The run was told to end with what it has.


class RunStatus(Model):
    """The answer to the workflow's `status` query."""

    status: Status
    step: str
    progress: float = 0  # from 0 to 1
    round: int = 1
    pause_reason: str | None = None


class PlanReviewTurn(Model):
    role: Literal["user", "assistant"]
    message: str
    timestamp: datetime


class PlanReview(Model):
    status: Literal["reviewing", "approved"] = "reviewing"
    round: int = 1  # Feedback in words begins a new round, and a direct edit does not.
    version: int = 1
    max_subtasks: int = MAX_SUBTASKS  # the most that an edit may list
    query: str
    current_plan: str  # for a person to read
    plan: Plan
    rounds: list[PlanReviewTurn]


class SubTaskEdit(Model):
    """One entry of the new list: a sub-task of the plan by its `id`, or a new one by its `name`."""

    model_config = ConfigDict(extra="forbid")

    id: str | None = None
    name: Line | None = None
    objective: Line | None = None  # what it must find out


class PlanDecision(Model):
    """With neither `feedback` nor `subtasks`, it approves the plan."""

    feedback: str | None = None
    subtasks: list[SubTaskEdit] | None = None  # the whole new list, in order
    version: int | None = None  # The decision is refused if this is not the plan's current version.

    @property
    def approves(self) -> bool:
        return self.feedback is None and self.subtasks is None
