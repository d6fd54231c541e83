"""One owner's sessions. A question that is submitted with `session=` joins one, or starts it."""

import asyncio
from collections.abc import Sequence

from footnoted.errors import UsageError
from footnoted.options import check_name
from footnoted.store import Store
from footnoted.store.sessions import SessionRecord

MAX_TITLE_CHARACTERS = 60


class OwnersSessions:
    """`client.sessions`. A session's runs are `client.list(session=...)`."""

    def __init__(self, store: Store, owner: str) -> None:
        self._sessions, self._owner = store.sessions, owner

    async def get(self, id: str) -> SessionRecord:
        check_name("session", id)
        return await asyncio.to_thread(self._sessions.get, self._owner, id)

    async def list(self, limit: int = 20, offset: int = 0) -> Sequence[SessionRecord]:
        """The most recently used first."""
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
