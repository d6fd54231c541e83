"""How people steer a run: pausing it, and reviewing its plan."""

from datetime import datetime
from typing import Literal

from footnoted.models.base import Model
from footnoted.models.plan import Plan


class PauseState(Model):
    """A run's pause state. `resumes` tells a fault from before a resume from one after it."""

    reason: str | None = None  # None while the run may work
    resumes: int = 0


class PlanReviewTurn(Model):
    role: Literal["user", "assistant"]
    message: str
    timestamp: datetime


class PlanReview(Model):
    status: Literal["reviewing", "approved"] = "reviewing"
    round: int = 1
    version: int = 1
    query: str
    current_plan: str  # for a person to read
    plan: Plan
    rounds: list[PlanReviewTurn]


class PlanDecision(Model):
    feedback: str | None = None  # None approves
    version: int | None = None  # refused unless it is the current one
