"""Sessions, which group an owner's runs that follow on from each other.

A session is created together with its first run, in `Runs`.
"""

from datetime import datetime

from sqlalchemy import ColumnElement, func, select

from footnoted.errors import NotFound
from footnoted.models.base import Model
from footnoted.store.database import Database
from footnoted.store.schema import now, runs, sessions


class SessionRecord(Model):
    id: str
    title: str | None
    created_at: datetime
    updated_at: datetime


class Sessions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, owner: str, id: str) -> SessionRecord:
        with self._database.read() as connection:
            row = connection.execute(select(sessions).where(_named(owner, id))).first()
        if row is None:
            raise _unknown(id)
        return SessionRecord.model_validate(row._asdict())

    def newest(self, owner: str, limit: int, offset: int) -> list[SessionRecord]:
        query = select(sessions).where(sessions.c.owner == owner)
        page = query.order_by(sessions.c.updated_at.desc()).limit(limit).offset(offset)
        with self._database.read() as connection:
            return [SessionRecord.model_validate(row._asdict()) for row in connection.execute(page)]

    def count(self, owner: str) -> int:
        query = select(func.count()).select_from(sessions).where(sessions.c.owner == owner)
        with self._database.read() as connection:
            return connection.execute(query).scalar_one()

    def rename(self, owner: str, id: str, title: str) -> None:
        change = sessions.update().where(_named(owner, id)).values(title=title, updated_at=now())
        with self._database.write() as connection:
            if not connection.execute(change).rowcount:
                raise _unknown(id)

    def delete(self, owner: str, id: str) -> None:
        """Delete a session and detach its runs, so a later question under its id starts afresh."""
        members = runs.update().where(runs.c.owner == owner, runs.c.session_id == id)
        with self._database.write() as connection:
            if not connection.execute(sessions.delete().where(_named(owner, id))).rowcount:
                raise _unknown(id)
            connection.execute(members.values(session_id=None))


def _named(owner: str, id: str) -> ColumnElement[bool]:
    return (sessions.c.owner == owner) & (sessions.c.id == id)


def _unknown(id: str) -> NotFound:
    return NotFound(f"There is no session {id}.")
