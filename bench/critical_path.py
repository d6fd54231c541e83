"""The outside waits of a run that had to follow each other: the least that it could have taken."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from harness import Record
from temporalio.client import Client


@dataclass(frozen=True)
class Span:
    start: float
    end: float
    wait: float


def longest_chain(spans: Iterable[Span]) -> float:
    """The most waiting in spans of which each began after the one before had ended."""
    best: list[tuple[Span, float]] = []
    for span in sorted(spans, key=lambda span: span.start):
        before = (total for earlier, total in best if earlier.end <= span.start)
        best.append((span, span.wait + max(before, default=0)))
    return max((total for _, total in best), default=0)


def outside_wait(log: list[Record], began: float) -> Callable[[str, str, float, float], float]:
    """From the mock world's log, which starts at `began`, how long an activity waited for it."""

    def wait(caller: str, name: str, start: float, end: float) -> float:
        if own := [call["seconds"] for call in log if call["caller"] == caller]:
            return float(sum(own))
        during = [call for call in log if start <= began + call["start"] <= end]
        # One search and then one page: all the others could have been side by side with those.
        return float(name == "read") * sum(
            min((call["seconds"] for call in during if call["kind"] == kind), default=0)
            for kind in ("search", "page")
        )

    return wait


async def critical_path(
    client: Client, workflow_id: str, wait: Callable[[str, str, float, float], float]
) -> float:
    events = (await client.get_workflow_handle(workflow_id).fetch_history()).events
    run_id = events[0].workflow_execution_started_event_attributes.original_execution_run_id
    times = {event.event_id: event.event_time.ToMicroseconds() / 1e6 for event in events}
    spans = []
    for event in events:
        end = times[event.event_id]
        if first := event.activity_task_completed_event_attributes.scheduled_event_id:
            activity = events[first - 1].activity_task_scheduled_event_attributes
            caller = f"{workflow_id}/{run_id}/{activity.activity_id}"
            waited = wait(caller, activity.activity_type.name, times[first], end)
            spans.append(Span(times[first], end, waited))
        child = event.child_workflow_execution_completed_event_attributes
        if first := child.initiated_event_id:
            waited = await critical_path(client, child.workflow_execution.workflow_id, wait)
            spans.append(Span(times[first], end, waited))
    return longest_chain(spans)
