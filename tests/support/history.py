"""What Temporal's histories say that a run did."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta


@dataclass
class Activity:
    identity: str  # what it sends as X-Client-Request-Id
    name: str
    input: dict
    heartbeat_timeout: timedelta
    overall_timeouts: list[timedelta]
    finished: datetime | None = None


@dataclass
class Execution:
    task_timeout: timedelta
    overall_timeouts: list[timedelta]
    activities: list[Activity]


async def executions(client, workflow_id):
    """The workflow's execution, and then those of its children."""
    events = (await client.get_workflow_handle(workflow_id).fetch_history()).events
    start = events[0].workflow_execution_started_event_attributes
    activities, children = {}, []
    for event in events:
        attributes = getattr(event, kind := event.WhichOneof("attributes"))
        if kind == "activity_task_scheduled_event_attributes":
            activities[event.event_id] = Activity(
                f"{workflow_id}/{start.original_execution_run_id}/{attributes.activity_id}",
                attributes.activity_type.name,
                json.loads(attributes.input.payloads[0].data),
                attributes.heartbeat_timeout.ToTimedelta(),
                _set(attributes.schedule_to_close_timeout, attributes.schedule_to_start_timeout),
            )
        elif kind == "activity_task_completed_event_attributes":
            activities[attributes.scheduled_event_id].finished = event.event_time.ToDatetime(UTC)
        elif kind == "child_workflow_execution_started_event_attributes":
            children += await executions(client, attributes.workflow_execution.workflow_id)
    own = Execution(
        start.workflow_task_timeout.ToTimedelta(),
        _set(start.workflow_execution_timeout, start.workflow_run_timeout),
        list(activities.values()),
    )
    return [own, *children]


def _set(*timeouts):
    return [timeout.ToTimedelta() for timeout in timeouts if timeout.ToTimedelta()]
