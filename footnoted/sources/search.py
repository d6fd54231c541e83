"""Put queries to several back ends at once, and stop asking one that is down."""

import asyncio
import logging
import pkgutil
from dataclasses import dataclass, field, replace
from urllib.parse import urldefrag, urlsplit

import httpx

from footnoted.evidence.identity import work_key
from footnoted.models.evidence import Source
from footnoted.settings import Settings
from footnoted.sources.backends.base import (
    Backend,
    Busy,
    Hit,
    Query,
    Results,
    SearchFailed,
    Unavailable,
)
from footnoted.sources.choice import WEB_BACKENDS
from footnoted.sources.download import USER_AGENT, tls_context
from footnoted.sources.fusion import fuse

RETRY_SECONDS = 1.0
_STRIKES = 3  # failures in a row that put down a back end which has answered in this run

log = logging.getLogger(__name__)


@dataclass
class Health:
    """How one back end has fared in one run."""

    answered: bool = False
    strikes: int = 0
    reason: str | None = None  # why it is down
    deadlines: set[asyncio.Timeout] = field(default_factory=set)  # of the queries in flight

    def strike(self, reason: str) -> None:
        self.strikes += 1
        if self.reason is None and (not self.answered or self.strikes >= _STRIKES):
            self.reason = reason
            # A query that started later would otherwise wait out a timeout of its own.
            for deadline in self.deadlines:
                if not deadline.expired():
                    deadline.reschedule(0)


@dataclass(frozen=True)
class Found:
    hits: dict[str, Hit]  # by work, best first
    answered: bool
    warnings: list[str]


class Searcher:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._http = httpx.AsyncClient(
            headers={"User-Agent": USER_AGENT},
            verify=tls_context(),
            follow_redirects=True,
            timeout=None,
        )
        self._backends: dict[str, tuple[Backend, asyncio.Semaphore]] = {}

    async def aclose(self) -> None:
        await self._http.aclose()

    async def search(self, health: dict[str, Health], queries: list[Query]) -> Found:
        """Ask every back end that `health` names."""
        asked = [(name, query) for query in queries for name in health]
        replies = await asyncio.gather(*(self._ask(n, health[n], query) for n, query in asked))
        hits: dict[str, Hit] = {}
        rankings, warnings = [], []
        for (name, _), reply in zip(asked, replies, strict=True):
            if isinstance(reply, SearchFailed):
                warnings.append(f"Searching with {name} failed: {reply}.")
                continue
            works = [(work, hit) for hit in reply.hits if (work := _work(hit))]
            for work, hit in works:
                if work not in hits or (hit.read and not hits[work].read):
                    hits[work] = replace(hit, url=urldefrag(hit.url).url)
            rankings.append([work for work, _ in works])
            warnings += [reply.warning] if reply.warning else []
        return Found({work: hits[work] for work in fuse(rankings)}, bool(rankings), warnings)

    async def _ask(self, name: str, health: Health, query: Query) -> Results | SearchFailed:
        backend, slots = self._backend(name)
        limit = backend.max_query_characters
        cut = len(query.text) > limit
        if cut:
            query = replace(query, text=query.text[: limit + 1].rsplit(" ", 1)[0][:limit])
        async with slots:
            if health.reason:
                return Unavailable(health.reason)
            try:
                results = await self._within_deadline(backend, health, query)
            except Unavailable as error:
                health.strike(str(error))
                return Unavailable(health.reason or str(error))
            except SearchFailed as error:
                return error
            except Exception as error:  # one back end's bug must not cost the others' results
                log.exception("The %s back end raised", name)
                return SearchFailed(f"an unexpected {type(error).__name__}")
        health.answered, health.strikes = True, 0
        if cut and not results.warning:
            return replace(results, warning=f"A query was cut to {limit} characters for {name}.")
        return results

    async def _within_deadline(self, backend: Backend, health: Health, query: Query) -> Results:
        seconds = self._settings.search_timeout
        try:
            async with asyncio.timeout(seconds) as deadline:
                health.deadlines.add(deadline)
                try:
                    return await backend.search(query)
                except Busy:
                    await asyncio.sleep(min(RETRY_SECONDS, seconds / 10))
                    return await backend.search(query)
                finally:
                    health.deadlines.discard(deadline)
        except TimeoutError:
            raise Unavailable(f"no answer within {seconds:g} s") from None

    def _backend(self, name: str) -> tuple[Backend, asyncio.Semaphore]:
        if name not in self._backends:
            backend = pkgutil.resolve_name(WEB_BACKENDS[name].target)(self._settings, self._http)
            self._backends[name] = backend, asyncio.Semaphore(backend.concurrency)
        return self._backends[name]


def _work(hit: Hit) -> str | None:
    """None for what is no web address: it can be neither read nor linked to."""
    try:
        parts = urlsplit(hit.url)
        if parts.scheme in ("http", "https") and parts.hostname and hit.url.isprintable():
            return work_key(Source(url=hit.url))
    except ValueError:
        pass
    return None
