"""Takes activities from Temporal only as fast as this worker begins them.

An activity's heartbeat deadline runs from the moment it is taken. With a fixed number of slots, a
busy worker takes more than it can begin in time, and then pays for calls whose results are refused.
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

MAX_AHEAD = 6  # slots whose activity has not begun: open polls, and what they have brought


class ActivitySlots(CustomSlotSupplier):
    """The SDK marks a slot as used when it hands the activity to the event loop."""

    def __init__(self, slots: int) -> None:
        self._slots, self._loop = slots, asyncio.get_running_loop()
        self._reserved = self._used = 0
        self._lock, self._changed = threading.Lock(), asyncio.Event()  # the SDK calls from threads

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
