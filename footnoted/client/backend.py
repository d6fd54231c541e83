"""What all of a client's runs share: the store, the connection to Temporal and the workers.

Only the store is opened at once, so reading finished runs never starts a server. `Changes` polls
the store for all the readers that wait on a run, with one query however many they are.
"""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import TYPE_CHECKING, Self

from footnoted.client import queues
from footnoted.client.first_attempts import deliver_or_warn
from footnoted.errors import FootnotedError
from footnoted.models.report import Status
from footnoted.settings import Settings
from footnoted.store import RunRecord, Store
from footnoted.temporal.variables import is_embedded

# A run's head is its status and the number of its last event.
Head = tuple[Status, int]

POLL_SECONDS = 0.05
log = logging.getLogger("footnoted.client")
# A workflow is given this long to close after it has stored its result.
CLOSING_SECONDS = 5
# The calls that were in flight when a run paused are given this long to finish.
DRAIN_SECONDS = 60
_LOOK_SECONDS = 0.25
# When Temporal reports a live worker, every stream and status poll reuses the answer for this long.
ALIVE_SECONDS = 2


class Changes:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._waiting: dict[asyncio.Future[Head | None], tuple[str, Head]] = {}
        self._poller: asyncio.Task[None] | None = None

    def after(self, key: str, head: Head) -> asyncio.Future[Head | None]:
        """Return a future for the run's next head, which gives `None` if the run is deleted.

        Cancel the future to stop waiting.
        """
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
        except Exception as error:  # the readers get the error, or they would wait for ever
            for future in waiting:
                if not future.done():
                    future.set_exception(error)
            return
        for future, (key, seen) in waiting.items():
            if not future.done() and heads.get(key) != seen:
                future.set_result(heads.get(key))


if TYPE_CHECKING:
    from footnoted.temporal.executions import Executions


class ClientBackend:
    def __init__(self, settings: Settings, store: Store, *, worker: bool | None, ui: bool) -> None:
        self.settings = settings
        self.store = store
        self.changes = Changes(store)
        self.connected: Executions | None = None
        self._worker = worker
        self._ui = ui
        self._private_queue = queues.new_private()
        self._connection = AsyncExitStack()
        self._connecting = asyncio.Lock()
        self._workers: dict[str, asyncio.Task[str]] = {}
        self._served: dict[str, RunRecord] = {}
        self._alive_until: dict[str, float] = {}
        self._delivering: dict[str, asyncio.Task[None]] = {}

    @classmethod
    @asynccontextmanager
    async def open(
        cls, settings: Settings, *, worker: bool | None = None, ui: bool = False
    ) -> AsyncIterator[Self]:
        with await asyncio.to_thread(Store.open, settings) as store:
            backend = cls(settings, store, worker=worker, ui=ui)
            async with backend._connection:
                try:
                    yield backend
                finally:
                    await backend._close()

    async def temporal(self) -> "Executions":
        from footnoted.temporal.connection import connect
        from footnoted.temporal.executions import Executions

        async with self._connecting:
            if self.connected is None:
                connection = connect(self.settings, ui=self._ui)
                self.connected = Executions(await self._connection.enter_async_context(connection))
        return self.connected

    @property
    def brings_worker(self) -> bool:
        return is_embedded() if self._worker is None else self._worker

    @property
    def task_queue(self) -> str:
        """The queue for new runs. A private queue is served with this client's settings."""
        return self._private_queue if self.brings_worker else self.settings.task_queue

    async def serve(self, queue: str, *, show_log: bool = False) -> asyncio.Task[str]:
        """Keep one worker on the queue. The task ends if the worker dies, and gives the cause."""
        if queue not in self._workers or self._workers[queue].done():
            self._workers[queue] = asyncio.create_task(self._work(queue, show_log))
            # Yield once, so that the worker starts while the caller goes on to connect.
            await asyncio.sleep(0)
        return self._workers[queue]

    def worker_on(self, queue: str) -> asyncio.Task[str] | None:
        return self._workers.get(queue)

    def wait_for_on_close(self, run: RunRecord) -> None:
        """If the run's worker is ours, let its workflow close before that worker is stopped."""
        if run.task_queue in self._workers:
            self._served[run.job.key] = run

    def ended(self, run: RunRecord) -> None:
        """Begin to send the webhooks of a run that has ended. Closing waits briefly for them."""
        key = run.job.key
        if key not in self._delivering:
            self._delivering[key] = asyncio.create_task(self._deliver(run))
            self._delivering[key].add_done_callback(lambda _: self._delivering.pop(key))

    async def lacks_worker(self, queue: str) -> bool:
        """Return True only if the queue is known to have no worker.

        Temporal is asked only if the client has connected to it already.
        """
        if queues.is_served(self.settings.home, queue):
            return False
        if queues.is_private(queue) and not self.settings.database_url:
            # The store is in this home folder, so the queue's client can only have run here.
            return True
        if self.connected is None or time.monotonic() < self._alive_until.get(queue, 0):
            return False
        if alive := await self.connected.has_worker(queue):
            self._alive_until[queue] = time.monotonic() + ALIVE_SECONDS
        return not alive

    async def _work(self, queue: str, show_log: bool) -> str:
        from footnoted.temporal.worker_process import worker_process

        with queues.serving(self.settings.home, queue):
            async with worker_process(self.settings, queue, show_log=show_log) as worker:
                return await worker.died()

    async def _deliver(self, run: RunRecord) -> None:
        with suppress(FootnotedError):  # The messages stay in the store, for a worker to send.
            if await asyncio.to_thread(self.store.deliveries.unsettled, [run.job.key]):
                queue = run.task_queue
                at_once = queue in self._workers or await self.lacks_worker(queue)
                await deliver_or_warn(self.store, self.settings, run, at_once=at_once)

    async def _wait_for_webhooks(self) -> None:
        # The worker of `serve` comes back to its queue, but that of a command does not.
        ours = [
            key
            for key, run in self._served.items()
            if self.brings_worker or queues.is_private(run.task_queue)
        ]
        for key in await asyncio.to_thread(self.store.deliveries.unsettled, ours) if ours else ():
            self.ended(self._served[key])
        await asyncio.gather(*self._delivering.values())

    async def _close(self) -> None:
        try:
            await self.changes.close()
            with suppress(TimeoutError, FootnotedError):
                await asyncio.wait_for(self._wait_for_paused_runs(), DRAIN_SECONDS)
            with suppress(TimeoutError, FootnotedError):  # the results are in the store already
                await asyncio.wait_for(self._wait_for_runs(), CLOSING_SECONDS)
            with suppress(FootnotedError):
                await self._wait_for_webhooks()
        finally:
            tasks = [*self._workers.values(), *self._delivering.values()]
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _wait_for_paused_runs(self) -> None:
        """Let the calls in flight finish, since stopping the worker would waste them."""
        if self.connected is None or not self._served:
            return
        heads = await asyncio.to_thread(self.store.runs.heads, self._served)
        for key, (status, _) in heads.items():
            run = self._served[key]
            while status is Status.PAUSED and not self._workers[run.task_queue].done():
                if not await self.connected.is_working(run.job.id):
                    break
                await asyncio.sleep(_LOOK_SECONDS)

    async def _wait_for_runs(self) -> None:
        if self.connected is None or not self._served:
            return
        heads = await asyncio.to_thread(self.store.runs.heads, self._served)
        if left := [self._served[key].job.id for key, head in heads.items() if not head[0].ended]:
            log.warning(
                "Stopped before the end: %s. `footnoted resume ID` goes on.", ", ".join(left)
            )
        for key, run in reversed(self._served.items()):
            if key in heads and heads[key][0].ended and not self._workers[run.task_queue].done():
                await self.connected.closes_within(run, CLOSING_SECONDS)
