"""The gateway's server: listening, serving, shutting down, and checking on unfinished runs."""

import asyncio
import ipaddress
import socket
from typing import Any
from urllib.parse import quote, unquote

import uvicorn
from sse_starlette.sse import AppStatus
from starlette.types import ASGIApp, Receive, Scope, Send

from footnoted.client import Run
from footnoted.client.backend import ClientBackend
from footnoted.errors import FootnotedError, UsageError
from footnoted.gateway.app import create_app
from footnoted.gateway.dependencies import API
from footnoted.gateway.errors import log
from footnoted.gateway.keys import Keys
from footnoted.settings import Settings

# At a shutdown, requests in flight are given this long to finish.
DRAIN_SECONDS = 2
SWEEP_SECONDS = 15


class Gateway:
    """Binds its port at once, so that a wrong setting is reported before anything else starts."""

    def __init__(self, settings: Settings, host: str, port: int) -> None:
        self._keys = Keys(settings.api_keys)
        exposable = self._keys.required or settings.allow_unauthenticated
        self._listener = _listen(host, port, exposable=exposable)
        name = f"[{host}]" if ":" in host else host
        self.url = f"http://{name}:{self._listener.getsockname()[1]}"

    async def serve(self, backend: ClientBackend) -> None:
        """Serve requests until SIGINT or SIGTERM."""
        config = uvicorn.Config(
            _keeping_ids_whole(create_app(backend, self._keys)),
            # Below this level uvicorn logs each request's URL, and a stream's URL may hold a key.
            log_level="warning",
            access_log=False,
            lifespan="off",
            ws_max_size=4096,  # whatever a WebSocket client sends is ignored
            timeout_graceful_shutdown=2 * DRAIN_SECONDS,
        )
        AppStatus.enable_automatic_graceful_drain = False  # see `_break_off`
        sweeping = asyncio.create_task(sweep(backend))
        try:
            await _Server(config).serve([self._listener])
        finally:
            sweeping.cancel()


def _keeping_ids_whole(app: ASGIApp) -> ASGIApp:
    """Route by the path's encoded parts, so that a `%2F` in an id doesn't split it."""

    async def route(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"].startswith((f"{API}/", "/runs/")):
            parts = scope["raw_path"].decode("ascii").split("/")
            scope["path"] = "/".join(quote(unquote(part), safe=":") for part in parts)
        await app(scope, receive, send)

    return route


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        asyncio.get_running_loop().call_later(DRAIN_SECONDS, self._break_off)
        await super().shutdown(sockets)

    def _break_off(self) -> None:
        """Abort the open connections instead of closing them.

        Clients resume a stream that breaks, but take a cleanly closed one to mean that the run
        ended.
        """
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
    """Keep reconciling the unfinished runs that have had no news, even if nobody reads them.

    Such a run must end in the store when Temporal ends it, and must start if its start was lost.
    Expired uploads are deleted in the same round.
    """
    while True:
        await asyncio.sleep(seconds)
        try:
            quiet = await asyncio.to_thread(backend.store.runs.quiet, seconds)
            for record in quiet:
                try:
                    await Run(backend, record).reconcile()
                except UsageError as error:  # One run that can't be decoded must not hide the rest.
                    log.warning("%s was not checked: %s", record.job.id, error)
            await asyncio.to_thread(backend.store.uploads.drop_expired)
        except (FootnotedError, OSError) as error:
            log.warning("Unfinished runs and uploads were not checked: %s", error)
