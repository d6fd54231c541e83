"""Pausing a run, because a person asked or because a fault has lasted."""

import asyncio
from collections.abc import Awaitable, Callable
from weakref import WeakKeyDictionary

from temporalio import workflow
from temporalio.exceptions import ApplicationError

from footnoted.models.control import PauseState
from footnoted.models.names import FailureType
from footnoted.models.request import MAX_WAIT_SECONDS, OnFault

_LASTING = (FailureType.SETTINGS_FAULT, FailureType.SEARCH_FAULT, FailureType.STORE_FAULT)
_OF_WORKFLOW: WeakKeyDictionary[object, "PauseControl"] = WeakKeyDictionary()


class PauseControl:
    """The parent workflow owns the state and signals it to its children.

    A child that meets a fault pauses itself, and uses `on_fault` to tell its parent.
    """

    def __init__(self, on_fault: Callable[[PauseState], Awaitable[None]]) -> None:
        self.state = PauseState()
        self._on_fault = on_fault
        self._choice: OnFault | None = None

    def take_charge(self, choice: OnFault | None) -> None:
        """Handle the lasting faults of this workflow's steps, as its job has chosen."""
        self._choice = choice
        _OF_WORKFLOW[workflow.instance()] = self

    @staticmethod
    def current() -> "PauseControl":
        return _OF_WORKFLOW[workflow.instance()]

    def pauses_for(self, failure: str | None) -> bool:
        """Whether a step's failure of this type pauses the run."""
        if self.state.finish or self._choice == "finish":
            return False
        if failure == FailureType.MODEL_FAULT:
            return self._choice == "pause"  # Otherwise the report is degraded.
        return failure in _LASTING

    def resume(self, *, finish: bool = False) -> bool:
        """Let the run work again. Returns whether it was paused."""
        was_paused = self.state.reason is not None
        self.state = PauseState(resumes=self.state.resumes + 1, finish=finish or self.state.finish)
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
        if self.state.reason is None and self.state.resumes == paused.resumes:
            self.state = paused
            await self._on_fault(paused)

    def fault_meanwhile(self, paused: PauseState) -> None:
        """Like `fault`, for a caller that can't wait until the pause has been announced."""
        if self.state.reason is None:
            self._pausing = asyncio.create_task(self.fault(paused))
