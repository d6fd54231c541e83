"""An HTTP proxy on loopback that leads into a SOCKS5 proxy, for a library that lacks SOCKS."""

import asyncio
import base64
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from urllib.parse import urlsplit

from python_socks import ProxyError
from python_socks.async_.asyncio import Proxy


@asynccontextmanager
async def socks_bridge(socks_url: str) -> AsyncIterator[str]:
    """Give the bridge's address. It has a password, so that other users can't borrow the proxy."""
    proxy = Proxy.from_url(socks_url.replace("socks5h:", "socks5:", 1), rdns=True)
    login = f"footnoted:{secrets.token_hex()}"
    relays: list[asyncio.Task[None]] = []

    def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        relays.append(asyncio.create_task(_relay(proxy, login, reader, writer)))

    server = await asyncio.start_server(accept, "127.0.0.1", 0)
    try:
        yield f"http://{login}@127.0.0.1:{server.sockets[0].getsockname()[1]}"
    finally:
        server.close()
        for relay in relays:
            relay.cancel()
        await asyncio.gather(*relays, return_exceptions=True)


async def _relay(
    proxy: Proxy, login: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    with closing(writer), suppress(OSError, ProxyError):
        head = await reader.readuntil(b"\r\n\r\n")
        if base64.b64encode(login.encode()) not in head:
            return
        method, target = head.decode().split()[:2]
        url = urlsplit(f"//{target}" if method == "CONNECT" else target)
        connected = await proxy.connect(url.hostname or "", url.port or 80)
        far_reader, far_writer = await asyncio.open_connection(sock=connected)
        if method == "CONNECT":
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        else:
            far_writer.write(head)
        await asyncio.gather(_copy(reader, far_writer), _copy(far_reader, writer))


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with closing(writer), suppress(OSError):
        while data := await reader.read(65536):
            writer.write(data)
            await writer.drain()
