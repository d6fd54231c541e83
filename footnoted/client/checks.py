"""Letting a watch make one check at a time, whether a Schedule or a person asks for it."""

import asyncio
from contextlib import suppress
from datetime import timedelta

from footnoted.client import queues
from footnoted.client.backend import ClientBackend
from footnoted.client.run import Run
from footnoted.errors import Conflict, NotFound
from footnoted.models.report import Status
from footnoted.models.request import Job
from footnoted.store import RunRecord, Store
from footnoted.store.schema import now
from footnoted.store.watches import WatchRecord
from footnoted.watches.results import end_research

# A command on another machine is given this long for its worker to begin polling.
_STARTING = timedelta(seconds=30)


def claim(store: Store, watch: WatchRecord, job: Job, queue: str) -> RunRecord:
    """Record the job as the watch's check. If another has not ended, return that one instead."""
    store.runs.create(job, queue)
    holder = None
    try:
        holder = store.watches.claim(watch.job.key, job.key)
    finally:
        if holder != job.key:
            store.runs.delete(job.key, started=False)
    return store.runs.get(holder)


async def unfinished_check(backend: ClientBackend, watch: WatchRecord) -> RunRecord | None:
    """Return the watch's check that has not ended, after asking Temporal whether it has."""
    store = backend.store
    with suppress(NotFound):
        record = await asyncio.to_thread(store.runs.get, watch.checking or "")
        if not record.status.ended and not await Run(backend, record).reconcile():
            await stop(backend, record, "Temporal has no workflow for the check.")
        if not (record := await asyncio.to_thread(store.runs.get, record.job.key)).status.ended:
            return record
        await asyncio.to_thread(end_research, store, record.job)
    return None


async def is_abandoned(backend: ClientBackend, check: RunRecord) -> bool:
    """Whether the check belongs to a command that has gone, so that no worker will finish it."""
    is_starting = check.status is Status.QUEUED and now() - check.created_at < _STARTING
    if not queues.is_private(check.task_queue) or (is_starting and backend.settings.database_url):
        return False
    return await backend.lacks_worker(check.task_queue)


async def stop(backend: ClientBackend, check: RunRecord, reason: str) -> None:
    with suppress(Conflict, NotFound):  # It has ended, or has been deleted, just now.
        await Run(backend, check).cancel(reason)
    await asyncio.to_thread(end_research, backend.store, check.job)
