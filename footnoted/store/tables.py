"""The rows of research tables. Each is stored as it changes, so a table is read as it fills in."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, Connection, func, select

from footnoted.errors import NotFound
from footnoted.models.columns import Row
from footnoted.models.event import EventType, NewEvent
from footnoted.models.report import Status
from footnoted.models.table import RowStatus, TableRow
from footnoted.store.database import Database
from footnoted.store.events import add_events, lock_run
from footnoted.store.holding import obeys_holds
from footnoted.store.schema import table_rows

_OPEN = ("waiting", "running")


@obeys_holds
class Tables:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, key: str, rows: Sequence[Row]) -> None:
        """Give a table the rows that research has found, unless it has rows already."""
        with self._database.write() as connection:
            lock_run(connection, key)
            if not connection.scalar(select(func.count()).where(table_rows.c.run_key == key)):
                add_rows(connection, key, rows)

    def put(self, key: str, *rows: TableRow) -> None:
        """Store each row with an event that tells of it. A row that has ended stays as it is."""
        with self._database.write() as connection:
            for row in rows:
                run = lock_run(connection, key)
                change = table_rows.update().where(
                    table_rows.c.run_key == key,
                    table_rows.c.number == row.number,
                    table_rows.c.status.in_(set(_OPEN) - {row.status}),
                )
                new = change.values(status=row.status, seq=run.last_seq + 1, body=_body(row))
                if not Status(run.status).ended and connection.execute(new).rowcount:
                    add_events(connection, run, [_news(row)])

    def row(self, key: str, number: int) -> TableRow:
        if found := self._select(key, table_rows.c.number == number):
            return found[0]
        raise NotFound(f"The table has no row {number}. It may have been deleted.")

    def rows(self, key: str, *, after: int | None = None) -> list[TableRow]:
        """Return the rows in order. With `after`, only those changed since that event."""
        return self._select(key, *([] if after is None else [table_rows.c.seq > after]))

    def counts(self, key: str) -> dict[RowStatus, int]:
        query = select(table_rows.c.status, func.count()).where(table_rows.c.run_key == key)
        with self._database.read() as connection:
            return dict(connection.execute(query.group_by(table_rows.c.status)).all())

    def _select(self, key: str, *conditions: ColumnElement[bool]) -> list[TableRow]:
        query = select(table_rows.c.body).where(table_rows.c.run_key == key, *conditions)
        with self._database.read() as connection:
            bodies = connection.scalars(query.order_by(table_rows.c.number)).all()
        return [TableRow.model_validate_json(body) for body in bodies]


def add_rows(connection: Connection, key: str, rows: Sequence[Row]) -> None:
    """Add waiting rows. They count as changed by the run's next event."""
    if not rows:
        return
    seq = lock_run(connection, key).last_seq + 1
    numbered = (TableRow(number=n, **dict(row)) for n, row in enumerate(rows, 1))
    connection.execute(
        table_rows.insert().values(run_key=key, status="waiting", seq=seq),
        [{"number": row.number, "body": _body(row)} for row in numbered],
    )


def _body(row: TableRow) -> bytes:
    return row.model_dump_json().encode()


def _news(row: TableRow) -> NewEvent:
    filled = sum(cell.value is not None for cell in row.cells.values())
    outcome = f"failed: {row.error}" if row.error else f"{filled} of {len(row.cells)} cells"
    return NewEvent(
        key=f"{row.agent_id}/{row.status}",
        type=EventType.AGENT_COMPLETED if row.has_ended else EventType.AGENT_STARTED,
        message=f"{row.name}: {outcome}" if row.has_ended else row.name,
        agent_id=row.agent_id,
        payload={"row": row.number, "name": row.name, "status": row.status}
        | ({"findings": filled, "failed": row.status == "failed"} if row.has_ended else {}),
    )
