"""One owner's sessions and profile."""

import asyncio
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from footnoted.errors import UsageError
from footnoted.jobs.options import check_name
from footnoted.jobs.preset_files import check_depth
from footnoted.jobs.profile import changed
from footnoted.models.profile import Asked, Profile
from footnoted.store import Store
from footnoted.store.sessions import SessionRecord

MAX_TITLE_CHARACTERS = 60


class OwnerSessions:
    """The owner's sessions, reached as `client.sessions`.

    A question that is submitted with `session=` joins that session, or starts it. A session's runs
    are listed by `client.list(session=...)`.
    """

    def __init__(self, store: Store, owner: str) -> None:
        self._sessions, self._owner = store.sessions, owner

    async def get(self, id: str) -> SessionRecord:
        check_name("session", id)
        return await asyncio.to_thread(self._sessions.get, self._owner, id)

    async def list(self, limit: int = 20, offset: int = 0) -> Sequence[SessionRecord]:
        """Return the sessions, the most recently used first."""
        return await asyncio.to_thread(self._sessions.newest, self._owner, limit, offset)

    async def count(self) -> int:
        return await asyncio.to_thread(self._sessions.count, self._owner)

    async def rename(self, id: str, title: str) -> None:
        check_name("session", id)
        line = " ".join(title.replace("\0", "").split())
        if not 0 < len(line) <= MAX_TITLE_CHARACTERS:
            raise UsageError(f"title: use 1 to {MAX_TITLE_CHARACTERS} characters.")
        await asyncio.to_thread(self._sessions.rename, self._owner, id, line)

    async def delete(self, id: str) -> None:
        """Forget the session. Its runs are kept."""
        check_name("session", id)
        await asyncio.to_thread(self._sessions.delete, self._owner, id)


class OwnerProfile:
    """The owner's preferences and history of questions, reached as `client.profile`."""

    def __init__(self, store: "Store", owner: str, home: Path) -> None:
        self._store, self._owner, self._home = store, owner, home

    async def get(self) -> Profile:
        return await asyncio.to_thread(self._store.profiles.get, self._owner)

    async def update(self, changes: Mapping[str, Any]) -> Profile:
        """Set the named preferences, and keep the rest. `None` unsets one."""

        def change(old: Profile) -> Profile:
            new = changed(old, changes)
            check_depth(old, new, self._home)
            return new

        return await asyncio.to_thread(self._store.profiles.update, self._owner, change)

    async def history(self, limit: int = 20) -> list[Asked]:
        """Return the questions asked since the history was last cleared, newest first."""
        return await asyncio.to_thread(self._store.profiles.history, self._owner, limit)

    async def clear_history(self) -> int:
        """Clear the history, and return the number of questions cleared. Their runs are kept."""
        return await asyncio.to_thread(self._store.profiles.clear_history, self._owner)
