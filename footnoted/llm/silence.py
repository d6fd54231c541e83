"""Timing a call out when the provider has gone quiet."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

_TOGETHER = 2  # seconds within which requests may reach a server in any order


class Silence:
    """Ollama serves one call at a time, and says nothing to the others until it is their turn.

    So a call that has heard nothing yet counts no silence while one ahead of it is being answered.
    """

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._queued: dict[asyncio.Timeout, float] = {}  # with the time at which each was sent

    @asynccontextmanager
    async def watch(self) -> AsyncIterator[Callable[[], None]]:
        """Gives what to call at each sign of life. Raises TimeoutError."""
        clock = asyncio.get_running_loop().time
        sent = clock()

        def heard() -> None:
            self._queued.pop(own, None)
            behind = (other for other, at in self._queued.items() if at > sent - _TOGETHER)
            for timeout in (own, *behind):
                if not timeout.expired():
                    timeout.reschedule(clock() + self._seconds)

        async with asyncio.timeout(self._seconds) as own:
            self._queued[own] = sent
            try:
                yield heard
            finally:
                self._queued.pop(own, None)
