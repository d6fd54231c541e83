"""Runs, their events and their evidence, kept beyond Temporal's retention.

Every method is synchronous and safe across threads and processes. Async callers use
`asyncio.to_thread`.
"""

from typing import Self

from pydantic import SecretStr

from footnoted.errors import UsageError
from footnoted.settings import Settings, needs_cluster
from footnoted.store.artifacts import Artifacts
from footnoted.store.cache import Cache, StoredCache
from footnoted.store.calls import Calls
from footnoted.store.counters import Counters
from footnoted.store.database import Database
from footnoted.store.deliveries import Deliveries
from footnoted.store.events import Events
from footnoted.store.evidence import Evidence
from footnoted.store.limits import Limits
from footnoted.store.profiles import Profiles
from footnoted.store.runs import RunRecord, Runs
from footnoted.store.sessions import Sessions
from footnoted.store.tables import Tables
from footnoted.store.transcripts import Transcripts
from footnoted.store.uploads import Uploads
from footnoted.store.watches import Watches

__all__ = ["RunRecord", "Store"]


class Store:
    def __init__(self, database: Database, redis_url: SecretStr | None = None) -> None:
        self.database = database
        self.runs = Runs(database)
        self.events = Events(database)
        self.evidence = Evidence(database)
        self.artifacts = Artifacts(database)
        self.transcripts = Transcripts(database)
        self.calls = Calls(database)
        self.uploads = Uploads(database)
        self.tables = Tables(database)
        self.watches = Watches(database)
        self.deliveries = Deliveries(database)
        self.sessions = Sessions(database)
        self.profiles = Profiles(database)
        self.limits = Limits(database)
        self.counters = Counters(database)
        self.cache = open_cache(database, redis_url)
        self.cache.counters = self.counters

    @classmethod
    def open(cls, settings: Settings) -> Self:
        """Open the database that the settings name, and bring its schema up to date."""
        return cls(Database.open(settings), settings.redis_url)

    def close(self) -> None:
        self.cache.close()
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def open_cache(database: Database, redis_url: SecretStr | None) -> Cache:
    return open_redis_cache(redis_url) if redis_url else StoredCache(database)


def open_redis_cache(url: SecretStr) -> Cache:
    try:
        from footnoted.store.redis_cache import RedisCache
    except ImportError:
        raise UsageError(needs_cluster("FOOTNOTED_REDIS_URL")) from None
    return RedisCache(url.get_secret_value())
