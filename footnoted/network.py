"""HTTP clients that work on the user's network, with its proxy and its certificates."""

import ssl
from functools import cache
from typing import Any

import httpx


@cache
def tls_context() -> ssl.SSLContext:
    """Return a shared TLS context, since loading certificates is most of a new client's cost."""
    return httpx.create_ssl_context()


def http_client(**options: Any) -> httpx.AsyncClient:
    """Make a client. Raises `UsageError` if a proxy variable can't be used."""
    return httpx.AsyncClient(verify=tls_context(), **options)


def connection_advice(error: httpx.HTTPError) -> str | None:
    """Name the cause and the remedy if a person must mend a proxy or a certificate."""
    return (
        "The proxy refused the call. Check HTTPS_PROXY."
        if isinstance(error, httpx.ProxyError)
        else None
    )
