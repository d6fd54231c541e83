"""Wait for runs to move on. However many readers wait, the store is asked by one query."""

import asyncio

from footnoted.models.report import Status
from footnoted.store import Store

Head = tuple[Status, int]  # a run's status and the number of its last event

POLL_SECONDS = 0.05


class Changes:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._waiting: dict[asyncio.Future[Head | None], tuple[str, Head]] = {}
        self._poller: asyncio.Task[None] | None = None

    def after(self, key: str, head: Head) -> asyncio.Future[Head | None]:
        """The run's next head, or `None` if it is deleted. Cancel the future to stop waiting."""
        future: asyncio.Future[Head | None] = asyncio.get_running_loop().create_future()
        self._waiting[future] = key, head
        future.add_done_callback(self._waiting.pop)
        if self._poller is None or self._poller.done():
            self._poller = asyncio.create_task(self._poll())
        return future

    async def close(self) -> None:
        for future in list(self._waiting):
            future.cancel()
        if self._poller:
            await self._poller

    async def _poll(self) -> None:
        while self._waiting:
            await asyncio.sleep(POLL_SECONDS)
            await self._wake(dict(self._waiting))

    async def _wake(self, waiting: dict[asyncio.Future[Head | None], tuple[str, Head]]) -> None:
        keys = {key for key, _ in waiting.values()}
        try:
            heads = await asyncio.to_thread(self._store.runs.heads, keys)
        except Exception as error:  # it belongs to the readers, who would otherwise wait for ever
            for future in waiting:
                if not future.done():
                    future.set_exception(error)
            return
        for future, (key, seen) in waiting.items():
            if not future.done() and heads.get(key) != seen:
                future.set_result(heads.get(key))
