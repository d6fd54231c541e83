"""Search the web and read the best hits. A run's child workflows share each search and page."""

import asyncio
from collections import Counter
from collections.abc import Coroutine, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from footnoted.evidence.scope import too_old, why_excluded
from footnoted.models.evidence import Document, Gathered, Skipped
from footnoted.settings import Settings
from footnoted.sources.backends.base import Hit
from footnoted.sources.web.failures import unanswered
from footnoted.sources.web.hits import HitReader
from footnoted.sources.web.retries import OnWait, RetryingCaller
from footnoted.sources.web.run import WebRun
from footnoted.sources.web.search import Found, Searcher, work_of

_PAGES_PER_QUERY = 3
# The limit on how many new pages one call to `gather` reads lies between these two numbers.
_FEWEST_PAGES, _MOST_PAGES = 5, 8
_LOOK_AGAIN_SECONDS = 0.2
_MOST_VERSIONS = 2  # pages beyond that limit, which may be later versions of those that are read
_LATE = "still loading when the other pages had been read"


class Web:
    def __init__(self, settings: Settings) -> None:
        self._patience = settings.page_patience
        self._caller = RetryingCaller(settings)
        self._searcher = Searcher(settings, self._caller)
        self._reader = HitReader(settings, self._caller)
        self._tasks: set[asyncio.Task[str | None]] = set()

    async def aclose(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._caller.aclose()
        self._reader.close()

    async def is_up(self, run: WebRun) -> bool:
        return await self._searcher.is_up(run)

    async def gather(self, run: WebRun, texts: list[str], on_wait: OnWait | None) -> Gathered:
        found = await self._searcher.search(run, texts, on_wait)
        if not found.answered:
            failed = unanswered(found.failures, run.health)
            return failed.model_copy(update={"warnings": [*found.warnings, *run.warnings]})
        most = _pages_for(texts)
        hits, reasons = _usable(run, found, most)
        gathered = await self._collect(run, hits, most, reasons)
        warnings = [*found.warnings, *gathered.warnings]
        return gathered.model_copy(update={"warnings": warnings})

    def read_ahead(self, run: WebRun, texts: list[str]) -> None:
        """Begin the searches and downloads that `gather` will make, which then finds them done.

        Nothing is reported here. Whatever fails is met again by `gather`, which reports it.
        """

        async def begin() -> None:
            most = _pages_for(texts)
            hits, _ = _usable(run, await self._searcher.search(run, texts, None), most)
            stored = await self._stored(run, list(hits))
            for url in [url for url in hits if url not in stored and url not in run.reads][:most]:
                run.ahead.add(url)
                run.reads[url] = self._in_background(self._read(run, hits[url]))

        self._in_background(begin())

    async def read(self, run: WebRun, urls: Sequence[str]) -> Gathered:
        """Read the given addresses, such as the links of a page, under the same rules as hits."""
        hits: dict[str, Hit] = {}
        reasons: dict[str, str | None] = {}
        for given in urls:
            if not (work := work_of(Hit(given))):
                reasons[given] = "not a valid address"
            elif excluded := why_excluded(given, run.job.scope):
                reasons[given] = excluded  # It must not become the work's address for later hits.
            else:
                url = run.addresses.setdefault(work, given.partition("#")[0])
                hits[url] = Hit(url)
        return await self._collect(run, hits, len(hits), reasons, waits_for_all=True)

    async def _collect(
        self,
        run: WebRun,
        hits: dict[str, Hit],
        most: int,
        reasons: dict[str, str | None],
        *,
        waits_for_all: bool = False,
    ) -> Gathered:
        """Read `most` new pages, and their versions. `reasons` says why others were left out."""
        stored = await self._stored(run, list(hits))
        unread = [url for url in hits if url not in stored or stored[url].source.form == "excerpt"]
        fresh = [
            url for url in hits if url in run.ahead or (url in unread and url not in run.reads)
        ]
        versions = _namesakes(hits, fresh[most:])[:_MOST_VERSIONS] * run.job.chase_gaps
        for url in [*fresh[:most], *versions]:
            run.ahead.discard(url)
            if url not in run.reads:
                run.reads[url] = self._in_background(self._read(run, hits[url]))
        reads = {url: run.reads[url] for url in unread if url in run.reads}
        if not waits_for_all:
            await self._wait(run, reads, in_hand=len(hits) - len(unread))
        elif reads:
            await asyncio.wait(reads.values())
        for url, task in reads.items():
            if task.done():
                reasons[url] = task.result()
            else:
                reasons[url] = await self._keep(
                    run, *await self._reader.excerpt(run, hits[url], _LATE)
                )
        stored |= await self._stored(run, list(reads))
        return Gathered(
            documents=[stored[url] for url in hits if url in stored],
            skipped=[
                Skipped(url=url, reason=reason)
                for url, reason in reasons.items()
                if reason and (url not in stored or stored[url].source.form == "excerpt")
            ],
            warnings=list(run.warnings),
        )

    async def _wait(
        self, run: WebRun, reads: dict[str, asyncio.Task[str | None]], in_hand: int
    ) -> None:
        """Wait for the pages. Once half are in, other downloads get `page_patience` more seconds.

        A page that failed is not in, so the last pages are waited for if they may be the only good
        ones. A late download carries on, so a later search that finds it gets it in full.
        """
        loop, give_up = asyncio.get_running_loop(), None
        while True:
            pending = {url for url, task in reads.items() if not task.done()}
            good = in_hand + sum(map(_has_succeeded, reads.values()))
            pending -= run.late if good else set()
            if not pending:
                return
            if give_up is None and len(pending) <= good:
                give_up = loop.time() + self._patience
            if give_up is not None and loop.time() >= give_up:
                run.late |= pending & run.downloading
            await asyncio.wait([reads[url] for url in pending], timeout=_LOOK_AGAIN_SECONDS)

    async def _read(self, run: WebRun, hit: Hit) -> str | None:
        try:
            return await self._keep(run, *await self._reader.read(run, hit))
        except Exception:
            # Forget the failed task, so that the step's next attempt reads the page again.
            del run.reads[hit.url]
            raise

    def _in_background(self, work: Coroutine[Any, Any, str | None]) -> asyncio.Task[str | None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._forget)
        return task

    def _forget(self, task: asyncio.Task[str | None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled():
            # Retrieve any exception so that asyncio does not log it. A late read fails if its run
            # has been deleted, and nothing awaits the task by then.
            task.exception()

    async def _keep(self, run: WebRun, document: Document | None, reason: str | None) -> str | None:
        if document:
            await asyncio.to_thread(run.store.evidence.add, run.job.key, [document])
        return reason

    async def _stored(self, run: WebRun, urls: list[str]) -> dict[str, Document]:
        return await asyncio.to_thread(run.store.evidence.documents, run.job.key, urls)


def _pages_for(queries: Sequence[str]) -> int:
    return max(_FEWEST_PAGES, min(_MOST_PAGES, _PAGES_PER_QUERY * len(queries)))


def _usable(run: WebRun, found: Found, most: int) -> tuple[dict[str, Hit], dict[str, str | None]]:
    """Return the hits by the run's address for each, and the reasons why others are left out."""
    hits: dict[str, Hit] = {}
    reasons: dict[str, str | None] = dict(found.unreadable)
    for rank, (work, hit) in enumerate(found.hits.items()):
        if not (old := too_old(hit.published, run.job.scope)):
            url = run.addresses.setdefault(work, hit.url)
            hits[url] = replace(hit, url=url)
        elif rank < most:  # hits that rank lower would not have been read anyway
            reasons[hit.url] = old
    return hits, reasons


def _has_succeeded(read: asyncio.Task[str | None]) -> bool:
    return read.done() and not (read.cancelled() or read.exception() or read.result())


def _namesakes(hits: dict[str, Hit], left: Sequence[str]) -> list[str]:
    """Return those of `left` that have the site and the title of a hit that is read."""
    names = {url: (urlsplit(url).hostname, hit.title) for url, hit in hits.items() if hit.title}
    read = {name for url, name in names.items() if url not in left}
    # A title that many hits share is the site's own name.
    rare = {name for name, count in Counter(names.values()).items() if count <= _MOST_VERSIONS + 1}
    return [url for url in left if names.get(url) in read & rare]
