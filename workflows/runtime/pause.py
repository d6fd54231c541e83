"""Pausing a run, because a person asked or because a setting must be corrected."""

from collections.abc import Awaitable, Callable

from temporalio import workflow
from temporalio.exceptions import ApplicationError

from footnoted.models.control import PauseState
from footnoted.models.names import FailureType
from footnoted.models.request import MAX_WAIT_SECONDS


class PauseControl:
    """The parent workflow owns the state and signals it to its children.

    A child that meets a fault pauses itself, and uses `on_fault` to tell its parent.
    """

    def __init__(self, on_fault: Callable[[PauseState], Awaitable[None]]) -> None:
        self.state = PauseState()
        self._on_fault = on_fault

    def resume(self) -> bool:
        """Let the run work again. Returns whether it was paused."""
        was_paused = self.state.reason is not None
        self.state = PauseState(resumes=self.state.resumes + 1)
        return was_paused

    async def wait_until_running(self) -> int:
        """Wait out a pause, if there is one. Returns how often the run has been resumed."""
        if self.state.reason is not None:
            try:
                await workflow.wait_condition(
                    lambda: self.state.reason is None,
                    timeout=MAX_WAIT_SECONDS,
                    timeout_summary="Paused",
                )
            except TimeoutError:
                raise ApplicationError(
                    f"The run was paused for 7 days: {self.state.reason}",
                    type=FailureType.WAITED_TOO_LONG,
                    non_retryable=True,
                ) from None
        return self.state.resumes

    async def fault(self, paused: PauseState) -> None:
        """Pause, unless the run is paused already or was resumed after the refused call began."""
        if self.state == PauseState(resumes=paused.resumes):
            self.state = paused
            await self._on_fault(paused)
