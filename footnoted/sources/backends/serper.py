"""Google's results, through Serper."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from pydantic import BaseModel

from footnoted.documents.card import stated_date
from footnoted.sources.backends.base import (
    HITS,
    SITE_OPERATORS,
    Backend,
    Hit,
    NeedsPerson,
    Query,
    Results,
    SearchFailed,
    api_root,
    hits_from,
    revealed,
)

# Serper may refuse a free account's query if it has Google's operators. For the same reason,
# excluded domains are not sent as `-site:`.
_OPERATORS = re.compile(r'"|(?<=[a-z]):|(?<!\S)-+')
_GOOGLE_CODES = {"zh": "zh-cn", "he": "iw"}
# An age in weeks or months is too rough to cite, or to compare with `since`.
_AGE = re.compile(r"(\d{1,3}) ?(?:(min|hour|day)[a-z]* ago|(分钟|小时|天)前)")
_MINUTES = {"min": 1, "分钟": 1, "hour": 60, "小时": 60, "day": 1440, "天": 1440}
_NO_OPERATORS = (
    "Serper refused `site:` to a free account, so it may find little on the given sites."
)


class _NotForFree(SearchFailed):
    pass


class _Result(BaseModel):
    link: str
    title: str | None = None
    snippet: str | None = None
    date: str | None = None


class _Reply(BaseModel):
    searchParameters: object = None
    organic: list[object] = []
    news: list[object] = []


class Serper(Backend):
    rate = 5  # the limit of a free account
    max_query_words = 32  # Google ignores the rest
    max_sites = SITE_OPERATORS
    sites_in_query = True
    signs = {
        "Not enough credits": (
            NeedsPerson,
            "the account of FOOTNOTED_SERPER_API_KEY has no credit",
        ),
        "not allowed for free accounts": (_NotForFree, "a free account may not ask this query"),
    }

    async def search(self, query: Query) -> Results:
        words = " ".join(_OPERATORS.sub(" ", query.text).split())
        if not query.only_domains:
            return Results(await self._hits(words, query))
        with suppress(_NotForFree):
            return Results(await self._hits(query.with_sites(words), query))
        # As plain words, the sites' names still bring their pages to the top.
        named = " ".join([words, *query.only_domains])
        return Results(await self._hits(named, query), _NO_OPERATORS)

    async def _hits(self, text: str, query: Query) -> list[Hit]:
        body: dict[str, object] = {
            "q": text,
            "num": HITS,
            "hl": _GOOGLE_CODES.get(query.language, query.language),
        }
        if query.span:
            body["tbs"] = f"qdr:{query.span[0]}"
        site = api_root(self.settings.serper_url)
        url = site + ("/news" if query.is_news else "/search")
        headers = {"X-API-KEY": revealed(self.settings.serper_api_key)}
        reply = self.parsed(await self.send("POST", url, {}, json=body, headers=headers), _Reply)
        if not reply.model_fields_set:
            raise SearchFailed("its reply was not a list of results")
        return hits_from(reply.news if query.is_news else reply.organic, _hit)


def _hit(entry: object) -> Hit:
    found = _Result.model_validate(entry)
    return Hit(found.link, found.title or "", found.snippet or "", _day(found.date or ""))


def _day(shown: str) -> date | None:
    """Read a date as Google shows it, such as "Mar 10, 2024" or "3 days ago"."""
    if age := _AGE.fullmatch(shown):
        minutes = int(age[1]) * _MINUTES[age[2] or age[3]]
        return (datetime.now(UTC) - timedelta(minutes=minutes)).date()
    return stated_date(shown)
