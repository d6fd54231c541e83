"""The base classes of search back ends, and the types of their queries, results and failures."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from typing import Any, ClassVar, TypeVar

import httpx
from pydantic import BaseModel, SecretStr, ValidationError

from footnoted.documents.content import Content, Unreadable
from footnoted.models.request import SearchScope
from footnoted.settings import Settings
from footnoted.sources.http import read_body

Reply = TypeVar("Reply", bound=BaseModel)

HITS = 10
_MAX_REPLY_BYTES = 20_000_000
_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}


@dataclass(frozen=True)
class Query:
    text: str
    language: str  # the language of the user's question
    scope: SearchScope = field(default_factory=SearchScope)

    @property
    def is_news(self) -> bool:
        return self.scope.search_type == "news"

    @property
    def span(self) -> str | None:
        """The shortest of day, week, month and year that reaches back to `scope.since`."""
        age = (today() - (self.scope.since or date.min)).days
        return next((name for name, days in _DAYS.items() if age < days), None)


@dataclass(frozen=True)
class Paper:
    """What a scholarly service knows of a hit. The hit's excerpt is then its abstract."""

    doi: str | None = None
    authors: list[str] = field(default_factory=list)
    venue: str | None = None
    retracted: bool = False
    full_text: list[str] = field(default_factory=list)  # open-access URLs, the best first


@dataclass(frozen=True)
class Hit:
    url: str
    title: str = ""
    excerpt: str = ""
    published: date | None = None
    paper: Paper | None = None
    # A service that supplies the full text itself sets this to whatever its `read` method needs.
    handle: str | None = None
    backend: str = ""  # the back end's name, which `Searcher` fills in


@dataclass(frozen=True)
class Results:
    """An answer, best hit first. No hits means that the service looked and found nothing."""

    hits: list[Hit]
    warning: str | None = None


class SearchFailed(Exception):
    """This query got no answer. The message is for the user, so it holds no address or key."""

    needs_person: ClassVar[bool] = False  # true if waiting can't help


class Busy(SearchFailed):
    """The fault is temporary, so the same query is worth another try."""


class Throttled(SearchFailed):
    """The service wants fewer requests. This applies to all queries, not only the refused one."""

    def __init__(self, message: str, seconds: float | None = None) -> None:
        super().__init__(message)
        self.seconds = seconds


class Unavailable(SearchFailed):
    """The service can't be reached or won't serve us, so other queries would fare no better."""


class NeedsPerson(Unavailable):
    """Waiting can't help, as with a refused key. The message names the setting to change."""

    needs_person = True


class Service:
    """An outside service and its limits, which hold for all of a worker's runs together."""

    concurrency: ClassVar[int] = 8  # requests in flight
    rate: ClassVar[float | None] = None  # requests a second
    advice: ClassVar[Mapping[int, str]] = {}  # what to do about an HTTP status
    fatal: ClassVar[tuple[int, ...]] = (401, 402, 403, 404)

    def __init__(self, settings: Settings, http: httpx.AsyncClient) -> None:
        self.settings = settings
        self.http = http

    async def get(
        self, url: str, params: Mapping[str, Any], shape: type[Reply], **headers: str
    ) -> Reply:
        """Ask a JSON API, and turn whatever goes wrong into a `SearchFailed`."""
        return self.parsed(await self.send("GET", url, params, headers=headers), shape)

    async def post(self, url: str, body: Mapping[str, Any], shape: type[Reply], key: str) -> Reply:
        headers = {"Authorization": f"Bearer {key}"}
        return self.parsed(
            await self.send("POST", url, {}, json=_given(body), headers=headers), shape
        )

    async def send(
        self, method: str, url: str, params: Mapping[str, Any], *, or_404: bool = False, **how: Any
    ) -> bytes:
        """Send a request and return the reply's body. With `or_404`, a 404 gives an empty body."""
        # A request with headers follows no redirect, which could leak a key to another host.
        follow = not how.get("headers")
        try:
            async with self.http.stream(
                method, url, params=_given(params), follow_redirects=follow, **how
            ) as response:
                if or_404 and response.status_code == 404:
                    return b""
                if not response.is_success:
                    raise self._refusal(response)
                return await read_body(response, _MAX_REPLY_BYTES)
        except Unreadable as error:
            raise SearchFailed(f"its reply was {error}") from None
        except (httpx.InvalidURL, httpx.UnsupportedProtocol):
            raise Unavailable("its address is not a valid http:// or https:// URL") from None
        except (httpx.LocalProtocolError, UnicodeEncodeError):
            raise Unavailable("its key holds a character that no key can have") from None
        except (httpx.ConnectError, httpx.ProxyError):
            raise Unavailable("could not connect") from None
        except httpx.HTTPError as error:
            raise Busy(f"the connection broke ({type(error).__name__})") from None

    def parsed(self, body: bytes, shape: type[Reply]) -> Reply:
        try:
            return shape.model_validate_json(body)
        except ValidationError:
            raise SearchFailed("its reply was not the JSON that was expected") from None

    def _refusal(self, response: httpx.Response) -> SearchFailed:
        """Describe an HTTP error without the reply's body, in which some services echo the key."""
        status = response.status_code
        message = f"HTTP {status}" + (f" ({self.advice[status]})" if status in self.advice else "")
        if status in self.fatal:
            return Unavailable(message)
        if status == 429:
            wait = response.headers.get("Retry-After", "")
            return Throttled(message, float(wait) if wait.isdecimal() else None)
        return Busy(message) if status == 408 or status >= 500 else SearchFailed(message)


class Backend(Service, ABC):
    max_query_characters: ClassVar[int] = 400
    max_query_words: ClassVar[int | None] = None

    @abstractmethod
    async def search(self, query: Query) -> Results:
        """Search for the query. Raises `SearchFailed`.

        The caller sets the deadline, applies the rate limits and decides on retries. It also drops
        hits that are too old or on an excluded domain, so passing those filters to the service is
        optional, and only brings better hits.
        """

    async def read(self, hit: Hit) -> Content:
        """Return the text of a hit that has a `handle`. Raises `Unreadable` or `SearchFailed`."""
        raise NotImplementedError


def endpoint(address: str | None, path: str) -> str:
    """Join a configured address to `path`. The address may already hold some or all of the path."""
    base = (address or "").rstrip("/")
    starts = (path[:end] for end in range(len(path), 1, -1) if path[end : end + 1] in ("", "/"))
    given = next(
        (start for start in starts if base.endswith(start) and "//" in base[: -len(start)]), ""
    )
    return base.removesuffix(given) + path


def revealed(key: SecretStr | None) -> str:
    return key.get_secret_value().strip() if key else ""


def today() -> date:
    return datetime.now(UTC).date()


def _given(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value not in (None, "", [])}
