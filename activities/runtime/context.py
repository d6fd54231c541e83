"""What every activity needs: an identity, a heartbeat and a way to add events to the run's log."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import quote

from temporalio import activity

from footnoted.models.event import EventType, NewEvent
from footnoted.store import Store

HEARTBEAT_SECONDS = 1.0


def identity() -> str:
    """Return an id that every attempt of this activity shares, and that no other activity has."""
    info = activity.info()
    return f"{quote(info.workflow_id or '', safe='/:')}/{info.workflow_run_id}/{info.activity_id}"


@asynccontextmanager
async def heartbeating(*details: str) -> AsyncIterator[None]:
    """Send heartbeats, which show that the worker is alive and let a cancellation reach it."""

    async def beat() -> None:
        while True:
            await asyncio.sleep(HEARTBEAT_SECONDS)
            activity.heartbeat(*details)

    if details:
        activity.heartbeat(*details)
    beating = asyncio.create_task(beat())
    try:
        yield
    finally:
        beating.cancel()


class EventLog:
    """Adds an activity's events to its run's log. A retry adds none of them twice.

    Nor does a new activity of the same workflow, if both give the same `subject`.
    """

    def __init__(
        self, store: Store, key: str, agent_id: str | None = None, subject: str | None = None
    ) -> None:
        self._store, self._key, self._agent_id = store, key, agent_id
        self._scope = f"{activity.info().workflow_run_id}/{subject}" if subject else identity()

    async def add(self, name: str, type: EventType, message: str, **payload: Any) -> None:
        event = NewEvent(
            key=f"{self._scope}/{name}",
            type=type,
            message=message,
            agent_id=self._agent_id,
            payload=payload,
        )
        await asyncio.to_thread(self._store.events.append, self._key, [event])
