"""What the steps of one run share: its dossier, its ledger, its gate and its record."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from temporalio import workflow
from temporalio.exceptions import FailureError, is_cancelled_exception

from activities.archive import Archive
from footnoted.models.event import EventType, NewEvent
from footnoted.models.report import Status
from footnoted.models.state import Ending, RunState
from footnoted.models.usage import Allowance
from workflows.gate import Gate
from workflows.ledger import Ledger
from workflows.steps import WAITED_TOO_LONG, announce, event, kind, reason, record

# How far a round has come when each of its steps begins.
_STEPS = {
    "plan": ("Planning", 0.02),
    "investigate": ("Searching and reading", 0.1),
    "write": ("Writing", 0.55),
    "verify": ("Checking the claims", 0.8),
    "review": ("Reviewing", 0.92),
}


class Desk:
    def __init__(self, state: RunState, gate: Gate) -> None:
        self.state, self.job, self.gate = state, state.job, gate
        self.ledger = Ledger(gate, Allowance(tokens=self.job.max_tokens, cost=self.job.max_cost))
        self.ledger.calls, self.ledger.caveats = state.calls, state.caveats
        self.doing = "starting"

    @property
    def basis(self) -> dict[str, Any]:
        """The fields that every step has."""
        earlier = self.state.memory.earlier
        return {"job": self.job, "today": self.state.started.date(), "earlier": earlier}

    @property
    def round(self) -> int:
        return len(self.state.iterations) + 1

    async def announce(self, *events: NewEvent, **state: Any) -> None:
        await announce(self.job.key, *events, **state)

    @asynccontextmanager
    async def step(self, name: str, *before: NewEvent) -> AsyncIterator[None]:
        """Wait out a pause, say what the run does now, and time it."""
        await self.gate.passed()
        started, (message, part) = workflow.now(), _STEPS[name]
        message += f" (round {self.round})" * (self.round > 1)
        progress = self._progress(part)
        self.doing = name
        news = event(EventType.PROGRESS, message, step=name, progress=progress, round=self.round)
        await self.announce(*before, news, step=name, progress=progress)
        yield
        spent = (workflow.now() - started).total_seconds()
        self.state.timings[name] = round(self.state.timings.get(name, 0) + spent, 3)

    @asynccontextmanager
    async def on_record(self) -> AsyncIterator[None]:
        """Close the run's record if it ends without a report."""
        try:
            yield
        except (FailureError, asyncio.CancelledError) as error:
            status, text = Status.FAILED, reason(error)
            if is_cancelled_exception(error):
                status = Status.CANCELLED
                text = workflow.cancellation_reason() or "The run was cancelled."
            elif kind(error) == WAITED_TOO_LONG:
                status = Status.TIMEOUT
            await record(Archive.end, Ending(key=self.job.key, status=status, error=text))
            raise

    def _progress(self, part: float) -> float:
        """Nobody knows how many rounds there will be, so each takes 70% of what is left."""
        if self.job.max_iterations == 1:
            return part
        return round(1 - 0.3 ** (self.round - 1) * (1 - 0.7 * part), 3)
