"""Fetch an address that a stranger chose: public hosts only, within a deadline and a size."""

import asyncio
import socket
import ssl
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

import httpx

from footnoted.settings import Settings
from footnoted.sources.formats.content import Unreadable

Address = IPv4Address | IPv6Address

USER_AGENT = "Mozilla/5.0 (compatible; footnoted/0.1; research assistant that cites its sources)"
_HEADERS = {
    "User-Agent": USER_AGENT,
    "Accept": "text/html,application/xhtml+xml,application/pdf,text/*;q=0.8,*/*;q=0.5",
    "Accept-Encoding": "gzip",
}
_MAX_REDIRECTS = 8
_NAT64 = ip_network("64:ff9b::/96")
_PRIVATE = "a private address (set FOOTNOTED_ALLOW_PRIVATE_URLS=1 to read it)"


@dataclass(frozen=True)
class Download:
    url: str  # after redirects
    content_type: str
    data: bytes


@cache
def tls_context() -> ssl.SSLContext:
    """Loading the certificates is most of what a client costs to make."""
    return httpx.create_ssl_context()


def is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    return address.is_global and not (address.is_multicast or address.is_reserved)


class Downloader:
    def __init__(self, settings: Settings, allowed: Callable[[Address], bool] = is_public) -> None:
        self._settings = settings
        self._allowed = allowed

    async def get(self, url: str) -> Download:
        """Raises `Unreadable`."""
        seconds = self._settings.page_timeout
        # A client to a page: cookies last through its redirects, and reach no other run.
        client = httpx.AsyncClient(headers=_HEADERS, verify=tls_context(), timeout=None)
        try:
            async with client, asyncio.timeout(seconds):
                return await self._follow(client, client.build_request("GET", url))
        except TimeoutError:
            raise Unreadable(f"not loaded within {seconds:g} s") from None
        except httpx.ConnectError as error:
            untrusted = "CERTIFICATE_VERIFY_FAILED" in str(error)
            reason = "its certificate is not trusted" if untrusted else "could not connect"
            raise Unreadable(reason) from None
        except (httpx.InvalidURL, UnicodeError):
            raise Unreadable("not a valid address") from None
        except (httpx.HTTPError, ssl.SSLError) as error:
            raise Unreadable(f"the download broke off ({type(error).__name__})") from None

    async def _follow(self, client: httpx.AsyncClient, request: httpx.Request) -> Download:
        # httpx would read the body of each redirect, whatever its size.
        for _ in range(_MAX_REDIRECTS + 1):
            await self._guard(request)
            response = await client.send(request, stream=True)
            try:
                if response.next_request is None:
                    return await self._read(response)
                request = response.next_request
            finally:
                await response.aclose()
        raise Unreadable("too many redirects")

    async def _guard(self, request: httpx.Request) -> None:
        if request.url.scheme not in ("http", "https"):
            raise Unreadable("not an http or https address")
        if self._settings.allow_private_urls:
            return
        host = request.url.raw_host.decode()
        if not all(map(self._allowed, await _resolve(host))):
            raise Unreadable(_PRIVATE)
        request.extensions = {**request.extensions, "trace": partial(self._check_peer, host, {})}

    async def _check_peer(
        self, host: str, dialled: dict[str, Any], event: str, info: dict[str, Any]
    ) -> None:
        """A name can resolve differently a second time, so look again before sending a byte."""
        if event == "connection.connect_tcp.started":
            dialled.update(info)
        # Any other host is the user's own proxy, which may well be private.
        elif event == "connection.connect_tcp.complete" and dialled["host"] == host:
            stream = info["return_value"]
            if not self._allowed(ip_address(stream.get_extra_info("server_addr")[0])):
                await stream.aclose()
                raise Unreadable(_PRIVATE)

    async def _read(self, response: httpx.Response) -> Download:
        if not response.is_success:
            raise Unreadable(f"HTTP {response.status_code}")
        content_type = response.headers.get("Content-Type", "")
        if (kind := content_type.partition("/")[0].lower()) in ("image", "audio", "video"):
            raise Unreadable(f"{kind}, not text")
        # One layer can swell a chunk a thousandfold before it is counted; two, a millionfold.
        encoding = response.headers.get("Content-Encoding", "").lower()
        if "," in encoding or encoding in ("br", "zstd"):
            raise Unreadable("compressed in a way that was not asked for")
        limit = self._settings.page_max_bytes
        too_large = Unreadable(f"larger than {limit / 1e6:g} MB")
        declared = response.headers.get("Content-Length", "")
        if declared.isdecimal() and int(declared) > limit:
            raise too_large
        data = bytearray()
        async for chunk in response.aiter_bytes():
            if len(data) + len(chunk) > limit:
                raise too_large
            data += chunk
        return Download(str(response.url), content_type, bytes(data))


async def _resolve(host: str) -> list[Address]:
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except socket.gaierror:
        return []  # a proxy may know the name; with none, connecting fails next
    return [ip_address(entry[4][0]) for entry in found]
