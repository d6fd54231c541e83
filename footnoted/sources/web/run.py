"""The web searches and downloads that a run's child workflows share. Page text is in the store."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar, cast

from pydantic import TypeAdapter, ValidationError
from pydantic_core import PydanticSerializationError

from footnoted.models.request import Job
from footnoted.sources.backends.base import Results
from footnoted.sources.choice import SCHOLARLY, Choice
from footnoted.sources.web.retries import Health
from footnoted.store import Store

T = TypeVar("T")


@dataclass
class WebRun:
    job: Job
    choice: Choice
    store: Store
    cache_seconds: float
    health: dict[str, Health] = field(default_factory=lambda: defaultdict(Health))
    searches: dict[str, Results] = field(default_factory=dict)
    searching: dict[str, asyncio.Lock] = field(default_factory=lambda: defaultdict(asyncio.Lock))
    # This maps each work to the first address at which it was found.
    addresses: dict[str, str] = field(default_factory=dict)
    # This maps each address to the task that reads it. The task returns the reason why the page
    # could not be read in full, or None.
    reads: dict[str, asyncio.Task[str | None]] = field(default_factory=dict)
    # These were read ahead of a step. They count as new for the first step that finds them.
    ahead: set[str] = field(default_factory=set)
    downloading: set[str] = field(default_factory=set)
    late: set[str] = field(default_factory=set)  # pages that nobody waits for any more
    warnings: list[str] = field(default_factory=list)

    @property
    def is_scholarly(self) -> bool:
        academic = self.job.scope.search_type == "academic"
        return academic or any(name in SCHOLARLY for name in self.choice.web)

    async def cached(
        self,
        kind: str,
        name: str,
        shape: type[T],
        fetch: Callable[[], Awaitable[T]],
        worth_keeping: Callable[[T], object] = lambda _: True,
    ) -> T:
        """Return the value cached for the run's owner, or else call `fetch` and cache it."""
        if not (self.job.use_cache and self.cache_seconds):
            return await fetch()
        adapter, entries, owner = _adapter(cast(type, shape)), self.store.cache, self.job.owner
        if kept := await asyncio.to_thread(entries.get, kind, name, owner):
            with suppress(ValidationError):  # another version of footnoted wrote the entry
                return cast(T, adapter.validate_json(kept))
        value = await fetch()
        if worth_keeping(value):
            # A lone surrogate in a title cannot be serialised, so such a value is not cached.
            with suppress(PydanticSerializationError):
                text = adapter.dump_json(value).decode()
                await asyncio.to_thread(entries.put, kind, name, text, self.cache_seconds, owner)
        return value


@cache
def _adapter(shape: type) -> TypeAdapter[Any]:
    return TypeAdapter(shape)
