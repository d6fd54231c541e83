"""Brave's web search."""

import html

from pydantic import BaseModel

from footnoted.documents.content import read_date
from footnoted.sources.backends.base import (
    HITS,
    Backend,
    Hit,
    Query,
    Results,
    endpoint,
    revealed,
    today,
)


class _Result(BaseModel):
    url: str
    title: str = ""
    description: str | None = None
    page_age: str | None = None


class _Section(BaseModel):
    results: list[_Result] = []


class _Reply(BaseModel):
    web: _Section | None = None
    news: _Section | None = None


class Brave(Backend):
    rate = 1  # the limit of Brave's smallest plan
    max_query_words = 50
    fatal = (*Backend.fatal, 422)
    advice = {422: "check FOOTNOTED_BRAVE_API_KEY", 429: "the plan's rate or quota is used up"}

    async def search(self, query: Query) -> Results:
        since = query.scope.since
        params = {
            "q": query.text,
            "count": HITS,
            "text_decorations": "false",
            "freshness": since and f"{since}to{max(since, today())}",
        }
        key = revealed(self.settings.brave_api_key)
        headers = {"X-Subscription-Token": key, "Accept": "application/json"}
        url = endpoint(self.settings.brave_url, "/res/v1/web/search")
        reply = await self.get(url, params, _Reply, **headers)
        sections = [reply.news, reply.web] if query.is_news else [reply.web]
        return Results(
            [
                Hit(
                    found.url,
                    html.unescape(found.title),
                    html.unescape(found.description or ""),
                    read_date(found.page_age),
                )
                for section in filter(None, sections)
                for found in section.results
            ]
        )
