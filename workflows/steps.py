"""Running one activity, and telling the event log."""

import json
from collections import Counter
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from temporalio import workflow
from temporalio.exceptions import (
    ActivityError,
    ApplicationError,
    TimeoutError,
    is_cancelled_exception,
)

from activities.archive import Archive
from footnoted.models.event import EventType, NewEvent
from footnoted.models.state import Announcement
from workflows import policies

T = TypeVar("T")

# A lost worker is no fault of the step, so attempts that crashes used up are given again.
_FRESH_STARTS = 5
WAITED_TOO_LONG = "WaitedTooLong"  # the type of the failure when no person came
_EVENTS_MADE: WeakKeyDictionary[object, Counter[EventType]] = WeakKeyDictionary()  # by workflow


async def execute(
    activity: Callable[[Any, Any], Awaitable[T]],
    argument: object,
    policy: workflow.ActivityConfig,
    summary: str,
) -> T:
    config: workflow.ActivityConfig = {**policy, "summary": brief(summary)}
    for _ in range(_FRESH_STARTS):
        try:
            return await workflow.execute_activity_method(activity, argument, **config)
        except ActivityError as error:
            if not isinstance(error.cause, TimeoutError):
                raise
    return await workflow.execute_activity_method(activity, argument, **config)


async def record(activity: Callable[[Any, Any], T], argument: object) -> T:
    """A short read or write of the store, as a local activity."""
    return await workflow.execute_local_activity_method(activity, argument, **policies.BOOKKEEPING)


async def announce(key: str, *events: NewEvent, **state: Any) -> None:
    await record(Archive.announce, Announcement(key=key, events=list(events), **state))


def event(type: EventType, message: str, agent_id: str | None = None, **payload: Any) -> NewEvent:
    """Keyed by its place among its type, which a signal that arrives before a retry can't shift."""
    made = _EVENTS_MADE.setdefault(workflow.instance(), Counter())
    made[type] += 1
    key = f"{workflow.info().run_id}/{type}/{made[type]}"
    return NewEvent(key=key, type=type, message=message, agent_id=agent_id, payload=payload)


def brief(summary: str) -> str:
    """Temporal refuses a summary of over 400 bytes, and shows it as Markdown."""
    line = " ".join(summary.translate(str.maketrans("[]<>", "()‹›")).split())
    while len(json.dumps(line)) > 300:  # as it is sent: a Chinese character takes six bytes
        line = line[: min(len(line), 300) - 8] + "…"
    return line


def kind(error: BaseException) -> str | None:
    """The type that the failure was raised with."""
    cause = _innermost(error)
    return cause.type if isinstance(cause, ApplicationError) else None


def reason(error: BaseException) -> str:
    """The message, without Temporal's "Activity task failed" around it."""
    cause = _innermost(error)
    return getattr(cause, "message", None) or str(cause)


def survivable(error: BaseException) -> str:
    """The reason for a failure that a run can work around. Any other is raised again."""
    if is_cancelled_exception(error) or kind(error) in (WAITED_TOO_LONG, "UsageError"):
        raise error
    return reason(error)


def _innermost(error: BaseException) -> BaseException:
    while error.__cause__ and not isinstance(error, ApplicationError):
        error = error.__cause__
    return error
