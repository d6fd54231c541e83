"""HTTP clients that work on the user's network, with its proxy and its certificates."""

import asyncio
import os
import re
import ssl
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from pathlib import Path
from typing import Any
from urllib.request import getproxies, getproxies_environment, proxy_bypass

import httpx

from footnoted.errors import UsageError
from footnoted.hosts import HostPattern, is_loopback

# A SOCKS proxy always resolves names itself, since local answers are often wrong where one is used.
_SCHEMES = {"http": "http", "https": "https"} | dict.fromkeys(
    ("socks", "socks5", "socks5h"), "socks5h"
)
_LIMITS = httpx.Limits(max_connections=100, max_keepalive_connections=20)  # httpx's own defaults


class _NeedsRemedy(httpx.ProxyError):
    """A fault that a person must mend. Its message is the advice, and holds no password."""


def http_client(**options: Any) -> httpx.AsyncClient:
    """Make a client with the options of `httpx.AsyncClient`.

    A proxy variable that can't be used fails only the requests that would go through it, with an
    `httpx.ProxyError` that `connection_advice` explains.
    """
    return httpx.AsyncClient(transport=_Router(options.pop("limits", _LIMITS)), **options)


def proxy_for(url: str) -> str | None:
    """Return the proxy for an address, with its password. Raises `UsageError` if it is unusable."""
    target, proxies = httpx.URL(url), getproxies()
    kind = _kind(target.scheme, proxies)
    if not kind or _goes_direct(target, proxies.get("no", "")):
        return None
    return _usable(kind, proxies[kind])


def port_of(url: httpx.URL) -> int:
    return url.port or (443 if url.scheme == "https" else 80)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Return the seconds that Retry-After asks for, whether as a number or as a date."""
    value = headers.get("retry-after", "").strip()
    if value.replace(".", "", 1).isdecimal():
        return float(value)
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(value):
            return max(0, mktime_tz(date) - time.time())
    return None


def connection_advice(error: BaseException) -> str | None:
    """Name the cause and the remedy if a person must mend a proxy or a certificate."""
    for cause in _causes(error):
        if isinstance(cause, _NeedsRemedy):
            return str(cause)
        if isinstance(cause, ssl.SSLCertVerificationError):
            reason = str(getattr(cause, "verify_message", "") or "no reason given").rstrip(".")
            return (
                f"The certificate is not trusted ({reason}), going by {_whose_certificates()}. "
                "If your network or your server has its own authority, add that to them, or set "
                "SSL_CERT_FILE to a PEM file that includes it."
            )
    return None


def describe_network() -> str:
    """Say which proxy and certificates are used. Raises `UsageError` if either is unusable."""
    proxies = getproxies()
    kinds = dict.fromkeys(filter(None, (_kind(scheme, proxies) for scheme in ("https", "http"))))
    used = [f"{_shown(_usable(kind, proxies[kind]))} ({_source(kind)})" for kind in kinds]
    tls_context()
    route = f"proxy {' and '.join(used)}" if used else "no proxy"
    if used and "*" in _entries(proxies.get("no", "")):
        route = "no proxy (NO_PROXY is *)"
    return f"{route}; {_whose_certificates()}"


def tls_context() -> ssl.SSLContext:
    """Raises `UsageError` if SSL_CERT_FILE can't be used."""
    return _context(os.environ.get("SSL_CERT_FILE") or None, os.environ.get("SSL_CERT_DIR") or None)


@cache  # loading certificates is most of a new client's cost
def _context(file: str | None, folder: str | None) -> ssl.SSLContext:
    if file or folder:
        if not file and not any(Path(part).is_dir() for part in str(folder).split(os.pathsep)):
            raise UsageError(f"SSL_CERT_DIR: there is no folder {folder}. Correct it or unset it.")
        try:
            return ssl.create_default_context(cafile=file, capath=folder)
        except OSError:
            problem = f"SSL_CERT_FILE: {file} is not a readable file of PEM certificates."
            raise UsageError(f"{problem} Correct it or unset it.") from None
    import certifi
    import truststore

    # On Linux, OpenSSL reads the system's certificates itself, and truststore would load them all
    # again for each connection.
    context = (
        ssl.create_default_context()
        if sys.platform == "linux"
        else truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    )
    context.load_verify_locations(certifi.where())  # a slim container has none of its own
    return context


def _whose_certificates() -> str:
    names = [name for name in ("SSL_CERT_FILE", "SSL_CERT_DIR") if os.environ.get(name)]
    return f"the certificates in {' and '.join(names)}" if names else "the system's certificates"


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _kind(scheme: str, proxies: dict[str, str]) -> str | None:
    return next((kind for kind in (scheme, "all") if proxies.get(kind, "").strip()), None)


def _source(kind: str) -> str:
    """Name the variable that gave a proxy. Lower case wins, as it does in `getproxies`."""
    names = (f"{kind}_proxy", f"{kind.upper()}_PROXY")
    return next((name for name in names if os.environ.get(name)), "the system's proxy settings")


def _usable(kind: str, value: str) -> str:
    scheme, _, rest = value.strip().strip("\"'").rpartition("://")
    with suppress(KeyError, ValueError, httpx.InvalidURL):
        url = httpx.URL(f"{_SCHEMES[scheme.lower() or 'http']}://{rest}")
        named = re.fullmatch(rb"[\w.:-]+", url.raw_host) and url.raw_path == b"/"
        if named and not url.fragment and 0 <= (url.port or 0) <= 65535:
            return str(url).removesuffix("/")
    # The value is not quoted, since no password can be told apart in an address that is malformed.
    raise UsageError(
        f"The proxy in {_source(kind)} can't be used. Write it as http://HOST:PORT or "
        "socks5://HOST:PORT, with any USER:PASSWORD@ percent-encoded, or unset it."
    )


def _shown(proxy: str) -> str:
    url = httpx.URL(proxy)
    return f"{url.scheme.replace('socks5h', 'socks5')}://{url.netloc.decode()}"


def _entries(no_proxy: str) -> list[str]:
    return re.findall(r"""[^\s,;"']+""", no_proxy)


def _goes_direct(url: httpx.URL, no_proxy: str) -> bool:
    host = url.raw_host.decode()
    if is_loopback(host):
        return True
    if not getproxies_environment():
        return bool(proxy_bypass(host))  # macOS and Windows keep their own list of exceptions
    for entry in _entries(no_proxy):
        if entry == "*" or (entry == "<local>" and not re.search("[.:]", host)):
            return True
        # Other programs share NO_PROXY, so an entry that only they understand is passed over.
        with suppress(ValueError):
            if HostPattern.parse(entry).covers(host, port_of(url)):
                return True
    return False


class _Router(httpx.AsyncBaseTransport):
    """Sends each request directly or through its proxy.

    httpx's own reading of the variables fails on `socks://` and on IPv6 ranges, ignores IPv4
    ranges, and sends loopback traffic to the proxy.
    """

    def __init__(self, limits: httpx.Limits) -> None:
        self._limits = limits
        self._transports: dict[str | None, httpx.AsyncHTTPTransport] = {}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        try:
            proxy = proxy_for(str(request.url))
            transport = self._transport(proxy)
        except UsageError as error:
            raise _NeedsRemedy(str(error)) from None
        if proxy is None:
            return await transport.handle_async_request(request)
        return await _ProxiedRequest(proxy, request).send(transport)

    def _transport(self, proxy: str | None) -> httpx.AsyncHTTPTransport:
        if proxy not in self._transports:
            context, through = tls_context(), None
            if proxy:
                secure = proxy.startswith("https:")
                through = httpx.Proxy(proxy, ssl_context=context if secure else None)
            self._transports[proxy] = httpx.AsyncHTTPTransport(
                verify=context, limits=self._limits, proxy=through
            )
        return self._transports[proxy]

    async def aclose(self) -> None:
        for transport in self._transports.values():
            await transport.aclose()


class _ProxiedRequest:
    """Follows a request's steps, to tell a fault of the proxy from a fault of the site."""

    def __init__(self, proxy: str, request: httpx.Request) -> None:
        self._request = request
        self._extensions = request.extensions
        self._source = _source(_kind(request.url.scheme, getproxies()) or "all")
        self._name = f"The proxy {_shown(proxy)}"
        self._failed_step = ""
        self._handshake = asyncio.timeout(None)
        self._socks_stream: Any = None

    async def send(self, transport: httpx.AsyncHTTPTransport) -> httpx.Response:
        from socksio import ProtocolError

        self._request.extensions = {**self._extensions, "trace": self._trace}
        try:
            async with self._handshake:
                response = await transport.handle_async_request(self._request)
        except TimeoutError:
            raise httpx.ConnectTimeout(f"{self._name} did not answer as SOCKS5.") from None
        except ProtocolError:
            raise httpx.ProxyError(f"{self._name} did not answer as SOCKS5.") from None
        except (httpx.ConnectError, httpx.ProxyError) as error:
            if advice := self._advice(error):
                raise _NeedsRemedy(advice) from None
            raise
        finally:
            self._request.extensions = self._extensions
            if self._socks_stream:  # httpcore leaves it open after a handshake that failed
                await self._socks_stream.aclose()
        # Inside a tunnel, a 407 would be the site's own.
        if response.status_code == 407 and self._request.url.scheme == "http":
            await response.aclose()
            raise _NeedsRemedy(self._password_advice())
        return response

    async def _trace(self, event: str, info: dict[str, Any]) -> None:
        if event.endswith(".failed"):
            self._failed_step = event.removesuffix(".failed")
        # httpcore puts no time limit on the SOCKS handshake, so it is given the one for connecting.
        elif event == "socks.setup_socks5_connection.started":
            self._socks_stream = info["stream"]
            if seconds := self._extensions.get("timeout", {}).get("connect"):
                self._handshake.reschedule(asyncio.get_running_loop().time() + seconds)
        elif event == "socks.setup_socks5_connection.complete" and not self._handshake.expired():
            self._socks_stream = None
            self._handshake.reschedule(None)
        if trace := self._extensions.get("trace"):
            await trace(event, info)

    def _advice(self, error: httpx.TransportError) -> str | None:
        said = str(error)
        if self._failed_step.endswith("connect_tcp"):
            return f"{self._name} is not listening. Start it, or correct or unset {self._source}."
        if self._failed_step == "connection.start_tls" and not connection_advice(error):
            return f"{self._name} does not speak TLS. Begin it with http:// in {self._source}."
        if re.match("407|Invalid username|Requested .* from proxy", said):
            return self._password_advice()
        if re.match("403|.*not allowed by ruleset", said):
            return (
                f"{self._name} forbids connections to {self._request.url.host}. "
                "Have it allow that host, or add the host to NO_PROXY."
            )
        return None

    def _password_advice(self) -> str:
        return (
            f"{self._name} wants a user name and password, or refused those given. "
            f"Put USER:PASSWORD@, percent-encoded, before the host in {self._source}."
        )
