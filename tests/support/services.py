"""A real Redis and a real PostgreSQL on loopback, for as long as a `with` block lasts."""

import asyncio
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from filelock import FileLock

from footnoted.temporal.embedded.program import ProgramSettings
from tests.support.waiting import wait_until

USER_ENVIRONMENT = dict(os.environ)


@dataclass(frozen=True)
class Service:
    url: str
    process: subprocess.Popen
    stopped: Callable | None = None  # The server is stopped for as long as this `with` block lasts.


@contextmanager
def running_redis():
    port = free_port()
    server = program("redis-server", "redis-server")
    command = [server, "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with tempfile.TemporaryDirectory() as folder, serving(command, signal.SIGKILL, folder) as it:
        _wait_for(it, folder, lambda: _listens(port))
        yield Service(f"redis://127.0.0.1:{port}/0", it)


@contextmanager
def running_postgres():
    """Its `url` is that of a superuser, who needs no password and may create more databases."""
    programs, port = program("initdb", "postgresql").resolve().parent, str(free_port())
    # PostgreSQL refuses to run as root.
    user = {"user": "nobody", "extra_groups": []} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, "nobody")
        create = [programs / "initdb", "-D", "data", "-U", "footnoted", "-A", "trust", "-E", "UTF8"]
        made = subprocess.run(
            [*create, "--no-sync", "--no-locale"], cwd=folder, capture_output=True, **user
        )
        assert made.returncode == 0, made.stderr.decode()
        serve = [programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", "", "-F"]
        ready = [programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", port, "-U", "footnoted"]

        def start():
            process = running.enter_context(serving(serve, signal.SIGQUIT, folder, **user))
            _wait_for(process, folder, lambda: subprocess.call(ready) == 0)
            return process

        @contextmanager
        def stopped():
            running.close()
            try:
                yield
            finally:
                start()

        with ExitStack() as running:
            yield Service(f"postgresql://footnoted@127.0.0.1:{port}/postgres", start(), stopped)


@contextmanager
def serving(command, stop, folder, **user):
    with (
        Path(folder, "log").open("wb") as log,
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, **user) as process,
    ):
        try:
            yield process
        finally:
            process.send_signal(stop)


def _wait_for(process, folder, is_ready):
    wait_until(lambda: process.poll() is not None or is_ready(), f"{process.args[0]} to start")
    assert process.poll() is None, Path(folder, "log").read_text()


def _listens(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def program(name, package):
    debians = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"), reverse=True)
    found = shutil.which(name) or next(iter(debians), None)
    return Path(found) if found else _installed(package) / "bin" / name


def _installed(package):
    """Not in the home folder, where the user `nobody` could not read it."""
    root = Path(tempfile.gettempdir(), f"footnoted-tests-{os.geteuid()}", package)
    root.mkdir(parents=True, exist_ok=True)
    assert root.parent.stat().st_uid == os.geteuid(), f"{root.parent} is another user's"
    with FileLock(root / "lock"):
        if not (root / "complete").exists():
            # A download may need the user's proxy, and the caller may be in an event loop.
            with patch.dict(os.environ, USER_ENVIRONMENT), ThreadPoolExecutor(1) as thread:
                thread.submit(asyncio.run, _install(package, root)).result()
            (root / "complete").touch()
    return root / "env"


async def _install(package, root):
    import rattler

    records = await rattler.solve(
        [ProgramSettings().conda_channel],
        [package],
        gateway=rattler.Gateway(cache_dir=root / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(
        records, target_prefix=root / "env", cache_dir=root / "packages", show_progress=False
    )
