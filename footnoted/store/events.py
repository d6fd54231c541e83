"""Each run's event log, numbered from 1 with no gap."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from sqlalchemy import Connection, Row, bindparam, select

from footnoted.errors import NotFound
from footnoted.models.event import Event, EventType, NewEvent
from footnoted.models.report import Status
from footnoted.models.usage import Call
from footnoted.store.counters import add_counts, spent_on
from footnoted.store.database import Database
from footnoted.store.holding import obeys_holds
from footnoted.store.schema import digest, events, now, runs

PAGE = 500
# A run makes these hundreds of times, and building one takes longer than running it.
_LOCK_RUN = (
    select(runs.c.key, runs.c.id, runs.c.status, runs.c.last_seq, runs.c.created_at)
    .where(runs.c.key == bindparam("run"))
    .with_for_update()
)
_HELD = select(events.c.key_digest).where(
    events.c.run_key == bindparam("run"), events.c.key_digest.in_(bindparam("digests"))
)
_MOVE_HEAD = runs.update().where(runs.c.key == bindparam("run"))


@obeys_holds
class Events:
    def __init__(self, database: Database) -> None:
        self._database = database

    def append(self, key: str, events: Sequence[NewEvent]) -> None:
        """Append the events whose keys are new to the run. A run that has ended takes no more."""
        if not events:
            return
        with self._database.write() as connection:
            run = lock_run(connection, key)
            if not Status(run.status).ended:
                add_events(connection, run, events)

    def after(self, key: str, seq: int = 0, limit: int = PAGE) -> list[Event]:
        query = select(events.c.body).where(events.c.run_key == key, events.c.seq > seq)
        with self._database.read() as connection:
            bodies = connection.scalars(query.order_by(events.c.seq).limit(limit)).all()
        return [Event.model_validate_json(body) for body in bodies]

    def of_types(
        self, key: str, types: Collection[EventType], limit: int | None = None, offset: int = 0
    ) -> list[Event]:
        with self._database.read() as connection:
            return events_of(connection, key, types, limit, offset)

    def calls(self, key: str) -> list[Call]:
        with self._database.read() as connection:
            return calls_in(events_of(connection, key, [EventType.DATA_PROCESSING]))


def lock_run(connection: Connection, key: str) -> Row[*tuple[Any, ...]]:
    """Lock the run's row until the transaction ends, so that its events commit in order."""
    run = connection.execute(_LOCK_RUN, {"run": key}).first()
    if run is None:
        raise NotFound(
            f"The store has no run with the key {key}. Unless it was deleted, the client and a "
            "worker use different stores: give them all the same FOOTNOTED_DATABASE_URL, or on "
            "one machine the same FOOTNOTED_HOME."
        )
    return run


def add_events(connection: Connection, run: Row[*tuple[Any, ...]], new: Sequence[NewEvent]) -> None:
    fresh: dict[str, NewEvent] = {}
    for event in new:
        fresh.setdefault(digest(event.key), event)
    for repeat in connection.scalars(_HELD, {"run": run.key, "digests": list(fresh)}).all():
        del fresh[repeat]
    if not fresh:
        return
    moment, rows = now(), []
    for seq, (name, event) in enumerate(fresh.items(), run.last_seq + 1):
        fields = event.model_dump(exclude={"key"})
        body = Event(workflow_id=run.id, seq=seq, timestamp=moment, **fields).model_dump_json()
        rows.append({"seq": seq, "key_digest": name, "type": event.type.value, "body": body})
    connection.execute(events.insert(), [row | {"run_key": run.key} for row in rows])
    moved = {"last_seq": run.last_seq + len(rows), "updated_at": moment}
    connection.execute(_MOVE_HEAD, moved | {"run": run.key})
    add_counts(connection, (n for call in calls_in(fresh.values()) for n in spent_on(call)))


def events_of(
    connection: Connection,
    key: str,
    types: Collection[EventType],
    limit: int | None = None,
    offset: int = 0,
) -> list[Event]:
    query = select(events.c.body).where(
        events.c.run_key == key, events.c.type.in_([kind.value for kind in types])
    )
    bodies = connection.scalars(query.order_by(events.c.seq).limit(limit).offset(offset))
    return [Event.model_validate_json(body) for body in bodies]


def calls_in(log: Iterable[Event | NewEvent]) -> list[Call]:
    return [
        Call.model_validate(event.payload["call"])
        for event in log
        if event.type is EventType.DATA_PROCESSING and "call" in event.payload
    ]
