"""How many calls a provider is sent at once, and when the next one may start."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from footnoted.settings import Settings
from footnoted.store.limits import Limits

START = 8  # calls at once
# The store is checked this often, in seconds, for a Retry-After that another worker was given.
_LOOK_EVERY = 1


class Limiter:
    """Limits the calls in flight to `width`.

    The width grows by one for each round of successes, and halves on a 429 or a timeout. Without
    `shared` limits, as outside a worker, only this process obeys a Retry-After.
    """

    def __init__(self, provider: str, settings: Settings, shared: Limits | None) -> None:
        self._provider, self._shared = provider, shared
        self._rpm, self._most = settings.llm_rpm, settings.llm_concurrency
        self.width = float(min(START, self._most))
        self._active = 0
        self._freed = asyncio.Event()
        self._entry_lock = asyncio.Lock()  # Calls start in the order in which they came.
        self._closed_until = self._looked = self._shrunk = 0.0

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[float]:
        """Wait until a call may start, and yield the time at which it does."""
        async with self._entry_lock:
            while True:
                if self._active >= int(self.width):
                    self._freed.clear()
                    await self._freed.wait()
                elif (wait := await self._opens_at() - time.time()) > 0:
                    await asyncio.sleep(wait)
                else:
                    break
            self._active += 1
        try:
            yield time.monotonic()
        finally:
            self._active -= 1
            self._freed.set()

    def grow(self) -> None:
        """Widen after a success. From `START` up, at least half of the width must be in use.

        A width that goes unused has not been tested, and could flood the provider once it is used.
        """
        if self._active * 2 >= self.width or self.width < START:
            self.width = min(self.width + 1 / self.width, self._most)

    def shrink(self, began: float) -> None:
        """Halve the width. Calls that were in flight together fail together, so they count once."""
        if began >= self._shrunk:
            self.width, self._shrunk = max(self.width / 2, 1), time.monotonic()

    async def close_for(self, seconds: float) -> None:
        self._closed_until = max(self._closed_until, time.time() + seconds)
        if self._shared:
            await asyncio.to_thread(self._shared.close, self._provider, self._closed_until)

    async def _opens_at(self) -> float:
        if not self._shared or self._closed_until > time.time():
            return self._closed_until
        if self._rpm:
            return await asyncio.to_thread(self._shared.take, self._provider, self._rpm)
        if time.monotonic() - self._looked > _LOOK_EVERY:
            theirs = await asyncio.to_thread(self._shared.closed_until, self._provider)
            self._closed_until, self._looked = max(self._closed_until, theirs), time.monotonic()
        return self._closed_until
