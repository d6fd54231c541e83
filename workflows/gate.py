"""Pausing: because a person asked, or because a setting must be mended."""

from collections.abc import Awaitable, Callable

from temporalio import workflow
from temporalio.exceptions import ApplicationError

from footnoted.models.control import PauseState
from footnoted.models.request import MAX_WAIT_SECONDS
from workflows.steps import WAITED_TOO_LONG


class Gate:
    """The parent owns the state and sends it to its children, who report their faults to it."""

    def __init__(self, on_fault: Callable[[PauseState], Awaitable[None]]) -> None:
        self.hold = PauseState()
        self._on_fault = on_fault

    async def passed(self) -> int:
        """Wait until the run may work. Gives the number of resumes so far."""
        if self.hold.reason is not None:
            try:
                await workflow.wait_condition(
                    lambda: self.hold.reason is None,
                    timeout=MAX_WAIT_SECONDS,
                    timeout_summary="Paused",
                )
            except TimeoutError:
                message = f"The run was paused for 7 days: {self.hold.reason}"
                raise ApplicationError(message, type=WAITED_TOO_LONG, non_retryable=True) from None
        return self.hold.resumes

    async def fault(self, hold: PauseState) -> None:
        """Pause, unless the run is paused already or was resumed after the refused call began."""
        if self.hold == PauseState(resumes=hold.resumes):
            self.hold = hold
            await self._on_fault(hold)
