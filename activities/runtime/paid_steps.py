"""A step that pays for a call, which outlives the attempt of the activity that began it.

Temporal gives up on an attempt whose worker is too slow or was asleep. The call carries on, and the
next attempt joins it, or takes its result from the store.
"""

import asyncio
import time
import uuid
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import timedelta
from typing import Any

from temporalio import activity
from temporalio.exceptions import ApplicationError

from activities.runtime.context import identity
from activities.runtime.services import Services
from activities.runtime.waiting import Waiter
from footnoted.errors import NotFound, StoreFault
from footnoted.llm.attendant import Attendant
from footnoted.llm.faults import ModelFault
from footnoted.models.names import FailureType
from footnoted.models.steps import Step, StepResult
from footnoted.models.usage import Call
from footnoted.store.holding import Hold

_LOOK_SECONDS = 1
_UNDER_WAY: dict[str, "PaidStep"] = {}


class PaidStep(Attendant):
    def __init__(self, services: Services, step: Step, model: str) -> None:
        self._store, self._key, self._model = services.store, step.job.key, model
        self._patience = services.settings.fault_patience
        # A step that release 1 scheduled has no id of its own.
        self._id = step.step_id or identity()
        self._waiter, self._hold = Waiter(services, step, f"the model {model}"), Hold()
        self._request, self._attempts, self._began = "", 0, time.monotonic()
        self._task: asyncio.Task[StepResult[Any]]

    async def run(self, work: Callable[[], Awaitable[StepResult[Any]]]) -> StepResult[Any]:
        """Return the step's result. `work` is called unless an earlier attempt has called it."""
        if (paid := _UNDER_WAY.setdefault(self._id, self)) is self:
            self._task = asyncio.create_task(self._once(work))
            self._task.add_done_callback(self._forget)
        return await paid._join()

    async def has_answered(self) -> bool:
        return await asyncio.to_thread(self._store.calls.has_answered, self._key, self._model)

    async def sending(self, estimate: Call | None) -> None:
        if not self._attempts:
            raise ApplicationError("No attempt waits for this step. The next one makes the call.")
        if estimate:
            self._request = f"{time.time_ns():x}-{uuid.uuid4().hex[:8]}"
            put = self._store.calls.put
            await asyncio.to_thread(put, self._key, self._request, self._id, estimate)
        self._hold.begin()

    async def refused(self) -> None:
        await asyncio.to_thread(self._store.calls.remove, self._key, self._request)

    async def throttled(self, fault: ModelFault, seconds: float) -> None:
        await self._waiter.tell(str(fault), seconds)

    async def wait_out(self, fault: ModelFault, took: float) -> bool:
        answered = await self.has_answered()
        return await self._waiter.wait(
            str(fault), "waiting_for_model", has_answered=answered, asked=fault.seconds, took=took
        )

    async def _once(self, work: Callable[[], Awaitable[StepResult[Any]]]) -> StepResult[Any]:
        if kept := await asyncio.to_thread(self._store.calls.result, self._key, self._id):
            return StepResult[Any].model_validate_json(kept)
        result = (await work()).model_copy(update={"waits": self._waiter.waits})
        if result.call:
            self._waiter.answered()
            row = (self._key, self._request, self._id, result.call, result.model_dump_json())
            await asyncio.to_thread(self._store.calls.put, *row)
        return result

    async def _join(self) -> StepResult[Any]:
        self._attempts += 1
        try:
            while not (await asyncio.wait([self._task], timeout=_LOOK_SECONDS))[0]:
                fault = self._hold.fault
                if fault and time.monotonic() - self._hold.since > self._patience:
                    # The run pauses, but the task still holds its reply for the next attempt.
                    type = FailureType.STORE_FAULT
                    raise ApplicationError(str(fault), type=type, non_retryable=True)
            return self._task.result()
        except asyncio.CancelledError:
            if not await self._is_still_wanted():
                self._hold.release()
                self._task.cancel()
            raise
        finally:
            self._attempts -= 1

    async def _is_still_wanted(self) -> bool:
        """Whether only this attempt has ended, and not its run or its worker."""
        why = activity.cancellation_details()
        if not why or why.cancel_requested or why.worker_shutdown:
            return False
        longest = activity.info().start_to_close_timeout or timedelta.max
        if timedelta(seconds=time.monotonic() - self._began) >= longest and not self._hold.fault:
            return False  # The provider keeps the call alive, but never answers.
        with suppress(StoreFault):
            try:
                return not (await asyncio.to_thread(self._store.runs.get, self._key)).status.ended
            except NotFound:
                return False
        return True

    def _forget(self, task: asyncio.Task[StepResult[Any]]) -> None:
        del _UNDER_WAY[self._id]
        self._hold.release()
        if not task.cancelled():
            task.exception()  # If no attempt is left to take it, asyncio would log it.
