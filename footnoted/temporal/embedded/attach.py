"""A command's use of the embedded server: join it or start it, and restart it if it dies."""

import asyncio
import logging
import shutil
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from datetime import timedelta
from pathlib import Path

import psutil
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest, UpdateNamespaceRequest
from temporalio.service import ConnectConfig, RPCError, ServiceClient

from footnoted.errors import FootnotedError, StoreFault, Unavailable, UsageError
from footnoted.temporal.embedded.keeper import ensure_keeper
from footnoted.temporal.embedded.program import find_program
from footnoted.temporal.embedded.server import (
    HOST,
    Ports,
    Server,
    is_alive,
    is_free,
    is_held,
    listening,
)
from footnoted.temporal.sdk_runtime import runtime

NAMESPACE = "default"
USUAL_PORTS = Ports(7233, 8233)
# A finished run's history is kept for this long. The server's default is one day.
RETENTION = timedelta(days=90)
START_SECONDS = 120
START_ATTEMPTS = 3
WATCH_SECONDS = 1
LEAST_FREE_BYTES = 1024 * 1024

log = logging.getLogger(__name__)


@asynccontextmanager
async def attach(
    home: Path, *, usual_ports: bool = False
) -> AsyncIterator[tuple[Ports, Callable[[], None]]]:
    """Yield the ports of this home's server, which runs at least until the block ends.

    The function that comes with them raises an error once the server has lost those ports.
    With `usual_ports` the server listens on Temporal's default ports, unless they are taken or
    another command is already using the server on other ports.
    """
    server = Server(_folder(home))
    # On a full disk the server dies without a word.
    if shutil.disk_usage(server.folder).free < LEAST_FREE_BYTES and not server.processes():
        raise StoreFault(f"The disk of {home} is full. Free some space, as with `footnoted prune`.")
    attachment = _Attachment(server, await find_program(), usual_ports)
    with server.lease():
        ports = await attachment.join()
        watcher = asyncio.create_task(attachment.watch())
        try:
            yield ports, attachment.check
        finally:
            watcher.cancel()
            if server.folder.exists():
                ensure_keeper(server)


def _folder(home: Path) -> Path:
    folder = home.expanduser().resolve() / "temporal"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"FOOTNOTED_HOME: {folder} can't be made: {error.strerror}.") from error
    return folder


class _Attachment:
    def __init__(self, server: Server, program: Path, usual_ports: bool) -> None:
        self._server = server
        self._program = program
        self._usual_ports = usual_ports
        self._ports: Ports | None = None
        self._processes: list[psutil.Process] = []
        self._lost: str | None = None

    async def join(self) -> Ports:
        # Another program may take a port between our choosing it and the server's binding it.
        for _ in range(START_ATTEMPTS):
            ports = await asyncio.to_thread(self._ensure_running)
            if await self._became_ready(ports):
                self._server.mark_ready()
                self._ports = ports
                return ports
        raise FootnotedError(
            f"The Temporal server ({self._program}) stopped as it started. "
            f"{self._server.log} says:\n{self._server.last_output()}"
        )

    def check(self) -> None:
        if self._lost:
            raise Unavailable(self._lost)

    async def watch(self) -> None:
        """Replace the server or its keeper if either is killed. Clients reconnect unaided."""
        while True:
            await asyncio.sleep(WATCH_SECONDS)
            if self._is_running() and is_held(self._server.keeper_lock):
                continue
            known = self._ports
            try:
                if await self.join() != known:
                    raise FootnotedError("Another program took its port.")
            except (FootnotedError, OSError) as error:
                # Clients reconnect to whatever listens there, which may be another home's server.
                self._lost = f"Temporal stopped. {error}"
                log.error("%s\nPress Ctrl-C, then resume the run.", self._lost)
                return

    def _ensure_running(self) -> Ports:
        server = self._server
        with server.control():
            # The keeper starts first, so that a server never runs without something to stop it.
            ensure_keeper(server)
            ports = server.ports()
            self._processes = server.processes()
            if ports is None or self._should_move(ports):
                # A running server with no ports on file is left over from a deleted home.
                server.stop()
                ports = USUAL_PORTS.where_free() if self._usual_ports else Ports.unused()
            elif self._processes:
                return ports
            else:
                # Keep the same ports if possible, since other commands may still be using them.
                ports = _reclaim(ports)
            server.start(self._program, ports)
            self._processes = server.processes()
            return ports

    def _should_move(self, ports: Ports) -> bool:
        wanted = self._usual_ports and not self._ports and ports.grpc != USUAL_PORTS.grpc
        return wanted and self._server.users() == 1 and is_free(USUAL_PORTS.grpc)

    def _is_running(self) -> bool:
        return any(map(is_alive, self._processes))

    async def _became_ready(self, ports: Ports) -> bool:
        deadline = time.monotonic() + START_SECONDS
        while self._is_running():
            if time.monotonic() > deadline:
                raise FootnotedError(
                    f"The Temporal server (process {self._processes[0].pid}) didn't answer in "
                    f"{START_SECONDS} s. See {self._server.log}."
                )
            # Another Temporal that has taken the port would answer too, so nothing is sent until
            # our own process is seen to hold it.
            if {*ports} <= await asyncio.to_thread(listening, self._processes):
                # The SDK reports a refused connection as a RuntimeError.
                with suppress(OSError, RuntimeError, RPCError):
                    await asyncio.wait_for(_set_retention(ports), 5)
                    return True
            await asyncio.sleep(0.03)
        return False


def _reclaim(ports: Ports) -> Ports:
    """Wait for a killed server's ports to become free, and replace any that stays taken.

    The server gives up its ports a moment after it is seen to be dead.
    """
    deadline = time.monotonic() + 2
    while not all(map(is_free, ports)) and time.monotonic() < deadline:
        time.sleep(0.05)
    return ports.where_free()


async def _set_retention(ports: Ports) -> None:
    """Lengthen the retention, for which the server has no flag. Success shows that it is up."""
    client = await ServiceClient.connect(ConnectConfig(f"{HOST}:{ports.grpc}", runtime=runtime()))
    service = client.workflow_service
    namespace = await service.describe_namespace(DescribeNamespaceRequest(namespace=NAMESPACE))
    if namespace.config.workflow_execution_retention_ttl.ToTimedelta() < RETENTION:
        update = UpdateNamespaceRequest(namespace=NAMESPACE)
        update.config.workflow_execution_retention_ttl.FromTimedelta(RETENTION)
        await service.update_namespace(update)
