"""The base classes of search back ends, and the types of their queries, results and failures."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from typing import Any, ClassVar, TypeVar

import httpx
from pydantic import BaseModel, SecretStr

from footnoted.documents.content import Content, Unreadable
from footnoted.evidence.scope import bare_domain
from footnoted.models.request import LOCAL_OWNER, SearchScope
from footnoted.network import connection_advice, retry_after
from footnoted.settings import Settings
from footnoted.sources.http import read_body
from footnoted.text.tokens import tokens

Reply = TypeVar("Reply", bound=BaseModel)
Entry = TypeVar("Entry")

HITS = 10
# A hit with this `handle` is read from the service only if its page can't be fetched.
COPY = "copy"
# A query holds this many `site:` operators at most, since they count towards its length.
SITE_OPERATORS = 5
_MAX_REPLY_BYTES = 20_000_000
_MAX_ERROR_BYTES = 100_000
_LATIN_WORD = re.compile(r"[A-Za-zÀ-ÖØ-öø-ž\d]+")
_WEB_PAGE = re.compile(rb"\s*<(?:!doctype html|html)", re.IGNORECASE)
_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}


@dataclass(frozen=True)
class Query:
    text: str
    language: str  # the language of the user's question
    scope: SearchScope = field(default_factory=SearchScope)
    owner: str = LOCAL_OWNER  # whose run is asking
    run_id: str = ""

    @property
    def is_news(self) -> bool:
        return self.scope.search_type == "news"

    @property
    def span(self) -> str | None:
        """The shortest of day, week, month and year that reaches back to `scope.since`."""
        age = (today() - (self.scope.since or date.min)).days
        return next((name for name, days in _DAYS.items() if age < days), None)

    @property
    def excluded_domains(self) -> list[str]:
        return list(filter(None, map(bare_domain, self.scope.excluded_domains)))

    @property
    def only_domains(self) -> list[str]:
        """The sites to search, with their subdomains. If there are none, any site will do."""
        return list(filter(None, map(bare_domain, self.scope.only_domains)))

    @property
    def site_patterns(self) -> list[str]:
        """The same, with an ending such as "gov" written as "*.gov"."""
        return [name if "." in name else f"*.{name}" for name in self.only_domains]

    def with_sites(self, text: str) -> str:
        """Add the `site:` operators that hold a web search to `only_domains`."""
        sites = [f"site:{name}" for name in self.only_domains]
        return f"{text} ( {' OR '.join(sites)} )" if sites[1:] else " ".join([text, *sites])

    @property
    def english_words(self) -> list[str]:
        """The keywords for an index that holds only English, and reads punctuation as syntax."""
        text = self.text.lower()
        words = _LATIN_WORD.findall(text) if re.search("[a-z]{2}", text) else []
        return [word for word in words if tokens(word)]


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
    # This is the whole document, as text or as a file's bytes, if it comes with the hit.
    content: str | bytes | None = field(default=None, repr=False)
    content_type: str = ""  # for a format that can't be told from the document itself
    # These say who is reading. They are filled in for `Backend.read`, and are never cached.
    owner: str = LOCAL_OWNER
    run_id: str = ""

    @property
    def is_served(self) -> bool:
        """Whether its back end supplies the document, so that nothing need be downloaded."""
        return self.content is not None or self.handle not in (None, "", COPY)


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
    fatal: ClassVar[tuple[int, ...]] = (401, 402, 403, 404, 405, 407, 410)
    throttling: ClassVar[tuple[int, ...]] = (429,)
    # Where a status has several meanings, words in the error's body decide the fault and advice.
    signs: ClassVar[Mapping[str, tuple[type[SearchFailed], str]]] = {}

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
                    raise await self._failure(response)
                return await read_body(response, _MAX_REPLY_BYTES)
        except Unreadable as error:
            raise SearchFailed(f"its reply was {error}") from None
        except (httpx.InvalidURL, httpx.UnsupportedProtocol):
            problem = "its address is not a valid http:// or https:// URL"
            raise NeedsPerson(_advised(problem, self._check("url"))) from None
        except (httpx.LocalProtocolError, UnicodeEncodeError):
            problem = "its key holds a character that no key can have"
            raise NeedsPerson(_advised(problem, self._check("api_key"))) from None
        except httpx.HTTPError as error:
            raise _connection_fault(error) from None

    def parsed(self, body: bytes, shape: type[Reply]) -> Reply:
        try:
            # A snippet that was cut inside a character must not cost the whole reply.
            value = json.loads(body.decode("utf-8-sig", "replace"))
            clean = json.dumps(value, ensure_ascii=False).encode(errors="ignore")
            return shape.model_validate_json(clean)
        except (ValueError, RecursionError):
            raise self.unexpected(body, "JSON") from None

    def unexpected(self, body: bytes, wanted: str) -> SearchFailed:
        """Describe a reply of the wrong format. A web page means that the address is no API's."""
        problem = f"its reply was not the {wanted} that was expected"
        if _WEB_PAGE.match(body):
            return NeedsPerson(_advised(f"{problem}, but a web page", self._check("url")))
        return SearchFailed(problem)

    def refusal(self, status: int, wait: float | None = None) -> SearchFailed:
        """Describe an HTTP error. `wait` is the number of seconds that its Retry-After asks for."""
        advice = self.advice.get(status) or self._usual_advice(status)
        message = _advised(f"HTTP {status}", advice)
        if status in self.throttling or (status == 503 and wait):
            return Throttled(message, wait)
        if status == 403 and not advice:
            return Unavailable(message)  # with no key to refuse, this is a block that may be lifted
        if status in self.fatal or 300 <= status < 400:
            return NeedsPerson(message)
        return Busy(message) if status == 408 or status >= 500 else SearchFailed(message)

    async def _failure(self, response: httpx.Response) -> SearchFailed:
        """Describe an error without quoting its body, in which some services echo the key."""
        body = b""
        if self.signs and response.is_client_error:
            with suppress(Unreadable, httpx.HTTPError):
                body = await read_body(response, _MAX_ERROR_BYTES)
        for words, (fault, advice) in self.signs.items():
            if words.encode() in body:
                return fault(_advised(f"HTTP {response.status_code}", advice))
        return self.refusal(response.status_code, retry_after(response.headers))

    def _usual_advice(self, status: int) -> str | None:
        if status in (401, 403) and (key := self._check("api_key")):
            return key
        if status == 402:
            return "; ".join(filter(None, ["the account has no credit", self._check("api_key")]))
        if status == 407:
            return "the proxy wants a password; check HTTP_PROXY"
        return self._check("url") if status in (401, 404, 405, 410) or status < 400 else None

    def _check(self, kind: str) -> str | None:
        """Point to the service's setting of this kind. A built-in's are named after its class."""
        name = f"{type(self).__name__}_{kind}"
        return f"check FOOTNOTED_{name.upper()}" if name.lower() in Settings.model_fields else None


class Backend(Service, ABC):
    max_query_characters: ClassVar[int] = 400
    max_query_words: ClassVar[int | None] = None
    # A longer list of `only_domains` is divided among several requests.
    max_sites: ClassVar[int | None] = None
    sites_in_query: ClassVar[bool] = False  # If true, a long query leaves room for `with_sites`.

    @abstractmethod
    async def search(self, query: Query) -> Results:
        """Search for the query. Raises `SearchFailed`.

        The caller sets the deadline, applies the rate limits and decides on retries. It also drops
        hits that are too old or on a site that the run may not use, so passing those filters to the
        service is optional, and only brings better hits.
        """

    async def read(self, hit: Hit) -> Content | str | bytes:
        """Return the document of a hit that has a `handle`: parsed, as text, or as a file's bytes.

        Raises `Unreadable` or `SearchFailed`.
        """
        raise Unreadable("its back end has no `read` method")


def hits_from(entries: Sequence[Entry], read: Callable[[Entry], Hit]) -> list[Hit]:
    """Read each entry of a reply, and leave out those for which `read` raises `ValueError`.

    Raises `SearchFailed` if none can be read, since that is not the same as finding nothing.
    """
    hits = []
    for entry in entries:
        with suppress(ValueError):
            if (hit := read(entry)).url:
                hits.append(hit)
    if entries and not hits:
        raise SearchFailed("none of its hits had the form that was expected")
    return hits


def endpoint(address: str | None, path: str) -> str:
    """Join a configured address to `path`. The address may already hold some or all of the path."""
    base = (address or "").rstrip("/")
    starts = (path[:end] for end in range(len(path), 1, -1) if path[end : end + 1] in ("", "/"))
    given = next(
        (start for start in starts if base.endswith(start) and "//" in base[: -len(start)]), ""
    )
    return base.removesuffix(given) + path


def api_root(address: str | None) -> str:
    """Return a configured address without its `/search`, for a service that has other paths too."""
    return endpoint(address, "/search").removesuffix("/search")


def revealed(key: SecretStr | None) -> str:
    return key.get_secret_value().strip() if key else ""


def today() -> date:
    return datetime.now(UTC).date()


def _advised(problem: str, advice: str | None) -> str:
    return f"{problem} ({advice})" if advice else problem


def _connection_fault(error: httpx.HTTPError) -> SearchFailed:
    if advice := connection_advice(error):
        return NeedsPerson(f"could not connect. {advice.rstrip('.')}")
    if isinstance(error, httpx.ConnectError | httpx.ProxyError):
        return Unavailable("could not connect")
    return Busy(f"the connection broke ({type(error).__name__})")


def _given(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value not in (None, "", [])}
