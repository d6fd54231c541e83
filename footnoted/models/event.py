"""A run's numbered event log, from which the CLI, the streams and the page all read."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from footnoted.models.base import Model


class EventType(StrEnum):
    """Shannon's names. The comments give `agent_id` and the keys of `payload`.

    A warning, a pause or an error may also have `code` and `values`, as an error's body has.
    """

    WORKFLOW_STARTED = "WORKFLOW_STARTED"
    # The payload has step, progress (0 to 1) and round when a stage begins. It has iteration after
    # a review, done and total while files are indexed, and estimate before a large run or a table.
    PROGRESS = "PROGRESS"
    # The payload's plan is the whole plan. It is sent again whenever a round adds sub-tasks.
    DELEGATION = "DELEGATION"
    # In these five, `agent_id` is a sub-task's id.
    # In a table it is "row-N", and the first and the last have row, name and status.
    AGENT_STARTED = "AGENT_STARTED"  # payload: name
    TOOL_INVOKED = "TOOL_INVOKED"  # payload: queries (there may be none), why
    # The payload has sources [{url, title}], skipped, why, and reading [{url, title, sections,
    # whole}], which names the parts of each source that the researcher reads next.
    TOOL_OBSERVATION = "TOOL_OBSERVATION"
    AGENT_THINKING = "AGENT_THINKING"  # payload: findings (a count), gaps
    AGENT_COMPLETED = "AGENT_COMPLETED"  # payload: findings (a count), failed
    # The payload's call is one finished `Call`. These calls add up to the run's usage.
    DATA_PROCESSING = "DATA_PROCESSING"
    # `message` holds a section's next whole sentences. The payload has section, heading, offset and
    # attempt. When attempt changes, the section's text starts over.
    LLM_PARTIAL = "LLM_PARTIAL"
    # If the payload has passing, this is news of a wait. It may have waiting_for and seconds.
    WARNING = "WARNING"
    # In these three, the payload's review is the whole `PlanReview`.
    RESEARCH_PLAN_READY = "RESEARCH_PLAN_READY"
    RESEARCH_PLAN_UPDATED = "RESEARCH_PLAN_UPDATED"
    RESEARCH_PLAN_APPROVED = "RESEARCH_PLAN_APPROVED"
    REVIEW_USER_FEEDBACK = "REVIEW_USER_FEEDBACK"
    # `message` is the reason. The payload's fault is False if a person asked for the pause.
    WORKFLOW_PAUSED = "WORKFLOW_PAUSED"
    WORKFLOW_RESUMED = "WORKFLOW_RESUMED"  # payload: finish
    # `message` is the report, `agent_id` is "final_output", and the payload has tokens_used.
    LLM_OUTPUT = "LLM_OUTPUT"
    WORKFLOW_COMPLETED = "WORKFLOW_COMPLETED"
    WORKFLOW_CANCELLED = "WORKFLOW_CANCELLED"
    ERROR_OCCURRED = "ERROR_OCCURRED"
    STREAM_END = "STREAM_END"  # the last event of every run


class NewEvent(Model):
    key: str  # unique within a run, so that a retried step adds nothing twice
    type: EventType
    message: str = ""
    agent_id: str | None = None
    payload: dict[str, Any] = {}


class Event(Model):
    workflow_id: str
    seq: int  # 1, 2, 3... within a run
    timestamp: datetime
    type: EventType
    message: str = ""
    agent_id: str | None = None
    payload: dict[str, Any] = {}
