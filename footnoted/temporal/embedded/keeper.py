"""The process that outlives the commands, and stops the server once none of them uses it."""

import subprocess
import sys
import time
from pathlib import Path

from filelock import FileLock, Timeout

from footnoted import paths
from footnoted.temporal.embedded.server import Server, detach, is_held

# An unused server stays up for this long, so that the next command of a script finds it running.
LINGER_SECONDS = 4
POLL_SECONDS = 0.5


def ensure_keeper(server: Server) -> None:
    """Start a keeper unless one is running. If two start at once, the second one exits."""
    if not is_held(server.keeper_lock):
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        command = [sys.executable, "-m", "footnoted.temporal.embedded.keeper", str(server.folder)]
        # The keeper does not run in the user's folder, whose files could shadow its imports.
        detach(command, cwd=paths.APP, **quiet)


def keep(server: Server) -> None:
    duty = FileLock(server.keeper_lock)
    try:
        # A command that checks for a keeper holds this lock for a moment, so wait a little.
        duty.acquire(timeout=0.5)
    except Timeout:
        return
    last_used = time.monotonic()
    while server.folder.exists():
        with server.control():
            if server.users():
                last_used = time.monotonic()
            elif time.monotonic() - last_used > LINGER_SECONDS:
                server.stop()
                # This lock is released before `control`, so that the next command starts a new
                # keeper.
                duty.release()
                return
        time.sleep(POLL_SECONDS)
    server.stop()  # the server's home was deleted


if __name__ == "__main__":
    keep(Server(Path(sys.argv[1])))
