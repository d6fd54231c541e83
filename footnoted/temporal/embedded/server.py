"""One home's `temporal server start-dev` process, and the files through which it is shared.

Two servers on one database would both accept writes, and any process may be killed at any moment.
So no file is trusted to say what is running: the server is looked for among the live processes,
and its users and its keeper are known by locks, which the system drops when their holder dies.
"""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple
from uuid import uuid4

import psutil
from filelock import FileLock, Timeout, lock_descriptor

from footnoted.errors import FootnotedError

HOST = "127.0.0.1"
STOP_SECONDS = 2
_GOGC = "300"  # The server collects garbage less often, which trades memory for CPU time.
TUNING = (
    # The write-ahead log nearly halves the server's CPU time for a run.
    "--sqlite-pragma=journal_mode=WAL",
    "--sqlite-pragma=synchronous=NORMAL",
    "--sqlite-pragma=secure_delete=ON",
    "--search-attribute=Stage=Keyword",
    # Otherwise the server calls Temporal's version service at each start.
    "--dynamic-config-value=frontend.enableServerVersionCheck=false",
    # Priority and fairness are exact only with one partition, which is also quicker.
    "--dynamic-config-value=matching.enableFairness=true",
    "--dynamic-config-value=matching.numTaskqueueReadPartitions=1",
    "--dynamic-config-value=matching.numTaskqueueWritePartitions=1",
    "--dynamic-config-value=history.transferProcessorMaxPollRPS=1000",
    # A workflow can't be deleted until its closing is acknowledged, by default every 30 s.
    '--dynamic-config-value=history.transferProcessorUpdateAckInterval="1s"',
    "--dynamic-config-value=history.timerProcessorMaxPollRPS=1000",
    "--dynamic-config-value=system.enableActivityEagerExecution=true",
)


class Ports(NamedTuple):
    grpc: int
    ui: int

    @classmethod
    def unused(cls) -> "Ports":
        with socket.create_server((HOST, 0)) as grpc, socket.create_server((HOST, 0)) as ui:
            return cls(grpc.getsockname()[1], ui.getsockname()[1])

    def where_free(self) -> "Ports":
        """Return these ports, with an unused one in place of each that is taken."""
        pairs = zip(self, Ports.unused(), strict=True)
        return Ports(*(port if is_free(port) else spare for port, spare in pairs))


class Server:
    """Call `start` and `stop`, and act on what `processes` says, only inside `control`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.database = folder / "temporal.db"
        self.log = folder / "server.log"
        self.keeper_lock = folder / "keeper.lock"
        self._ports = folder / "ports.json"
        self._unfinished = folder / "unfinished"
        self._users = folder / "users"
        # This flag marks the process as this home's. There is no such file, so it also keeps
        # the user's own settings for Temporal's CLI away from the server.
        self._identity = f"--env-file={folder / 'footnoted.yaml'}"

    def control(self) -> FileLock:
        return FileLock(self.folder / "control.lock")

    @contextmanager
    def lease(self) -> Iterator[None]:
        """Keep the server from being stopped."""
        path = self._users / f"{uuid4().hex}.lock"
        try:
            with FileLock(path, thread_local=False):
                yield
        finally:
            with suppress(OSError):
                path.unlink()

    def users(self) -> int:
        count = 0
        for path in self._users.glob("*.lock"):
            with suppress(OSError):  # the lease's holder may have just removed the file
                age = time.time() - path.stat().st_mtime
                if is_held(path):
                    count += 1
                elif age > 60:  # a newer file may be about to be locked
                    path.unlink()
        return count

    def processes(self) -> list[psutil.Process]:
        """Return the server's process, and that of any wrapper script that started it."""
        found = psutil.process_iter(["cmdline"])
        return [process for process in found if self._identity in (process.info["cmdline"] or ())]

    def ports(self) -> Ports | None:
        """Return the ports on which the server listens, or did until it was killed."""
        try:
            return Ports(*json.loads(self._ports.read_bytes()))
        # A half-written file means that its writer was killed before it started the server.
        except (FileNotFoundError, ValueError):
            return None

    def start(self, program: Path, ports: Ports) -> None:
        command = [str(program), "server", "start-dev", f"--ip={HOST}", f"--port={ports.grpc}"]
        # The name is relative because Temporal reads it as a URL, and would cut a path at a "#".
        command += [f"--ui-port={ports.ui}", f"--db-filename={self.database.name}"]
        command += [self._identity, *TUNING]
        # The server needs none of the user's keys, and TEMPORAL_ variables would redirect its
        # internal client.
        private = ("FOOTNOTED_", "OPENAI_", "TEMPORAL_")
        env = {name: value for name, value in os.environ.items() if not name.startswith(private)}
        env.setdefault("GOGC", _GOGC)
        with self._database_lock() as lock, self.log.open("wb") as log:
            self._discard_unfinished_database()
            self._ports.write_text(json.dumps(ports))
            try:
                # As its standard input the server inherits the lock, and holds it while it lives.
                detach(command, cwd=self.folder, env=env, stdin=lock, stdout=log, stderr=log)
            except OSError as error:
                raise FootnotedError(f"{program} could not be run: {error.strerror}.") from error

    def mark_ready(self) -> None:
        """Record that the database is complete. From here on it may hold runs, and is kept."""
        self._unfinished.unlink(missing_ok=True)

    def stop(self) -> None:
        processes = self.processes()
        for end in (psutil.Process.terminate, psutil.Process.kill):
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    end(process)
            deadline = time.monotonic() + STOP_SECONDS
            while any(map(is_alive, processes)) and time.monotonic() < deadline:
                time.sleep(0.02)
        self._ports.unlink(missing_ok=True)

    def last_output(self) -> str:
        lines = self.log.read_text(encoding="utf-8", errors="replace").strip().splitlines()
        errors = [line for line in lines if line.startswith(("Error", "panic"))]
        return "\n".join(errors or lines[-5:])

    def _discard_unfinished_database(self) -> None:
        # Temporal creates its tables only in a new file, so it never repairs a half-made one.
        if self._unfinished.exists() or not self.database.exists():
            self._unfinished.touch()
            for part in self.folder.glob(f"{self.database.name}*"):
                part.unlink()

    @contextmanager
    def _database_lock(self) -> Iterator[IO[bytes]]:
        with (self.folder / "database.lock").open("a+b") as file:
            deadline = time.monotonic() + STOP_SECONDS  # a killed server takes a moment to go
            while not lock_descriptor(file.fileno(), blocking=False):
                if time.monotonic() > deadline:
                    raise FootnotedError(
                        f"{self.database} is in use by a server of another container or user. "
                        "Set FOOTNOTED_HOME to another folder, or TEMPORAL_ADDRESS to that server."
                    )
                time.sleep(0.05)
            yield file


def detach(command: Sequence[str], **options: Any) -> "subprocess.Popen[bytes]":
    """Start a process that this terminal's Ctrl-C or hang-up doesn't reach."""
    if sys.platform == "win32":
        options["creationflags"] = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    process = subprocess.Popen(command, start_new_session=True, **options)
    threading.Thread(target=process.wait, daemon=True).start()  # so that it leaves no zombie
    return process


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def listening(processes: Sequence[psutil.Process]) -> set[int]:
    """Return the ports on which these processes listen."""
    ports: set[int] = set()
    for process in processes:
        # A process that is just ending denies access.
        with suppress(psutil.NoSuchProcess, psutil.AccessDenied):
            sockets = process.net_connections("tcp")
            ports |= {s.laddr.port for s in sockets if s.laddr and s.status == psutil.CONN_LISTEN}
    return ports


def is_held(lock: Path) -> bool:
    try:
        with FileLock(lock, blocking=False):
            return False
    except Timeout:
        return True


def is_free(port: int) -> bool:
    try:
        socket.create_server((HOST, port)).close()
    except OSError:
        return False
    return True
