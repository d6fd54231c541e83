"""Read the sources that a person has named: web pages, local files and uploads."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from footnoted.documents.content import Unreadable
from footnoted.evidence.unread import not_read
from footnoted.models.evidence import Document, Gathered, Skipped
from footnoted.models.request import Job, SearchScope
from footnoted.models.research import is_web_address
from footnoted.settings import Settings
from footnoted.sources.choice import Choice, ratings_of
from footnoted.sources.folders.files import read_file
from footnoted.sources.uploads import is_upload, read_upload
from footnoted.sources.web.gather import Web
from footnoted.sources.web.run import WebRun
from footnoted.store import Store

_RETRACTED = "the paper has been retracted"


@dataclass(frozen=True)
class GivenReader:
    job: Job
    settings: Settings
    store: Store
    web: Callable[[], Web]  # A run that is given only files never makes a client.

    async def read(self) -> Gathered:
        """Read all of the job's sources. One that can't be read gets a caveat with the reason."""
        parts = await asyncio.gather(*map(self._read, self.job.scope.sources))
        return Gathered(
            documents=[document for part in parts for document in part.documents],
            skipped=[skipped for part in parts for skipped in part.skipped],
            warnings=[warning for part in parts for warning in part.warnings],
            caveats=[caveat for part in parts for caveat in part.caveats],
        )

    async def _read(self, source: str) -> Gathered:
        try:
            if is_web_address(source):
                return await self._page(source)
            return Gathered(documents=[await asyncio.to_thread(self._file, source)])
        except Unreadable as error:
            url, name = source, source
            if Path(source).is_absolute():
                url, name = Path(source).as_uri(), Path(source).name
            skipped = Skipped(url=url, reason=str(error))
            return Gathered(skipped=[skipped], caveats=[not_read(name, skipped)])

    async def _page(self, url: str) -> Gathered:
        # The person named the page, so the run's dates and domains do not apply. The guard does.
        scope = SearchScope(search_type=self.job.scope.search_type)
        job = self.job.model_copy(update={"scope": scope})
        choice = Choice([], [], ratings_of(self.settings))
        run = WebRun(job, choice, self.store, self.settings.cache_seconds)
        found = await self.web().read(run, [url])
        if found.skipped:
            raise Unreadable(found.skipped[0].reason)
        if any(document.source.retracted for document in found.documents):
            raise Unreadable(_RETRACTED)
        return found

    def _file(self, source: str) -> Document:
        if is_upload(source):
            document = read_upload(self.store, self.job.owner, source, self.settings)
        else:
            document = read_file(Path(source))
        document = document.with_source(credibility=ratings_of(self.settings).local)
        # A follow-up may hold the text that the file had when it was given before.
        self.store.evidence.add(self.job.key, [document], replaces=True)
        return document
