"""Running one activity, reading its failure, and writing to the run's event log."""

import json
from collections import Counter
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from temporalio import workflow
from temporalio.exceptions import (
    ActivityError,
    ApplicationError,
    FailureError,
    TimeoutError,
    is_cancelled_exception,
)

from activities.archive import Archive
from footnoted.models.control import PauseState
from footnoted.models.event import EventType, NewEvent
from footnoted.models.names import FailureType
from footnoted.models.state import Announcement
from footnoted.models.steps import Step
from workflows.runtime import policies
from workflows.runtime.pause import PauseControl

T = TypeVar("T")

# Crashes of workers can use up an activity's attempts, though the step did nothing wrong. After a
# timeout, the activity is therefore started anew up to this many times. Histories depend on it.
RESTARTS_AFTER_TIMEOUT = 5
_LONGEST_STORE_WAIT = 120  # seconds
# How many steps, and events of each type, each running workflow has made.
_NAMES_MADE: WeakKeyDictionary[object, Counter[str]] = WeakKeyDictionary()


async def execute(
    activity: Callable[[Any, Any], Awaitable[T]],
    argument: object,
    policy: workflow.ActivityConfig,
    summary: str,
    model_is_up: Callable[[], Awaitable[bool]] | None = None,
) -> T:
    """Run a step. If it meets a lasting fault, the run pauses, and the step is then tried again.

    With `model_is_up`, a step that fails twice at a model which is up raises a `PROMPT_FAULT`.
    """
    config: workflow.ActivityConfig = {**policy, "summary": summary_line(summary)}
    pause, step_id = PauseControl.current(), _next_name("step")
    tries, is_suspect = 0, False
    while True:
        state = pause.state
        if isinstance(argument, Step):
            finishing = state.finish or is_suspect
            news = {"step_id": step_id, "resumes": state.resumes, "finishing": finishing}
            argument = argument.model_copy(update=news)
        try:
            return await _restarting(activity, argument, config)
        except ActivityError as error:
            was_suspect, is_suspect = is_suspect, False
            if model_is_up and _is_unexplained(error) and await model_is_up():
                if was_suspect:
                    message, type = failure_message(error), FailureType.PROMPT_FAULT
                    raise ApplicationError(message, type=type, non_retryable=True) from None
                is_suspect = True  # Or else the outage has ended just now, which one try shows.
            elif pause.pauses_for(failure_type(error)):
                await pause.fault(_paused_by(error, state.resumes))
            elif failure_type(error) == FailureType.STORE_FAULT:
                await _wait_for_store(tries := tries + 1)  # No run can finish without it.
            else:
                raise
        await pause.wait_until_running()


async def execute_once(
    activity: Callable[[Any, Any], Awaitable[T]],
    step: Step,
    policy: workflow.ActivityConfig,
    summary: str,
) -> T:
    """Run a step that waits out no fault, and for whose failure the run does not pause."""
    resumes = PauseControl.current().state.resumes
    news = {"step_id": _next_name("step"), "resumes": resumes, "finishing": True}
    config: workflow.ActivityConfig = {**policy, "summary": summary_line(summary)}
    return await _restarting(activity, step.model_copy(update=news), config)


async def execute_local(activity: Callable[[Any, Any], T], argument: object) -> T:
    """Run a short read or write of the store as a local activity.

    It costs nothing, so it keeps trying while the run is paused. That is how the pause itself gets
    into the store, once the store is back.
    """
    pause = PauseControl.current()
    tries = 0
    while True:
        resumes = pause.state.resumes
        try:
            return await workflow.execute_local_activity_method(
                activity, argument, **policies.BOOKKEEPING
            )
        except FailureError as error:
            if failure_type(error) != FailureType.STORE_FAULT:
                raise
            if pause.pauses_for(FailureType.STORE_FAULT):
                pause.fault_meanwhile(_paused_by(error, resumes))
        await _wait_for_store(tries := tries + 1)


def _is_unexplained(error: BaseException) -> bool:
    """Whether a model failed for no cause that has a code, as a wrong key or a rate limit has."""
    return failure_code(error)["code"] in ("model_fault", "settings_fault")


def _paused_by(error: BaseException, resumes: int) -> PauseState:
    return PauseState(reason=failure_message(error), coded=failure_code(error), resumes=resumes)


async def _restarting(
    activity: Callable[[Any, Any], Awaitable[T]], argument: object, config: workflow.ActivityConfig
) -> T:
    for _ in range(RESTARTS_AFTER_TIMEOUT):
        try:
            return await workflow.execute_activity_method(activity, argument, **config)
        except ActivityError as error:
            if not isinstance(error.cause, TimeoutError):
                raise
    return await workflow.execute_activity_method(activity, argument, **config)


async def _wait_for_store(tries: int) -> None:
    await workflow.sleep(min(2**tries, _LONGEST_STORE_WAIT), summary="Waiting for the store")


async def announce(key: str, *events: NewEvent, **changes: Any) -> None:
    """Add events to the run's log. `changes` may set its `status`, `step` and `progress`."""
    await execute_local(Archive.announce, Announcement(key=key, events=list(events), **changes))


def event(type: EventType, message: str, agent_id: str | None = None, **payload: Any) -> NewEvent:
    """Make an event whose key is the same if the workflow task is tried again.

    Events are counted by type. With one count for all types, a signal that arrived before the
    retry would shift the keys, and events would be logged twice.
    """
    key = _next_name(type)
    return NewEvent(key=key, type=type, message=message, agent_id=agent_id, payload=payload)


def _next_name(kind: str) -> str:
    made = _NAMES_MADE.setdefault(workflow.instance(), Counter())
    made[kind] += 1
    return f"{workflow.info().run_id}/{kind}/{made[kind]}"


def summary_line(summary: str) -> str:
    """Temporal shows a summary as Markdown, and refuses one of over 400 bytes."""
    line = " ".join(summary.translate(str.maketrans("[]<>", "()‹›")).split())
    while len(json.dumps(line)) > 300:  # It is sent as JSON, where a Chinese character is 6 bytes.
        line = line[: min(len(line), 300) - 8] + "…"
    return line


def failure_type(error: BaseException) -> str | None:
    cause = _innermost(error)
    return cause.type if isinstance(cause, ApplicationError) else None


def failure_message(error: BaseException) -> str:
    """The failure's own message, without Temporal's "Activity task failed" around it."""
    cause = _innermost(error)
    return getattr(cause, "message", None) or str(cause)


def failure_code(error: BaseException) -> dict[str, Any]:
    """The code and values in the failure's first detail, or else the code of its type."""
    cause = _innermost(error)
    if isinstance(cause, ApplicationError) and cause.details and cause.details[0]:
        return dict(cause.details[0])
    names = {type.value: type.name.lower() for type in FailureType}
    return {"code": names.get(failure_type(error) or "", "failed"), "values": {}}


def message_or_raise(error: BaseException) -> str:
    """Return the message of a failure that the run can work around, and raise any other again."""
    fatal = (FailureType.WAITED_TOO_LONG, FailureType.USAGE_ERROR)
    if is_cancelled_exception(error) or failure_type(error) in fatal:
        raise error
    return failure_message(error)


def _innermost(error: BaseException) -> BaseException:
    while error.__cause__ and not isinstance(error, ApplicationError):
        error = error.__cause__
    return error
