"""The process that outlives the commands, and stops the server once none of them uses it."""

import subprocess
import sys
import time
from pathlib import Path

from filelock import FileLock, Timeout

from footnoted import paths
from footnoted.temporal.embedded.server import Server, detach, is_held

# Long enough for the next command of a script to find the server running.
LINGER_SECONDS = 4
POLL_SECONDS = 0.5


def ensure_keeper(server: Server) -> None:
    """Should two keepers start at once, the second leaves."""
    if not is_held(server.keeper_lock):
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        command = [sys.executable, "-m", "footnoted.temporal.embedded.keeper", str(server.folder)]
        # Not in the user's folder, whose files could shadow the modules that it imports.
        detach(command, cwd=paths.APP, **quiet)


def keep(server: Server) -> None:
    duty = FileLock(server.keeper_lock)
    try:
        # A command that looks whether there is a keeper holds this lock for a moment.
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
                duty.release()  # before `control`, so that the next command starts a new keeper
                return
        time.sleep(POLL_SECONDS)
    server.stop()  # its home was deleted


if __name__ == "__main__":
    keep(Server(Path(sys.argv[1])))
