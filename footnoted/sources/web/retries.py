"""Call outside services within their limits, and stop asking one that is down."""

import asyncio
import logging
import pkgutil
import re
import time
import traceback
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar
from urllib.parse import quote

from footnoted import __version__
from footnoted.documents.content import Unreadable
from footnoted.errors import NotFound, StoreFault
from footnoted.network import http_client
from footnoted.settings import Settings
from footnoted.sources.backends.allowance import NoRoom
from footnoted.sources.backends.base import (
    Backend,
    Busy,
    NeedsPerson,
    SearchFailed,
    Service,
    Throttled,
    Unavailable,
)
from footnoted.sources.backends.crossref import Crossref
from footnoted.sources.choice import web_backends
from footnoted.sources.web.rate_limit import RateLimit

T = TypeVar("T")
OnWait = Callable[[str, float], Awaitable[None]]  # takes the cause and the seconds

_RETRY_SECONDS = 1.0
# A service that has already answered in this run is marked down after this many failures in a row.
_MAX_FAILURES = 3
# A service that is marked down is left alone for a rest. The rest doubles each time, so that one
# that is blocked for good costs a long run only a few timeouts.
_REST_SECONDS, _LONGEST_REST = 30, 240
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
    error: SearchFailed = field(default_factory=SearchFailed)  # why it was last marked down
    down_until: float = 0
    rests: int = 0  # how often it has been marked down since it last answered
    asked_until: float = 0  # the end of the wait that the service itself last asked for
    reported_until: float = 0  # the end of the last wait that the run was told of
    # These are the timeouts of the service's unfinished requests.
    deadlines: set[asyncio.Timeout] = field(default_factory=set)

    @property
    def is_down(self) -> bool:
        return self.down_until > time.monotonic()

    @property
    def retry_after(self) -> float | None:
        """The seconds that are left of a wait that the service asked for."""
        return max(0, self.asked_until - time.monotonic()) or None

    def mark_down(self, error: SearchFailed) -> None:
        if not self.is_down:
            rest = min(_REST_SECONDS * 2**self.rests, _LONGEST_REST)
            self.down_until = max(time.monotonic() + rest, self.asked_until)
            self.error, self.failures, self.rests = error, 0, self.rests + 1
            # End the unfinished requests at once, or each would wait for its own timeout.
            for deadline in self.deadlines:
                if not deadline.expired():
                    deadline.reschedule(0)

    def end_rest(self) -> None:
        """Let the service be asked again, as soon as any wait that it asked for is over."""
        self.down_until, self.failures = min(self.down_until, self.asked_until), 0


class RetryingCaller:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        headers = {"User-Agent": _user_agent(settings.contact_email), "Accept-Encoding": "gzip"}
        self._http = http_client(headers=headers, timeout=None)
        self._made: dict[str, tuple[Service, RateLimit]] = {}
        self._backoff = min(_RETRY_SECONDS, settings.search_timeout / 10)

    async def aclose(self) -> None:
        await self._http.aclose()

    async def call(
        self,
        name: str,
        health: Health,
        work: Callable[[Any], Awaitable[T]],
        patient: bool = True,
        on_wait: OnWait | None = None,
    ) -> T:
        """Call `work` with the named service, retrying if the service is busy or throttling.

        Raises `SearchFailed`, or any `Unreadable`, `StoreFault` or `NotFound` that `work` raises.
        Pass `patient=False` when other back ends can answer: the call then fails instead of waiting
        in a long queue.
        """
        retries = {Busy: 1, Throttled: _MAX_FAILURES, NoRoom: _MAX_FAILURES * patient}
        while not health.is_down:
            try:
                _, rate_limit = self._service(name)
                if not patient and rate_limit.backlog > self._settings.search_timeout:
                    raise SearchFailed("its rate limit left no room for some queries")
                await _report_wait(name, rate_limit.back_off_until, health, on_wait)
                result = await self._once(name, health, work)
            except NoRoom as error:
                if not retries[NoRoom]:
                    raise
                retries[NoRoom] -= 1
                await _report_wait(name, time.monotonic() + error.seconds, health, on_wait)
                await asyncio.sleep(error.seconds)
            except (Busy, Throttled) as error:
                kind = Busy if isinstance(error, Busy) else Throttled
                if isinstance(error, Throttled):
                    self._slow_down(rate_limit, health, error)
                if not retries[kind]:
                    raise
                retries[kind] -= 1
                await asyncio.sleep(self._backoff if kind is Busy else 0)
            except Unavailable as error:
                health.failures += not health.is_down
                if health.answered and health.failures < _MAX_FAILURES and not health.is_down:
                    raise
                health.mark_down(error)
            else:
                health.answered, health.failures, health.rests = True, 0, 0
                return result
        raise (NeedsPerson if health.error.needs_person else Unavailable)(str(health.error))

    def max_sites(self, name: str) -> int | None:
        """Return how many sites a back end takes in one request. Raises `SearchFailed`."""
        service, _ = self._service(name)
        return service.max_sites if isinstance(service, Backend) else None

    def _slow_down(self, rate_limit: RateLimit, health: Health, error: Throttled) -> None:
        if error.seconds:
            health.asked_until = max(health.asked_until, time.monotonic() + error.seconds)
        if (error.seconds or 0) > _LONGEST_WAIT:
            health.mark_down(error)
        elif rate_limit.is_backing_off:
            # A request that was in flight with this one has already been counted as a failure.
            rate_limit.back_off(error.seconds or 0)
        else:
            seconds = error.seconds or self._backoff * 2**health.failures
            health.failures += 1
            if health.failures > _MAX_FAILURES:
                health.mark_down(error)
            else:
                rate_limit.back_off(seconds)

    async def _once(self, name: str, health: Health, work: Callable[[Any], Awaitable[T]]) -> T:
        seconds = self._settings.search_timeout
        service, rate_limit = self._service(name)
        try:
            async with asyncio.timeout(None) as deadline:
                health.deadlines.add(deadline)
                async with rate_limit.slot():
                    if health.is_down:
                        raise Unavailable(str(health.error))
                    deadline.reschedule(asyncio.get_running_loop().time() + seconds)
                    return await work(service)
        except TimeoutError:
            raise Unavailable(f"no answer within {seconds:g} s") from None
        except (SearchFailed, Unreadable, StoreFault, NotFound):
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
                remedy = "install its package again, or take it out of FOOTNOTED_SEARCH"
                cause = _unexpected(name, error)
                raise NeedsPerson(f"loading it raised {cause} ({remedy})") from None
            self._made[name] = service, RateLimit(service.concurrency, 1 / rate if rate else 0)
        return self._made[name]


def _user_agent(email: str | None) -> str:
    """Follow Wikimedia's policy: name the program and any contact, and imitate no browser."""
    contact = f"; mailto:{quote(email, '@+')}" if email else ""
    return f"footnoted/{__version__} (research assistant that cites its sources{contact})"


async def _report_wait(name: str, until: float, health: Health, on_wait: OnWait | None) -> None:
    """Tell the run of a wait once, however many of its queries share it."""
    seconds = round(until - time.monotonic(), 1)
    if on_wait and seconds >= 1 and until > health.reported_until + 0.5:
        health.reported_until = until
        await on_wait(f"The search back end {name} is limiting requests.", seconds)


def _unexpected(name: str, error: Exception) -> str:
    """Log an unexpected error and describe it, without its message, which could hold a key."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    log.error("The %s back end raised %s\n%s", name, type(error).__name__, frames)
    return f"an unexpected {type(error).__name__}"
