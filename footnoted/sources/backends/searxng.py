"""A SearXNG instance, through its JSON format."""

import re

from pydantic import BaseModel

from footnoted.documents.content import read_date
from footnoted.evidence.scope import is_excluded
from footnoted.sources.backends.base import (
    HITS,
    SITE_OPERATORS,
    Backend,
    Busy,
    Hit,
    NeedsPerson,
    Query,
    Results,
    endpoint,
    hits_from,
)

# At the start of a word, these characters choose an engine, a language, a timeout or a redirect.
_OPERATORS = re.compile(r"(?<!\S)[!:<]+")
_CATEGORIES = {"news": "news", "academic": "science,general"}


class _Result(BaseModel):
    url: str
    title: str | None = None
    content: str | None = None
    publishedDate: str | None = None


class _Reply(BaseModel, extra="allow"):
    results: list[object] = []
    unresponsive_engines: list[object] = []


class Searxng(Backend):
    concurrency = 16
    max_sites = SITE_OPERATORS
    sites_in_query = True
    advice = {
        403: "add json to search.formats in the settings.yml of FOOTNOTED_SEARXNG_URL's instance",
        429: "the instance's limiter is refusing requests",
    }

    async def search(self, query: Query) -> Results:
        params = {
            "q": query.with_sites(_OPERATORS.sub("", query.text)),
            "format": "json",
            "categories": _CATEGORIES.get(query.scope.search_type),
            "time_range": query.span,
        }
        reply = await self.get(endpoint(self.settings.searxng_url, "/search"), params, _Reply)
        if reply.model_extra and "results" not in reply.model_fields_set:
            raise NeedsPerson("its reply was not a list of results (check FOOTNOTED_SEARXNG_URL)")
        if not reply.results and reply.unresponsive_engines:
            raise Busy(f"{len(reply.unresponsive_engines)} of its engines did not respond")
        # SearXNG cannot exclude a domain, and some of its engines ignore `site:`. Such hits are
        # dropped before the list is cut to length, so that other hits take their places.
        hits = hits_from(reply.results, _hit)
        return Results([hit for hit in hits if not is_excluded(hit.url, query.scope)][:HITS])


def _hit(entry: object) -> Hit:
    found = _Result.model_validate(entry)
    return Hit(found.url, found.title or "", found.content or "", read_date(found.publishedDate))
