"""A cache of small entries that expire, shared by every process.

This module holds the interface and the database's implementation. `redis_cache` holds the other.
"""

from abc import ABC, abstractmethod
from datetime import timedelta

from sqlalchemy import select

from footnoted.models.request import LOCAL_OWNER
from footnoted.store.counters import Count, Counters
from footnoted.store.database import Database
from footnoted.store.schema import cache, digest, now

MAX_ENTRIES = 2000  # the most entries of one kind that one owner keeps
MAX_VALUE_BYTES = 1_000_000


class Cache(ABC):
    trouble: str | None = None  # the reason why the cache is failing, if it is
    counters: Counters | None = None

    def get(self, kind: str, name: str, owner: str = LOCAL_OWNER) -> str | None:
        value = self._get(owner, kind, digest(name))
        if self.counters:
            result = "miss" if value is None else "hit"
            self.counters.note(Count("cache_lookups", {"kind": kind, "result": result}))
        return None if value is None else value.decode()

    def put(
        self,
        kind: str,
        name: str,
        value: str,
        seconds: float,
        owner: str = LOCAL_OWNER,
        *,
        keep: int = MAX_ENTRIES,
    ) -> None:
        """Store an entry. Only the owner's `keep` most recently used entries of this kind stay."""
        if seconds > 0 and len(encoded := value.encode()) <= MAX_VALUE_BYTES:
            self._put(owner, kind, digest(name), encoded, timedelta(seconds=seconds), keep)

    def close(self) -> None:  # noqa: B027 (only Redis has a connection of its own)
        pass

    @abstractmethod
    def clear(self, owner: str) -> None:
        """Delete all of the owner's entries, or raise `Unavailable`."""

    @abstractmethod
    def _get(self, owner: str, kind: str, name: str) -> bytes | None: ...

    @abstractmethod
    def _put(
        self, owner: str, kind: str, name: str, value: bytes, life: timedelta, keep: int
    ) -> None: ...


class StoredCache(Cache):
    def __init__(self, database: Database) -> None:
        self._database = database

    def clear(self, owner: str) -> None:
        owned = cache.delete().where(cache.c.owner == owner)
        self._database.free(lambda connection: connection.execute(owned))

    def _get(self, owner: str, kind: str, name: str) -> bytes | None:
        entry = (cache.c.owner == owner, cache.c.kind == kind, cache.c.name_digest == name)
        query = select(cache.c.value).where(*entry, cache.c.expires_at > now())
        with self._database.read() as connection:
            value: bytes | None = connection.scalar(query)
        if value is not None:  # a miss takes no write lock
            with self._database.write() as connection:
                connection.execute(cache.update().where(*entry).values(used_at=now()))
        return value

    def _put(
        self, owner: str, kind: str, name: str, value: bytes, life: timedelta, keep: int
    ) -> None:
        place = {"owner": owner, "kind": kind, "name_digest": name}
        entry = {"value": value, "expires_at": now() + life, "used_at": now()}
        upsert = self._database.insert(cache).on_conflict_do_update(
            index_elements=list(place), set_=entry
        )
        alike = (cache.c.owner == owner, cache.c.kind == kind)
        by_use = select(cache.c.used_at).where(*alike).order_by(cache.c.used_at.desc())
        surplus = cache.c.used_at <= by_use.offset(keep).limit(1).scalar_subquery()
        # The write and each deletion have separate transactions, so that on PostgreSQL no writer
        # holds its own row while it waits for another writer's.
        with self._database.write() as connection:
            connection.execute(upsert, place | entry)
        for stale in ([cache.c.expires_at <= now()], [*alike, surplus]):
            with self._database.write() as connection:
                connection.execute(cache.delete().where(*stale))
