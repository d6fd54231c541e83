"""A SearXNG instance, through its JSON format."""

import re
from collections.abc import Mapping
from typing import ClassVar

from pydantic import BaseModel

from footnoted.sources.backends.base import Backend, Busy, Hit, Query, Results
from footnoted.sources.formats.content import read_date

# At the start of a word these choose an engine, a language, a timeout or a redirect.
_OPERATORS = re.compile(r"(?<!\S)[!:<]+")
_HITS = 10


class _Result(BaseModel):
    url: str | None = None
    title: str | None = None
    content: str | None = None
    publishedDate: str | None = None


class _Reply(BaseModel):
    results: list[_Result] = []
    unresponsive_engines: list[object] = []


class Searxng(Backend):
    concurrency = 16
    advice: ClassVar[Mapping[int, str]] = {
        403: "add json to search.formats in the instance's settings.yml",
        404: "check FOOTNOTED_SEARXNG_URL",
        429: "the instance's limiter is refusing requests",
    }

    async def search(self, query: Query) -> Results:
        base = (self.settings.searxng_url or "").rstrip("/").removesuffix("/search")
        params = {"q": _OPERATORS.sub("", query.text), "format": "json"}
        reply = await self.get(f"{base}/search", params, _Reply)
        if not reply.results and reply.unresponsive_engines:
            raise Busy(f"{len(reply.unresponsive_engines)} of its engines did not respond")
        return Results(
            [
                Hit(
                    found.url,
                    found.title or "",
                    found.content or "",
                    read_date(found.publishedDate),
                )
                for found in reply.results[:_HITS]
                if found.url
            ]
        )
