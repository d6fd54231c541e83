"""Running a step for a workflow, and keeping count of what the steps cost and had to skip."""

import json
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from temporalio import workflow
from temporalio.exceptions import ActivityError, ApplicationError, TimeoutError

from activities.archive import Archive
from footnoted.models.caveat import Caveat
from footnoted.models.dossier import Announcement
from footnoted.models.event import EventType, NewEvent
from footnoted.models.steps import Answer, Step
from footnoted.models.usage import Call
from workflows import policies

S = TypeVar("S", bound=Step)
T = TypeVar("T")

# A lost worker is no fault of the step, so attempts that crashes used up are given again.
_FRESH_STARTS = 5


class Ledger:
    def __init__(self, calls: list[Call], caveats: list[Caveat]) -> None:
        self.calls, self.caveats = calls, caveats

    async def ask(
        self, activity: Callable[[Any, S], Awaitable[Answer[T]]], step: S, summary: str
    ) -> T:
        """Run a reasoning step. Asking again after a useless reply is a new activity."""
        while True:
            answer = await execute(activity, step, policies.LLM, summary)
            self.calls += [answer.call] if answer.call else []
            self.caveats += answer.caveats
            if answer.value is not None:
                return answer.value
            if answer.again is None:
                raise ApplicationError(answer.problem or "", type="Unusable", non_retryable=True)
            step = step.model_copy(update={"asking": answer.again})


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


async def announce(news: Announcement) -> None:
    await workflow.execute_local_activity_method(Archive.announce, news, **policies.BOOKKEEPING)


def event(type: EventType, message: str, agent_id: str | None = None, **payload: Any) -> NewEvent:
    key = str(workflow.uuid4())
    return NewEvent(key=key, type=type, message=message, agent_id=agent_id, payload=payload)


def brief(summary: str) -> str:
    """Temporal refuses a summary of over 400 bytes, and shows it as Markdown."""
    line = " ".join(summary.translate(str.maketrans("[]<>", "()‹›")).split())
    while len(json.dumps(line)) > 300:  # as it is sent: a Chinese character takes six bytes
        line = line[: min(len(line), 300) - 8] + "…"
    return line


def reason(error: BaseException) -> str:
    """The innermost message, without Temporal's "Activity task failed" around it."""
    while error.__cause__:
        error = error.__cause__
    return getattr(error, "message", None) or str(error)
