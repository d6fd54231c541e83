from dataclasses import replace

from temporalio.testing import ActivityEnvironment

from activities.runtime.context import EventLog
from footnoted.models.event import EventType


async def test_a_step_that_is_begun_anew_tells_of_its_subject_once(store, create):
    async def step(subject):
        await EventLog(store, "a", subject=subject).add("search", EventType.TOOL_INVOKED, subject)
        await EventLog(store, "a").add("read", EventType.TOOL_OBSERVATION, "read")

    create("a")
    for id, subject in [("1", "tides"), ("1", "tides"), ("2", "tides"), ("3", "wind")]:
        environment = ActivityEnvironment()
        environment.info = replace(environment.info, activity_id=id)
        await environment.run(step, subject)
    assert [e.message for e in store.events.after("a")] == ["tides", "read", "read", "wind", "read"]
