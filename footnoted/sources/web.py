"""Search the web and read the best hits, once for all the children of a run."""

import asyncio
from dataclasses import dataclass, field, replace

from footnoted.evidence.language import detect
from footnoted.models.evidence import Gathered, Skipped
from footnoted.models.request import Job
from footnoted.settings import Settings
from footnoted.sources.backends.base import Hit, Query
from footnoted.sources.reader import Reader
from footnoted.sources.search import Health, Searcher
from footnoted.store import Store

_PAGES_PER_QUERY = 3
_FEWEST_PAGES, _MOST_PAGES = 5, 8  # new ones, in one gather


@dataclass
class WebRun:
    """What a run's children share. The text itself is in the store."""

    health: dict[str, Health] = field(default_factory=dict)
    addresses: dict[str, str] = field(default_factory=dict)  # by work: the first one seen
    # By address. The result is the reason why the page could not be read, if any.
    reads: dict[str, asyncio.Task[str | None]] = field(default_factory=dict)


class Web:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._store = store
        self._searcher = Searcher(settings)
        self._reader = Reader(settings)
        self._tasks: set[asyncio.Task[str | None]] = set()

    async def aclose(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._searcher.aclose()
        self._reader.close()

    async def gather(self, run: WebRun, job: Job, names: list[str], texts: list[str]) -> Gathered:
        language = detect(job.query)  # `job.language` is the report's, which may be another
        found = await self._searcher.search(
            {name: run.health.setdefault(name, Health()) for name in names},
            [Query(text, language, job.scope) for text in texts],
        )
        hits = [
            replace(hit, url=run.addresses.setdefault(work, hit.url))
            for work, hit in found.hits.items()
        ]
        urls = [hit.url for hit in hits]
        held = await asyncio.to_thread(self._store.evidence.documents, job.key, urls)
        whole = {url for url, document in held.items() if document.source.form != "excerpt"}
        new = [hit for hit in hits if hit.url not in whole and hit.url not in run.reads]
        for hit in new[: max(_FEWEST_PAGES, min(_MOST_PAGES, _PAGES_PER_QUERY * len(texts)))]:
            run.reads[hit.url] = task = asyncio.create_task(self._read(run, job.key, hit))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        reads = {url: run.reads[url] for url in urls if url in run.reads and url not in whole}
        # Shielded, because another child may be waiting for the same page.
        reasons = await asyncio.gather(*map(asyncio.shield, reads.values()))
        held |= await asyncio.to_thread(self._store.evidence.documents, job.key, list(reads))
        return Gathered(
            documents=[held[url] for url in urls if url in held],
            skipped=[
                Skipped(url=url, reason=reason)
                for url, reason in zip(reads, reasons, strict=True)
                if reason
            ],
            answered=found.answered,
            warnings=found.warnings,
        )

    async def _read(self, run: WebRun, key: str, hit: Hit) -> str | None:
        try:
            document, reason = await self._reader.read(hit)
            if document is None:
                return reason
            await asyncio.to_thread(self._store.evidence.add, key, [document])
        except Exception:
            del run.reads[hit.url]  # so that the step's next attempt doesn't inherit the fault
            raise
        return reason and f"{reason}; the search engine's excerpt stands in"
