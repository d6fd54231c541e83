"""Brave's web search."""

import html

from pydantic import BaseModel

from footnoted.documents.content import read_date
from footnoted.sources.backends.base import (
    HITS,
    SITE_OPERATORS,
    Backend,
    Hit,
    NeedsPerson,
    Query,
    Results,
    SearchFailed,
    endpoint,
    hits_from,
    revealed,
    today,
)


class _Result(BaseModel):
    url: str
    title: str | None = None
    description: str | None = None
    page_age: str | None = None


class _Section(BaseModel):
    results: list[object] = []


class _Reply(BaseModel):
    type: str = ""
    web: _Section | None = None
    news: _Section | None = None


class Brave(Backend):
    rate = 1  # the limit of Brave's smallest plan
    max_query_words = 50
    max_sites = SITE_OPERATORS
    sites_in_query = True
    advice = {422: "it did not accept the query"}
    signs = {
        "SUBSCRIPTION_TOKEN_INVALID": (NeedsPerson, "check FOOTNOTED_BRAVE_API_KEY"),
        "OPTION_NOT_IN_PLAN": (NeedsPerson, "the plan of FOOTNOTED_BRAVE_API_KEY lacks web search"),
        "QUOTA_LIMITED": (NeedsPerson, "the quota of FOOTNOTED_BRAVE_API_KEY is used up"),
    }

    async def search(self, query: Query) -> Results:
        since = query.scope.since
        params = {
            "q": query.with_sites(query.text),
            "count": HITS,
            "text_decorations": "false",
            "freshness": since and f"{since}to{max(since, today())}",
        }
        key = revealed(self.settings.brave_api_key)
        headers = {"X-Subscription-Token": key, "Accept": "application/json"}
        url = endpoint(self.settings.brave_url, "/res/v1/web/search")
        reply = await self.get(url, params, _Reply, **headers)
        if not (reply.web or reply.news or reply.type == "search"):
            raise SearchFailed("its reply was not a list of results")
        sections = [reply.news, reply.web] if query.is_news else [reply.web]
        entries = [entry for section in filter(None, sections) for entry in section.results]
        return Results(hits_from(entries, _hit))


def _hit(entry: object) -> Hit:
    found = _Result.model_validate(entry)
    title, excerpt = html.unescape(found.title or ""), html.unescape(found.description or "")
    return Hit(found.url, title, excerpt, read_date(found.page_age))
