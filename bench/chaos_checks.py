"""The promises that a run must keep under chaos, checked against the mock world's own log."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from math import inf
from urllib.parse import parse_qs, urlsplit

from harness import Record
from temporalio.client import WorkflowHistory

from footnoted.models.event import Event, EventType
from footnoted.models.report import Report, Status
from footnoted.temporal.replay.timeline import Span

# The mock can't tell whether a worker that was killed this soon after a reply had read it.
KILL_SECONDS = 3


@dataclass(frozen=True)
class Witnessed:
    report: Report
    closed: bool  # its workflow
    stored: list[Event]
    followed: list[Event]  # as a client got them while the run went on
    histories: list[WorkflowHistory]
    spans: list[Span]


def violations(
    run: Witnessed, log: list[Record], began: datetime, kills: list[float]
) -> Iterator[str]:
    """`kills` are the moments at which the worker was killed, in seconds after `began`."""
    name = run.report.task_id
    if run.report.status is not Status.COMPLETED or not run.closed:
        cause = run.report.error or run.report.metadata.step
        yield f"{name} is lost or stuck: {run.report.status}, {cause}"
        return
    if run.report.metadata.outcome != "complete":
        yield f"{name} is {run.report.metadata.outcome}: {run.report.metadata.warnings}"
    yield from flaws_in_paying(run, log, began, kills)
    for text in (*_repeated_searches(run, log, began), *_flaws_in_the_events(run, log)):
        yield f"{name}: {text}"


def flaws_in_paying(
    run: Witnessed, log: list[Record], began: datetime, kills: list[float]
) -> Iterator[str]:
    """No finished call may be made again, and the report must account for every call."""
    name = run.report.task_id
    for call in paid_again(run, log):
        end = call["start"] + call["seconds"]
        if not any(call["start"] - 1 < moment < end + KILL_SECONDS for moment in kills):
            yield f"{name} paid again for the reply to {call['caller']}"
    sent = sum(map(len, _calls_by_step(run, log).values()))
    lost, reported = sent - len(finished_calls(run, log)), len(run.report.metadata.lost_calls)
    if reported < lost:
        yield f"{name} lost {lost} calls, but reports {reported}"
    paid = sum(call["tokens"] for call in finished_calls(run, log))
    if run.report.usage.total_tokens != paid:
        yield f"{name} reports {run.report.usage.total_tokens} tokens, but finished {paid}"
    yield from (f"{name}: {text}" for text in _repeated_calls(run, log, began))


def finished_calls(run: Witnessed, log: list[Record]) -> list[Record]:
    """A call is finished once its result is in the history: the last reply of a completed step."""
    done = {_step_id(span) for span in run.spans if span.status == "completed"}
    replies = (_answered(calls) for step, calls in _calls_by_step(run, log).items() if step in done)
    return [calls[-1] for calls in replies if calls]


def paid_again(run: Witnessed, log: list[Record]) -> list[Record]:
    """Return the calls that the model answered in full, and whose step then asked again."""
    return [call for calls in _calls_by_step(run, log).values() for call in _answered(calls[:-1])]


def _calls_by_step(run: Witnessed, log: list[Record]) -> dict[str, list[Record]]:
    steps = {span.identity: step for span in run.spans if (step := _step_id(span))}
    calls: dict[str, list[Record]] = {}
    for call in log:
        if call["kind"] == "chat" and call["caller"] in steps:
            calls.setdefault(steps[call["caller"]], []).append(call)
    return calls


def _step_id(span: Span) -> str | None:
    return span.input.get("step_id") if span.kind == "activity" else None


def _answered(calls: list[Record]) -> list[Record]:
    return [call for call in calls if call["answered"]]


def finished_at(run: Witnessed, began: datetime) -> dict[str, float]:
    """Return when each completed activity ended, in seconds after `began`."""
    steps = (span for span in run.spans if span.kind == "activity" and span.status == "completed")
    return {span.identity: (span.end - began).total_seconds() for span in steps if span.end}


def query_of(search: Record) -> str:
    return parse_qs(urlsplit(search["path"]).query)["q"][0]


def _repeated_calls(run: Witnessed, log: list[Record], began: datetime) -> Iterator[str]:
    ends = finished_at(run, began)
    for call in log:
        if call["kind"] == "chat" and call["start"] > ends.get(call["caller"], inf):
            yield f"the finished call {call['caller']} was made again"
    steps = (span for span in run.spans if span.kind == "activity" and span.model)
    asked = Counter((s.workflow_id, s.name, repr(s.input | {"step_id": None})) for s in steps)
    yield from (f"{name} was paid for twice" for (_, name, _), n in asked.items() if n > 1)


def _repeated_searches(run: Witnessed, log: list[Record], began: datetime) -> Iterator[str]:
    ends = finished_at(run, began)
    # Another run may search for the same words, unless they have this run's number in them.
    own, searched = run.report.query[run.report.query.rindex("(") :], dict[str, float]()
    for span in run.spans:
        for query in span.input["lookup"]["queries"] if span.name == "read" and span.end else ():
            if own in query:
                searched[query] = max(searched.get(query, 0), ends.get(span.identity, inf))
    for call in log:
        if call["kind"] == "search" and call["start"] > searched.get(query_of(call), inf):
            yield f"the finished search {query_of(call)!r} was made again"


def _flaws_in_the_events(run: Witnessed, log: list[Record]) -> Iterator[str]:
    if [event.seq for event in run.stored] != list(range(1, len(run.stored) + 1)):
        yield "its events are not numbered from 1 without a gap"
    if run.followed != run.stored:
        yield "a client that followed it saw other events than are stored"
    if run.stored[-1].type is not EventType.STREAM_END:
        yield "its events have no end"
    usage, steps = EventType.DATA_PROCESSING, {span.identity for span in run.spans}
    answered = steps & {
        call["caller"] for call in log if call["kind"] == "chat" and call["answered"]
    }
    counted = sum(event.type is usage for event in run.stored)
    if not len(finished_calls(run, log)) <= counted <= len(answered):
        yield f"{counted} events of usage for {len(answered)} steps that the model answered"
    # A notice of a wait can rightly come again, and two calls or searches can come out alike.
    may_recur = [EventType.WARNING, EventType.TOOL_OBSERVATION, EventType.AGENT_THINKING, usage]
    may_recur += [EventType.WORKFLOW_PAUSED, EventType.WORKFLOW_RESUMED]
    said = Counter(
        (event.type, event.agent_id, event.message, repr(event.payload))
        for event in run.stored
        if event.type not in may_recur
    )
    yield from (f"{n} times: {each[0]} {each[2]!r}" for each, n in said.items() if n > 1)
    tasks = [s.workflow_id.rpartition("/")[2] for s in run.spans[1:] if s.kind == "workflow"]
    for kind in (EventType.AGENT_STARTED, EventType.AGENT_COMPLETED):
        told = [event.agent_id or "" for event in run.stored if event.type is kind]
        if sorted(told) != sorted(tasks):
            yield f"{kind} for {sorted(told)}, but its sub-tasks were {sorted(tasks)}"
