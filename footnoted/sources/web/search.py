"""Put queries to several back ends at once, and fuse what they find."""

import asyncio
import json
from dataclasses import dataclass, replace
from urllib.parse import urldefrag, urlsplit

from footnoted.evidence.identity import doi_of, work_key
from footnoted.evidence.ranking import fuse
from footnoted.evidence.scope import is_excluded, is_preferred
from footnoted.models.evidence import Source
from footnoted.settings import Settings
from footnoted.sources.backends.base import COPY, Backend, Hit, Query, Results, SearchFailed
from footnoted.sources.web.retries import OnWait, RetryingCaller
from footnoted.sources.web.run import WebRun
from footnoted.text.language import detect

_HARMLESS = Query("solar energy", "en")


@dataclass(frozen=True)
class Found:
    hits: dict[str, Hit]  # keyed by work, with the best hit first
    answered: bool
    warnings: list[str]
    failures: dict[str, SearchFailed]  # for each back end that failed, its gravest error


async def _harmless_search(backend: Backend) -> Results:
    return await backend.search(_HARMLESS)


class Searcher:
    def __init__(self, settings: Settings, caller: RetryingCaller) -> None:
        self._settings = settings
        self._caller = caller

    async def is_up(self, run: WebRun) -> bool:
        async def answers(name: str) -> bool:
            run.health[name].end_rest()
            try:
                await self._caller.call(name, run.health[name], _harmless_search, patient=False)
            except SearchFailed:
                return False
            return True

        return any(await asyncio.gather(*map(answers, run.choice.web)))

    async def search(self, run: WebRun, texts: list[str], on_wait: OnWait | None) -> Found:
        # Search in the question's language. `job.language` is the report's, and may differ.
        language = detect(run.job.query)
        scope = run.job.scope
        asked = [(name, Query(text, language, scope)) for text in texts for name in run.choice.web]
        replies = await asyncio.gather(
            *(self._ask(run, name, query, on_wait) for name, query in asked)
        )
        hits: dict[str, Hit] = {}
        failures: dict[str, SearchFailed] = {}
        rankings, warnings = [], []
        for (name, _), reply in zip(asked, replies, strict=True):
            if isinstance(reply, SearchFailed):
                warnings.append(f"Searching with {name} failed: {reply}.")
                if name not in failures or reply.needs_person:
                    failures[name] = reply
                continue
            works = [
                (w, h) for h in reply.hits if (w := work_of(h)) and not is_excluded(h.url, scope)
            ]
            for work, hit in works:
                found = replace(hit, url=urldefrag(hit.url).url, backend=name)
                hits[work] = _combined(hits[work], found) if work in hits else found
            rankings.append([work for work, _ in works])
            warnings += [reply.warning] if reply.warning else []

        def priority(work: str) -> tuple[bool, bool]:
            hit, academic = hits[work], scope.search_type == "academic"
            return is_preferred(hit.url, scope), academic and bool(hit.paper or doi_of(hit.url))

        order = sorted(fuse(rankings), key=priority, reverse=True)
        return Found({work: hits[work] for work in order}, bool(rankings), warnings, failures)

    async def _ask(
        self, run: WebRun, name: str, query: Query, on_wait: OnWait | None
    ) -> Results | SearchFailed:
        address = getattr(self._settings, f"{name}_url", None)
        scope = query.scope.model_dump_json(include={"search_type", "since", "excluded_domains"})
        key = json.dumps([name, address, query.text, query.language, scope])

        async def fetch() -> Results:
            # The reply is held before it is cached, so a fault of the store does not lose it.
            run.searches[key] = await self._fresh(run, name, query, on_wait)
            return run.searches[key]

        async with run.searching[key]:
            try:
                if key not in run.searches:
                    run.searches[key] = await run.cached(
                        "search", key, Results, fetch, worth_keeping=lambda results: results.hits
                    )
            except SearchFailed as error:
                return error
        return run.searches[key]

    async def _fresh(self, run: WebRun, name: str, query: Query, on_wait: OnWait | None) -> Results:
        async def search(backend: Backend) -> Results:
            text = _shortened(query.text, backend)
            results = await backend.search(replace(query, text=text))
            cut = f"A query was cut to the length that {name} accepts."
            return Results(
                list(results.hits), results.warning or (None if text == query.text else cut)
            )

        alone = all(run.health[other].is_down for other in run.choice.web if other != name)
        return await self._caller.call(name, run.health[name], search, alone, on_wait)


def _shortened(text: str, backend: Backend) -> str:
    limit = backend.max_query_characters
    if len(text) > limit:
        whole_words = text[: limit + 1].rsplit(" ", 1)[0]
        text = (whole_words if len(whole_words) > limit / 2 else text)[:limit]
    return " ".join(text.split(" ")[: backend.max_query_words])


def _combined(first: Hit, second: Hit) -> Hit:
    """Merge two catalogue hits for one work, or else pick the hit that has more information."""
    if first.paper and second.paper:
        paper = replace(
            first.paper,
            retracted=first.paper.retracted or second.paper.retracted,
            full_text=list(dict.fromkeys(first.paper.full_text + second.paper.full_text)),
        )
        merged = replace(first, excerpt=first.excerpt or second.excerpt, paper=paper)
        supplier = first if first.handle or not second.handle else second
        return replace(merged, handle=supplier.handle, backend=supplier.backend)
    return max(first, second, key=_has_text)


def _has_text(hit: Hit) -> tuple[bool, bool]:
    return bool(hit.paper or hit.handle not in (None, COPY)), hit.handle == COPY


def work_of(hit: Hit) -> str | None:
    """Return the key of the work that a hit points to.

    Return None if its URL is not a web address, since the hit can be neither read nor linked to.
    """
    try:
        parts = urlsplit(hit.url)
        if parts.scheme in ("http", "https") and parts.hostname and hit.url.isprintable():
            address = work_key(Source(url=hit.url))  # raises ValueError for a malformed URL
            return f"doi:{hit.paper.doi}" if hit.paper and hit.paper.doi else address
    except ValueError:
        pass
    return None
