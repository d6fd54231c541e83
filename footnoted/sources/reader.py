"""Turn a search hit into a document: its page in full, or else its excerpt."""

import asyncio
import importlib
import logging
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from footnoted.evidence.credibility import credibility_of
from footnoted.evidence.identity import domain_of
from footnoted.models.evidence import Document
from footnoted.settings import Settings
from footnoted.sources.backends.base import Hit, SearchFailed
from footnoted.sources.download import Downloader
from footnoted.sources.formats.content import Content, Unreadable, one_line
from footnoted.sources.formats.parse import parse

_PAGES_AT_ONCE = 48
_STUB_CHARACTERS = 300  # a page this short, and shorter than its excerpt, is a wall or a notice

log = logging.getLogger(__name__)


class Reader:
    def __init__(self, settings: Settings) -> None:
        self._seconds = settings.page_timeout
        self._downloader = Downloader(settings)
        self._slots = asyncio.Semaphore(_PAGES_AT_ONCE)
        # Parsing holds the interpreter's lock, so more threads would only starve the event loop.
        self._parsers = ThreadPoolExecutor(2, thread_name_prefix="parse")
        # The import overlaps the first search.
        self._parsers.submit(importlib.import_module, "footnoted.sources.formats.html")

    def close(self) -> None:
        self._parsers.shutdown(wait=False, cancel_futures=True)

    async def read(self, hit: Hit) -> tuple[Document | None, str | None]:
        """The document, if there is any text at all, and the reason if it is not the full page."""
        try:
            async with self._slots:
                return await self._page(hit), None
        except (Unreadable, SearchFailed) as error:
            reason = str(error)
        except Exception as error:  # parsers meet arbitrary bytes, and one page is not the run
            log.debug("Reading a page raised", exc_info=True)
            reason = f"could not be read ({type(error).__name__})"
        if excerpt := one_line(hit.excerpt):
            return Content(excerpt, hit.title, hit.published).document(hit.url, "excerpt"), reason
        return None, reason

    async def _page(self, hit: Hit) -> Document:
        content, address = await self._content(hit)
        if len(content.text) < min(_STUB_CHARACTERS, len(hit.excerpt) // 2):
            raise Unreadable("almost no text (the page may need JavaScript or a login)")
        document = replace(
            content, title=content.title or hit.title, published=content.published or hit.published
        ).document(hit.url, "page")
        # A trusted site that redirects elsewhere doesn't vouch for what is there.
        rating = {"credibility": credibility_of(domain_of(address))}
        return document.model_copy(update={"source": document.source.model_copy(update=rating)})

    async def _content(self, hit: Hit) -> tuple[Content, str]:
        if hit.read:
            try:
                return await asyncio.wait_for(hit.read(), self._seconds), hit.url
            except TimeoutError:
                raise Unreadable(f"not loaded within {self._seconds:g} s") from None
        page = await self._downloader.get(hit.url)
        loop = asyncio.get_running_loop()
        content = await loop.run_in_executor(self._parsers, parse, page.data, page.content_type)
        return content, page.url
