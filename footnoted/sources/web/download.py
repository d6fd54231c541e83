"""Download an untrusted URL: from public hosts only, obeying robots.txt, and within limits."""

import asyncio
import ssl
import time
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager, nullcontext
from dataclasses import dataclass, field
from functools import lru_cache

import httpx
from protego import Protego

from footnoted.documents.content import NotServed, Unreadable
from footnoted.errors import UsageError
from footnoted.hosts import Address
from footnoted.network import connection_advice, http_client, retry_after
from footnoted.settings import Settings
from footnoted.sources.http import USER_AGENT, read_body
from footnoted.sources.web.guard import Guard
from footnoted.sources.web.interstitial import refresh_target
from footnoted.sources.web.rate_limit import RateLimit

WhyExcluded = Callable[[str], str | None]  # gives the reason not to visit an address, if any

_HEADERS = {
    "User-Agent": USER_AGENT,
    "Accept": "text/html,application/xhtml+xml,application/pdf,text/*;q=0.8,*/*;q=0.5",
    "Accept-Encoding": "gzip",
}
# These two timeouts apply in addition to the deadline for the whole download.
_CONNECT_SECONDS, _SILENCE_SECONDS = 5, 10
_MAX_REDIRECTS = 8
_GONE = (404, 410, 451)
_ROBOT = "footnoted"
_ROBOTS_BYTES = 512_000  # RFC 9309 asks a reader to parse at least this much
_ROBOTS_SECONDS = 3600
# Crawl-delay is capped at this many seconds. Longer delays are meant for bulk crawlers, which have
# no person waiting for them.
_LONGEST_DELAY = 2
_AT_ONCE = 48
_HOSTS_REMEMBERED = 1024
_RETRY_SECONDS = 1  # for a busy site that does not say how long to wait


@dataclass(frozen=True)
class Download:
    route: list[str]  # the requested address, followed by the target of each redirect
    content_type: str
    data: bytes


class Excluded(Unreadable):
    """The address, or one that it redirects to, is on a site that the run may not use."""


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


@dataclass
class _Visit:
    """What the requests for one page share."""

    client: httpx.AsyncClient
    deadline: asyncio.Timeout
    resolved: dict[str, list[Address]] = field(default_factory=dict)
    has_retried: bool = False

    @property
    def seconds_left(self) -> float:
        return (self.deadline.when() or 0) - asyncio.get_running_loop().time()


class Downloader:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._guard = Guard(settings)
        self._slots = asyncio.Semaphore(_AT_ONCE)
        self._host: Callable[[str], _Host] = lru_cache(_HOSTS_REMEMBERED)(
            lambda _: _Host(RateLimit(settings.pages_per_host))
        )

    async def get(self, url: str, excluded: WhyExcluded = lambda _: None) -> Download:
        """Raises `Unreadable`."""
        seconds = self._settings.page_timeout
        # Each page gets its own client, so that cookies last through the page's redirects but never
        # reach another run.
        waits = httpx.Timeout(_SILENCE_SECONDS, connect=_CONNECT_SECONDS)
        client = http_client(headers=_HEADERS, timeout=waits)
        try:
            async with self._slots, client, asyncio.timeout(seconds) as deadline:
                return await self._follow(_Visit(client, deadline), url, excluded, is_page=True)
        except TimeoutError:
            raise NotServed(f"not loaded within {seconds:g} s") from None
        except (httpx.HTTPError, ssl.SSLError, UsageError) as error:
            raise _unreadable(error) from None
        except _Refused as refused:
            if refused.status in _GONE:
                raise
            raise NotServed(str(refused)) from None
        except (httpx.InvalidURL, ValueError):
            raise Unreadable("not a valid address") from None

    async def _follow(
        self, visit: _Visit, url: str, excluded: WhyExcluded, *, is_page: bool
    ) -> Download:
        # Redirects are followed here because httpx would read the body of each, whatever its size.
        request, route = visit.client.build_request("GET", url), []
        for _ in range(_MAX_REDIRECTS + 1):
            route.append(str(request.url))
            if reason := excluded(route[-1]):
                raise Excluded(reason)
            await self._guard.check(request, visit.resolved)
            reply, data = await self._send(visit, request, is_page=is_page)
            onward = reply.next_request
            if onward is None and is_page:
                onward = await _refreshed(visit.client, reply, data)
            if onward is None:
                return Download(route, reply.headers.get("Content-Type", ""), data)
            request = onward
        raise Unreadable("too many redirects")

    async def _send(
        self, visit: _Visit, request: httpx.Request, *, is_page: bool
    ) -> tuple[httpx.Response, bytes]:
        """Return a redirect or a success, with its body. A busy site is asked once more."""
        while True:
            async with (
                self._host_slot(visit, request.url) if is_page else nullcontext(),
                aclosing(await visit.client.send(request, stream=True)) as reply,
            ):
                if reply.next_request:
                    return reply, b""
                if reply.is_success:
                    return reply, await self._read(reply)
            asked = retry_after(reply.headers)
            wait = _RETRY_SECONDS if asked is None else asked
            if (
                reply.status_code not in (429, 503)
                or visit.has_retried
                or wait >= visit.seconds_left
            ):
                raise _Refused(reply.status_code)
            visit.has_retried = True
            await asyncio.sleep(wait)

    @asynccontextmanager
    async def _host_slot(self, visit: _Visit, url: httpx.URL) -> AsyncIterator[None]:
        """Check the host's robots.txt, then wait for a slot in its rate limit.

        The wait for a slot does not count towards the page's deadline.
        """
        origin = f"{url.scheme}://{url.netloc.decode()}"
        host = self._host(origin)
        async with host.asking:
            if host.stale_at < time.monotonic():
                host.robots = await self._robots(visit, origin)
                host.stale_at = time.monotonic() + _ROBOTS_SECONDS
                host.rate_limit.interval = min(host.robots.crawl_delay(_ROBOT) or 0, _LONGEST_DELAY)
        if not host.robots.can_fetch(str(url), _ROBOT):
            raise Unreadable("the site's robots.txt forbids reading it")
        left = visit.seconds_left
        visit.deadline.reschedule(None)
        async with host.rate_limit.slot():
            visit.deadline.reschedule(asyncio.get_running_loop().time() + left)
            yield

    async def _robots(self, visit: _Visit, origin: str) -> Protego:
        """Fetch and parse a site's robots.txt.

        Following RFC 9309, a missing file allows everything and a server error allows nothing.
        """
        try:
            url = f"{origin}/robots.txt"
            data = (await self._follow(visit, url, lambda _: None, is_page=False)).data
        except Unreadable as error:
            if isinstance(error, _Refused) and error.status >= 500:
                raise Unreadable(f"{error} for the site's robots.txt") from None
            data = b""
        rules = data[:_ROBOTS_BYTES].decode("utf-8-sig", "replace")
        return await asyncio.to_thread(Protego.parse, rules)

    async def _read(self, response: httpx.Response) -> bytes:
        kind = response.headers.get("Content-Type", "").partition("/")[0].lower()
        if kind in ("image", "audio", "video"):
            raise Unreadable(f"{kind}, not text")
        return await read_body(response, self._settings.page_max_bytes)


async def _refreshed(
    client: httpx.AsyncClient, reply: httpx.Response, data: bytes
) -> httpx.Request | None:
    """Return the request that a meta refresh asks for. Raises `Unreadable` for a challenge."""
    target = await asyncio.to_thread(refresh_target, data, reply.headers.get("Content-Type", ""))
    if not target:
        return None
    try:
        url = reply.url.join(target)
    except (httpx.InvalidURL, ValueError):
        return None
    reloads = url.copy_with(fragment=None) == reply.url.copy_with(fragment=None)
    if reloads or url.scheme not in ("http", "https"):  # such as a link that opens an app
        return None
    return client.build_request("GET", url)


def _unreadable(error: Exception) -> Unreadable:
    if advice := str(error) if isinstance(error, UsageError) else connection_advice(error):
        return Unreadable(advice[0].lower() + advice[1:].removesuffix("."))
    return NotServed(_reason(error))


def _reason(error: Exception) -> str:
    if isinstance(error, httpx.ReadTimeout):
        return f"silent for {_SILENCE_SECONDS} s"
    if isinstance(error, httpx.ProxyError):
        return "the proxy could not connect"
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
        return "could not connect"
    return f"the download broke off ({type(error).__name__})"
