"""Small entries that expire, shared by every process that uses the store."""

from datetime import timedelta

from sqlalchemy import select

from footnoted.models.request import LOCAL_OWNER
from footnoted.store.database import Database
from footnoted.store.schema import cache, digest, now


class Cache:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, kind: str, name: str, owner: str = LOCAL_OWNER) -> str | None:
        query = select(cache.c.value).where(
            cache.c.owner == owner,
            cache.c.kind == kind,
            cache.c.name_digest == digest(name),
            cache.c.expires_at > now(),
        )
        with self._database.read() as connection:
            value: bytes | None = connection.scalar(query)
        return None if value is None else value.decode()

    def put(
        self, kind: str, name: str, value: str, seconds: float, owner: str = LOCAL_OWNER
    ) -> None:
        place = {"owner": owner, "kind": kind, "name_digest": digest(name)}
        entry = {"value": value.encode(), "expires_at": now() + timedelta(seconds=seconds)}
        upsert = self._database.insert(cache).on_conflict_do_update(
            index_elements=list(place), set_=entry
        )
        with self._database.write() as connection:
            connection.execute(cache.delete().where(cache.c.expires_at <= now()))
            connection.execute(upsert, place | entry)
