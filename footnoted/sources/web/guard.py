"""Keep the reader away from private addresses, other than those that the settings allow."""

import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

import httpx

from footnoted.documents.content import Unreadable
from footnoted.errors import UsageError
from footnoted.hosts import FAKE_IP, Address, address_of, host_patterns, is_loopback
from footnoted.network import port_of, proxy_for
from footnoted.settings import Settings

_NAT64 = ip_network("64:ff9b::/96")
# An answer in one of these ranges says nothing about where a name leads.
_PLACEHOLDERS = (
    FAKE_IP,
    ip_network("2001:2::/48"),  # IPv6's counterpart of that range
    ip_network("fdfe:dcba:9876::/64"),  # Clash's for IPv6
    ip_network("fc00::/18"),  # sing-box's for IPv6
    ip_network("2001::/32"),  # Teredo, which holds no intranet, and where forged answers point
)
_LOCAL_ENDINGS = {"arpa", "corp", "home", "internal", "intranet", "lan", "local", "localdomain"}
# Behind a proxy, the local name server may never answer.
_LOOKUP_SECONDS = 3
# Lookups that hang can't be cancelled, and would fill the event loop's own few threads.
_lookups = ThreadPoolExecutor(64, thread_name_prefix="lookup")


class Private(Unreadable):
    def __init__(self) -> None:
        super().__init__(
            "a private address (to read it, add its host to FOOTNOTED_ALLOWED_PRIVATE_HOSTS, "
            "or allow all with FOOTNOTED_ALLOW_PRIVATE_URLS=1)"
        )


def is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    return address.is_global and not (address.is_multicast or address.is_reserved)


class Guard:
    def __init__(self, settings: Settings) -> None:
        self._off = settings.allow_private_urls
        try:
            self._allowed = host_patterns(settings.allowed_private_hosts)
        except ValueError as error:
            raise UsageError(f"FOOTNOTED_ALLOWED_PRIVATE_HOSTS: {error}.") from None

    async def check(self, request: httpx.Request, resolved: dict[str, list[Address]]) -> None:
        """Raises `Unreadable`. `resolved` keeps the answers for one page's requests."""
        url, host = request.url, request.url.raw_host.decode()
        if url.scheme not in ("http", "https"):
            raise Unreadable("not an http or https address")
        if not host or (url.port or 0) > 65535:
            raise Unreadable("not a valid address")
        # A redirect inherits the check that was meant for the request before it.
        request.extensions = {k: v for k, v in request.extensions.items() if k != "trace"}
        if self._off or self._is_listed(host, url):
            return
        proxied = proxy_for(str(url)) is not None
        if host not in resolved:
            resolved[host] = await _resolve(host, _LOOKUP_SECONDS if proxied else None)
        if not all(self._permits(url, address) for address in resolved[host]):
            raise Private
        if not proxied:
            request.extensions["trace"] = partial(self._check_peer, url)
        elif not resolved[host] and _is_local_name(host):
            raise Private

    def _is_listed(self, host: str, url: httpx.URL) -> bool:
        return any(pattern.covers(host, port_of(url)) for pattern in self._allowed)

    def _permits(self, url: httpx.URL, address: Address) -> bool:
        if is_public(address) or self._is_listed(str(address), url):
            return True
        host = url.raw_host.decode()
        hidden = any(address in network for network in _PLACEHOLDERS)
        return hidden and not address_of(host) and not _is_local_name(host)

    async def _check_peer(self, url: httpx.URL, event: str, info: dict[str, Any]) -> None:
        """Check the address that was really connected to, before any byte is sent.

        A host name can resolve to a different address than it did a moment ago.
        """
        if event == "connection.connect_tcp.complete":
            stream = info["return_value"]
            if not self._permits(url, ip_address(stream.get_extra_info("server_addr")[0])):
                await stream.aclose()
                raise Private


def _is_local_name(host: str) -> bool:
    """Whether no public site can have this name. It decides when the real address is hidden."""
    start, _, ending = host.rstrip(".").rpartition(".")
    return not start or ending in _LOCAL_ENDINGS or is_loopback(host)


async def _resolve(host: str, seconds: float | None) -> list[Address]:
    if address := address_of(host):
        return [address]
    if is_loopback(host):
        return [IPv4Address("127.0.0.1")]
    lookup = partial(socket.getaddrinfo, host, None, type=socket.SOCK_STREAM)
    try:
        async with asyncio.timeout(seconds):
            found = await asyncio.get_running_loop().run_in_executor(_lookups, lookup)
    except OSError:  # which includes the time limit
        return []  # a proxy may still resolve the name; without one, the connection will fail
    return list(filter(None, (address_of(str(entry[4][0])) for entry in found)))
