"""What a search back end is given, and the ways in which it can answer or fail."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import ClassVar, TypeVar

import httpx
from pydantic import BaseModel, ValidationError

from footnoted.models.request import SearchScope
from footnoted.settings import Settings
from footnoted.sources.formats.content import Content

Reply = TypeVar("Reply", bound=BaseModel)


@dataclass(frozen=True)
class Query:
    text: str
    language: str  # of the question
    scope: SearchScope = field(default_factory=SearchScope)


@dataclass(frozen=True)
class Hit:
    url: str
    title: str = ""
    excerpt: str = ""
    published: date | None = None
    # Set by a service that hands out the full text itself, so that no page need be fetched.
    read: Callable[[], Awaitable[Content]] | None = None


@dataclass(frozen=True)
class Results:
    """An answer, best hit first. No hits means that the service looked and found nothing."""

    hits: list[Hit]
    warning: str | None = None


class SearchFailed(Exception):
    """This query got no answer. The message is for the user, so it holds no address or key."""


class Busy(SearchFailed):
    """A passing fault: the same query is worth another try."""


class Unavailable(SearchFailed):
    """The service can't be reached or won't serve us, so other queries would fare no better."""


class Backend(ABC):
    concurrency: ClassVar[int] = 8  # queries in flight, for all of a worker's runs
    max_query_characters: ClassVar[int] = 400
    advice: ClassVar[Mapping[int, str]] = {}  # what to do about an HTTP status

    def __init__(self, settings: Settings, http: httpx.AsyncClient) -> None:
        self.settings = settings
        self.http = http

    @abstractmethod
    async def search(self, query: Query) -> Results:
        """Raises `SearchFailed`. The caller sets the deadline and decides on retries."""

    async def get(self, url: str, params: Mapping[str, str | int], shape: type[Reply]) -> Reply:
        """Ask a JSON API, and turn whatever goes wrong into a `SearchFailed`."""
        try:
            response = await self.http.get(url, params=params)
        except (httpx.InvalidURL, httpx.UnsupportedProtocol):
            raise Unavailable("its address is not a valid http:// or https:// URL") from None
        except (httpx.ConnectError, httpx.ProxyError):
            raise Unavailable("could not connect") from None
        except httpx.HTTPError as error:
            raise Busy(f"the connection broke ({type(error).__name__})") from None
        if not response.is_success:
            raise self._refusal(response.status_code)
        try:
            return shape.model_validate_json(response.content)
        except ValidationError:
            raise SearchFailed("its reply was not the JSON that was expected") from None

    def _refusal(self, status: int) -> SearchFailed:
        message = f"HTTP {status}" + (f" ({self.advice[status]})" if status in self.advice else "")
        if status in (401, 402, 403, 404):
            return Unavailable(message)
        return Busy(message) if status in (408, 429) or status >= 500 else SearchFailed(message)
