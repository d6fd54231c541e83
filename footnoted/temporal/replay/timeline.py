"""What a run did and when, read from its histories alone."""

import json
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any, Literal
from urllib.parse import quote

from pydantic import BaseModel, Field
from temporalio.api.common.v1 import Payload
from temporalio.api.history.v1 import HistoryEvent
from temporalio.client import WorkflowHistory

from footnoted.models.steps import Wait
from footnoted.models.usage import Call, Usage
from footnoted.temporal.replay.histories import start_of

Kind = Literal["workflow", "activity", "local", "timer", "signal"]
State = Literal[
    "running", "completed", "failed", "timed_out", "cancelled", "terminated", "continued"
]

# An event ends a span in one of these states, according to how the event's name ends.
_ENDINGS: dict[str, State] = {
    "completed": "completed",
    "fired": "completed",
    "failed": "failed",
    "timed_out": "timed_out",
    "canceled": "cancelled",
    "terminated": "terminated",
    "continued_as_new": "continued",
}


class Span(BaseModel):
    """A workflow or one of its steps. A workflow's tokens and cost are the sums of its steps'."""

    workflow_id: str
    # The span begins at this event. For a child workflow, the event is in its parent's history.
    event_id: int
    kind: Kind
    name: str
    summary: str = ""
    status: State = "running"
    start: datetime  # when it was scheduled, so that waits and retries count
    end: datetime | None = None
    attempts: int = 1  # known once the step has ended
    # This says why the step failed, or if it was retried, why the attempt before the last did.
    error: str | None = None
    waits: list[Wait] = []  # the faults and rate limits that the step waited out
    model: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0  # USD; None when a price is unknown
    children: list["Span"] = []
    # These fields are for local debugging, so they are left out of the JSON.
    identity: str = Field("", exclude=True)  # an activity's X-Client-Request-Id
    input: Any = Field(None, exclude=True)
    result: Any = Field(None, exclude=True)

    def walk(self, depth: int = 0) -> Iterator[tuple[int, "Span"]]:
        yield depth, self
        for child in self.children:
            yield from child.walk(depth + 1)


def timeline(histories: Sequence[WorkflowHistory]) -> list[Span]:
    """Return a span for each workflow in the continue-as-new chain.

    A child workflow whose history is not given has no steps.
    """
    unread = {history.run_id: history for history in histories}
    spans = []
    # The run itself may be the child of a user's workflow, whose history is not given.
    parents_first = sorted(
        histories, key=lambda h: start_of(h).parent_workflow_execution.run_id in unread
    )
    for history in parents_first:
        if unread.pop(history.run_id, None):
            spans.append(_Reader(history, unread).read())
    return sorted(spans, key=lambda span: span.start)


def step_at(history: WorkflowHistory, event_id: int) -> tuple[Span | None, bool]:
    """Return the step that an event belongs to and True, or else the step before it and False."""
    reader = _Reader(history, {})
    own = reader.read()
    steps = {id: span for id, span in reader.by_event.items() if id <= event_id and span is not own}
    return steps.get(max(steps, default=0)), event_id in steps


class _Reader:
    def __init__(self, history: WorkflowHistory, unread: dict[str, WorkflowHistory]) -> None:
        self._history, self._unread = history, unread
        start = start_of(history)
        self._own = self._span(history.events[0], "workflow", start.workflow_type.name)
        self._own.input = _value(start.input.payloads)
        self.by_event: dict[int, Span] = {}

    def read(self) -> Span:
        for event in self._history.events[1:]:
            if field := event.WhichOneof("attributes"):
                what, attributes = field.removesuffix("_event_attributes"), getattr(event, field)
                if span := self._new_span(event, what, attributes):
                    self._own.children.append(span)
                if span := span or self._update_span(event, what, attributes):
                    self.by_event[event.event_id] = span
        steps = self._own.children
        self._own.input_tokens = sum(step.input_tokens for step in steps)
        self._own.output_tokens = sum(step.output_tokens for step in steps)
        costs = [step.cost for step in steps if step.cost is not None]
        self._own.cost = sum(costs) if len(costs) == len(steps) else None
        return self._own

    def _new_span(self, event: HistoryEvent, what: str, attributes: Any) -> Span | None:
        match what:
            case "activity_task_scheduled":
                span = self._span(event, "activity", attributes.activity_type.name)
                workflow = quote(self._history.workflow_id, safe="/:")
                span.identity = f"{workflow}/{self._history.run_id}/{attributes.activity_id}"
                span.input = _value(attributes.input.payloads)
            case "start_child_workflow_execution_initiated":
                span = self._span(event, "workflow", attributes.workflow_type.name)
                span.workflow_id = attributes.workflow_id
            case "timer_started":
                span = self._span(event, "timer", "timer")
            case "workflow_execution_signaled" | "signal_external_workflow_execution_initiated":
                span = self._span(event, "signal", attributes.signal_name)
                _end(span, event, "completed", attributes)
            case "workflow_execution_update_accepted":
                span = self._span(event, "signal", attributes.accepted_request.input.name)
                _end(span, event, "completed", attributes)
            case "marker_recorded" if attributes.marker_name == "core_local_activity":
                data = _value(attributes.details["data"].payloads) or {}
                span = self._span(event, "local", data.get("activity_type", ""))
                span.attempts = data.get("attempt", 1)
                _end(
                    span,
                    event,
                    "failed" if attributes.HasField("failure") else "completed",
                    attributes,
                )
            case _:
                return None
        return span

    def _update_span(self, event: HistoryEvent, what: str, attributes: Any) -> Span | None:
        if what.startswith("workflow_execution_") and "_update_" not in what:
            span: Span | None = self._own
        else:
            links = ("scheduled_event_id", "initiated_event_id", "started_event_id")
            first = next(
                (getattr(attributes, name) for name in links if hasattr(attributes, name)), 0
            )
            span = self.by_event.get(first)
        if span is None:
            return None
        if what == "activity_task_started":
            span.attempts, span.error = attributes.attempt, _cause(attributes.last_failure)
        elif what == "child_workflow_execution_started":
            if child := self._unread.pop(attributes.workflow_execution.run_id, None):
                read = _Reader(child, self._unread).read()
                for name in ("children", "input", "input_tokens", "output_tokens", "cost"):
                    setattr(span, name, getattr(read, name))
        elif state := next((s for end, s in _ENDINGS.items() if what.endswith(end)), None):
            _end(span, event, state, attributes)
        return span

    def _span(self, event: HistoryEvent, kind: Kind, name: str) -> Span:
        return Span(
            workflow_id=self._history.workflow_id,
            event_id=event.event_id,
            kind=kind,
            name=name,
            summary=str(_value([event.user_metadata.summary]) or ""),
            start=event.event_time.ToDatetime(UTC),
        )


def _end(span: Span, event: HistoryEvent, state: State, attributes: Any) -> None:
    span.status, span.end = state, event.event_time.ToDatetime(UTC)
    if hasattr(attributes, "failure"):
        span.error = _cause(attributes.failure) or span.error
    if span.children or not hasattr(attributes, "result"):
        return
    span.result = result = _value(attributes.result.payloads)
    if not isinstance(result, dict):
        return
    # If a child's history is not at hand, its calls are taken from the list in its result.
    made = [result["call"]] if result.get("call") else result.get("calls", [])
    calls = [Call.model_validate(call) for call in made]
    usage = Usage.of(calls)
    span.model = calls[-1].model if calls and span.kind == "activity" else None
    span.input_tokens, span.output_tokens = usage.input_tokens, usage.output_tokens
    span.cost = usage.estimated_cost
    span.error = result.get("problem") or span.error
    span.waits = [Wait.model_validate(wait) for wait in result.get("waits", [])]


def _cause(failure: Any) -> str | None:
    while failure.HasField("cause") and not failure.HasField("application_failure_info"):
        failure = failure.cause
    return failure.message or None


def _value(payloads: Sequence[Payload]) -> Any:
    try:
        return json.loads(payloads[0].data)
    except (IndexError, ValueError):  # there is no payload, or a codec has encrypted it
        return None
