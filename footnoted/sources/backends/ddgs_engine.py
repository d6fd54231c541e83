"""Ask one of the ddgs library's engines, and tell an answer from a refusal. It blocks.

The library's own `DDGS` class is not used. It reports one engine's last error for all of them,
takes a refusal for "no results", waits for the slowest engine and unquotes every address.
"""

import json
import os
import re
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from functools import cache
from typing import Any

from ddgs.engines import ENGINES
from ddgs.exceptions import DDGSException, TimeoutException

from footnoted.documents.content import read_date
from footnoted.errors import UsageError
from footnoted.evidence.scope import is_excluded
from footnoted.network import proxy_for
from footnoted.sources.backends.base import Hit, NeedsPerson, Query, SearchFailed, Unavailable

_SURE_TO_BE_FOUND = Query("weather", "en")
# Wikipedia has its own back end, and Grokipedia is written by a model.
_ENCYCLOPEDIAS = ("wikipedia", "grokipedia")
_REGIONS = {
    "zh": "cn-zh",
    "ja": "jp-ja",
    "ko": "kr-ko",
    "pt": "br-pt",
    **{code: f"{code}-{code}" for code in ("de", "es", "fr", "it", "nl", "pl", "ru", "tr")},
}
_AGE = re.compile(r"\b(\d{1,3}) (minute|hour|day)s? ago\b")
# The library's HTTP client tells these faults apart only in the words of its errors.
_UNTRUSTED = "invalid peer certificate"
_NO_PASSWORD = re.compile("CONNECT failed: HTTP/[\\d.]+ 407|socks.*(auth|credentials)", re.I)
_NOT_LISTENING = "tcp connect error"


def engines(category: str) -> dict[str, Any]:
    """Return the classes of the engines for "text" or "news", by name."""
    return {name: kind for name, kind in ENGINES[category].items() if name not in _ENCYCLOPEDIAS}


def ask(kind: Any, query: Query, seconds: float) -> list[Hit]:
    """Return an engine's hits. Raises `SearchFailed` unless it really searched."""
    try:
        proxy = os.environ.get("DDGS_PROXY") or proxy_for(kind.search_url)
    except UsageError as error:
        raise NeedsPerson(str(error).rstrip(".")) from None
    try:
        engine = _adapted(kind)(proxy=proxy, timeout=seconds)
        hits = _search(engine, query)
        # A challenge page, or a layout that the library does not know, also has no hits. To tell
        # them from an answer, search for a word that always has some.
        if not hits and not _search(engine, replace(_SURE_TO_BE_FOUND, language=query.language)):
            raise Unavailable("refusing requests")
    except SearchFailed:
        raise
    except TimeoutException:
        raise Unavailable("no answer in time") from None
    except DDGSException as error:
        raise _fault(error, proxied=bool(proxy)) from None
    except Exception as error:  # An engine's parser can raise anything on a page that is new to it.
        raise Unavailable(f"an unexpected {type(error).__name__}") from None
    # An engine that ignores `site:` then counts as having found little, and another is asked.
    return [hit for hit in hits if not is_excluded(hit.url, query.scope)]


def _search(engine: Any, query: Query) -> list[Hit]:
    text, region = query.with_sites(query.text), _REGIONS.get(query.language, "us-en")
    return engine.search(text, region=region, timelimit=query.span and query.span[0]) or []


def _fault(error: DDGSException, *, proxied: bool) -> SearchFailed:
    """Describe an error without its message, which holds the query."""
    if error.__cause__ is None:
        return Unavailable("refusing requests")  # It answered, but withheld the token for a search.
    # The message begins with the request's address, which may hold any word.
    said = str(error).partition(" > ")[2]
    if _UNTRUSTED in said:
        remedy = "add your network's authority to the system's certificates, or set SSL_CERT_FILE"
        return NeedsPerson(f"a certificate that is not trusted ({remedy})")
    if proxied and _NO_PASSWORD.search(said):
        return NeedsPerson("the proxy wants a password (check HTTPS_PROXY or ALL_PROXY)")
    if proxied and _NOT_LISTENING in said:
        return NeedsPerson("the proxy is not listening (check HTTPS_PROXY or ALL_PROXY)")
    return Unavailable("could not connect")


@cache
def _adapted(kind: Any) -> Any:
    """Subclass an engine, so that its `search` returns `Hit`s and raises on a refusal."""

    class Adapted(kind):  # type: ignore[misc]
        def request(self, *args: Any, **options: Any) -> str:
            response = self.http_client.request(*args, **options)
            if response.status_code != 200:
                raise Unavailable(f"HTTP {response.status_code}")
            return str(response.text)

        @property
        def result_type(self) -> Any:
            return _with_whole_addresses(super().result_type)

        def extract_results(self, text: str) -> list[Any]:
            if not hasattr(self, "elements_replace"):
                return list(super().extract_results(text))
            # The engines that answer in JSON ignore `result_type`, and stop at a malformed item.
            rows = []
            for item in json.loads(text).get("results", []):
                with suppress(AttributeError, TypeError, ValueError, OverflowError, OSError):
                    fields = {ours: item.get(key) for key, ours in self.elements_replace.items()}
                    rows.append(self.result_type(**fields))
            return rows

        def post_extract_results(self, rows: list[Any]) -> list[Hit]:
            hits = []
            for row in rows:
                with suppress(AttributeError, TypeError, ValueError, LookupError, OverflowError):
                    # The date is read first, because Bing's engine takes any number for days.
                    published = _day(getattr(row, "date", None))
                    for kept in super().post_extract_results([row]):
                        url = getattr(kept, "href", None) or kept.url
                        if url.startswith(("http://", "https://")):
                            hits.append(Hit(url, kept.title or "", kept.body or "", published))
            return hits

    return Adapted


@cache
def _with_whole_addresses(row: Any) -> Any:
    kept = {name: tidy for name, tidy in row._normalizers.items() if name not in ("href", "url")}
    return type(row.__name__, (row,), {"_normalizers": kept})


def _day(label: str | None) -> date | None:
    """Read a date only if it is sure to the day, unlike "2 months ago" or "3/4/2025"."""
    if age := _AGE.search(label or ""):
        return (datetime.now(UTC) - timedelta(**{f"{age[2]}s": int(age[1])})).date()
    return read_date(label) if re.match(r"\d{4}-\d\d-\d\d", label or "") else None
