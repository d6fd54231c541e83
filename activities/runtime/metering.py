"""Times, counts and logs every attempt at an activity."""

import logging
import time
from typing import Any

from temporalio import activity
from temporalio.worker import ActivityInboundInterceptor, ExecuteActivityInput, Interceptor

from footnoted.store.counters import Count, Counters, timed

log = logging.getLogger("footnoted.worker")


class Metering(Interceptor):
    def __init__(self, counters: Counters) -> None:
        self._counters = counters

    def intercept_activity(self, next: ActivityInboundInterceptor) -> ActivityInboundInterceptor:
        return _Metered(next, self._counters)


class _Metered(ActivityInboundInterceptor):
    def __init__(self, next: ActivityInboundInterceptor, counters: Counters) -> None:
        super().__init__(next)
        self._counters = counters

    async def execute_activity(self, input: ExecuteActivityInput) -> Any:
        info, began = activity.info(), time.monotonic()
        step = {"step": info.activity_type}
        if info.attempt > 1:
            self._counters.note(Count("step_retries", step))
        try:
            result = await super().execute_activity(input)
        except Exception:  # The SDK logs the error.
            self._counters.note(Count("step_failures", step))
            raise
        finally:
            seconds = time.monotonic() - began
            self._counters.note(*timed("step_seconds", step, seconds))
        if getattr(result, "waits", None):
            self._counters.note(Count("step_waits", step))
        # Local activities only do bookkeeping, and logging them would drown out the rest.
        if not info.is_local:
            log.info("%s took %.2f s (attempt %d)", info.activity_type, seconds, info.attempt)
        return result
