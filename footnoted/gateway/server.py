"""Listen, serve and shut down."""

import asyncio
import ipaddress
import socket
from typing import Any

import uvicorn
from sqlalchemy.exc import OperationalError
from sse_starlette.sse import AppStatus

from footnoted.client import Run
from footnoted.client.backend import ClientBackend
from footnoted.errors import FootnotedError, UsageError
from footnoted.gateway.app import create_app
from footnoted.gateway.errors import log
from footnoted.gateway.keys import Keys
from footnoted.settings import Settings

DRAIN_SECONDS = 2  # for requests in flight at a shutdown
SWEEP_SECONDS = 15


class Gateway:
    """Takes its port at once, so that a wrong setting is told before anything else is started."""

    def __init__(self, settings: Settings, host: str, port: int) -> None:
        self._keys = Keys(settings.api_keys)
        exposable = self._keys.required or settings.allow_unauthenticated
        self._listener = _listen(host, port, exposable=exposable)
        name = f"[{host}]" if ":" in host else host
        self.url = f"http://{name}:{self._listener.getsockname()[1]}"

    async def serve(self, backend: ClientBackend) -> None:
        """Until SIGINT or SIGTERM."""
        config = uvicorn.Config(
            create_app(backend, self._keys),
            # Below this level uvicorn logs each request's address, and a stream's may hold a key.
            log_level="warning",
            access_log=False,
            lifespan="off",
            ws_max_size=4096,  # nothing that a reader sends is used
            timeout_graceful_shutdown=2 * DRAIN_SECONDS,
        )
        AppStatus.enable_automatic_graceful_drain = False  # see `_break_off`
        sweeping = asyncio.create_task(sweep(backend))
        try:
            await _Server(config).serve([self._listener])
        finally:
            sweeping.cancel()


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        asyncio.get_running_loop().call_later(DRAIN_SECONDS, self._break_off)
        await super().shutdown(sockets)

    def _break_off(self) -> None:
        """Clients resume a stream that breaks, and take one that is closed for a finished run."""
        connections: list[Any] = list(self.server_state.connections)
        for connection in connections:
            connection.transport.abort()


def _listen(host: str, port: int, *, exposable: bool) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if not exposable and not ipaddress.ip_address(address[0]).is_loopback:
            raise UsageError(
                f"With no key, anyone who reaches {host} could read every run and spend on new "
                "ones. Set FOOTNOTED_API_KEYS, or else FOOTNOTED_ALLOW_UNAUTHENTICATED=true."
            )
        return socket.create_server(address, family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        raise UsageError(
            f"Can't listen on {host} port {port}: {error}. Choose another --host or --port."
        ) from None


async def sweep(backend: ClientBackend, seconds: float = SWEEP_SECONDS) -> None:
    """Runs that nobody reads must end too when Temporal ends them, or start if a start was lost."""
    while True:
        await asyncio.sleep(seconds)
        try:
            quiet = await asyncio.to_thread(backend.store.runs.quiet, seconds)
            for record in quiet:
                await Run(backend, record).reconcile()
        except (FootnotedError, OperationalError) as error:
            log.warning("Unfinished runs were not checked: %s", error)
