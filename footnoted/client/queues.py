"""Task queues that belong to one client, and whether a worker on this machine serves them.

A command holds a file lock for as long as its worker lives. The system frees the lock however
the command ends, so `list` can tell an interrupted run from a running one without asking Temporal.
"""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from footnoted.store.schema import digest

PRIVATE = "footnoted-client-"


def new_private() -> str:
    return PRIVATE + secrets.token_hex(8)


def is_private(queue: str) -> bool:
    return queue.startswith(PRIVATE)


@contextmanager
def serving(home: Path, queue: str) -> Iterator[None]:
    path = home / "workers" / f"{digest(queue)}.{secrets.token_hex(4)}.lock"
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(path, thread_local=False):
            yield
    finally:
        _remove(path)


def is_served(home: Path, queue: str) -> bool:
    for path in (home / "workers").glob(f"{digest(queue)}.*.lock"):
        try:
            with FileLock(path, blocking=False):
                pass
        except OSError:  # the lock is held, or is another user's and may be
            return True
        _remove(path)  # the lock is free, so its holder was killed
    return False


def _remove(path: Path) -> None:
    with suppress(OSError):  # another command may be looking at it, or have removed it
        path.unlink()
