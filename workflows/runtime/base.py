"""The signals, the query and the opening that the workflows of runs have in common."""

import asyncio

from temporalio import workflow

from activities.archive import Archive
from footnoted.models.control import PauseState, RunStatus
from footnoted.models.event import EventType
from footnoted.models.names import QueryName, SignalName
from footnoted.models.report import Status
from footnoted.models.state import RunState, SessionContext
from workflows.runtime.context import RunContext
from workflows.runtime.pause import PauseControl
from workflows.runtime.steps import event, execute_local


class RunWorkflow:
    """A subclass calls `_begin`, and then `_open` inside the context's `recording_failure`."""

    def __init__(self) -> None:
        self._pause = PauseControl(self._announce_fault)
        self._context: RunContext | None = None
        self._announcing = asyncio.Lock()  # It keeps the start, pauses and resumes in their order.

    @workflow.signal(name=SignalName.PAUSE)
    async def pause(self, reason: str = "") -> None:
        """No further step starts until `resume`. Calls in flight finish."""
        if self._pause.state.reason is None:
            self._pause.state = self._pause.state.model_copy(update={"reason": reason or "Paused."})
            await self._announce_if_paused(fault=False)

    @workflow.signal(name=SignalName.RESUME)
    async def resume(self) -> None:
        await self._resume(finish=False)

    @workflow.signal(name=SignalName.FINISH)
    async def finish(self) -> None:
        """Go on, but start no further research, and wait out no fault of an outside service."""
        await self._resume(finish=True)

    @workflow.signal(name=SignalName.FAULT)
    async def fault(self, paused: PauseState) -> None:
        """A child has met a lasting fault."""
        await self._pause.fault(paused)

    @workflow.query(name=QueryName.STATUS)
    def status(self) -> RunStatus:
        """The run's status, its current step, and why it is paused if it is."""
        if self._context is None:
            return RunStatus(status=Status.QUEUED, step="starting")
        return self._context.status

    def _begin(self, state: RunState) -> RunContext:
        """Take charge of the run's faults, and make the context that its stages share."""
        self._pause.take_charge(state.job.on_fault)
        # A signal may have arrived before this. It is then newer than the pause in the input.
        signalled = self._pause.state
        reason = state.hold.reason if signalled == PauseState() else signalled.reason
        resumes = state.hold.resumes + signalled.resumes
        finish = state.hold.finish or signalled.finish
        self._pause.state = PauseState(reason=reason, resumes=resumes, finish=finish)
        self._context = RunContext(state, self._pause)
        return self._context

    async def _open(self, context: RunContext, message: str) -> None:
        """Mark the run as started, and load what its session knows."""
        async with self._announcing:
            opened = await execute_local(Archive.open, context.job)
            context.state.memory = SessionContext(**opened.model_dump(exclude={"job"}))
            context.job = context.state.job = opened.job or context.job
            started = event(EventType.WORKFLOW_STARTED, message)
            await context.announce(started, status=Status.RUNNING)
        await self._announce_if_paused(fault=False)

    async def _resume(self, *, finish: bool) -> None:
        # A step that is waiting already learns from this event that the run is to finish.
        if (self._pause.resume(finish=finish) or finish) and self._context:
            async with self._announcing:
                await self._context.announce_resumed()

    async def _announce_fault(self, paused: PauseState) -> None:
        await self._announce_if_paused(fault=True)

    async def _announce_if_paused(self, *, fault: bool) -> None:
        if self._context:
            self._context.show_status()  # This does not wait for the store, which may be away.
        async with self._announcing:
            reason = self._pause.state.reason
            if self._context and reason is not None:
                await self._context.announce_paused(reason, fault=fault)
