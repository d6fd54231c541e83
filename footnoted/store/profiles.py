"""Each owner's preferences, and the questions that they have asked since they last cleared them."""

from collections.abc import Callable, Generator
from contextlib import closing
from datetime import datetime
from itertools import islice

from sqlalchemy import Connection, select

from footnoted.models.base import Model
from footnoted.models.profile import Asked, Profile
from footnoted.models.request import Job
from footnoted.store.database import Database
from footnoted.store.schema import now, profiles, runs


class _Kept(Model):
    profile: Profile = Profile()
    cleared_at: datetime | None = None


class Profiles:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, owner: str) -> Profile:
        with self._database.read() as connection:
            return _kept(connection, owner).profile

    def update(self, owner: str, change: Callable[[Profile], Profile]) -> Profile:
        """Change the profile in one transaction, so that a concurrent change is not lost."""
        with self._database.write() as connection:
            kept = self._locked(connection, owner)
            changed = change(kept.profile)
            _save(connection, owner, kept.model_copy(update={"profile": changed}))
        return changed

    def history(self, owner: str, limit: int) -> list[Asked]:
        """Return the owner's questions, newest first.

        They are read from the runs, so a deleted run leaves no question behind.
        """
        with self._database.read() as connection:
            questions = _questions(connection, owner, _kept(connection, owner))
            with closing(questions):
                return list(islice(questions, limit))

    def clear_history(self, owner: str) -> int:
        """Clear the history and return the number of questions cleared. Their runs are kept."""
        with self._database.write() as connection:
            kept = self._locked(connection, owner)
            _save(connection, owner, kept.model_copy(update={"cleared_at": now()}))
            return sum(1 for _ in _questions(connection, owner, kept))

    def _locked(self, connection: Connection, owner: str) -> _Kept:
        """Lock the owner's row and return its contents. The upsert creates a missing row."""
        touch = self._database.insert(profiles).on_conflict_do_update(
            index_elements=["owner"], set_={"updated_at": now()}
        )
        connection.execute(touch, {"owner": owner, "preferences": "{}", "updated_at": now()})
        return _kept(connection, owner)


def _kept(connection: Connection, owner: str) -> _Kept:
    text = connection.scalar(select(profiles.c.preferences).where(profiles.c.owner == owner))
    return _Kept.model_validate_json(text or "{}")


def _save(connection: Connection, owner: str, kept: _Kept) -> None:
    mine = profiles.update().where(profiles.c.owner == owner)
    # An older release refuses a field that it does not know, so one that is unset is left out.
    connection.execute(mine.values(preferences=kept.model_dump_json(exclude_none=True)))


def _questions(connection: Connection, owner: str, kept: _Kept) -> Generator[Asked, None, None]:
    """Yield the history, newest first. Nobody asked a diff, or a run that a watch began."""
    query = select(runs.c.id, runs.c.job, runs.c.created_at).where(runs.c.owner == owner)
    if kept.cleared_at:
        query = query.where(runs.c.created_at > kept.cleared_at)
    in_parts = query.order_by(runs.c.number.desc()).execution_options(yield_per=100)
    with connection.execute(in_parts) as rows:
        for id, stored, moment in rows:
            job = Job.model_validate_json(stored)
            if not (job.watch or job.compared):
                yield Asked(task_id=id, query=job.query, asked_at=moment)
