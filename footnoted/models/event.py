"""A run's numbered event log, from which the CLI, the streams and the page all read."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from footnoted.models.base import Model


class EventType(StrEnum):
    """Shannon's names. The comments give `agent_id` and the keys of `payload`."""

    WORKFLOW_STARTED = "WORKFLOW_STARTED"
    # step, progress (0 to 1), round; or iteration, after a review; or done, total, while indexing
    PROGRESS = "PROGRESS"
    DELEGATION = "DELEGATION"  # plan: the whole of it, again whenever a round adds sub-tasks
    AGENT_STARTED = "AGENT_STARTED"  # a sub-task's id; name
    TOOL_INVOKED = "TOOL_INVOKED"  # a sub-task's id; queries
    TOOL_OBSERVATION = "TOOL_OBSERVATION"  # a sub-task's id; sources [{url, title}], skipped
    AGENT_THINKING = "AGENT_THINKING"  # a sub-task's id; findings (a count), gaps
    AGENT_COMPLETED = "AGENT_COMPLETED"  # a sub-task's id; findings (a count), failed
    DATA_PROCESSING = "DATA_PROCESSING"  # call: one finished `Call`; their sum is the run's usage
    # `message` is the next whole sentences. section, heading, attempt: another attempt starts over.
    LLM_PARTIAL = "LLM_PARTIAL"
    WARNING = "WARNING"
    # These three have the whole `PlanReview` as: review
    RESEARCH_PLAN_READY = "RESEARCH_PLAN_READY"
    RESEARCH_PLAN_UPDATED = "RESEARCH_PLAN_UPDATED"
    RESEARCH_PLAN_APPROVED = "RESEARCH_PLAN_APPROVED"
    REVIEW_USER_FEEDBACK = "REVIEW_USER_FEEDBACK"
    WORKFLOW_PAUSED = "WORKFLOW_PAUSED"  # fault (False if a person asked); `message` is the reason
    WORKFLOW_RESUMED = "WORKFLOW_RESUMED"
    LLM_OUTPUT = "LLM_OUTPUT"  # "final_output"; tokens_used; `message` is the report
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
