"""Runs, their events and their evidence, kept beyond Temporal's retention.

Every method is synchronous and safe across threads and processes. Async callers use
`asyncio.to_thread`.
"""

from typing import Self

from footnoted.settings import Settings
from footnoted.store.cache import Cache
from footnoted.store.database import Database
from footnoted.store.events import Events
from footnoted.store.evidence import Evidence
from footnoted.store.runs import RunRecord, Runs

__all__ = ["RunRecord", "Store"]


class Store:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.runs = Runs(database)
        self.events = Events(database)
        self.evidence = Evidence(database)
        self.cache = Cache(database)

    @classmethod
    def open(cls, settings: Settings) -> Self:
        """Open the database that the settings name, and bring its schema up to date."""
        return cls(Database.open(settings))

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()
