"""Call outside services within their limits, and stop asking one that is down."""

import asyncio
import logging
import math
import pkgutil
import re
import time
import traceback
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar
from urllib.parse import quote

from footnoted.documents.content import Unreadable
from footnoted.network import http_client
from footnoted.settings import Settings
from footnoted.sources.backends.base import Busy, SearchFailed, Service, Throttled, Unavailable
from footnoted.sources.backends.crossref import Crossref
from footnoted.sources.choice import web_backends
from footnoted.sources.http import USER_AGENT
from footnoted.sources.web.rate_limit import RateLimit

T = TypeVar("T")

_RETRY_SECONDS = 1.0
# A service that has already answered in this run is marked down after this many failures in a row.
_MAX_FAILURES = 3
# A service that keeps throttling requests is left alone for at least this long.
_REST_SECONDS = 30
_LONGEST_WAIT = 60
_SECRET = re.compile(r"(?<=api_key=)[^&\s]+|(?<=//)[^/@\s]+(?=@)")

log = logging.getLogger(__name__)


def _without_secrets(record: logging.LogRecord) -> bool:
    record.msg, record.args = _SECRET.sub("***", record.getMessage()), ()
    return True


# httpx logs the URL of each request, and OpenAlex's API key is part of the URL.
logging.getLogger("httpx").addFilter(_without_secrets)


@dataclass
class Health:
    """How one service has fared in one run."""

    answered: bool = False
    failures: int = 0
    reason: str = ""
    down_until: float = 0
    # These are the timeouts of the service's unfinished requests.
    deadlines: set[asyncio.Timeout] = field(default_factory=set)

    @property
    def is_down(self) -> bool:
        return self.down_until > time.monotonic()

    def mark_down(self, reason: str, seconds: float = math.inf) -> None:
        if not self.is_down:
            self.reason, self.down_until, self.failures = reason, time.monotonic() + seconds, 0
            # End the unfinished requests at once, or each would wait for its own timeout.
            for deadline in self.deadlines:
                if not deadline.expired():
                    deadline.reschedule(0)


class RetryingCaller:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        contact = f" mailto:{quote(settings.contact_email, '@+')}" if settings.contact_email else ""
        self._http = http_client(
            headers={"User-Agent": USER_AGENT + contact, "Accept-Encoding": "gzip"},
            timeout=None,
        )
        self._made: dict[str, tuple[Service, RateLimit]] = {}
        self._backoff = min(_RETRY_SECONDS, settings.search_timeout / 10)

    async def aclose(self) -> None:
        await self._http.aclose()

    async def call(
        self, name: str, health: Health, work: Callable[[Any], Awaitable[T]], patient: bool = True
    ) -> T:
        """Call `work` with the named service, retrying if the service is busy or throttling.

        Raises `SearchFailed`, or any `Unreadable` that `work` raises. Pass `patient=False` when
        other back ends can answer: the call then fails instead of waiting in a long queue.
        """
        retries = {Busy: 1, Throttled: _MAX_FAILURES}
        while not health.is_down:
            try:
                result = await self._once(name, health, work, patient)
            except (Busy, Throttled) as error:
                kind = Busy if isinstance(error, Busy) else Throttled
                if isinstance(error, Throttled):
                    self._slow_down(self._made[name][1], health, error)
                if not retries[kind]:
                    raise
                retries[kind] -= 1
                await asyncio.sleep(self._backoff if kind is Busy else 0)
            except Unavailable as error:
                health.failures += not health.is_down
                if health.answered and health.failures < _MAX_FAILURES and not health.is_down:
                    raise
                health.mark_down(str(error))
            else:
                health.answered, health.failures = True, 0
                return result
        raise Unavailable(health.reason)

    def _slow_down(self, rate_limit: RateLimit, health: Health, error: Throttled) -> None:
        if rate_limit.is_backing_off:
            return  # a request that was in flight with this one has already caused a back-off
        seconds = error.seconds or self._backoff * 2**health.failures
        health.failures += 1
        if seconds > _LONGEST_WAIT or health.failures > _MAX_FAILURES:
            health.mark_down(str(error), max(seconds, _REST_SECONDS))
        else:
            rate_limit.back_off(seconds)

    async def _once(
        self, name: str, health: Health, work: Callable[[Any], Awaitable[T]], patient: bool
    ) -> T:
        seconds = self._settings.search_timeout
        service, rate_limit = self._service(name)
        if not patient and rate_limit.backlog > seconds:
            raise SearchFailed("its rate limit left no room for some queries")
        try:
            async with asyncio.timeout(None) as deadline:
                health.deadlines.add(deadline)
                async with rate_limit.slot():
                    if health.is_down:
                        raise Unavailable(health.reason)
                    deadline.reschedule(asyncio.get_running_loop().time() + seconds)
                    return await work(service)
        except TimeoutError:
            raise Unavailable(f"no answer within {seconds:g} s") from None
        except (SearchFailed, Unreadable):
            raise
        except Exception as error:  # a bug in one back end must not lose the others' results
            raise SearchFailed(_unexpected(name, error)) from None
        finally:
            health.deadlines.discard(deadline)

    def _service(self, name: str) -> tuple[Service, RateLimit]:
        if name not in self._made:
            entry = web_backends().get(name)
            try:
                kind = pkgutil.resolve_name(entry.target) if entry else {"crossref": Crossref}[name]
                service = kind(self._settings, self._http)
                rate = self._settings.search_rates.get(name, service.rate)
            except Exception as error:  # the back end may be another package's code
                raise Unavailable(f"loading it raised {_unexpected(name, error)}") from None
            self._made[name] = service, RateLimit(service.concurrency, 1 / rate if rate else 0)
        return self._made[name]


def _unexpected(name: str, error: Exception) -> str:
    """Log an unexpected error and describe it, without its message, which could hold a key."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    log.error("The %s back end raised %s\n%s", name, type(error).__name__, frames)
    return f"an unexpected {type(error).__name__}"
