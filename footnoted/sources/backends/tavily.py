"""Tavily. Its `content` is stitched from fragments, so it serves only as an excerpt."""

from contextlib import suppress
from datetime import date
from email.utils import parsedate_to_datetime

from pydantic import BaseModel

from footnoted.documents.content import read_date
from footnoted.sources.backends.base import HITS, Backend, Hit, Query, Results, endpoint, revealed


class _Result(BaseModel):
    url: str
    title: str | None = None
    content: str | None = None
    published_date: str | None = None


class _Reply(BaseModel):
    results: list[_Result]


class Tavily(Backend):
    rate = 100 / 60  # the limit for a development key
    fatal = (*Backend.fatal, 432, 433)
    advice = {
        401: "check FOOTNOTED_TAVILY_API_KEY",
        432: "the plan's limit is reached",
        433: "the spending limit is reached",
    }

    async def search(self, query: Query) -> Results:
        body = {
            "query": query.text,
            "max_results": HITS,
            "topic": "news" if query.is_news else "general",
            "start_date": query.scope.since and str(query.scope.since),
            "exclude_domains": query.scope.excluded_domains,
        }
        url = endpoint(self.settings.tavily_url, "/search")
        reply = await self.post(url, body, _Reply, revealed(self.settings.tavily_api_key))
        return Results(
            [
                Hit(found.url, found.title or "", found.content or "", _day(found.published_date))
                for found in reply.results
            ]
        )


def _day(text: str | None) -> date | None:
    with suppress(ValueError):
        return parsedate_to_datetime(text or "").date()  # news uses the date format of email
    return read_date(text)
