"""A client's own attempts at a run's webhooks, since there may be no worker once it has closed."""

import asyncio
import logging
from collections.abc import Sequence
from datetime import datetime, timedelta

from footnoted.models.delivery import Delivery
from footnoted.settings import Settings
from footnoted.store import RunRecord, Store
from footnoted.store.deliveries import Scope
from footnoted.store.schema import now

PATIENCE = timedelta(seconds=8)
# A live worker makes its first attempt well within this time.
_HEAD_START = timedelta(seconds=3)
_LOOK_SECONDS = 0.1

# Commands silence the client's log, but this news has to reach stderr.
log = logging.getLogger("footnoted.webhooks")


async def first_attempts(
    store: Store, settings: Settings, run: RunRecord, *, at_once: bool
) -> list[Delivery]:
    """Send the run's messages for a few seconds at most, and return how they stand.

    Unless `at_once`, they are left to the run's own worker and its settings, if that takes them.
    """
    from footnoted.webhooks.sender import Sender

    began, sending = now(), None
    try:
        while True:
            messages = await asyncio.to_thread(store.deliveries.newest, run_key=run.job.key)
            if not _may_arrive(messages, began + PATIENCE):
                return messages
            is_neglected = now() > began + _HEAD_START and not any(m.attempts for m in messages)
            if sending is None and (at_once or is_neglected):
                sender = Sender(store, settings, Scope(run_key=run.job.key))
                sending = asyncio.create_task(sender.run(_LOOK_SECONDS))
            await asyncio.sleep(_LOOK_SECONDS)
    finally:
        if sending:
            sending.cancel()
            await asyncio.wait([sending])


async def deliver_or_warn(
    store: Store, settings: Settings, run: RunRecord, *, at_once: bool
) -> None:
    for message in await first_attempts(store, settings, run, at_once=at_once):
        if message.state not in ("delivered", "waiting"):
            log.warning("%s", undelivered(message), extra={"run": run.job.id})


def undelivered(message: Delivery) -> str:
    again = f"footnoted webhook retry {message.task_id}"
    advice = (
        f"It is given up. To send it again: {again}"
        if message.state == "failed"
        else f"`footnoted serve` or `footnoted worker` will try again. To try now: {again}"
    )
    cause = message.last_error or "No answer yet."
    return f"The webhook on {message.host} was not delivered: {cause}\n{advice}"


def _may_arrive(messages: Sequence[Delivery], deadline: datetime) -> bool:
    return now() < deadline and any(
        each.state == "sending" or (each.next_attempt_at or deadline) < deadline
        for each in messages
    )
