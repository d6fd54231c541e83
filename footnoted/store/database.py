"""Connections, transactions and migration: all that differs between SQLite and PostgreSQL."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib import import_module
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError
from sqlalchemy import (
    URL,
    Connection,
    Engine,
    Table,
    create_engine,
    event,
    func,
    inspect,
    make_url,
    select,
)
from sqlalchemy.exc import ArgumentError, DataError, DBAPIError, IntegrityError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from footnoted.errors import StoreFault, UsageError
from footnoted.settings import Settings, needs_cluster
from footnoted.store import space
from footnoted.store.schema import REVISION

FILE_NAME = "store.db"
_BUSY_SECONDS = 60
_MIGRATION_LOCK = 0x666F6F74  # PostgreSQL's advisory locks are named by a number
# One process opens at most this many connections. By default, PostgreSQL accepts 100 in all.
_CONNECTIONS = 10
_CONNECT_SECONDS = 10
_CAUSE_CHARACTERS = 300
_RESTORE = "Restore it from a backup, or move it away to begin a new one."


class Database:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self._sqlite = engine.dialect.name == "sqlite"
        # SQLite allows one writer at a time. Threads queue on this lock, because SQLite itself
        # waits by sleeping and retrying.
        self._write_lock: AbstractContextManager[object] = (
            threading.Lock() if self._sqlite else nullcontext()
        )
        self._file = Path(engine.url.database or "")
        self._reserve = space.Reserve(self._file) if self._sqlite else None
        event.listen(engine, "connect", _configure_sqlite if self._sqlite else _configure_postgres)

    @classmethod
    def open(cls, settings: Settings) -> Self:
        database = cls(_engine(settings))
        try:
            if not settings.database_url:
                settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            database._prepare()
        except (StoreFault, OSError) as error:
            database.close()
            setting = "FOOTNOTED_DATABASE_URL" if settings.database_url else "FOOTNOTED_HOME"
            cause = getattr(error.__context__, "orig", error)
            said = str(cause).partition("\n")[0].rstrip(".")
            remedy = _remedy_for_disk(said) or f"Check {setting}."
            raise UsageError(f"Can't open {database}: {said}. {remedy}") from None
        except UsageError:
            database.close()
            raise
        return database

    def __str__(self) -> str:
        url = self.engine.url
        return f"the store {url.database}" + (f" on {url.host}" if url.host else "")

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self.explaining_faults(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """Open a write transaction.

        On PostgreSQL the caller must lock the rows that it reads and then changes.
        """
        with self.explaining_faults(), self._write_lock, self.engine.begin() as connection:
            if self._sqlite:
                # Take the write lock now. A transaction that reads first and writes later fails at
                # once if another process has written.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
        if self._reserve:
            self._reserve.fill()

    def free(self, deletion: Callable[[Connection], object]) -> None:
        """Delete rows in a write transaction, even if SQLite's disk is full."""
        try:
            with self.write() as connection:
                deletion(connection)
            return
        except StoreFault:
            if not self._reserve:
                raise
            self._reserve.give_up()
        self.empty_log()
        with self.write() as connection:
            # Overwriting the freed pages would take as much space again. `compact` cuts them off.
            connection.exec_driver_sql("PRAGMA secure_delete=FAST")
            try:
                deletion(connection)
            finally:
                connection.exec_driver_sql("PRAGMA secure_delete=ON")

    def compact(self, *, thorough: bool = False) -> bool:
        """Give SQLite's unused space back to the file system, and return whether all of it was.

        PostgreSQL looks after its own.
        """
        if not self._reserve:
            return True
        self._reserve.give_up()
        try:
            with self._sqlite_alone() as db:
                return space.compact(db, self._file, thorough=thorough)
        finally:
            self._reserve.fill()

    def empty_log(self) -> None:
        """Empty SQLite's write-ahead log, which keeps earlier versions of rows."""
        if self._sqlite:
            with self._sqlite_alone() as db:
                space.empty_log(db)

    @contextmanager
    def _sqlite_alone(self) -> Iterator[Any]:
        """Yield the driver's connection, outside any transaction, while no other thread writes."""
        with self._write_lock, self.read() as connection:
            yield connection.connection.driver_connection

    @contextmanager
    def explaining_faults(self) -> Iterator[None]:
        """Raise `StoreFault` if the database fails. A wrong value is a bug, and is not caught."""
        try:
            yield
        except (IntegrityError, DataError):
            raise
        except (DBAPIError, PoolTimeout, sqlite3.DatabaseError) as error:
            said = str(getattr(error, "orig", error)).partition("\n")[0].rstrip(".")
            said = said[:_CAUSE_CHARACTERS]
            raise StoreFault(f"Can't use {self}: {said}. {self._remedy(said)}") from None
        except ValidationError as error:
            if error.errors()[0]["type"] != "json_invalid":
                raise
            raise StoreFault(f"Can't use {self}: a row is damaged. {_RESTORE}") from None

    def _remedy(self, said: str) -> str:
        if any(sign in said for sign in ("malformed", "not a database", "Could not decode")):
            return _RESTORE
        if self._sqlite or "space left" in said:
            return _remedy_for_disk(said) or "Check that it can be written."
        return "Check that the database is running, and FOOTNOTED_DATABASE_URL."

    def insert(self, table: Table) -> Any:
        return insert(self.engine, table)

    def _prepare(self) -> None:
        try:
            self._migrate()
        except StoreFault:
            if not (self._reserve and self._reserve.give_to_open()):
                raise
            self.close()
            self._migrate()
        if self._reserve:
            self._reserve.fill()

    def _migrate(self) -> None:
        with self.read() as connection:
            if self._is_current(connection):
                return
        with self._migration() as connection:
            if not self._is_current(connection):  # another process may have migrated first
                from footnoted.store.migrations import upgrade

                upgrade(connection)

    @contextmanager
    def _migration(self) -> Iterator[Connection]:
        """Open a transaction that only one process can hold at a time."""
        if not self._sqlite:
            with self.write() as connection:
                connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
                yield connection
            return
        from filelock import FileLock

        # The switch to WAL can't be made in a transaction, so it needs a lock of its own.
        with FileLock(f"{self.engine.url.database}.lock"):
            with self.read() as connection:
                # This lets a new file shrink later without needing room for a copy of itself.
                connection.exec_driver_sql("PRAGMA auto_vacuum=INCREMENTAL")
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")
            with self.write() as connection:
                yield connection

    def _is_current(self, connection: Connection) -> bool:
        if not inspect(connection).has_table("alembic_version"):
            return False
        found = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
        if found and found > REVISION:
            raise UsageError(
                f"A newer release of footnoted wrote {self} (schema {found}; this release knows "
                f"{REVISION}). Upgrade footnoted, or use another store."
            )
        return bool(found == REVISION)


def insert(into: Connection | Engine, table: Table) -> Any:
    """Return an INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
    return import_module(f"sqlalchemy.dialects.{into.dialect.name}").insert(table)


def lock_owner(connection: Connection, owner: str) -> None:
    """Make the owner's other transactions that call this wait, so that a limit can't be passed."""
    if connection.dialect.name == "postgresql":  # SQLite has one writer anyway
        connection.execute(select(func.pg_advisory_xact_lock(func.hashtext(owner))))


def _remedy_for_disk(said: str) -> str | None:
    # SQLite reports a full disk as an I/O error, if it is the log's index that can't grow.
    if any(sign in said for sign in ("disk is full", "space left", "disk I/O error")):
        return "Check that its disk has free space. `footnoted prune` makes some."
    return None


def _engine(settings: Settings) -> Engine:
    try:
        url = _url(settings)
        if url.get_backend_name() == "sqlite":
            options: dict[str, Any] = {
                "connect_args": {"timeout": _BUSY_SECONDS},
                "max_overflow": 30,
            }
        else:
            url = url.set(query={"connect_timeout": str(_CONNECT_SECONDS), **url.query})
            options = {"pool_pre_ping": True, "pool_size": _CONNECTIONS, "max_overflow": 0}
        # Parameters hold users' questions and documents, which have no place in a log.
        return create_engine(url, hide_parameters=True, **options)
    except (ArgumentError, ValueError):
        raise UsageError(
            "FOOTNOTED_DATABASE_URL must be postgresql://USER:PASSWORD@HOST/NAME or "
            "sqlite:///FILE. Write an @ in the user or the password as %40."
        ) from None
    except ImportError:
        raise UsageError(needs_cluster("FOOTNOTED_DATABASE_URL")) from None


def _url(settings: Settings) -> URL:
    if not settings.database_url:
        return URL.create("sqlite", database=str(Path(settings.home, FILE_NAME).absolute()))
    written = settings.database_url.get_secret_value().strip()
    url = make_url(written)
    if url.get_backend_name() in ("postgres", "postgresql"):
        if written.count("@") > 1:
            raise ValueError("the rest of a password would be taken for the host, and shown")
        return url.set(drivername="postgresql+psycopg")
    if url.drivername != "sqlite":
        raise ValueError("unsupported database")
    if url.database in (None, "", ":memory:"):
        raise ValueError("the client and the worker can't share a database in memory")
    return url


def _configure_postgres(connection: Any, record: object) -> None:
    # Without a timeout, a machine that vanishes in a transaction would hold its locks for hours.
    connection.execute(f"SET idle_in_transaction_session_timeout = '{_BUSY_SECONDS}s'")
    connection.commit()


def _configure_sqlite(connection: sqlite3.Connection, record: object) -> None:
    # Turn off the driver's implicit transactions. `write` begins them itself, which covers DDL too.
    connection.isolation_level = None
    connection.execute("PRAGMA foreign_keys=ON")
    connection.execute("PRAGMA synchronous=NORMAL")
    # Overwrite deleted data, since a deleted run may have read private files.
    connection.execute("PRAGMA secure_delete=ON")
