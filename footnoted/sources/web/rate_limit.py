"""Limit how many requests a host gets at once, and how closely they follow each other."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager


class RateLimit:
    def __init__(self, at_once: int, interval: float = 0) -> None:
        self.interval = interval
        self._slots = asyncio.Semaphore(at_once)
        self._queue = asyncio.Lock()
        self._next = self.back_off_until = 0.0
        self._waiting = 0

    @property
    def is_backing_off(self) -> bool:
        return self.back_off_until > time.monotonic()

    @property
    def backlog(self) -> float:
        """The least number of seconds that a new request would have to wait."""
        return max(0, self._next - time.monotonic()) + self._waiting * self.interval

    def back_off(self, seconds: float) -> None:
        self.back_off_until = max(self.back_off_until, time.monotonic() + seconds)
        self._next = max(self._next, self.back_off_until)

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        self._waiting += 1
        try:
            async with self._queue:
                await self._slots.acquire()
                try:
                    # This is a loop because `back_off` may delay the next start during the sleep.
                    while (wait := self._next - time.monotonic()) > 0:  # noqa: ASYNC110
                        await asyncio.sleep(wait)
                except asyncio.CancelledError:
                    self._slots.release()
                    raise
                self._next = time.monotonic() + self.interval
        finally:
            self._waiting -= 1
        try:
            yield
        finally:
            self._slots.release()
