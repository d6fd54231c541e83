"""One owner's webhooks."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from footnoted.client.backend import ClientBackend
from footnoted.client.first_attempts import first_attempts
from footnoted.models.delivery import Delivery
from footnoted.store import RunRecord
from footnoted.webhooks.signing import as_secret, signing_key

Named = Callable[[str], Awaitable[Sequence[RunRecord]]]


class OwnerWebhooks:
    """The messages that the owner's secret signs, reached as `client.webhooks`."""

    def __init__(self, backend: ClientBackend, owner: str, named: Named) -> None:
        self._store, self._settings = backend.store, backend.settings
        self._owner, self._named = owner, named

    async def secret(self) -> str:
        """Return the secret with which a receiver checks this owner's messages."""
        key = await asyncio.to_thread(signing_key, self._store, self._settings, self._owner)
        return as_secret(key)

    async def list(self, id: str | None = None, *, limit: int | None = 20) -> Sequence[Delivery]:
        """Return the messages of the run with this id, or else those of the newest runs."""
        key = None if id is None else (await self._named(id))[0].job.key
        newest = self._store.deliveries.newest
        return await asyncio.to_thread(newest, signer=self._owner, run_key=key, limit=limit)

    async def retry(self, id: str) -> Sequence[Delivery]:
        """Send the run's undelivered messages now, with this client's settings, and return all."""
        run = (await self._named(id))[0]
        await asyncio.to_thread(self._store.deliveries.retry, run.job.key, self._owner)
        await first_attempts(self._store, self._settings, run, at_once=True)
        return await self.list(run.job.key)
