"""What the stages of one run share."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from temporalio import workflow
from temporalio.exceptions import FailureError, is_cancelled_exception

from activities.archive import Archive
from footnoted.models.brief import Brief
from footnoted.models.caveat import FINISHED_EARLY
from footnoted.models.control import RunStatus
from footnoted.models.event import EventType, NewEvent
from footnoted.models.names import FailureType
from footnoted.models.report import Status
from footnoted.models.state import Ending, RunState
from footnoted.models.usage import Allowance
from workflows.runtime.budget import Budget
from workflows.runtime.caveats import CaveatList
from workflows.runtime.model_calls import ModelCaller
from workflows.runtime.pause import PauseControl
from workflows.runtime.status import details
from workflows.runtime.steps import (
    announce,
    event,
    execute_local,
    failure_code,
    failure_message,
    failure_type,
)

# For each stage, what users are told, and how far a round has come when the stage begins.
_STAGES = {
    "plan": ("Planning", 0.02),
    "investigate": ("Searching and reading", 0.1),
    "take_stock": ("Taking stock", 0.35),
    "outline": ("Outlining", 0.5),
    "write": ("Writing", 0.55),
    "edit": ("Editing", 0.75),
    "verify": ("Checking the claims", 0.8),
    "review": ("Reviewing", 0.92),
    "find_rows": ("Finding the rows", 0.02),
    "fill": ("Filling in the rows", 0.05),
    "look": ("Looking for changes", 0.05),
    "research": ("Researching", 0.2),
    "compare": ("Comparing", 0.8),
}
_ALL_BUT_STORED = 0.98


class RunContext:
    """The budget and the caveats write into the state's own lists, so the state is always whole."""

    def __init__(self, state: RunState, pause: PauseControl) -> None:
        self.state, self.job, self.pause = state, state.job, pause
        allowance = Allowance(tokens=self.job.max_tokens, cost=self.job.max_cost)
        self.budget = Budget(allowance, state.calls)
        self.caveats = CaveatList(state.caveats)
        self.model = ModelCaller(pause, self.budget, self.caveats)
        self.current_stage = "starting"
        self._reached = 0.0
        self._ending: Status | None = None

    @property
    def step_fields(self) -> dict[str, Any]:
        """The fields that every step's input has."""
        earlier = self.state.memory.earlier
        return {"job": self.job, "today": self.state.started.date(), "earlier": earlier}

    @property
    def round(self) -> int:
        return len(self.state.iterations) + 1

    @property
    def _shown_round(self) -> int:
        """Work on a text after the run has stopped scoring it belongs to the last round."""
        return max(self.round - bool(self.state.stop_reason), 1)

    def set_language(self, language: str | None) -> None:
        """Write the report in the language that the planner named. Release 1's plans name none."""
        if language:
            self.job = self.state.job = self.job.model_copy(update={"language": language})

    def set_brief(self, brief: Brief | None) -> None:
        if brief:
            self.job = self.state.job = self.job.briefed(brief)

    @property
    def status(self) -> RunStatus:
        reason = None if self._ending else self.pause.state.reason
        return RunStatus(
            status=self._ending or (Status.PAUSED if reason else Status.RUNNING),
            step="ended" if self._ending else self.current_stage,
            progress=1 if self._ending is Status.COMPLETED else self._reached,
            round=self._shown_round,
            pause_reason=reason,
        )

    def show_status(self) -> None:
        workflow.set_current_details(details(self.status, self.state.plan))

    def was_told_to_finish(self) -> bool:
        """Ask this before work that is then left out, since the report will say so."""
        if self.pause.state.finish:
            self.caveats.add(FINISHED_EARLY)
        return self.pause.state.finish

    async def announce(self, *events: NewEvent, **changes: Any) -> None:
        self.show_status()
        await announce(self.job.key, *events, **changes)

    async def announce_resumed(self) -> None:
        resumed = event(EventType.WORKFLOW_RESUMED, "Resumed", finish=self.pause.state.finish)
        await self.announce(resumed, status=Status.RUNNING, step=self.current_stage)

    async def announce_paused(self, reason: str, *, fault: bool) -> None:
        paused = event(EventType.WORKFLOW_PAUSED, reason, fault=fault, **self.pause.state.coded)
        await self.announce(paused, status=Status.PAUSED, step=reason)

    def reach(self, name: str, done: float) -> None:
        """Count a fraction of the last stage as done. Progress moves in whole percents."""
        part = _STAGES[name][1]
        self._reached = max(self._reached, round(part + (_ALL_BUT_STORED - part) * done, 2))

    async def advance(self, name: str, done: float) -> None:
        """Like `reach`, and announce the progress if it has moved."""
        before = self._reached
        self.reach(name, done)
        if self._reached > before:
            await self._announce_stage(name)

    async def _announce_stage(self, name: str, *before: NewEvent) -> None:
        shown, progress = self._shown_round, self._reached
        message = _STAGES[name][0] + f" (round {shown})" * (shown > 1)
        news = event(EventType.PROGRESS, message, step=name, progress=progress, round=shown)
        await self.announce(*before, news, step=name, progress=progress)

    @asynccontextmanager
    async def stage(self, name: str, *before: NewEvent) -> AsyncIterator[None]:
        """Wait out a pause, announce the stage after the events `before`, and time it."""
        await self.pause.wait_until_running()
        started = workflow.now()
        # A stage can come twice in a round, and progress must not go back.
        self._reached = max(self._reached, self._progress(_STAGES[name][1]))
        self.current_stage = name
        await self._announce_stage(name, *before)
        yield
        spent = (workflow.now() - started).total_seconds()
        self.state.timings[name] = round(self.state.timings.get(name, 0) + spent, 3)

    @asynccontextmanager
    async def recording_failure(self) -> AsyncIterator[None]:
        """If the run fails, times out or is cancelled, say so in the store."""
        try:
            yield
        except (FailureError, asyncio.CancelledError) as error:
            status, text = Status.FAILED, failure_message(error)
            if is_cancelled_exception(error):
                status = Status.CANCELLED
                text = workflow.cancellation_reason() or "The run was cancelled."
            elif failure_type(error) == FailureType.WAITED_TOO_LONG:
                status = Status.TIMEOUT
            self._end(status)
            ending = Ending(key=self.job.key, status=status, error=text, coded=failure_code(error))
            await execute_local(Archive.end, ending)
            raise
        self._end(Status.COMPLETED)

    def _end(self, status: Status) -> None:
        self._ending = status
        self.show_status()

    def _progress(self, part: float) -> float:
        """The number of rounds is not known in advance, so each takes 70% of what is left."""
        if self.job.max_iterations == 1 or self.job.kind in ("table", "diff", "check"):
            return part
        return round(1 - 0.3 ** (self.round - 1) * (1 - 0.7 * part), 3)
