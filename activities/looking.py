"""Repeating a watch's searches, and reading its cited sources again. No model is asked."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from activities.runtime.services import Services
from activities.search import gather, tell_sources
from footnoted.documents.content import Unreadable
from footnoted.models.caveat import Caveat
from footnoted.models.evidence import Document, Gathered
from footnoted.models.research import Lookup, is_web_address
from footnoted.models.steps import Step
from footnoted.sources.choice import choose
from footnoted.sources.folders.files import list_files, read_file
from footnoted.sources.folders.index import FolderIndex
from footnoted.watches.baseline import Readings
from footnoted.watches.fingerprints import short_hash

# Each pass over a search reads its next few hits. A hit that was left unread would look new on the
# day that it moves up.
_PASSES = 4
_ALWAYS_READ = 5  # Research reads at least this many of a search's best hits.


class Looker:
    def __init__(self, services: Services, step: Step) -> None:
        self._services, self._step, self._job = services, step, step.job
        self._choice = choose(step.job.scope, services.settings)
        self.read = Readings()
        self.caveats: list[Caveat] = []
        self.problem: str | None = None  # why one of the searches got no answer

    @property
    def searches_web(self) -> bool:
        return bool(self._choice.web)

    async def list_files(self) -> None:
        index = FolderIndex(self._services.settings.home, self._choice.docs)
        files = (await asyncio.to_thread(list_files, index.roots)).files
        self.read.files = {url: short_hash(url + file.stamp) for url, file in files.items()}

    async def search(self, searches: Sequence[list[str]]) -> None:
        slots = asyncio.Semaphore(self._job.max_concurrent_agents)

        async def search(queries: list[str]) -> list[str]:
            async with slots:
                return await self._search(queries)

        found = await asyncio.gather(*map(search, searches))
        best = {url for urls in found for url in urls[:_ALWAYS_READ]}
        self.read.deep = {url for urls in found for url in urls} - best
        # A page that was slow has an excerpt in its place so far.
        await self._fetch([d.source.url for d in self._documents if d.source.form == "excerpt"])

    async def read_again(self, cited: Sequence[Document]) -> None:
        """Read the given sources, and those cited ones that no search has brought."""
        if self._job.scope.sources:
            self._take(await self._services.gatherer.read_given(self._job))
        missing = {d.source.url: d for d in cited if d.source.url not in self.read.documents}
        await self._fetch([url for url in missing if is_web_address(url)])
        # A given page that has been retracted is stored, but not returned.
        evidence = self._services.store.evidence
        self.read.documents |= await asyncio.to_thread(evidence.documents, self._job.key, missing)
        for url, old in missing.items():
            if (new := self.read.documents.get(url)) and old.source.doi:
                # A back end may have served the paper, whose address leads only to its abstract.
                if url not in self._job.scope.sources:
                    self.read.documents[url] = old.with_source(retracted=new.source.retracted)
            elif url.startswith("file:///"):
                await asyncio.to_thread(self._read_file, old)

    @property
    def _documents(self) -> list[Document]:
        return list(self.read.documents.values())

    async def _search(self, queries: list[str]) -> list[str]:
        """Return the addresses of the pages that were read, best first."""
        found, _ = await gather(self._services, self._step, None, Lookup(queries=queries), 1)
        if not found.answered:
            self.problem = found.problem
            return []
        for _ in range((_PASSES - 1) * self.searches_web):
            before, found = found, await self._services.gatherer.gather(self._job, queries)
            if not found.answered or _size(found) == _size(before):
                found = before
                break
        self._take(found)
        await tell_sources(self._services, self._job, None, found)
        return [d.source.url for d in found.documents if d.source.form != "file"]

    async def _fetch(self, urls: list[str]) -> None:
        if urls:
            self._take(await self._services.gatherer.gather(self._job, [], links=urls))

    def _read_file(self, old: Document) -> None:
        source = old.source
        try:
            new = read_file(Path(url2pathname(urlsplit(source.url).path)), source.file_name)
            self.read.documents[source.url] = new.with_source(credibility=source.credibility)
        except Unreadable as error:
            self.read.skipped[source.url] = str(error)

    def _take(self, found: Gathered) -> None:
        for document in found.documents:
            url = document.source.url
            if document.source.form != "excerpt" or url not in self.read.documents:
                self.read.documents[url] = document
        self.read.skipped |= {skipped.url: skipped.reason for skipped in found.skipped}
        self.caveats += (Caveat(text=warning) for warning in found.warnings)


def _size(found: Gathered) -> int:
    return len({*(d.source.url for d in found.documents), *(s.url for s in found.skipped)})
