"""Watches, and the changes that each has found."""

import zlib
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from pydantic import Field
from sqlalchemy import ColumnElement, Connection, func, literal, select

from footnoted.errors import Conflict, NotFound, TooMany
from footnoted.models.base import Model
from footnoted.models.check_steps import Seen
from footnoted.models.diff import RunName
from footnoted.models.plan import Plan
from footnoted.models.report import Status
from footnoted.models.request import Job
from footnoted.models.watch import Check, CheckOutcome, WatchState
from footnoted.store.database import Database, lock_owner
from footnoted.store.schema import now, runs, uploads, watch_checks, watch_uploads, watches
from footnoted.store.uploads import upload_id

_UNFINISHED = [status.value for status in Status if not status.ended]


class LastCheck(Model):
    key: str
    outcome: CheckOutcome
    started_at: datetime
    error: str | None = None


class WatchRecord(Model):
    """The id, the key and the owner of `job` are the watch's own."""

    job: Job
    every: int  # seconds
    task_queue: str
    created_at: datetime
    webhook: str | None = Field(None, repr=False)
    # Temporal has the last word on this. The copy here lets a list do without it.
    state: WatchState = "unscheduled"
    state_since: datetime
    plan: Plan | None = None
    searches: list[list[str]] = []  # the last research's queries, as they were sent together
    report: RunName | None = None
    checking: str | None = None  # the key of the last check to begin, which may have ended
    last_check: LastCheck | None = None
    last_changed_at: datetime | None = None
    checks: int = 0
    changes: int = 0
    # These are the keys of the latest unchanged and failed checks. Earlier ones are deleted.
    latest: dict[CheckOutcome, str] = {}

    @property
    def schedule_id(self) -> str:
        return f"footnoted-watch-{self.job.key}"

    def last_due(self, moment: datetime) -> datetime:
        """Return the last of the Schedule's times up to that moment."""
        return moment - (moment - self.created_at) % timedelta(seconds=self.every)


class Watches:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, watch: WatchRecord, limit: int | None) -> None:
        """Raises `Conflict` if the id is taken, and `TooMany` if the owner has `limit` watches."""
        job = watch.job
        owned = select(func.count()).where(watches.c.owner == job.owner)
        row = job.model_dump(include={"key", "owner", "id"}) | {"created_at": watch.created_at}
        named = [id for source in job.scope.sources if (id := upload_id(source))]
        kept = select(literal(job.key), uploads.c.id).where(
            uploads.c.owner == job.owner, uploads.c.id.in_(named)
        )
        with self._database.write() as connection:
            lock_owner(connection, job.owner)
            if connection.scalar(owned.where(watches.c.id == job.id)):
                raise Conflict(
                    f"There is a watch {job.id} already. Remove it, or choose another id.",
                    code="watch_exists",
                    id=job.id,
                )
            if limit is not None and connection.execute(owned).scalar_one() >= limit:
                raise TooMany(
                    f"The limit of {limit:,} watches is reached. Remove one.",
                    code="too_many_watches",
                    limit=limit,
                )
            connection.execute(watches.insert(), row | {"body": watch.model_dump_json()})
            connection.execute(watch_uploads.insert().from_select(["watch_key", "upload_id"], kept))

    def get(self, key: str) -> WatchRecord:
        with self._database.read() as connection:
            return _one(connection, key)

    def named(self, owner: str, id: str) -> WatchRecord:
        if id.isprintable() and (
            found := self._select(watches.c.owner == owner, watches.c.id == id)
        ):
            return found[0]
        raise NotFound(f"There is no watch {id[:200]}.", code="no_watch")

    def newest(self, owner: str) -> list[WatchRecord]:
        return self._select(watches.c.owner == owner)

    def current_reports(self) -> set[str]:
        """Return the keys of the runs that hold the reports of every owner's watches."""
        return {watch.report.key for watch in self._select() if watch.report}

    def seen(self, key: str) -> Seen | None:
        with self._database.read() as connection:
            packed = connection.scalar(select(watches.c.seen).where(watches.c.key == key))
        return Seen.model_validate_json(zlib.decompress(packed)) if packed else None

    def changes(self, key: str, limit: int, offset: int = 0) -> list[Check]:
        """Return the checks that found a change, newest first."""
        query = select(watch_checks.c.body).where(watch_checks.c.watch_key == key)
        page = query.order_by(watch_checks.c.created_at.desc()).limit(limit).offset(offset)
        with self._database.read() as connection:
            return [Check.model_validate_json(body) for body in connection.scalars(page)]

    def set_state(self, key: str, state: WatchState) -> WatchRecord:
        def change(_: Connection, watch: WatchRecord) -> dict[str, Any]:
            return {} if watch.state == state else {"state": state, "state_since": now()}

        return self._change(key, change)

    def claim(self, key: str, run_key: str) -> str:
        """Make the run the watch's check, unless another has not ended. Return the one that is."""

        def change(connection: Connection, watch: WatchRecord) -> dict[str, Any]:
            holder = select(runs.c.key).where(runs.c.key == watch.checking)
            is_taken = connection.scalar(holder.where(runs.c.status.in_(_UNFINISHED)))
            return {} if is_taken else {"checking": run_key}

        return self._change(key, change).checking or run_key

    def record(
        self, key: str, last: LastCheck, check: Check, seen: Seen | None, **adopted: Any
    ) -> None:
        """Count a check once, and move the baseline with it.

        `adopted` has the `report`, `plan` and `searches` of research that the watch goes on from.
        """

        def change(connection: Connection, watch: WatchRecord) -> dict[str, Any]:
            if watch.last_check and watch.last_check.key == last.key:
                return {}
            if seen:
                packed = zlib.compress(seen.model_dump_json().encode(), 1)
                connection.execute(watches.update().where(watches.c.key == key), {"seen": packed})
            news = adopted | {"last_check": last, "checks": watch.checks + 1}
            if check.outcome == "changed":
                row = {"run_key": last.key, "watch_key": key, "created_at": check.checked_at}
                connection.execute(watch_checks.insert(), row | {"body": check.model_dump_json()})
                news |= {"changes": watch.changes + 1, "last_changed_at": check.checked_at}
            elif check.outcome != "first":
                news["latest"] = watch.latest | {check.outcome: last.key}
            return news

        self._change(key, change)

    def remove(self, key: str) -> WatchRecord:
        """Delete the watch, and return it as it last was. Its runs are kept."""
        with self._database.write() as connection:
            watch = _one(connection, key, locked=True)
            connection.execute(watches.delete().where(watches.c.key == key))
        return watch

    def _change(
        self, key: str, change: Callable[[Connection, WatchRecord], dict[str, Any]]
    ) -> WatchRecord:
        with self._database.write() as connection:
            watch = _one(connection, key, locked=True)
            watch = watch.model_copy(update=change(connection, watch))
            update = watches.update().where(watches.c.key == key)
            connection.execute(update, {"body": watch.model_dump_json()})
        return watch

    def _select(self, *conditions: ColumnElement[bool]) -> list[WatchRecord]:
        query = select(watches.c.body).where(*conditions)
        with self._database.read() as connection:
            bodies = connection.scalars(query.order_by(watches.c.created_at.desc(), watches.c.id))
            return [WatchRecord.model_validate_json(body) for body in bodies]


def _one(connection: Connection, key: str, *, locked: bool = False) -> WatchRecord:
    query = select(watches.c.body).where(watches.c.key == key)
    if body := connection.scalar(query.with_for_update() if locked else query):
        return WatchRecord.model_validate_json(body)
    raise NotFound("The watch has been removed.", code="no_watch")
