"""Waiting for the store, on behalf of work that holds something which has been paid for."""

import threading
import time
from collections.abc import Callable
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar

from footnoted.errors import StoreFault

C = TypeVar("C", bound=type)

_RETRY_SECONDS = 1.0
_HOLD: ContextVar["Hold | None"] = ContextVar("hold", default=None)


class Hold:
    """Once a task has begun a hold, its calls of the store wait out any fault until `release`."""

    def __init__(self) -> None:
        self.fault: StoreFault | None = None  # what the task is waiting out now
        self.since = 0.0
        self._released = threading.Event()

    def begin(self) -> None:
        _HOLD.set(self)

    def release(self) -> None:
        self._released.set()

    def call(self, work: Callable[[], Any]) -> Any:
        while True:
            try:
                result = work()
            except StoreFault as fault:
                self.since, self.fault = self.since if self.fault else time.monotonic(), fault
                if self._released.wait(_RETRY_SECONDS):
                    raise
            else:
                self.fault = None
                return result


def obeys_holds(table: C) -> C:
    """Have a class's public methods obey a hold. Each of them must be safe to repeat."""

    def waiting(method: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(method)
        def call(*args: Any, **options: Any) -> Any:
            hold = _HOLD.get()
            return hold.call(lambda: method(*args, **options)) if hold else method(*args, **options)

        return call

    for name, method in list(vars(table).items()):
        if not name.startswith("_"):
            setattr(table, name, waiting(method))
    return table
