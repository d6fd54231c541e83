"""Public search engines, with no key, through the ddgs library."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from footnoted.documents.content import read_date
from footnoted.sources.backends.base import (
    HITS,
    Backend,
    Hit,
    Query,
    Results,
    Throttled,
    Unavailable,
)

_ENGINE_SECONDS = 4
_SURE_TO_BE_FOUND = "weather"
# These engines are left out, because ddgs would put them first. Wikipedia has its own back end, and
# Grokipedia is written by a model.
_ENCYCLOPEDIAS = ("wikipedia", "grokipedia")
_REGIONS = {
    "zh": "cn-zh",
    "ja": "jp-ja",
    "ko": "kr-ko",
    "pt": "br-pt",
    **{code: f"{code}-{code}" for code in ("de", "es", "fr", "it", "nl", "pl", "ru", "tr")},
}
# A call that has timed out still occupies its thread, so ddgs has a pool of its own and cannot use
# up the threads that the store needs.
_THREADS = ThreadPoolExecutor(8, thread_name_prefix="ddgs")


class Ddgs(Backend):
    concurrency = 4
    rate = 3

    async def search(self, query: Query) -> Results:
        loop = asyncio.get_running_loop()
        if hits := await loop.run_in_executor(_THREADS, _search, query):
            return Results(hits)
        # The library also reports "no results" when its engines refuse a request. To tell the two
        # apart, search for a word that always has results.
        if await loop.run_in_executor(_THREADS, _search, Query(_SURE_TO_BE_FOUND, "en")):
            return Results([])
        raise Throttled("its engines are refusing requests")


def _search(query: Query) -> list[Hit]:
    from ddgs import DDGS
    from ddgs.engines import ENGINES
    from ddgs.exceptions import DDGSException, TimeoutException

    kind = "news" if query.is_news else "text"
    try:
        rows = getattr(DDGS(timeout=_ENGINE_SECONDS), kind)(
            query.text,
            region=_REGIONS.get(query.language, "us-en"),
            timelimit=query.span and query.span[0],
            max_results=HITS,
            backend=",".join(name for name in ENGINES[kind] if name not in _ENCYCLOPEDIAS),
        )
    except TimeoutException:
        raise Unavailable("its engines did not answer in time") from None
    except DDGSException as error:
        if not str(error).startswith("No results found"):
            raise Unavailable("could not connect to its engines") from None
        return []
    return [
        Hit(row.get("href") or row["url"], row["title"], row["body"], read_date(row.get("date")))
        for row in rows
    ]
