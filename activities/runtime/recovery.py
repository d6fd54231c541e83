"""What every activity does about a fault of the store, and about settings that were corrected."""

import asyncio
import errno
import logging
from typing import Any

from temporalio import activity
from temporalio.exceptions import ApplicationError
from temporalio.worker import ActivityInboundInterceptor, ExecuteActivityInput, Interceptor

from activities.runtime.context import heartbeating
from activities.runtime.services import Services
from footnoted.errors import FootnotedError, StoreFault
from footnoted.models.names import FailureType
from footnoted.models.steps import Step
from footnoted.outages import Outage

log = logging.getLogger("footnoted.worker")


class Recovery(Interceptor):
    def __init__(self, services: Services) -> None:
        self._services, self._outage = services, Outage()

    def intercept_activity(self, next: ActivityInboundInterceptor) -> ActivityInboundInterceptor:
        return _Recovering(next, self._services, self._outage)


class _Recovering(ActivityInboundInterceptor):
    def __init__(self, next: ActivityInboundInterceptor, services: Services, outage: Outage):
        super().__init__(next)
        self._services, self._outage = services, outage

    async def execute_activity(self, input: ExecuteActivityInput) -> Any:
        """Run the activity again until the store is back. Any activity is safe to repeat."""
        if any(isinstance(step, Step) and step.resumes for step in input.args):
            self._services.reload()
        while True:
            try:
                result = await super().execute_activity(input)
            except StoreFault as fault:
                await self._wait(str(fault))
            except FootnotedError as error:
                if not error.coded:
                    raise
                # Temporal would give the failure this type too, but would drop the code.
                raise ApplicationError(str(error), error.coded, type=type(error).__name__) from None
            except OSError as error:
                if error.errno not in (errno.ENOSPC, errno.EDQUOT):
                    raise
                await self._wait(f"The worker can't write: {error.strerror}. Free some space.")
            else:
                self._outage.end()
                return result

    async def _wait(self, cause: str) -> None:
        if self._outage.since is None:
            log.warning("Waiting for the store. %s", cause)
        seconds = self._outage.next_wait(self._services.settings.fault_patience)
        # A local activity must be short, so Temporal does its waiting, between attempts.
        if seconds is None or activity.info().is_local:
            type = FailureType.STORE_FAULT
            raise ApplicationError(cause, type=type, non_retryable=seconds is None) from None
        async with heartbeating(f"Waiting for the store. {cause}"):
            await asyncio.sleep(seconds)
