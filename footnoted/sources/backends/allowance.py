"""Keep within the number of requests that a service allows in a minute."""

import time
from collections import deque

from footnoted.sources.backends.base import SearchFailed

_MINUTE = 60


class NoRoom(SearchFailed):
    """A request was not sent, because the service's allowance is spent for the next `seconds`."""

    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = seconds


class Allowance:
    """So many requests in any minute. Unlike a `RateLimit`, it lets them all go at once."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._sent: deque[float] = deque(maxlen=per_minute)

    def take(self, leaving: int = 0) -> float:
        """Count a request and return 0, or else return the seconds until there is room for it."""
        now, usable = time.monotonic(), self._per_minute - leaving
        if len(self._sent) >= usable and (wait := self._sent[-usable] + _MINUTE - now) > 0:
            return wait
        self._sent.append(now)
        return 0
