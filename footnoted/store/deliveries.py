"""The messages that webhooks are to be sent, and what became of each.

This is an outbox: a message becomes due in the transaction that ends its run, so no ending is
missed and none is told twice. A message has a `due_at` only while it is pending or being sent.
"""

import secrets
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from urllib.parse import quote

from pydantic import Field
from pydantic_core import to_json
from sqlalchemy import ColumnElement, Connection, Row, false, or_, select

from footnoted.models.base import Model
from footnoted.models.delivery import Delivery, DeliveryState, host_of
from footnoted.models.report import Report, Status
from footnoted.models.request import LOCAL_OWNER, Job
from footnoted.store.database import Database, insert
from footnoted.store.events import lock_run
from footnoted.store.schema import deliveries, digest, now, runs, signing_keys

_ENDING = "run.ended"  # This names a message whose type depends on how its run will end.
_TYPES = {
    Status.COMPLETED: "run.completed",
    Status.FAILED: "run.failed",
    Status.CANCELLED: "run.cancelled",
    Status.TIMEOUT: "run.timed_out",
}
_KEY_BYTES = 32
_WITH_RUNS = select(deliveries, runs.c.id.label("task_id")).join_from(deliveries, runs)


class Message(Model):
    url: str = Field(repr=False)
    type: str | None = None
    payload: str = ""
    last_error: str | None = None


class Attempt(Model):
    """One sender's turn at a message."""

    id: str
    task_id: str
    number: int
    signer: str
    host: str
    message: Message


@dataclass(frozen=True)
class Scope:
    """The messages that one sender may take."""

    run_key: str | None = None
    queue: str | None = None
    # It may also take those of queues whose names begin like this, once they are this overdue.
    adopts: tuple[str, timedelta] | None = None

    def condition(self) -> ColumnElement[bool]:
        adopted: ColumnElement[bool] = false()
        if self.adopts:
            prefix, overdue = self.adopts
            adopted = runs.c.task_queue.startswith(prefix) & (deliveries.c.due_at < now() - overdue)
        return or_(runs.c.key == self.run_key, runs.c.task_queue == self.queue, adopted)


class Deliveries:
    def __init__(self, database: Database) -> None:
        self._database = database

    def send(
        self,
        run_key: str,
        url: str | None,
        type: str,
        data: Mapping[str, Any],
        *,
        operator_url: str | None = None,
    ) -> None:
        """Queue a message for the owner's address and the operator's, once for a run and type."""
        with self._database.write() as connection:
            lock_run(connection, run_key)
            job = _job(connection, run_key)
            told = _told(type, {**data, "owner": job.owner})
            for signer, address in _receivers(job, url, operator_url):
                _add(connection, run_key, signer, Message(url=address, **told))

    def tell_operator(self, job: Job, url: str) -> None:
        """Have the operator's address told of the run's end, unless that has come already."""
        with self._database.write() as connection:
            if not Status(lock_run(connection, job.key).status).ended:
                await_ending(connection, job, None, url)

    def take(self, scope: Scope, lease: timedelta, busy: Collection[str] = ()) -> Attempt | None:
        """Take the message that has been due longest, other than those for the `busy` hosts.

        Nobody else can take it during the lease. After that it is due again, unless it is settled.
        """
        due = _WITH_RUNS.where(deliveries.c.due_at <= now(), deliveries.c.host.not_in(busy))
        first = due.where(scope.condition()).order_by(deliveries.c.due_at).limit(1)
        with self._database.read() as connection:  # an idle sender takes no write lock
            if connection.execute(first).first() is None:
                return None
        with self._database.write() as connection:
            row = connection.execute(first.with_for_update(of=deliveries, skip_locked=True)).first()
            if row is None:
                return None
            taken = {"state": "sending", "due_at": now() + lease, "attempts": row.attempts + 1}
            connection.execute(deliveries.update().where(deliveries.c.id == row.id).values(taken))
            return Attempt(**row._asdict(), number=row.attempts + 1, message=_message(row))

    def settle(self, attempt: Attempt, error: str | None, wait: float | None = None) -> None:
        """Record how an attempt went. After an error, the next is in `wait` seconds, or never."""
        state: DeliveryState = "delivered" if not error else "failed" if wait is None else "pending"
        change = deliveries.update().values(
            state=state,
            due_at=None if wait is None else now() + timedelta(seconds=wait),
            body=attempt.message.model_copy(update={"last_error": error}).model_dump_json(),
        )
        # If the lease ran out and another sender took the message, that one's result counts.
        same = (deliveries.c.id == attempt.id, deliveries.c.attempts == attempt.number)
        with self._database.write() as connection:
            connection.execute(change.where(*same))

    def retry(self, run_key: str, signer: str) -> None:
        """Make the run's messages due now, if they have failed or wait for another attempt."""
        chosen = (deliveries.c.run_key == run_key, deliveries.c.signer == signer)
        stalled = deliveries.update().where(*chosen, deliveries.c.state.in_(("pending", "failed")))
        with self._database.write() as connection:
            connection.execute(stalled.values(state="pending", due_at=now()))

    def newest(
        self, *, signer: str | None = None, run_key: str | None = None, limit: int | None = None
    ) -> list[Delivery]:
        """Return messages, those of the newest runs first."""
        given = {"signer": signer, "run_key": run_key}
        query = _WITH_RUNS.where(*(deliveries.c[k] == v for k, v in given.items() if v is not None))
        ordered = query.order_by(runs.c.number.desc(), deliveries.c.id).limit(limit)
        with self._database.read() as connection:
            return [_delivery(row) for row in connection.execute(ordered)]

    def unsettled(self, run_keys: Collection[str]) -> set[str]:
        """Return those of the runs that have a message pending or being sent."""
        query = select(deliveries.c.run_key).where(deliveries.c.due_at.is_not(None))
        with self._database.read() as connection:
            return set(connection.scalars(query.where(deliveries.c.run_key.in_(run_keys))))

    def awaited(self, queue: str, quiet: timedelta) -> list[str]:
        """Return the keys of the queue's runs whose end is awaited, and that have had no news."""
        query = select(runs.c.key).join_from(deliveries, runs).distinct()
        unfinished = runs.c.status.in_([status.value for status in Status if not status.ended])
        silent = (runs.c.task_queue == queue, unfinished, runs.c.updated_at < now() - quiet)
        with self._database.read() as connection:
            return list(connection.scalars(query.where(*silent)))

    def generated_key(self) -> bytes:
        """Return the store's own signing key, which the first call makes."""
        kept = select(signing_keys.c.value).where(signing_keys.c.name == "webhooks")
        new = {"name": "webhooks", "value": secrets.token_bytes(_KEY_BYTES)}
        with self._database.write() as connection:
            connection.execute(insert(connection, signing_keys).on_conflict_do_nothing(), new)
            return bytes(connection.execute(kept).scalar_one())


def await_ending(
    connection: Connection, job: Job, url: str | None, operator_url: str | None
) -> None:
    """Note who is to be told of a run's end. Of a watch, the operator hears only the changes."""
    for signer, address in _receivers(job, url, None if job.watch else operator_url):
        _add(connection, job.key, signer, Message(url=address))


def tell_of_ending(connection: Connection, key: str, report: Report) -> None:
    """Make the messages that waited for this run's end due."""
    waiting = select(deliveries).where(deliveries.c.run_key == key, deliveries.c.state == "waiting")
    for row in connection.execute(waiting).all():
        told = _told(_TYPES[report.status], _summary(_job(connection, key), report))
        body = _message(row).model_copy(update=told).model_dump_json()
        due = deliveries.update().values(state="pending", due_at=now(), body=body)
        connection.execute(due.where(deliveries.c.id == row.id))


def _summary(job: Job, report: Report) -> dict[str, Any]:
    return {
        "task_id": job.id,
        "key": job.key,
        "owner": job.owner,
        "kind": job.kind,
        "status": report.status,
        "outcome": report.metadata.outcome,
        "query": job.query,
        "error": report.error,
        "usage": report.usage,
        "route": f"/api/v1/tasks/{quote(job.id, safe=':')}",
    }


def _receivers(job: Job, url: str | None, operator_url: str | None) -> list[tuple[str, str]]:
    """Pair each address with the owner whose secret its receiver knows."""
    pairs = ((job.owner, url), (LOCAL_OWNER, operator_url))
    return [(signer, address) for signer, address in pairs if address]


def _told(type: str, data: Mapping[str, Any]) -> dict[str, str]:
    payload = to_json({"type": type, "timestamp": now(), "data": data})
    return {"type": type, "payload": payload.decode()}


def _add(connection: Connection, key: str, signer: str, message: Message) -> None:
    row = {
        "id": "msg_" + digest(repr((key, message.type or _ENDING, signer, message.url))),
        "run_key": key,
        "state": "pending" if message.type else "waiting",
        "due_at": now() if message.type else None,
        "attempts": 0,
        "signer": signer,
        "host": host_of(message.url),
        "body": message.model_dump_json(),
    }
    connection.execute(insert(connection, deliveries).on_conflict_do_nothing(), row)


def _job(connection: Connection, key: str) -> Job:
    stored = connection.execute(select(runs.c.job).where(runs.c.key == key)).scalar_one()
    return Job.model_validate_json(stored)


def _message(row: Row[Any]) -> Message:
    return Message.model_validate_json(row.body)


def _delivery(row: Row[Any]) -> Delivery:
    told = _message(row).model_dump(include={"type", "last_error"})
    return Delivery(**row._asdict(), **told, next_attempt_at=row.due_at)
