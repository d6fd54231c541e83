"""Delivering the messages that are due, and deciding when to try a failed one again."""

import asyncio
import logging
import random
from collections import Counter
from contextlib import suppress
from datetime import timedelta

from footnoted.errors import StoreFault
from footnoted.settings import Settings
from footnoted.store import Store
from footnoted.store.deliveries import Attempt, Scope
from footnoted.webhooks.posting import ATTEMPT_SECONDS, Failure, post
from footnoted.webhooks.signing import signing_key

_HOUR = 3600
# These are the seconds between attempts. They add up to about a day.
WAITS = (1, 2, 10, 30, 120, 300, 900, 1800, _HOUR, 2 * _HOUR, 4 * _HOUR, 8 * _HOUR, 8 * _HOUR)
LEASE = timedelta(seconds=2 * ATTEMPT_SECONDS)
AT_ONCE = 100
AT_ONCE_FOR_A_HOST = 8  # so that a slow receiver with many messages leaves room for the others

log = logging.getLogger("footnoted.webhooks")


def next_wait(attempts: int, failure: Failure) -> float | None:
    """Return the seconds until the next attempt, or None to give up."""
    if failure.is_final or attempts > len(WAITS):
        return None
    asked = min(failure.retry_after or 0, max(WAITS))
    return max(asked, WAITS[attempts - 1] * random.uniform(0.8, 1.2))


class Sender:
    def __init__(self, store: Store, settings: Settings, scope: Scope) -> None:
        self._store, self._settings, self._scope = store, settings, scope
        self._hosts: dict[asyncio.Task[None], str] = {}  # of the attempts in flight
        self._has_room = asyncio.Event()

    async def run(self, poll_seconds: float) -> None:
        """Deliver until cancelled. A message in flight then goes again once its lease is over."""
        try:
            while True:
                self._has_room.clear()
                with suppress(StoreFault):  # The runs' own steps tell of a store that is away.
                    await self._start_due()
                with suppress(TimeoutError):
                    async with asyncio.timeout(poll_seconds):
                        await self._has_room.wait()
        finally:
            for task in self._hosts:
                task.cancel()
            await asyncio.gather(*self._hosts, return_exceptions=True)

    async def _start_due(self) -> None:
        while len(self._hosts) < AT_ONCE:
            load = Counter(self._hosts.values())
            busy = [host for host, number in load.items() if number >= AT_ONCE_FOR_A_HOST]
            attempt = await asyncio.to_thread(self._store.deliveries.take, self._scope, LEASE, busy)
            if attempt is None:
                return
            task = asyncio.create_task(self._deliver(attempt))
            self._hosts[task] = attempt.host
            task.add_done_callback(self._make_room)

    def _make_room(self, task: asyncio.Task[None]) -> None:
        del self._hosts[task]
        self._has_room.set()

    async def _deliver(self, attempt: Attempt) -> None:
        with suppress(StoreFault):  # The message goes again once its lease is over.
            key = await asyncio.to_thread(signing_key, self._store, self._settings, attempt.signer)
            failure = await post(attempt, key, self._settings)
            error = failure.reason if failure else None
            wait = next_wait(attempt.number, failure) if failure else None
            await asyncio.to_thread(self._store.deliveries.settle, attempt, error, wait)
            if failure:
                log.info(
                    "Attempt %d at the webhook on %s failed: %s",
                    *(attempt.number, attempt.host, error),
                    extra={"run": attempt.task_id},
                )
