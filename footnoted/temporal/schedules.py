"""The Schedule that starts a watch's checks."""

from contextlib import suppress
from datetime import timedelta

from temporalio.client import (
    Schedule,
    ScheduleActionStartWorkflow,
    ScheduleAlreadyRunningError,
    ScheduleIntervalSpec,
    ScheduleOverlapPolicy,
    SchedulePolicy,
    ScheduleSpec,
)

from footnoted.models.check_steps import CheckRequest
from footnoted.models.names import WorkflowName
from footnoted.models.watch import WatchState
from footnoted.store.watches import WatchRecord
from footnoted.temporal.executions import RPC_TIMEOUT, TASK_TIMEOUT, Executions, unless_gone

# After an outage Temporal starts the first time that it missed, and skips the others since they
# overlap it. A time that is older than this would not be made up at all.
_CATCH_UP = timedelta(days=3650)


class Schedules:
    def __init__(self, temporal: Executions) -> None:
        self._temporal, self._client = temporal, temporal.service.client

    async def create(self, watch: WatchRecord, workflow_id: str) -> None:
        """Make the Schedule, with a check that is due at once. Temporal adds the time to the id."""
        request = CheckRequest(watch=watch.job.key, schedule=watch.schedule_id)
        # Temporal counts intervals from 1970, and the offset makes that from the watch's creation.
        offset = int(watch.created_at.timestamp()) % watch.every
        interval = ScheduleIntervalSpec(timedelta(seconds=watch.every), timedelta(seconds=offset))
        schedule = Schedule(
            action=ScheduleActionStartWorkflow(
                WorkflowName.WATCH,
                request.model_dump(),
                id=workflow_id,
                task_queue=watch.task_queue,
                task_timeout=TASK_TIMEOUT,
            ),
            spec=ScheduleSpec(intervals=[interval]),
            policy=SchedulePolicy(overlap=ScheduleOverlapPolicy.SKIP, catchup_window=_CATCH_UP),
        )
        with self._temporal.errors(), suppress(ScheduleAlreadyRunningError):
            await self._client.create_schedule(
                watch.schedule_id, schedule, trigger_immediately=True, rpc_timeout=RPC_TIMEOUT
            )

    async def state(self, id: str) -> WatchState:
        with self._temporal.errors(), unless_gone():
            found = await self._client.get_schedule_handle(id).describe(rpc_timeout=RPC_TIMEOUT)
            return "paused" if found.schedule.state.paused else "active"
        return "unscheduled"

    async def pause(self, id: str) -> WatchState:
        with self._temporal.errors(), unless_gone():
            await self._client.get_schedule_handle(id).pause(rpc_timeout=RPC_TIMEOUT)
            return "paused"
        return "unscheduled"

    async def unpause(self, id: str, *, check_now: bool) -> WatchState:
        handle = self._client.get_schedule_handle(id)
        with self._temporal.errors(), unless_gone():
            await handle.unpause(rpc_timeout=RPC_TIMEOUT)
            if check_now:
                await handle.trigger(rpc_timeout=RPC_TIMEOUT)
            return "active"
        return "unscheduled"

    async def delete(self, id: str) -> None:
        with self._temporal.errors(), unless_gone():
            await self._client.get_schedule_handle(id).delete(rpc_timeout=RPC_TIMEOUT)
