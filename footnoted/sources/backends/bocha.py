"""Bocha, which covers the Chinese web."""

from pydantic import BaseModel

from footnoted.documents.content import read_date
from footnoted.sources.backends.base import (
    HITS,
    Backend,
    Hit,
    Query,
    Results,
    endpoint,
    hits_from,
    revealed,
    today,
)

_MAX_DOMAINS = 20


class _Page(BaseModel):
    url: str
    name: str | None = None
    snippet: str | None = None
    summary: str | None = None
    datePublished: str | None = None
    dateLastCrawled: str | None = None  # despite its name, this is also the publication date


class _Pages(BaseModel):
    value: list[object] | None = None


class _Data(BaseModel):
    webPages: _Pages | None = None


class _Reply(BaseModel):
    code: int
    data: _Data | None = None


class Bocha(Backend):
    concurrency = 4
    max_sites = _MAX_DOMAINS
    rate = 5  # an account's real limit depends on how much it has paid
    advice = {403: "the account of FOOTNOTED_BOCHA_API_KEY has no balance"}

    async def search(self, query: Query) -> Results:
        since = query.scope.since
        # Bocha takes whole domains, and no ending such as "gov".
        sites = query.only_domains if all("." in name for name in query.only_domains) else []
        body = {
            "query": query.text,
            "count": HITS,
            "summary": True,
            "freshness": f"{since}..{max(since, today())}" if since else "noLimit",
            "include": ",".join(sites),
            "exclude": "" if sites else ",".join(query.excluded_domains[:_MAX_DOMAINS]),
        }
        url = endpoint(self.settings.bocha_url, "/v1/web-search")
        reply = await self.post(url, body, _Reply, revealed(self.settings.bocha_api_key))
        if reply.code != 200:
            raise self.refusal(reply.code)  # its codes are HTTP's
        pages = reply.data.webPages.value if reply.data and reply.data.webPages else None
        return Results(hits_from(pages or [], _hit))


def _hit(entry: object) -> Hit:
    page = _Page.model_validate(entry)
    published = read_date(page.datePublished or page.dateLastCrawled)
    return Hit(page.url, page.name or "", page.summary or page.snippet or "", published)
