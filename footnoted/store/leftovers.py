"""Deleted runs of which Temporal or Redis may still hold something.

A leftover is noted in the transaction that deletes its run, so a deletion that is cut off at any
point can be finished later. It has no text of the run. It is a row of the table `cache` that
belongs to no owner and does not expire.
"""

from collections.abc import Iterable
from datetime import datetime, timedelta

from sqlalchemy import Connection, select

from footnoted.models.base import Model
from footnoted.store.database import Database, insert
from footnoted.store.schema import cache, digest, now

_PLACE = {"owner": "", "kind": "leftover"}
_ALL = [cache.c[name] == value for name, value in _PLACE.items()]
_LIFE = timedelta(days=36_500)


class Leftover(Model):
    id: str
    key: str
    owner: str
    created_at: datetime


class Leftovers:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Leftover]:
        query = select(cache.c.value).where(*_ALL).order_by(cache.c.used_at)
        with self._database.read() as connection:
            return [Leftover.model_validate_json(value) for value in connection.scalars(query)]

    def of(self, owner: str) -> list[Leftover]:
        return [each for each in self.all() if each.owner == owner]

    def drop(self, done: Iterable[Leftover]) -> None:
        gone = cache.delete().where(*_ALL, cache.c.name_digest.in_([digest(d.key) for d in done]))
        self._database.free(lambda connection: connection.execute(gone))


def note_leftover(connection: Connection, leftover: Leftover) -> None:
    row = {"name_digest": digest(leftover.key), "value": leftover.model_dump_json().encode()}
    times = {"used_at": now(), "expires_at": now() + _LIFE}
    connection.execute(insert(connection, cache).on_conflict_do_nothing(), _PLACE | row | times)
