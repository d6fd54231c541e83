"""Replays saved histories, more strictly than Temporal does. `test_replay.py` runs it as a program.

Temporal compares only the kinds and the order of steps. This also compares what each step is given,
so it notices a changed share of the budget or length of a section. And it fails if workflow code
opens a socket, a database or a data file. It prints each history's name and its faults, as JSON.
"""

import asyncio
import json
import sys
from pathlib import Path

from pydantic_core import to_jsonable_python
from temporalio.client import WorkflowHistory
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.worker import (
    Interceptor,
    Replayer,
    WorkflowInboundInterceptor,
    WorkflowOutboundInterceptor,
)

COMMANDS = (
    "activity_task_scheduled_event_attributes",
    "start_child_workflow_execution_initiated_event_attributes",
    "workflow_execution_continued_as_new_event_attributes",
)
CODE = [Path.cwd() / name for name in ("activities", "config", "footnoted", "workflows")]
given, faults = [], []


class Outbound(WorkflowOutboundInterceptor):
    def start_activity(self, input):
        given.append(to_jsonable_python(input.args[0]))
        return super().start_activity(input)

    async def start_child_workflow(self, input):
        given.append(to_jsonable_python(input.args[0]))
        return await super().start_child_workflow(input)

    def continue_as_new(self, input):
        given.append(to_jsonable_python(input.args[0]))
        super().continue_as_new(input)


class Inbound(WorkflowInboundInterceptor):
    def init(self, outbound):
        super().init(Outbound(outbound))


class Watching(Interceptor):
    def workflow_interceptor_class(self, input):
        return Inbound


def watch_input_and_output(event, arguments):
    if event == "open":
        path = Path(str(arguments[0])).absolute()
        used = any(map(path.is_relative_to, CODE)) and ".py" not in path.name
    else:
        used = event in ("socket.connect", "socket.getaddrinfo", "sqlite3.connect")
    if used:
        faults.append(f"it used {event}: {arguments[0]}")


def differences(today, then, path):
    """Where today's input lacks or changes what was recorded. It may have new fields."""
    if isinstance(then, dict) and isinstance(today, dict):
        for name in then.keys() - {"timings"}:  # A replay's clock differs by milliseconds.
            yield from differences(today.get(name), then[name], f"{path}.{name}")
    elif isinstance(then, list) and isinstance(today, list) and len(today) == len(then):
        for number, pair in enumerate(zip(today, then, strict=True)):
            yield from differences(*pair, f"{path}[{number}]")
    elif today != then:
        yield f"{path} was {str(then)[:80]}, and is {str(today)[:80]}"


def recorded_inputs(history):
    for event in history.events:
        if (kind := event.WhichOneof("attributes")) in COMMANDS:
            yield event.event_id, json.loads(getattr(event, kind).input.payloads[0].data)


async def main(paths):
    sys.addaudithook(watch_input_and_output)
    from workflows.sandbox import WORKFLOWS, runner

    replayer = Replayer(
        workflows=WORKFLOWS,
        workflow_runner=runner(),
        data_converter=pydantic_data_converter,
        interceptors=[Watching()],
        build_id="test",
        debug_mode=True,  # On a busy machine, a long history would be taken for a deadlock.
    )
    found, names = {}, []

    async def histories():
        for path in paths:
            saved = json.loads(path.read_text())
            started = saved["events"][0]["workflowExecutionStartedEventAttributes"]
            names.append(path.name)
            yield WorkflowHistory.from_json(started["workflowId"], saved)

    async with replayer.workflow_replay_iterator(histories()) as results:
        async for result in results:
            if result.replay_failure:
                faults.append(str(result.replay_failure))
            recorded = list(recorded_inputs(result.history))
            if len(given) < len(recorded):
                faults.append(f"it took {len(given)} of {len(recorded)} steps")
            for today, (id, then) in zip(given, recorded, strict=False):
                faults.extend(differences(today, then, f"the input of event {id}"))
            found[names[len(found)]] = faults[:3]
            given.clear()
            faults.clear()
    print(json.dumps(found))


if __name__ == "__main__":
    asyncio.run(main([Path(name) for name in sys.argv[1:]]))
