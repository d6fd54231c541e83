"""Turn a search hit into a document: its page, the search service's copy, or else its excerpt."""

import asyncio
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from urllib.parse import urljoin

from footnoted.documents.content import Content, NotServed, Unreadable, one_line
from footnoted.evidence.identity import ARXIV_DOI
from footnoted.evidence.scope import is_excluded, too_old, why_excluded
from footnoted.evidence.works import sketch
from footnoted.models.evidence import Document, Unread
from footnoted.settings import Settings
from footnoted.sources.backends.base import COPY, Hit, Paper, SearchFailed
from footnoted.sources.backends.copies import as_listed
from footnoted.sources.web.download import Download, Excluded
from footnoted.sources.web.reader import Page, Reader
from footnoted.sources.web.retries import RetryingCaller
from footnoted.sources.web.run import WebRun

# A page's text is cut to this length, because every search that finds the page ranks all of it.
MAX_CHARACTERS = 1_000_000
# A page is taken for a login wall or a notice if it is shorter than this, and also shorter than
# half of its excerpt.
_STUB_CHARACTERS = 300
# A paper's page that is shorter than this is assumed to hold the abstract, not the full text.
_LANDING_CHARACTERS = 10_000
_OF_THE_BODY = ("text", "page_starts", "unread", "ocr_pages", "anchors")
# Increase this when pages are read differently, so that the cache does not serve the old reading.
_READING = 3


class HitReader:
    def __init__(self, settings: Settings, caller: RetryingCaller) -> None:
        self._settings = settings
        self._caller = caller
        self._reader = Reader(settings)

    def close(self) -> None:
        self._reader.close()

    async def read(self, run: WebRun, hit: Hit) -> tuple[Document | None, str | None]:
        """Return the hit's document and, if that is not the full page, the reason why.

        The document is None if the hit has no usable text.
        """
        try:
            page = await self._best_page(run, hit)
        except (Unreadable, SearchFailed) as error:
            if isinstance(error, Excluded) and not hit.paper:
                return None, str(error)  # the excerpt also comes from the excluded domain
            return await self.excerpt(run, hit, str(error))
        content = _described(page.content, hit)
        if reason := too_old(content.published, run.job.scope):
            return None, reason
        if len(content.text) > MAX_CHARACTERS:
            starts = [start for start in content.page_starts if start < MAX_CHARACTERS]
            rest = Unread(part="its end", reason=f"it has over {MAX_CHARACTERS:,} characters")
            text, unread = content.text[:MAX_CHARACTERS], [rest, *content.unread]
            content = replace(content, text=text, page_starts=starts, unread=unread)
            run.warnings.append(
                f"Only the first {MAX_CHARACTERS:,} characters of {hit.url} were used."
            )
        document = replace(page, content=content).document(hit.url, run.choice.ratings)
        marks = await asyncio.to_thread(sketch, document.text)
        return await self._with_retraction(run, hit, document.with_source(sketch=marks)), None

    async def excerpt(self, run: WebRun, hit: Hit, reason: str) -> tuple[Document | None, str]:
        if not (text := one_line(hit.excerpt)):
            return None, reason
        page = Page(_described(Content(text), hit), [hit.url])
        document = await self._with_retraction(
            run, hit, page.document(hit.url, run.choice.ratings, "excerpt")
        )
        stand_in = "the abstract" if hit.paper else "the search engine's excerpt"
        return document, f"{reason}; {stand_in} stands in"

    async def _best_page(self, run: WebRun, hit: Hit) -> Page:
        if hit.is_served:
            try:
                if hit.content is not None:
                    return await self._parsed(hit, hit.content)
                return await self._supplied(run, hit, hit.backend)
            except (Unreadable, SearchFailed):
                if not (hit.paper and hit.paper.full_text):
                    raise
        try:
            return await self._downloaded(run, hit)
        except NotServed:
            # A copy never stands in for a page that robots.txt, the guard or a proxy forbids.
            if hit.handle == COPY:
                with suppress(Unreadable, SearchFailed):
                    return await self._copy(run, hit)
            raise

    async def _copy(self, run: WebRun, hit: Hit) -> Page:
        # Copies have a health of their own, so that their failures do not stop the searches.
        page = await self._supplied(run, hit, f"{hit.backend} copies")
        properties = {"Read from": f"{hit.backend}'s copy of the page"} | page.content.properties
        return replace(page, content=replace(page.content, properties=properties))

    async def _supplied(self, run: WebRun, hit: Hit, health: str) -> Page:
        """Return the text that the hit's back end supplies. `health` is a key of `run.health`."""

        async def fetch() -> Page:
            asked = replace(hit, owner=run.job.owner, run_id=run.job.id)
            with _downloading(run, hit):
                content = await self._caller.call(
                    hit.backend, run.health[health], lambda own: own.read(asked)
                )
            return await self._parsed(hit, content)

        name = json.dumps([hit.url, hit.backend, hit.handle, _READING])
        return await run.cached("page", name, Page, fetch)

    async def _parsed(self, hit: Hit, served: object) -> Page:
        """Read what a back end served, within the same limits as a download."""
        if isinstance(served, Content):
            if not served.text.strip():
                raise Unreadable("it is empty")
            return Page(served, [hit.url])
        kind, limit = hit.content_type, self._settings.page_max_bytes
        if isinstance(served, str):
            kind = f"{kind.partition(';')[0] or 'text/markdown'}; charset=utf-8"
            served = served.encode(errors="replace")
        if not isinstance(served, bytes):
            raise Unreadable(f"its back end served {type(served).__name__}, not text or bytes")
        if len(served) > limit:
            raise Unreadable(f"larger than {limit / 1e6:g} MB")
        page = await self._reader.parsed(Download([hit.url], kind, served))
        return replace(page, content=as_listed(page.content, hit))

    async def _downloaded(self, run: WebRun, hit: Hit) -> Page:
        copies = hit.paper.full_text if hit.paper else []
        allowed = [url for url in copies if not is_excluded(url, run.job.scope)]
        *first, last = (allowed or copies)[:2] or [hit.url]
        if hit.paper and hit.excerpt and not hit.paper.full_text:
            raise Unreadable("no open full text")
        for url in first:
            with suppress(Unreadable):
                return await self._page(run, hit, url)
        page = await self._page(run, hit, last)
        landing = page.content
        if run.is_scholarly and landing.pdf_url and len(landing.text) < _LANDING_CHARACTERS:
            # If the PDF cannot be read, as behind a paywall, the landing page's abstract is used.
            with suppress(Unreadable, ValueError):
                full = await self._page(run, hit, urljoin(page.route[-1], landing.pdf_url))
                if full.content.page_starts:
                    body = {name: getattr(full.content, name) for name in _OF_THE_BODY}
                    return Page(replace(landing, **body), full.route)
        return page

    async def _page(self, run: WebRun, hit: Hit, url: str) -> Page:
        # The cache key includes the guard's settings, so that a private page is not served from the
        # cache once it is no longer allowed.
        guard = [self._settings.allow_private_urls, self._settings.allowed_private_hosts]
        name = json.dumps([url, guard, _READING])
        page = await run.cached("page", name, Page, lambda: self._fetch(run, hit, url))
        for address in page.route:
            if reason := why_excluded(address, run.job.scope):
                raise Excluded(reason)
        return page

    async def _fetch(self, run: WebRun, hit: Hit, url: str) -> Page:
        with _downloading(run, hit):
            excluded = partial(why_excluded, scope=run.job.scope)
            download = await self._reader.downloader.get(url, excluded)
        page = await self._reader.parsed(download)
        if len(page.content.text) < min(_STUB_CHARACTERS, len(hit.excerpt) // 2):
            raise NotServed("almost no text (the page may need JavaScript or a login)")
        return page

    async def _with_retraction(self, run: WebRun, hit: Hit, document: Document) -> Document:
        """Return the document, marked as retracted if its paper has been retracted.

        Only scholarly runs ask Crossref and OpenAlex, so other runs tell no third party what they
        read.
        """
        doi = document.source.doi
        retracted = document.source.retracted or bool(hit.paper and hit.paper.retracted)
        if run.is_scholarly and doi and not retracted and not doi.startswith(ARXIV_DOI):
            names = [name for name in ("crossref", "openalex") if name != hit.backend]
            retracted = any(await asyncio.gather(*(self._retracted(run, n, doi) for n in names)))
        return document.with_source(retracted=retracted)

    async def _retracted(self, run: WebRun, name: str, doi: str) -> bool:
        async def ask() -> bool:
            health = run.health[name]
            return bool(await self._caller.call(name, health, lambda own: own.is_retracted(doi)))

        try:
            return await run.cached("retracted", f"{name} {doi}", bool, ask)
        except SearchFailed as error:
            run.warnings.append(f"Checking for retractions with {name} failed: {error}.")
            return False


@contextmanager
def _downloading(run: WebRun, hit: Hit) -> Iterator[None]:
    run.downloading.add(hit.url)
    try:
        yield
    finally:
        run.downloading.discard(hit.url)


def _described(content: Content, hit: Hit) -> Content:
    """Merge the metadata of a hit and of its page.

    The hit's metadata takes priority for a catalogued paper or a PDF, and the page's otherwise.
    """
    paper = hit.paper or Paper()
    listed = Content("", hit.title, hit.published, paper.authors, paper.doi, venue=paper.venue)
    # A PDF's title and date are guesses from its layout and from when the file was made.
    first, second = (listed, content) if hit.paper or content.page_starts else (content, listed)
    fields = ("title", "published", "authors", "doi", "venue")
    return replace(content, **{f: getattr(first, f) or getattr(second, f) for f in fields})
