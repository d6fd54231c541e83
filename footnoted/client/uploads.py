"""One owner's uploaded files."""

import asyncio
import os
from collections.abc import Sequence
from pathlib import Path
from typing import BinaryIO

from footnoted.errors import UsageError
from footnoted.settings import Settings
from footnoted.store import Store
from footnoted.store.uploads import Upload

File = str | os.PathLike[str] | bytes | BinaryIO


class OwnerUploads:
    """The owner's uploads, reached as `client.uploads`.

    A run reads an upload if its `source` is among the run's `sources`. The upload is deleted with
    the last such run, and expires if there never is one.
    """

    def __init__(self, store: Store, owner: str, settings: Settings) -> None:
        self._uploads, self._owner, self._settings = store.uploads, owner, settings

    async def add(self, file: File, name: str | None = None) -> Upload:
        """Keep a copy of a file, given as a path, or as bytes or an open file with a `name`.

        Raises `UsageError` if it is too large or can't be read, and `TooMany` if there is no room.
        """
        return await asyncio.to_thread(self._add, file, name)

    async def check_room(self) -> None:
        """Raise `TooMany` if no further file could be added."""
        await asyncio.to_thread(self._uploads.check_room, self._owner, self._settings)

    async def get(self, id: str) -> Upload:
        return await asyncio.to_thread(self._uploads.get, self._owner, id)

    async def list(self) -> Sequence[Upload]:
        """Return the uploads, newest first."""
        return await asyncio.to_thread(self._uploads.newest, self._owner)

    async def delete(self, id: str) -> None:
        """Raises `Conflict` while an unfinished run needs it. Other runs keep what they read."""
        await asyncio.to_thread(self._uploads.delete, self._owner, id)

    def _add(self, file: File, given: str | None) -> Upload:
        from footnoted.sources.uploads import check_file, file_name

        # One byte more than the limit shows that a file is over it, without reading the rest.
        enough = self._settings.upload_max_bytes + 1
        if isinstance(file, str | os.PathLike):
            data, given = _read(Path(file), enough), given or Path(file).name
        elif given is None:
            raise UsageError("name: give the file's name, by which a report will cite it.")
        else:
            data = file if isinstance(file, bytes) else file.read(enough)
        check_file(name := file_name(given), data, self._settings)
        self._uploads.drop_expired()
        return self._uploads.add(self._owner, name, data, self._settings)


def _read(path: Path, size: int) -> bytes:
    try:
        with path.expanduser().open("rb") as file:
            return file.read(size)
    except OSError as error:
        raise UsageError(f"Can't read {path}: {error.strerror}.") from None
