"""The stored runs. Each is identified by its key, since the id that users see can be reused."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, case, exists, func, select

from footnoted.errors import NotFound, TooMany
from footnoted.models import columns
from footnoted.models.base import Model
from footnoted.models.event import EventType
from footnoted.models.report import Metadata, Outcome, Report, Status
from footnoted.models.request import LOCAL_OWNER, Job, SearchScope
from footnoted.models.state import RunState
from footnoted.models.usage import Usage
from footnoted.store.closing import close_run
from footnoted.store.database import Database, lock_owner
from footnoted.store.deletion import delete_run
from footnoted.store.deliveries import await_ending
from footnoted.store.events import calls_in, events_of, lock_run
from footnoted.store.schema import cache, now, runs, sessions
from footnoted.store.tables import add_rows
from footnoted.store.uploads import link_uploads

_UNFINISHED = [status.value for status in Status if not status.ended]
_SEARCHED_WORDS = 100
# A run that was started from Temporal can have any id, except one that a database would refuse.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
# A report's `context` shows the values that the job really used for these options.
_EFFECTIVE = {
    "research_strategy",
    "max_iterations",
    "max_concurrent_agents",
    "enable_verification",
    "report_mode",
    "style",
}
_RECORDS = select(*(column for column in runs.c if column.name not in ("report", "dossier")))


class RunRecord(Model):
    """A run without its report: cheap enough to list."""

    job: Job
    task_queue: str
    status: Status
    step: str | None
    progress: float
    outcome: Outcome | None
    usage: Usage
    created_at: datetime
    updated_at: datetime


class Attached(Model):
    """What is stored with a new run, but is too large or too secret to be in its job."""

    rows: list[columns.Row] = []
    webhook: str | None = None
    operator_webhook: str | None = None


class Runs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, job: Job, task_queue: str, attached: Attached | None = None) -> None:
        """Record a queued run, unless its key is known already."""
        with self._database.write() as connection:
            if self._insert(connection, job, task_queue, attached):
                link_uploads(connection, job, rows=attached.rows if attached else ())

    def expect(self, key: str) -> None:
        """Raise `NotFound` unless this is the store in which the run was recorded."""
        with self._database.read() as connection:
            lock_run(connection, key)

    def admit(
        self,
        job: Job,
        task_queue: str,
        *,
        once: bool,
        limit: int | None,
        attached: Attached | None = None,
    ) -> RunRecord:
        """Record a queued run. Raises `TooMany` if the owner already has `limit` unfinished runs.

        With `once`, an existing run with the job's id is returned instead. An owner's runs are
        admitted one at a time, across all processes. Raises `UsageError` if one of the job's
        sources is an upload that the owner does not have.
        """
        owned = runs.c.owner == job.owner
        same_id = _RECORDS.where(owned, runs.c.id == job.id)
        unfinished = select(func.count()).where(owned, runs.c.status.in_(_UNFINISHED))
        with self._database.write() as connection:
            lock_owner(connection, job.owner)
            if once and (earlier := connection.execute(same_id).first()):
                return _record(connection, earlier)
            if limit and connection.execute(unfinished).scalar_one() >= limit:
                raise TooMany(
                    f"{limit} runs are unfinished already. Wait for one, or cancel it.",
                    code="too_many_runs",
                    limit=limit,
                )
            if self._insert(connection, job, task_queue, attached):
                rows = attached.rows if attached else ()
                link_uploads(connection, job, required=_added_sources(connection, job), rows=rows)
            made = connection.execute(_RECORDS.where(runs.c.key == job.key)).one()
            return _record(connection, made)

    def _insert(
        self, connection: Connection, job: Job, task_queue: str, attached: Attached | None
    ) -> bool:
        """Return whether the run is new."""
        moment = now()
        times = {"created_at": moment, "updated_at": moment}
        run = self._database.insert(runs).values(
            key=job.key,
            id=job.id,
            owner=job.owner,
            session_id=job.session_id,
            task_queue=task_queue,
            status=Status.QUEUED.value,
            progress=0,
            last_seq=0,
            job=job.model_dump_json(),
            question=_folded(job.query),
            **times,
        )
        new = run.on_conflict_do_nothing(index_elements=["key"]).returning(runs.c.key)
        is_new = bool(connection.scalar(new))
        if is_new and job.session_id:
            session = self._database.insert(sessions).on_conflict_do_update(
                index_elements=["owner", "id"], set_={"updated_at": moment}
            )
            connection.execute(session, {"owner": job.owner, "id": job.session_id, **times})
        if is_new and attached:
            add_rows(connection, job.key, attached.rows)
            await_ending(connection, job, attached.webhook, attached.operator_webhook)
        return is_new

    def update(
        self,
        key: str,
        *,
        status: Status | None = None,
        step: str | None = None,
        progress: float | None = None,
    ) -> None:
        """Record an unfinished run's progress. The call is ignored once the run has ended."""
        if status and status.ended:
            raise ValueError("a run ends through finish() or end(), which close its event log")
        given: dict[str, object] = {
            "status": status and status.value,
            "step": step and step.replace("\0", ""),
            "progress": progress,
            "updated_at": now(),
        }
        if step and not status:
            # The step of a paused run is its reason, which late news of a stage must not replace.
            is_paused = runs.c.status == Status.PAUSED.value
            given["step"] = case((is_paused, runs.c.step), else_=given["step"])
        change = runs.update().where(runs.c.key == key, runs.c.status.in_(_UNFINISHED))
        with self._database.write() as connection:
            connection.execute(change.values({k: v for k, v in given.items() if v is not None}))

    def finish(self, key: str, report: Report, state: RunState | None = None) -> None:
        """Commit the result, the status and the closing events together. The first finish wins."""
        if not report.status.ended:
            raise ValueError(f"a run can't finish as {report.status}")
        with self._database.write() as connection:
            run = lock_run(connection, key)
            if not Status(run.status).ended:
                close_run(connection, run, report)
                if state:
                    kept = runs.update().values(dossier=state.model_dump_json())
                    connection.execute(kept.where(runs.c.key == key))

    def state(self, key: str) -> RunState | None:
        """Return a completed run's state: the findings and drafts behind its report."""
        with self._database.read() as connection:
            kept = connection.scalar(select(runs.c.dossier).where(runs.c.key == key))
            return RunState.model_validate_json(kept) if kept else None

    def end(
        self, key: str, status: Status, error: str | None, coded: dict[str, Any] | None = None
    ) -> None:
        """Finish a run that has no report: one that failed, was cancelled or timed out."""
        with self._database.write() as connection:
            try:
                run = lock_run(connection, key)
            except NotFound:
                return  # the run was deleted, so there is nothing to end
            if not Status(run.status).ended:
                ending = {"status": status, "error": error, "updated_at": now()}
                report = _report(connection, key).model_copy(update=ending)
                close_run(connection, run, report, coded)

    def report(self, key: str) -> Report:
        """Return the run's report. For an unfinished run, build a partial one from its events."""
        with self._database.read() as connection:
            return _report(connection, key)

    def get(self, key: str) -> RunRecord:
        with self._database.read() as connection:
            row = connection.execute(_RECORDS.where(runs.c.key == key)).first()
            if row is None:
                raise _deleted()
            return _record(connection, row)

    def named(self, id: str, owner: str = LOCAL_OWNER) -> list[RunRecord]:
        """Return the owner's runs with this id, newest first. If there is none, try it as a key."""
        if _UNSTORABLE.search(id):
            return []
        owned = _RECORDS.where(runs.c.owner == owner).order_by(runs.c.number.desc())
        with self._database.read() as connection:
            rows = connection.execute(owned.where(runs.c.id == id)).all()
            rows = rows or connection.execute(owned.where(runs.c.key == id)).all()
            return [_record(connection, row) for row in rows]

    def newest(
        self,
        owner: str = LOCAL_OWNER,
        *,
        status: Status | None = None,
        session_id: str | None = None,
        search: str = "",
        limit: int | None = 20,
        offset: int = 0,
    ) -> Sequence[RunRecord]:
        query = _RECORDS.where(*_matching(owner, status, session_id, search))
        page = query.order_by(runs.c.number.desc()).limit(limit).offset(offset)
        with self._database.read() as connection:
            return [_record(connection, row) for row in connection.execute(page).all()]

    def count(
        self,
        owner: str = LOCAL_OWNER,
        *,
        status: Status | None = None,
        session_id: str | None = None,
        search: str = "",
    ) -> int:
        query = select(func.count()).where(*_matching(owner, status, session_id, search))
        with self._database.read() as connection:
            return connection.execute(query).scalar_one()

    def quiet(self, seconds: float) -> list[RunRecord]:
        """Return the unfinished runs, of any owner, that have not been updated for `seconds`."""
        since = now() - timedelta(seconds=seconds)
        return self._records(runs.c.status.in_(_UNFINISHED), runs.c.updated_at < since)

    def unfinished(self) -> dict[Status, int]:
        """Count the unfinished runs of all owners, by status."""
        query = select(runs.c.status, func.count()).where(runs.c.status.in_(_UNFINISHED))
        with self._database.read() as connection:
            found = dict(connection.execute(query.group_by(runs.c.status)).all())
        return {Status(name): found.get(name, 0) for name in _UNFINISHED}

    def heads(self, keys: Collection[str]) -> dict[str, tuple[Status, int]]:
        """Return each run's status and last event number, so one query serves all open streams."""
        query = select(runs.c.key, runs.c.status, runs.c.last_seq).where(runs.c.key.in_(keys))
        with self._database.read() as connection:
            return {key: (Status(status), seq) for key, status, seq in connection.execute(query)}

    def active_since(self, moment: datetime, owners: Collection[str]) -> list[RunRecord]:
        """Return these owners' runs that had not ended by that moment."""
        active = runs.c.status.in_(_UNFINISHED) | (runs.c.updated_at >= moment)
        return self._records(runs.c.owner.in_(owners), active)

    def ended_before(self, age: timedelta) -> list[RunRecord]:
        """Return every owner's runs that ended over `age` ago."""
        return self._records(runs.c.status.not_in(_UNFINISHED), runs.c.updated_at < now() - age)

    def scopes(self) -> list[SearchScope]:
        """Return where each run of any owner searches."""
        with self._database.read() as connection:
            jobs = connection.scalars(select(runs.c.job))
            return [Job.model_validate_json(job).scope for job in jobs]

    def delete(self, key: str, *, started: bool = True) -> None:
        """Remove a run and all that only it used. Unless it never `started`, note a leftover."""
        self._database.free(lambda connection: delete_run(connection, key, started=started))

    def drop_unused(self, age: timedelta) -> None:
        """Delete the cache's expired entries, and sessions of that age that have no runs."""
        used = exists().where(runs.c.owner == sessions.c.owner, runs.c.session_id == sessions.c.id)

        def drop(connection: Connection) -> None:
            connection.execute(sessions.delete().where(sessions.c.updated_at < now() - age, ~used))
            connection.execute(cache.delete().where(cache.c.expires_at <= now()))

        self._database.free(drop)

    def _records(self, *conditions: ColumnElement[bool]) -> list[RunRecord]:
        with self._database.read() as connection:
            rows = connection.execute(_RECORDS.where(*conditions)).all()
            return [_record(connection, row) for row in rows]


def _added_sources(connection: Connection, job: Job) -> list[str]:
    """Return a job's sources, less those of the run that it forks or follows.

    Deleting an upload must not keep its finished runs from being forked or followed up.
    """
    key = job.fork.key if job.fork else job.follows
    earlier = select(runs.c.job).where(runs.c.key == key, runs.c.owner == job.owner)
    stored = connection.scalar(earlier) if key and job.scope.sources else None
    inherited = Job.model_validate_json(stored).scope.sources if stored else []
    return [source for source in job.scope.sources if source not in inherited]


def _matching(
    owner: str, status: Status | None, session_id: str | None, search: str
) -> list[ColumnElement[bool]]:
    given = {"owner": owner, "status": status and status.value, "session_id": session_id}
    words = _folded(search).split()[:_SEARCHED_WORDS]
    return [
        *(runs.c[name] == value for name, value in given.items() if value is not None),
        *(runs.c.question.contains(word, autoescape=True) for word in words),
    ]


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("\0", "")


def _deleted() -> NotFound:
    return NotFound("The run is not in the store. It may have been deleted.")


def _record(connection: Connection, row: Row[Any]) -> RunRecord:
    if row.usage:
        usage = Usage.model_validate_json(row.usage)
    else:
        usage = Usage.of(calls_in(events_of(connection, row.key, [EventType.DATA_PROCESSING])))
    parsed = {"job": Job.model_validate_json(row.job), "usage": usage}
    return RunRecord.model_validate({**row._asdict(), **parsed})


def _report(connection: Connection, key: str) -> Report:
    row = connection.execute(select(runs).where(runs.c.key == key)).first()
    if row is None:
        raise _deleted()
    if row.report:
        return Report.model_validate_json(row.report)
    job = Job.model_validate_json(row.job)
    log = events_of(
        connection, key, [EventType.DATA_PROCESSING, EventType.DELEGATION, EventType.WARNING]
    )
    calls = calls_in(log)
    plans = [event.payload.get("plan") for event in log if event.type is EventType.DELEGATION]
    # A warning marked "passing" only tells of a temporary wait, so the report leaves it out.
    warnings = dict.fromkeys(
        e.message for e in log if e.type is EventType.WARNING and not e.payload.get("passing")
    )
    return Report(
        task_id=job.id,
        workflow_id=job.id,
        status=Status(row.status),
        created_at=row.created_at,
        updated_at=row.updated_at,
        query=job.query,
        session_id=job.session_id,
        context=job.context | job.model_dump(include=_EFFECTIVE),
        progress=row.progress,
        usage=Usage.of(calls),
        metadata=Metadata(
            language=job.language,
            step=row.step,
            plan=plans[-1] if plans else None,
            warnings=list(dict.fromkeys(job.warnings) | warnings),
            calls=calls,
        ),
    )
