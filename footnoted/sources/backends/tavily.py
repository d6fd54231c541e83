"""Tavily. Its `content` is stitched from fragments, so it serves only as an excerpt."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from email.utils import parsedate_to_datetime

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
    api_root,
    hits_from,
    revealed,
)
from footnoted.sources.backends.copies import read_copy

_MAX_DOMAINS = 150


class _Result(BaseModel):
    url: str
    title: str | None = None
    content: str | None = None
    published_date: str | None = None


class _Reply(BaseModel):
    results: list[object]


class _Extract(BaseModel):
    url: str
    raw_content: str | None = None


class _Extracts(BaseModel):
    results: list[_Extract]


class Tavily(Backend):
    rate = 100 / 60  # the limit for a development key
    max_sites = 300
    fatal = (*Backend.fatal, 432, 433)
    advice = {
        432: "the plan of FOOTNOTED_TAVILY_API_KEY has reached its limit",
        433: "FOOTNOTED_TAVILY_API_KEY has reached its spending limit",
    }

    async def search(self, query: Query) -> Results:
        body = {
            "query": query.text,
            "max_results": HITS,
            "topic": "news" if query.is_news else "general",
            "start_date": query.scope.since and str(query.scope.since),
            "include_domains": query.site_patterns,
            "exclude_domains": query.excluded_domains[:_MAX_DOMAINS],
        }
        return Results(hits_from((await self._ask("/search", body, _Reply)).results, _hit))

    async def read(self, hit: Hit) -> Content:
        # A page costs a fifth of a credit. Asking for raw content with each search would be free,
        # but would slow every search and fill the cache with pages that are never read.
        body = {"urls": [hit.url], "extract_depth": "basic", "format": "markdown"}
        reply = await self._ask("/extract", body, _Extracts)
        return await read_copy(hit, {page.url: page.raw_content for page in reply.results})

    async def _ask(self, path: str, body: Mapping[str, object], shape: type[Reply]) -> Reply:
        url = api_root(self.settings.tavily_url) + path
        return await self.post(url, body, shape, revealed(self.settings.tavily_api_key))


def _hit(entry: object) -> Hit:
    found = _Result.model_validate(entry)
    published = _day(found.published_date)
    return Hit(found.url, found.title or "", found.content or "", published, handle=COPY)


def _day(text: str | None) -> date | None:
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(text or "").date()  # news uses the date format of email
    return read_date(text)
