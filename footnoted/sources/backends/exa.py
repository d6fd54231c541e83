"""Exa, which searches by meaning, and keeps the text of the pages in its index."""

from collections.abc import Mapping

from pydantic import BaseModel

from footnoted.documents.content import Content, read_date
from footnoted.sources.backends.base import (
    COPY,
    HITS,
    Backend,
    Hit,
    Query,
    Reply,
    Results,
    SearchFailed,
    api_root,
    hits_from,
    revealed,
)
from footnoted.sources.backends.copies import read_copy

_CATEGORIES = {"news": "news", "academic": "publication"}
_MAX_DOMAINS = 1200
_EXCERPT_CHARACTERS = 1500


class _Result(BaseModel):
    url: str
    title: str | None = None
    publishedDate: str | None = None
    highlights: list[str] | None = None
    text: str | None = None


class _Reply(BaseModel):
    results: list[object]


class _Contents(BaseModel):
    results: list[_Result]


class Exa(Backend):
    rate = 10
    max_sites = _MAX_DOMAINS
    max_query_characters = 1000
    # These come with a 403, but concern one query or page, and not the key.
    signs = dict.fromkeys(
        (
            "PROHIBITED_CONTENT",
            "CONTENT_FILTER_ERROR",
            "ROBOTS_FILTER_FAILED",
            "SOURCE_NOT_AVAILABLE",
        ),
        (SearchFailed, "its content policy refused the request"),
    )

    async def search(self, query: Query) -> Results:
        body = {
            "query": query.text,
            "type": "auto",
            "numResults": HITS,
            "category": _CATEGORIES.get(query.scope.search_type),
            "startPublishedDate": query.scope.since and f"{query.scope.since}T00:00:00.000Z",
            "includeDomains": query.site_patterns,
            # Beside a list of sites, exclusions add little, and the hits are filtered in any case.
            "excludeDomains": [] if query.only_domains else query.excluded_domains[:_MAX_DOMAINS],
            "contents": {"highlights": {"maxCharacters": _EXCERPT_CHARACTERS}},
        }
        return Results(hits_from((await self._ask("/search", body, _Reply)).results, _hit))

    async def read(self, hit: Hit) -> Content:
        # An age of -1 asks for the stored text, so that Exa does not visit the site on our behalf.
        body = {"urls": [hit.url], "text": True, "maxAgeHours": -1}
        reply = await self._ask("/contents", body, _Contents)
        return await read_copy(hit, {page.url: page.text for page in reply.results})

    async def _ask(self, path: str, body: Mapping[str, object], shape: type[Reply]) -> Reply:
        url = api_root(self.settings.exa_url) + path
        return await self.post(url, body, shape, revealed(self.settings.exa_api_key))


def _hit(entry: object) -> Hit:
    found = _Result.model_validate(entry)
    excerpt = " … ".join(found.highlights or [])
    return Hit(found.url, found.title or "", excerpt, read_date(found.publishedDate), handle=COPY)
