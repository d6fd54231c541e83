"""Public search engines, with no key, through the ddgs library."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from footnoted.sources.backends.base import Backend, Hit, Query, Results, Unavailable

_HITS = 10
_ENGINE_SECONDS = 4
# Left to itself, ddgs puts these first. One has its own back end; a model writes the other.
_ENCYCLOPEDIAS = ("wikipedia", "grokipedia")
_REGIONS = {
    "zh": "cn-zh",
    "ja": "jp-ja",
    "ko": "kr-ko",
    "pt": "br-pt",
    **{code: f"{code}-{code}" for code in ("de", "es", "fr", "it", "nl", "pl", "ru", "tr")},
}
# A call that we gave up on keeps its thread, which mustn't be one that the store is waiting for.
_THREADS = ThreadPoolExecutor(8, thread_name_prefix="ddgs")


class Ddgs(Backend):
    concurrency = 4

    async def search(self, query: Query) -> Results:
        return await asyncio.get_running_loop().run_in_executor(_THREADS, _search, query)


def _search(query: Query) -> Results:
    from ddgs import DDGS
    from ddgs.engines import ENGINES
    from ddgs.exceptions import DDGSException, TimeoutException

    try:
        rows = DDGS(timeout=_ENGINE_SECONDS).text(
            query.text,
            region=_REGIONS.get(query.language, "us-en"),
            max_results=_HITS,
            backend=",".join(name for name in ENGINES["text"] if name not in _ENCYCLOPEDIAS),
        )
    except TimeoutException:
        raise Unavailable("its engines did not answer in time") from None
    except DDGSException as error:
        if not str(error).startswith("No results found"):
            raise Unavailable("could not connect to its engines") from None
        # The library says the same when an engine answers with a refusal.
        doubt = "ddgs found nothing for some queries. Its engines may be refusing requests."
        return Results([], doubt)
    return Results([Hit(row["href"], row["title"], row["body"]) for row in rows])
