"""Checks of the network, of each search back end, and of the pages that it finds."""

import asyncio
from contextlib import aclosing, closing
from urllib.parse import urlsplit

import httpx

from footnoted.cli.checks import CheckWarning
from footnoted.documents.content import Unreadable
from footnoted.errors import FootnotedError
from footnoted.models.request import SearchScope
from footnoted.network import describe_network, proxy_for
from footnoted.settings import Settings
from footnoted.sources import choose
from footnoted.sources.backends.base import Hit, Query, Results, SearchFailed
from footnoted.sources.web.reader import Reader
from footnoted.sources.web.retries import Health, RetryingCaller
from footnoted.sources.web.search import work_of

_QUERY = Query("solar energy", "en")
_PROXY_SECONDS = 10
_PROXY_PORTS = {"http": 80, "https": 443, "socks5h": 1080}
# If the first hit can't be read, other sites tell that site's fault from the network's.
_MOST_SITES = 3


async def network() -> str:
    text = await asyncio.to_thread(describe_network)
    # Nothing is sent to this address. It stands for any site that NO_PROXY does not name.
    if proxy := proxy_for("https://site.invalid"):
        url = httpx.URL(proxy)
        try:
            async with asyncio.timeout(_PROXY_SECONDS):
                port = url.port or _PROXY_PORTS[url.scheme]
                _, connection = await asyncio.open_connection(url.host, port)
                connection.close()
        except OSError:
            raise CheckWarning(
                f"{text}. The proxy is not listening. Start it, or correct or unset that setting."
            ) from None
    return text


class BackendChecks:
    """Checks one back end. `pages` reads what `search` found."""

    def __init__(self, name: str, settings: Settings) -> None:
        self._name, self._settings = name, settings
        self._hits: list[Hit] = []
        self._searched = asyncio.Event()

    async def search(self) -> str:
        name, settings = self._name, self._settings
        try:
            if not choose(SearchScope(search=[name] if name else []), settings).web:
                return "It searches the folders below."
            self._hits = await self._ask()
        finally:
            self._searched.set()
        if not self._hits:
            raise CheckWarning("It answered a test query, but with no result.")
        text = f"A test query gave {len(self._hits)} results."
        if name == "wikipedia" and not settings.contact_email:
            raise CheckWarning(
                f"{text} Wikipedia allows only 10 requests a minute to a program that gives no "
                "contact, which is too few for a run. Set FOOTNOTED_CONTACT_EMAIL."
            )
        return text

    async def _ask(self) -> list[Hit]:
        name = self._name
        try:
            async with aclosing(RetryingCaller(self._settings)) as caller:
                results: Results = await caller.call(name, Health(), lambda own: own.search(_QUERY))
        except SearchFailed as failure:
            address = f"FOOTNOTED_{name.upper()}_URL, " * hasattr(self._settings, f"{name}_url")
            advised = failure.needs_person or "FOOTNOTED_" in str(failure)
            advice = "" if advised else f" Check {address}the network or the proxy."
            cause = str(failure).rstrip(".")
            raise FootnotedError(f"A test query failed: {cause}.{advice}") from None
        return list(results.hits)

    async def pages(self) -> str | None:
        """Read the first hit. Returns None if a run would download none of the hits."""
        await self._searched.wait()
        if not (urls := _one_for_each_site(self._hits)[:_MOST_SITES]):
            return None
        faults = []
        with closing(Reader(self._settings)) as reader:
            for url in urls:
                try:
                    document = await reader.page(url)
                except Unreadable as error:
                    faults.append(f"{url}: {str(error).rstrip('.')}")
                    continue
                text = f"Read {len(document.text):,} characters of {url}"
                if faults:
                    raise CheckWarning(f"{text} but not {'; '.join(faults)}.")
                return text
        raise FootnotedError(
            f"No page could be read, so runs would have only what the search service gives. "
            f"{'; '.join(faults)}. To try an address again, run: footnoted read URL"
        )


def _one_for_each_site(hits: list[Hit]) -> list[str]:
    """Return addresses that a run would download. A hit with a handle is read by its back end."""
    urls: dict[str | None, str] = {}
    for hit in hits:
        for url in (hit.paper.full_text if hit.paper else [hit.url])[:1]:
            if not hit.handle and hit.content is None and work_of(Hit(url)):
                urls.setdefault(urlsplit(url).hostname, url)
    return list(urls.values())
