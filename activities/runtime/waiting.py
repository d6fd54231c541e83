"""Waiting out an outside service's fault, where the run's readers can see it."""

import asyncio
import time
from collections import Counter
from functools import lru_cache
from typing import Any

from activities.runtime.services import Services
from footnoted.errors import coded
from footnoted.models.event import EventType, NewEvent
from footnoted.models.steps import Step, Wait
from footnoted.outages import Outage, patience
from footnoted.store import Store

_TELL_EVERY = 30  # seconds, for all of a run's steps that wait for one service


@lru_cache(maxsize=4096)
def _outage(run_key: str, service: str, resumes: int) -> Outage:
    """A run's steps share an outage, so that each does not wait anew. A resume ends it."""
    return Outage()


async def is_finishing(store: Store, step: Step) -> bool:
    """Whether the run was told to finish, which may have been after the step was scheduled."""
    if step.finishing:
        return True
    resumed = [EventType.WORKFLOW_RESUMED]
    events = await asyncio.to_thread(store.events.of_types, step.job.key, resumed)
    return any(event.payload.get("finish") for event in events)


class Waiter:
    """Waits for one service on behalf of one step."""

    def __init__(self, services: Services, step: Step, service: str) -> None:
        self._store, self._key, self._service = services.store, step.job.key, service
        self._step, self._patience = step, services.settings.fault_patience
        self._outage = _outage(self._key, service, step.resumes)
        self._waited = Counter[str]()

    @property
    def waits(self) -> list[Wait]:
        return [Wait(cause=cause, seconds=ms / 1000) for cause, ms in self._waited.items()]

    def answered(self) -> None:
        self._outage.end()

    async def wait(
        self,
        cause: str,
        code: str,
        *,
        has_answered: bool,
        asked: float | None = None,
        took: float = 0,
    ) -> bool:
        """Wait before the next try. Returns False, at once, if the fault has lasted too long."""
        if await is_finishing(self._store, self._step):
            return False
        most = patience(self._patience, has_answered=has_answered)
        if (seconds := self._outage.next_wait(most, asked=asked, took=took)) is None:
            return False
        left = self._outage.left(most)
        until = f"{left / 60:.0f} more minutes" if left > 90 else f"{left:.0f} more seconds"
        await self._tell(cause, seconds, coded(code, seconds=round(left)), f", for up to {until}")
        await asyncio.sleep(seconds)
        return True

    async def tell(self, cause: str, seconds: float) -> None:
        """Tell of a wait for a rate limit, which the caller sits out itself."""
        await self._tell(cause, seconds, coded("waiting_for_rate_limit", seconds=round(seconds, 1)))

    async def _tell(self, cause: str, seconds: float, why: dict[str, Any], limit: str = "") -> None:
        self._waited[cause] += round(seconds * 1000)
        wait = {"passing": True, "waiting_for": self._service, "seconds": round(seconds, 1)}
        event = NewEvent(
            key=f"wait/{self._service}/{int(time.time() // _TELL_EVERY)}",
            type=EventType.WARNING,
            message=f"Waiting for {self._service}{limit}. {cause}",
            payload=wait | why,
        )
        await asyncio.to_thread(self._store.events.append, self._key, [event])
