"""A worker's part in webhooks: it sends those of its own queue's runs, with its own settings."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import timedelta

from footnoted.client import queues
from footnoted.client.backend import ClientBackend
from footnoted.client.monitor import Monitor
from footnoted.errors import FootnotedError
from footnoted.settings import Settings
from footnoted.store import Store
from footnoted.store.deliveries import Scope
from footnoted.temporal.connection import TemporalService
from footnoted.temporal.executions import Executions
from footnoted.webhooks.addresses import check_operator_webhook
from footnoted.webhooks.sender import Sender

POLL_SECONDS = 0.5
# A command that is alive would have sent its message long before it is this overdue.
ABANDONED = timedelta(seconds=10)
# A run with a webhook is looked up in Temporal once it has had no news for this long.
QUIET = timedelta(seconds=15)


def scope_of(queue: str) -> Scope:
    """A shared worker also takes what commands left behind. A command takes nobody else's."""
    adopts = None if queues.is_private(queue) else (queues.PRIVATE, ABANDONED)
    return Scope(queue=queue, adopts=adopts)


@asynccontextmanager
async def sending_webhooks(
    settings: Settings, store: Store, service: TemporalService, queue: str
) -> AsyncIterator[None]:
    await asyncio.to_thread(check_operator_webhook, settings)
    backend = ClientBackend(settings, store, worker=False, ui=False)
    backend.connected = Executions(service)
    tasks = [
        asyncio.create_task(Sender(store, settings, scope_of(queue)).run(POLL_SECONDS)),
        asyncio.create_task(_notice_endings(backend, queue)),
    ]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)


async def _notice_endings(backend: ClientBackend, queue: str) -> None:
    """A workflow that Temporal terminates can't record its end, and there may be no gateway to."""
    store = backend.store
    while True:
        await asyncio.sleep(QUIET.total_seconds())
        with suppress(FootnotedError):
            for key in await asyncio.to_thread(store.deliveries.awaited, queue, QUIET):
                with suppress(FootnotedError):  # One run's fault must not hide the others' ends.
                    await Monitor(backend, await asyncio.to_thread(store.runs.get, key)).reconcile()
