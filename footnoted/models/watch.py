"""A watch and its checks, as users see them."""

from datetime import datetime
from typing import Literal

from footnoted.models.base import Model

# A watch is "unscheduled" if Temporal has no Schedule for it. Resuming it makes one.
WatchState = Literal["active", "paused", "unscheduled"]
CheckOutcome = Literal["first", "unchanged", "changed", "failed"]


class Check(Model):
    """What one check found. Its run, `task_id`, has the whole diff."""

    task_id: str
    watch: str
    outcome: CheckOutcome
    checked_at: datetime
    report: str | None = None  # the run that has the watch's report since this check
    previous_report: str | None = None  # the one before, if this check replaced it
    # These are the numbers of claims that are changed, new or unsupported, of sources and passages.
    counts: dict[str, int] = {}
    summary: list[str] = []  # the first few changes, a line for each
    error: str | None = None


class Watch(Model):
    id: str
    query: str
    every: str  # such as "1d" or "90m"
    every_seconds: int
    state: WatchState
    created_at: datetime
    research_strategy: str
    max_cost: float | None = None  # for each check, with its research
    max_tokens: int | None = None
    webhook_host: str | None = None
    schedule_id: str  # in Temporal
    report: str | None = None  # the run that has its current report
    checking: str | None = None  # the run of a check that has not ended
    check_state: Literal["running", "paused", "interrupted"] | None = None  # that check's
    checks: int = 0
    changes: int = 0  # how many of the checks found any
    last_checked_at: datetime | None = None
    last_outcome: CheckOutcome | None = None
    last_error: str | None = None
    last_changed_at: datetime | None = None
    last_change: Check | None = None  # None once that check's run has been deleted
    next_check_at: datetime | None = None  # A time that has passed is waiting for a worker.
    warnings: list[str] = []  # These concern the request that added it.
