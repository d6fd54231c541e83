"""Read the page at an address."""

import asyncio
import importlib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

from footnoted.documents.content import Content
from footnoted.documents.parse import parse
from footnoted.evidence.credibility import Ratings
from footnoted.evidence.identity import domain_of, original_of
from footnoted.models.evidence import Document
from footnoted.settings import Settings
from footnoted.sources.choice import ratings_of
from footnoted.sources.web.download import Download, Downloader

_BOOK_BYTES = 1_000_000


@dataclass(frozen=True)
class Page:
    content: Content
    route: list[str]  # the requested address, followed by the target of each redirect

    def document(
        self, url: str, ratings: Ratings, form: Literal["page", "excerpt"] = "page"
    ) -> Document:
        # Rate the final address, since a trusted site does not vouch for where it redirects.
        rating = ratings.of(domain_of(original_of(self.route[-1])))
        away = (address for address in self.route if domain_of(address) != domain_of(url))
        via = list(dict.fromkeys(urlsplit(address).netloc.rpartition("@")[2] for address in away))
        return self.content.document(url, form).with_source(credibility=rating, via=via)


class Reader:
    """Downloads and parses pages. Share one: it tracks each host's robots.txt and rate limit."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.downloader = Downloader(settings)
        # Parsing holds the interpreter's lock, so more threads would only starve the event loop.
        # PDFs, archives and large files have a pool of their own, so that no page waits for one.
        self._pages = ThreadPoolExecutor(1, thread_name_prefix="parse")
        self._books = ThreadPoolExecutor(3, thread_name_prefix="parse-book")
        # The HTML parser is slow to import, so it is loaded while the first search runs.
        self._pages.submit(importlib.import_module, "footnoted.documents.html")

    def close(self) -> None:
        for threads in (self._pages, self._books):
            threads.shutdown(wait=False, cancel_futures=True)

    async def page(self, url: str) -> Document:
        """Raises `Unreadable`, whose message is the reason."""
        page = await self.parsed(await self.downloader.get(url))
        return page.document(url, ratings_of(self._settings))

    async def parsed(self, download: Download) -> Page:
        is_book = download.data.startswith((b"%PDF", b"PK")) or len(download.data) > _BOOK_BYTES
        threads = self._books if is_book else self._pages
        loop = asyncio.get_running_loop()
        content = await loop.run_in_executor(
            threads, parse, download.data, download.content_type, download.route[-1]
        )
        return Page(content, download.route)
