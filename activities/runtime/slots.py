"""Takes activities from Temporal only as fast as this worker begins them.

Temporal starts the heartbeat timer when a worker accepts a task, not when it begins it. With a
fixed number of slots, a busy worker accepts more than it can begin in time, and then pays for calls
whose results are refused.
"""

import asyncio
import threading

from temporalio.worker import (
    CustomSlotSupplier,
    SlotMarkUsedContext,
    SlotPermit,
    SlotReleaseContext,
    SlotReserveContext,
)

# At most this many slots are reserved ahead: for open polls, and for tasks that have not begun.
MAX_AHEAD = 6


class ActivitySlots(CustomSlotSupplier):
    """The SDK marks a slot as used when it hands the activity to the event loop."""

    def __init__(self, slots: int) -> None:
        self._slots, self._loop = slots, asyncio.get_running_loop()
        self._reserved = self._used = 0
        # The SDK calls these methods from several threads, so the counts need a lock.
        self._lock, self._changed = threading.Lock(), asyncio.Event()

    async def reserve_slot(self, ctx: SlotReserveContext) -> SlotPermit:
        while not (permit := self.try_reserve_slot(ctx)):
            self._changed.clear()
            await self._changed.wait()
        return permit

    def try_reserve_slot(self, ctx: SlotReserveContext) -> SlotPermit | None:
        with self._lock:
            if self._reserved >= min(self._slots, self._used + MAX_AHEAD):
                return None
            self._reserved += 1
        return SlotPermit()

    def mark_slot_used(self, ctx: SlotMarkUsedContext) -> None:
        self._change(reserved=0, used=1)

    def release_slot(self, ctx: SlotReleaseContext) -> None:
        self._change(reserved=-1, used=-1 if ctx.slot_info else 0)

    def _change(self, reserved: int, used: int) -> None:
        with self._lock:
            self._reserved += reserved
            self._used += used
        if not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self._changed.set)
