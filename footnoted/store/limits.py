"""A model provider's rate limit, shared by all workers. Their clocks must agree."""

import json
import math
import time
from collections import Counter

from sqlalchemy import Connection, select, update

from footnoted.store.counters import Count, add_counts
from footnoted.store.database import Database
from footnoted.store.schema import limits

WINDOW_SECONDS = 61  # a minute, plus a second for a request to reach the provider


class Limits:
    def __init__(self, database: Database) -> None:
        self._database = database

    def closed_until(self, provider: str) -> float:
        query = select(limits.c.closed_until).where(limits.c.provider == provider)
        with self._database.read() as connection:
            return connection.scalar(query) or 0

    def close(self, provider: str, until: float) -> None:
        """Record that the provider has asked for no calls before the time `until`."""
        with self._database.write() as connection:
            closed_until, _ = self._locked(connection, provider)
            _set(connection, provider, closed_until=max(until, closed_until))
            add_counts(connection, [Count("provider_throttles", {})])

    def take(self, provider: str, rpm: int) -> float:
        """Count a call and return 0 if it may start now, or else return the time to ask again."""
        with self._database.write() as connection:
            closed_until, starts = self._locked(connection, provider)
            if closed_until > (now := time.time()):
                return closed_until
            recent = Counter({at: n for at, n in json.loads(starts) if at + WINDOW_SECONDS > now})
            if recent.total() >= rpm:
                return float(min(recent) + WINDOW_SECONDS)
            recent[math.ceil(now)] += 1
            _set(connection, provider, starts=json.dumps(list(recent.items())))
        return 0

    def _locked(self, connection: Connection, provider: str) -> tuple[float, str]:
        """Return the provider's row. Writing to it first locks it until the transaction ends."""
        upsert = (
            self._database.insert(limits)
            .values(provider=provider, closed_until=0, starts="[]")
            .on_conflict_do_update(index_elements=["provider"], set_={"provider": provider})
            .returning(limits.c.closed_until, limits.c.starts)
        )
        closed_until, starts = connection.execute(upsert).one()
        return closed_until, starts


def _set(connection: Connection, provider: str, **values: object) -> None:
    connection.execute(update(limits).where(limits.c.provider == provider).values(**values))
