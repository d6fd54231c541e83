"""Files that owners have uploaded. They are kept here so that any worker can read them.

An upload lives as long as a run or a watch is linked to it, and otherwise until it expires.
"""

import re
import secrets
from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import datetime, timedelta
from typing import Any

from pydantic import computed_field
from sqlalchemy import ColumnElement, Connection, exists, func, select

from footnoted.errors import Conflict, NotFound, TooMany, UsageError
from footnoted.models.base import Model
from footnoted.models.columns import Row
from footnoted.models.report import Status
from footnoted.models.request import Job
from footnoted.settings import Settings
from footnoted.store.database import Database, lock_owner
from footnoted.store.holding import obeys_holds
from footnoted.store.schema import now, run_uploads, runs, uploads, watch_uploads, watches

SCHEME = "upload:"
_ID = re.compile(r"upl-[0-9a-f]{24}")
_IS_USED = exists().where(run_uploads.c.upload_id == uploads.c.id) | exists().where(
    watch_uploads.c.upload_id == uploads.c.id
)


class Upload(Model):
    """An uploaded file, without its bytes."""

    id: str
    name: str
    size: int  # bytes
    created_at: datetime
    expires_at: datetime | None  # None while a run uses it
    runs: list[str] = []  # the ids of the runs that use it, oldest first

    @computed_field  # type: ignore[prop-decorator]
    @property
    def source(self) -> str:
        """What to put in a request's `sources`."""
        return SCHEME + self.id


@obeys_holds
class Uploads:
    """Another owner's upload is `NotFound`. An id may be given bare, or as `upload:ID`."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, owner: str, name: str, data: bytes, settings: Settings) -> Upload:
        """Keep a file. Raises `TooMany` if the owner has no room for it."""
        id, moment = f"upl-{secrets.token_hex(12)}", now()
        expiry = moment + timedelta(seconds=settings.upload_seconds)
        details = {"id": id, "name": name, "size": len(data), "created_at": moment}
        row = details | {"owner": owner, "expires_at": expiry, "body": data}
        with self._database.write() as connection:
            lock_owner(connection, owner)
            _check_room(connection, owner, len(data), settings)
            connection.execute(uploads.insert(), row)
        return Upload.model_validate(details | {"expires_at": expiry})

    def check_room(self, owner: str, settings: Settings) -> None:
        """Raise `TooMany` if the owner has no room for even the smallest file."""
        with self._database.read() as connection:
            _check_room(connection, owner, 1, settings)

    def get(self, owner: str, id: str) -> Upload:
        with self._database.read() as connection:
            if found := _details(connection, _named(owner, [id])):
                return found[0]
        raise NotFound(_missing(id))

    def read(self, owner: str, id: str) -> bytes:
        with self._database.read() as connection:
            data: bytes | None = connection.scalar(
                select(uploads.c.body).where(_named(owner, [id]))
            )
        if data is None:
            raise NotFound(_missing(id))
        return data

    def newest(self, owner: str) -> list[Upload]:
        with self._database.read() as connection:
            return _details(connection, _of(owner))

    def delete(self, owner: str, id: str) -> None:
        """Raises `Conflict` if an unfinished run uses the upload."""

        def delete(connection: Connection) -> None:
            if not (found := _locked(connection, _named(owner, [id]))):
                raise NotFound(_missing(id))
            users = select(runs.c.id, runs.c.status).join(run_uploads)
            for run in connection.execute(users.where(run_uploads.c.upload_id.in_(found))).all():
                if not Status(run.status).ended:
                    raise Conflict(
                        f"The run {run.id} needs this upload. Wait for that run, or cancel it.",
                        code="upload_in_use",
                    )
            keepers = select(watches.c.id).join(watch_uploads)
            if watch := connection.scalar(keepers.where(watch_uploads.c.upload_id.in_(found))):
                raise Conflict(
                    f"The watch {watch} needs this upload. Remove that watch first.",
                    code="upload_watched",
                )
            connection.execute(uploads.delete().where(uploads.c.id.in_(found)))

        self._erase(delete)

    def drop_expired(self) -> int:
        """Delete every owner's expired uploads, and return their number."""
        expired = (uploads.c.expires_at <= now()) & ~_IS_USED
        with self._database.read() as connection:
            count = connection.execute(select(func.count()).where(expired)).scalar_one()
        if count:  # Otherwise no write lock is taken.
            self._erase(lambda db: delete_unused(db, _locked(db, expired)))
        return count

    def _erase(self, deletion: Callable[[Connection], object]) -> None:
        self._database.free(deletion)
        self._database.compact()  # SQLite's log would still hold the bytes.


def upload_id(source: str) -> str | None:
    """Return the id in `upload:ID` or a bare id, or None if the source is of another kind."""
    text = source.strip().lower()
    return text.removeprefix(SCHEME) if text.startswith(SCHEME) or _ID.fullmatch(text) else None


def link_uploads(
    connection: Connection, job: Job, required: Collection[str] = (), rows: Iterable[Row] = ()
) -> None:
    """Link a new run to its owner's uploads among its sources and its rows.

    The `required` must be there, and so must those of the rows.
    """
    of_rows = [row.source for row in rows if row.source]
    needed = {*required, *of_rows}
    named = [source for source in (*job.scope.sources, *of_rows) if upload_id(source) is not None]
    found = set(_locked(connection, _named(job.owner, named)) if named else ())
    for source in named:
        if source in needed and upload_id(source) not in found:
            field = "sources" if source in required else "rows"
            raise UsageError(f"{field}: {_missing(source)}", code="upload_gone")
    if found:
        links = [{"run_key": job.key, "upload_id": id} for id in sorted(found)]
        connection.execute(run_uploads.insert(), links)


def lock_uploads_of(connection: Connection, key: str) -> Sequence[str]:
    """Return the ids of a run's uploads, which no other run can now take or leave."""
    used = select(run_uploads.c.upload_id).where(run_uploads.c.run_key == key)
    return _locked(connection, uploads.c.id.in_(used))


def delete_unused(connection: Connection, ids: Sequence[str]) -> None:
    """Delete those of these locked uploads that no run uses."""
    connection.execute(uploads.delete().where(uploads.c.id.in_(ids), ~_IS_USED))


def _of(owner: str) -> ColumnElement[bool]:
    return (uploads.c.owner == owner) & ((uploads.c.expires_at > now()) | _IS_USED)


def _named(owner: str, given: Iterable[str]) -> ColumnElement[bool]:
    # Only well-formed ids are looked up, since a database refuses some text, such as a NUL.
    ids = {id for text in given if (id := upload_id(text)) and _ID.fullmatch(id)}
    return _of(owner) & uploads.c.id.in_(ids)


def _locked(connection: Connection, which: ColumnElement[bool]) -> Sequence[str]:
    query = select(uploads.c.id).where(which).order_by(uploads.c.id)
    return connection.scalars(query.with_for_update()).all()


def _details(connection: Connection, which: ColumnElement[bool]) -> list[Upload]:
    columns = uploads.c["id", "name", "size", "created_at", "expires_at"]
    query = select(*columns).where(which).order_by(uploads.c.created_at.desc(), uploads.c.id)
    found: dict[str, dict[str, Any]] = {
        row.id: row._asdict() | {"runs": []} for row in connection.execute(query)
    }
    users = select(run_uploads.c.upload_id, runs.c.id).join(runs).order_by(runs.c.number)
    for id, run in connection.execute(users.where(run_uploads.c.upload_id.in_(found))):
        found[id]["runs"].append(run)
        found[id]["expires_at"] = None
    watched = select(watch_uploads.c.upload_id).where(watch_uploads.c.upload_id.in_(found))
    for id in connection.scalars(watched):
        found[id]["expires_at"] = None
    return [Upload.model_validate(each) for each in found.values()]


def _check_room(connection: Connection, owner: str, size: int, settings: Settings) -> None:
    totals = select(func.count(), func.coalesce(func.sum(uploads.c.size), 0)).where(_of(owner))
    count, held = connection.execute(totals).one()
    remedy = "Delete an upload, or the runs that use it."
    if not settings.uploads_per_key:
        raise UsageError(
            "Uploads are turned off, by FOOTNOTED_UPLOADS_PER_KEY=0.", code="uploads_off"
        )
    if count >= settings.uploads_per_key:
        raise TooMany(
            f"The limit of {settings.uploads_per_key:,} uploads is reached. {remedy}",
            code="too_many_uploads",
            limit=settings.uploads_per_key,
        )
    if held + size > settings.upload_bytes_per_key:
        limit = in_units(settings.upload_bytes_per_key)
        raise TooMany(
            f"Your uploads would pass the limit of {limit} in all. {remedy}",
            code="no_room_for_upload",
            bytes=settings.upload_bytes_per_key,
        )


def in_units(size: int) -> str:
    return f"{size / 1e6:g} MB" if size >= 1e6 else f"{size:,} bytes"


def _missing(given: str) -> str:
    shown = given.strip().removeprefix(SCHEME)[:60]
    return f"There is no upload {shown!r}. It may have expired or been deleted."
