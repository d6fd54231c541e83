"""Download an untrusted URL: from public hosts only, obeying robots.txt, and within limits."""

import asyncio
import socket
import ssl
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, aclosing, asynccontextmanager, nullcontext
from dataclasses import dataclass, field
from functools import lru_cache, partial
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

import httpx
from protego import Protego

from footnoted.documents.content import Unreadable
from footnoted.network import http_client
from footnoted.settings import Settings
from footnoted.sources.http import USER_AGENT, read_body
from footnoted.sources.web.rate_limit import RateLimit

Address = IPv4Address | IPv6Address

_HEADERS = {
    "User-Agent": USER_AGENT,
    "Accept": "text/html,application/xhtml+xml,application/pdf,text/*;q=0.8,*/*;q=0.5",
    "Accept-Encoding": "gzip",
}
# These two timeouts apply in addition to the deadline for the whole download.
_CONNECT_SECONDS, _SILENCE_SECONDS = 5, 10
_MAX_REDIRECTS = 8
_ROBOT = "footnoted"
_ROBOTS_BYTES = 512_000  # RFC 9309 asks a reader to parse at least this much
_ROBOTS_SECONDS = 3600
# Crawl-delay is capped at this many seconds. Longer delays are meant for bulk crawlers, which have
# no person waiting for them.
_LONGEST_DELAY = 2
_AT_ONCE = 48
_HOSTS_REMEMBERED = 1024
_NAT64 = ip_network("64:ff9b::/96")
_PRIVATE = "a private address (set FOOTNOTED_ALLOW_PRIVATE_URLS=1 to read it)"


@dataclass(frozen=True)
class Download:
    route: list[str]  # the requested address, followed by the target of each redirect
    content_type: str
    data: bytes


class Excluded(Unreadable):
    def __init__(self) -> None:
        super().__init__("it leads to an excluded domain")


class _Refused(Unreadable):
    def __init__(self, status: int) -> None:
        super().__init__(f"HTTP {status}")
        self.status = status


@dataclass
class _Host:
    rate_limit: RateLimit
    robots: Protego = field(default_factory=Protego)
    stale_at: float = 0
    asking: asyncio.Lock = field(default_factory=asyncio.Lock)


def is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    return address.is_global and not (address.is_multicast or address.is_reserved)


class Downloader:
    def __init__(self, settings: Settings, allowed: Callable[[Address], bool] = is_public) -> None:
        self._settings = settings
        self._allowed = allowed
        self._slots = asyncio.Semaphore(_AT_ONCE)
        self._host: Callable[[str], _Host] = lru_cache(_HOSTS_REMEMBERED)(
            lambda _: _Host(RateLimit(settings.pages_per_host))
        )

    async def get(self, url: str, excluded: Callable[[str], bool] = lambda _: False) -> Download:
        """Raises `Unreadable`."""
        seconds = self._settings.page_timeout
        # Each page gets its own client, so that cookies last through the page's redirects but never
        # reach another run.
        waits = httpx.Timeout(_SILENCE_SECONDS, connect=_CONNECT_SECONDS)
        client = http_client(headers=_HEADERS, timeout=waits)
        try:
            async with self._slots, client, asyncio.timeout(seconds) as deadline:
                slot = partial(self._host_slot, client, deadline)
                return await self._follow(client, url, excluded, slot)
        except TimeoutError:
            raise Unreadable(f"not loaded within {seconds:g} s") from None
        except httpx.ReadTimeout:
            raise Unreadable(f"silent for {_SILENCE_SECONDS} s") from None
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            untrusted = "CERTIFICATE_VERIFY_FAILED" in str(error)
            reason = "its certificate is not trusted" if untrusted else "could not connect"
            raise Unreadable(reason) from None
        except (httpx.InvalidURL, ValueError):
            raise Unreadable("not a valid address") from None
        except (httpx.HTTPError, ssl.SSLError) as error:
            raise Unreadable(f"the download broke off ({type(error).__name__})") from None

    async def _follow(
        self,
        client: httpx.AsyncClient,
        url: str,
        excluded: Callable[[str], bool],
        slot: Callable[[httpx.URL], AbstractAsyncContextManager[object]],
    ) -> Download:
        # Redirects are followed here because httpx would read the body of each, whatever its size.
        request, route = client.build_request("GET", url), []
        for _ in range(_MAX_REDIRECTS + 1):
            route.append(str(request.url))
            if excluded(route[-1]):
                raise Excluded
            await self._guard(request)
            async with (
                slot(request.url),
                aclosing(await client.send(request, stream=True)) as reply,
            ):
                if reply.next_request is None:
                    return await self._read(reply, route)
                request = reply.next_request
        raise Unreadable("too many redirects")

    @asynccontextmanager
    async def _host_slot(
        self, client: httpx.AsyncClient, deadline: asyncio.Timeout, url: httpx.URL
    ) -> AsyncIterator[None]:
        """Check the host's robots.txt, then wait for a slot in its rate limit.

        The wait for a slot does not count towards the page's deadline.
        """
        origin = f"{url.scheme}://{url.netloc.decode()}"
        host = self._host(origin)
        async with host.asking:
            if host.stale_at < time.monotonic():
                host.robots = await self._robots(client, origin)
                host.stale_at = time.monotonic() + _ROBOTS_SECONDS
                host.rate_limit.interval = min(host.robots.crawl_delay(_ROBOT) or 0, _LONGEST_DELAY)
        if not host.robots.can_fetch(str(url), _ROBOT):
            raise Unreadable("the site's robots.txt forbids reading it")
        loop = asyncio.get_running_loop()
        left = (deadline.when() or 0) - loop.time()
        deadline.reschedule(None)
        async with host.rate_limit.slot():
            deadline.reschedule(loop.time() + left)
            yield

    async def _robots(self, client: httpx.AsyncClient, origin: str) -> Protego:
        """Fetch and parse a site's robots.txt.

        Following RFC 9309, a missing file allows everything and a server error allows nothing.
        """
        try:
            url = f"{origin}/robots.txt"
            data = (await self._follow(client, url, lambda _: False, nullcontext)).data
        except Unreadable as error:
            if isinstance(error, _Refused) and error.status >= 500:
                raise Unreadable(f"{error} for the site's robots.txt") from None
            data = b""
        rules = data[:_ROBOTS_BYTES].decode("utf-8-sig", "replace")
        return await asyncio.to_thread(Protego.parse, rules)

    async def _guard(self, request: httpx.Request) -> None:
        if request.url.scheme not in ("http", "https"):
            raise Unreadable("not an http or https address")
        if not request.url.host or (request.url.port or 0) > 65535:
            raise Unreadable("not a valid address")
        if self._settings.allow_private_urls:
            return
        host = request.url.raw_host.decode()
        if not all(map(self._allowed, await _resolve(host))):
            raise Unreadable(_PRIVATE)
        request.extensions = {**request.extensions, "trace": partial(self._check_peer, host, {})}

    async def _check_peer(
        self, host: str, dialled: dict[str, Any], event: str, info: dict[str, Any]
    ) -> None:
        """Check the address that was really connected to, before any byte is sent.

        A host name can resolve to a different address than it did when `_guard` checked it.
        """
        if event == "connection.connect_tcp.started":
            dialled.update(info)
        # Any other host is the user's own proxy, which may well be private.
        elif event == "connection.connect_tcp.complete" and dialled["host"] == host:
            stream = info["return_value"]
            if not self._allowed(ip_address(stream.get_extra_info("server_addr")[0])):
                await stream.aclose()
                raise Unreadable(_PRIVATE)

    async def _read(self, response: httpx.Response, route: list[str]) -> Download:
        if not response.is_success:
            raise _Refused(response.status_code)
        content_type = response.headers.get("Content-Type", "")
        if (kind := content_type.partition("/")[0].lower()) in ("image", "audio", "video"):
            raise Unreadable(f"{kind}, not text")
        return Download(
            route, content_type, await read_body(response, self._settings.page_max_bytes)
        )


async def _resolve(host: str) -> list[Address]:
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except socket.gaierror:
        return []  # a proxy may still resolve the name; without one, the connection will fail
    return [ip_address(entry[4][0]) for entry in found]
