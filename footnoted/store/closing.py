"""Ending a run: its result, last events, counts and webhooks, in the caller's transaction."""

from typing import Any

from sqlalchemy import Connection, Row

from footnoted.models.event import EventType, NewEvent
from footnoted.models.report import Report, Status
from footnoted.store.counters import Count, add_counts, timed
from footnoted.store.deliveries import tell_of_ending
from footnoted.store.events import add_events
from footnoted.store.schema import now, runs


def close_run(
    connection: Connection, run: Row[Any], report: Report, coded: dict[str, Any] | None = None
) -> None:
    add_events(connection, run, _closing_events(report, coded or {}))
    result = runs.update().values(
        status=report.status.value,
        step=None,
        progress=report.progress,
        outcome=report.metadata.outcome,
        usage=report.usage.model_dump_json(),
        report=report.model_dump_json(),
    )
    connection.execute(result.where(runs.c.key == run.key))
    status = {"status": report.status.name.lower()}
    ended = Count("runs", status | {"outcome": report.metadata.outcome or "none"})
    seconds = max((now() - run.created_at).total_seconds(), 0)
    add_counts(connection, [ended, *timed("run_seconds", status, seconds)])
    tell_of_ending(connection, run.key, report)


def _closing_events(report: Report, coded: dict[str, Any]) -> list[NewEvent]:
    def closing(kind: EventType, message: str, **more: Any) -> NewEvent:
        return NewEvent(key=f"closing:{kind}", type=kind, message=message, **more)

    if report.status is Status.COMPLETED:
        used = {"tokens_used": report.usage.total_tokens}
        last = [
            closing(
                EventType.LLM_OUTPUT, report.result or "", agent_id="final_output", payload=used
            ),
            closing(EventType.WORKFLOW_COMPLETED, "Research complete"),
        ]
    elif report.status is Status.CANCELLED:
        last = [closing(EventType.WORKFLOW_CANCELLED, report.error or "Cancelled")]
    else:
        last = [closing(EventType.ERROR_OCCURRED, report.error or "The run failed", payload=coded)]
    return [*last, closing(EventType.STREAM_END, "Stream end")]
