"""Put queries to several back ends at once, and fuse what they find."""

import asyncio
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from urllib.parse import urldefrag, urlsplit

from footnoted.documents.content import one_line
from footnoted.evidence.identity import doi_of, is_web, work_key
from footnoted.evidence.ranking import fuse
from footnoted.evidence.scope import is_excluded, is_preferred
from footnoted.models.evidence import Source
from footnoted.models.request import SearchScope
from footnoted.settings import Settings
from footnoted.sources.backends.base import COPY, Backend, Hit, Query, Results, SearchFailed
from footnoted.sources.choice import can_find
from footnoted.sources.web.retries import OnWait, RetryingCaller
from footnoted.sources.web.run import WebRun
from footnoted.text.language import detect

_HARMLESS = "solar energy"
_MOST_SITE_REQUESTS = 4  # that one query may cost at one back end
_ADDRESS = re.compile(r"([a-z][a-z\d+.-]+):.+", re.IGNORECASE)
# A link with one of these schemes can run a script or open a file, so no source is cited by one.
_UNSAFE_SCHEMES = ("javascript", "vbscript", "data", "blob", "file")
_SHOWN_CHARACTERS = 300  # of an address that can't be used


@dataclass(frozen=True)
class Found:
    hits: dict[str, Hit]  # keyed by work, with the best hit first
    answered: bool
    warnings: list[str]
    failures: dict[str, SearchFailed]  # for each back end that failed, its gravest error
    unreadable: dict[str, str]  # the addresses of hits that nobody can read, with the reasons


class Searcher:
    def __init__(self, settings: Settings, caller: RetryingCaller) -> None:
        self._settings = settings
        self._caller = caller

    async def is_up(self, run: WebRun) -> bool:
        query = Query(_HARMLESS, "en", owner=run.job.owner, run_id=run.job.id)

        async def answers(name: str) -> bool:
            health = run.health[name]
            health.end_rest()
            try:
                await self._caller.call(name, health, lambda own: own.search(query), patient=False)
            except SearchFailed:
                return False
            return True

        return any(await asyncio.gather(*map(answers, self._backends(run))))

    async def search(self, run: WebRun, texts: list[str], on_wait: OnWait | None) -> Found:
        job = run.job
        if not (names := self._backends(run)):
            unasked = " and ".join(run.choice.web)
            warning = f"The run is held to sites that {unasked} can't search. Add a web back end."
            return Found({}, True, [warning], {}, {})
        # Search in the question's language. `job.language` is the report's, and may differ.
        language = detect(job.query)
        queries = [Query(text, language, job.scope, job.owner, job.id) for text in texts]
        asked = [(name, query) for query in queries for name in names]
        replies = await asyncio.gather(
            *(self._ask(run, name, query, on_wait) for name, query in asked)
        )
        return _fused([name for name, _ in asked], replies, job.scope)

    def _backends(self, run: WebRun) -> list[str]:
        return [name for name in run.choice.web if can_find(name, run.job.scope, self._settings)]

    async def _ask(
        self, run: WebRun, name: str, query: Query, on_wait: OnWait | None
    ) -> Results | SearchFailed:
        address = getattr(self._settings, f"{name}_url", None)
        filters = {"search_type", "since", "excluded_domains", "only_domains"}
        scope = query.scope.model_dump_json(include=filters)
        key = json.dumps([name, address, query.text, query.language, scope])

        async def fetch() -> Results:
            # The reply is held before it is cached, so a fault of the store does not lose it.
            run.searches[key] = await self._fresh(run, name, query, on_wait)
            return run.searches[key]

        async with run.searching[key]:
            try:
                if key not in run.searches:
                    run.searches[key] = await run.cached(
                        "search", key, Results, fetch, worth_keeping=_is_worth_keeping
                    )
            except SearchFailed as error:
                return error
        return run.searches[key]

    async def _fresh(self, run: WebRun, name: str, query: Query, on_wait: OnWait | None) -> Results:
        allowed = query.scope.only_domains
        groups = _site_groups(allowed, self._caller.max_sites(name)) if allowed else []
        answers = []
        for sites in groups or [[]]:
            scope = query.scope.model_copy(update={"only_domains": sites})
            answers.append(await self._request(run, name, replace(query, scope=scope), on_wait))
        warnings = [answer.warning for answer in answers]
        if allowed and not groups:
            warnings.insert(0, f"{name} can't be asked for so many sites, so it may find little.")
        in_turn = chain.from_iterable(zip_longest(*(answer.hits for answer in answers)))
        return Results(list(filter(None, in_turn)), next(filter(None, warnings), None))

    async def _request(
        self, run: WebRun, name: str, query: Query, on_wait: OnWait | None
    ) -> Results:
        async def search(backend: Backend) -> Results:
            text = _shortened(query, backend)
            results = await backend.search(replace(query, text=text))
            cut = f"A query was cut to the length that {name} accepts."
            return Results(
                list(results.hits), results.warning or (None if text == query.text else cut)
            )

        alone = all(run.health[other].is_down for other in self._backends(run) if other != name)
        return await self._caller.call(name, run.health[name], search, alone, on_wait)


def _fused(
    names: list[str], replies: Sequence[Results | SearchFailed], scope: SearchScope
) -> Found:
    """Merge the replies. `names` has the back end that gave each."""
    hits: dict[str, Hit] = {}
    failures: dict[str, SearchFailed] = {}
    unreadable: dict[str, str] = {}
    rankings: list[list[str]] = []
    warnings = []
    for name, reply in zip(names, replies, strict=True):
        if isinstance(reply, SearchFailed):
            warnings.append(f"Searching with {name} failed: {reply}.")
            if name not in failures or reply.needs_person:
                failures[name] = reply
            continue
        rankings.append([])
        for hit in reply.hits:
            if not (work := work_of(hit)):
                shown = one_line(str(hit.url))[:_SHOWN_CHARACTERS]
                unreadable[shown] = f"a hit from {name} {_fault_of(hit)}"
            elif not is_excluded(hit.url, scope):
                url = urldefrag(hit.url).url if is_web(hit.url) else hit.url
                found = replace(hit, url=url, backend=name)
                hits[work] = _combined(hits[work], found) if work in hits else found
                rankings[-1].append(work)
        warnings += [reply.warning] if reply.warning else []

    def priority(work: str) -> tuple[bool, bool]:
        hit, academic = hits[work], scope.search_type == "academic"
        return is_preferred(hit.url, scope), academic and bool(hit.paper or doi_of(hit.url))

    best = {work: hits[work] for work in sorted(fuse(rankings), key=priority, reverse=True)}
    return Found(best, bool(rankings), warnings, failures, unreadable)


def _is_worth_keeping(results: Results) -> bool:
    """Documents that come with their hits would crowd the cache, so such a search is made anew."""
    return bool(results.hits) and all(hit.content is None for hit in results.hits)


def _site_groups(sites: list[str], most: int | None) -> list[list[str]]:
    """Divide the sites among requests. Returns no group if that would take too many."""
    size = most or len(sites)
    groups = [sites[start : start + size] for start in range(0, len(sites), size)]
    return groups if len(groups) <= _MOST_SITE_REQUESTS else []


def _shortened(query: Query, backend: Backend) -> str:
    text, sites = query.text, query.with_sites("") if backend.sites_in_query else ""
    limit = max(backend.max_query_characters - len(sites), backend.max_query_characters // 4)
    if len(text) > limit:
        whole_words = text[: limit + 1].rsplit(" ", 1)[0]
        text = (whole_words if len(whole_words) > limit / 2 else text)[:limit]
    most_words = backend.max_query_words and backend.max_query_words - len(sites.split())
    return " ".join(text.split(" ")[:most_words])


def _combined(first: Hit, second: Hit) -> Hit:
    """Merge two catalogue hits for one work, or else pick the hit that has more information."""
    if first.paper and second.paper:
        paper = replace(
            first.paper,
            retracted=first.paper.retracted or second.paper.retracted,
            full_text=list(dict.fromkeys(first.paper.full_text + second.paper.full_text)),
        )
        merged = replace(first, excerpt=first.excerpt or second.excerpt, paper=paper)
        supplier = max(first, second, key=lambda hit: hit.is_served or bool(hit.handle))
        supply = ("handle", "backend", "content", "content_type")
        return replace(merged, **{name: getattr(supplier, name) for name in supply})
    return max(first, second, key=_has_text)


def _has_text(hit: Hit) -> tuple[bool, bool]:
    return bool(hit.paper or hit.is_served), hit.handle == COPY


def work_of(hit: Hit) -> str | None:
    """Return the key of the work that a hit points to, or None if nobody can read the hit."""
    if _fault_of(hit):
        return None
    return f"doi:{hit.paper.doi}" if hit.paper and hit.paper.doi else work_key(Source(url=hit.url))


def _fault_of(hit: Hit) -> str | None:
    """Say why nobody can read a hit, if that is so."""
    address = _ADDRESS.fullmatch(hit.url.lstrip(" ")) if isinstance(hit.url, str) else None
    if not (address and hit.url.isprintable() and _is_well_formed(hit.url)):
        return "has no valid address"
    if (scheme := address[1].lower()) in _UNSAFE_SCHEMES:
        return f"has a {scheme}: address, which is not safe to cite"
    if not (is_web(hit.url) or hit.is_served):
        return "is not a web page, and came with neither its content nor a handle to read it by"
    return None


def _is_well_formed(url: str) -> bool:
    try:
        work_key(Source(url=url))  # raises ValueError for a malformed URL
        return bool(urlsplit(url).hostname) or not is_web(url)
    except ValueError:
        return False
