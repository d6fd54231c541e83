"""A run does not depend on a connection or a gateway, and its stream always comes to an end."""

import asyncio
import json
import os
import signal
import subprocess
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from itertools import islice

import httpx
import pytest

from footnoted import ResearchClient, Status
from footnoted.gateway.frames import frame
from footnoted.gateway.server import sweep
from footnoted.models.event import Event, EventType
from tests.support.gateway import finished, frames, held, running_gateway, submit
from tests.support.research import TIDAL


def numbers(events):
    return [int(event["id"]) for event in events]


def test_a_run_goes_on_with_no_reader_who_then_resumes_with_no_gap(api):
    task = submit(api)
    first = list(islice(frames(api, task), 5))
    report = finished(api, task)
    whole = first + list(frames(api, task, after=first[-1]["id"]))
    assert numbers(whole) == list(range(1, len(whole) + 1))
    written = [e["data"]["delta"] for e in whole if e["event"] == "thread.message.delta"]
    assert "178 euros" in "".join(written)
    assert whole[-3]["data"]["response"] == report["result"]
    calls = [e["data"]["payload"]["call"] for e in whole if e["event"] == "DATA_PROCESSING"]
    assert sum(call["input_tokens"] for call in calls) == report["usage"]["input_tokens"]


def test_a_stream_breaks_at_a_shutdown_and_resumes_at_the_next_gateway(worker, api):
    task = held(api)
    with running_gateway(os.environ) as old, old.api() as reader:
        stream, seen = frames(reader, task), []
        while not seen or seen[-1]["event"] != "RESEARCH_PLAN_READY":
            seen.append(next(stream))
        old.process.send_signal(signal.SIGTERM)
        # A clean close would tell the SDK that the run is over.
        with pytest.raises(httpx.TransportError):
            seen.extend(stream)
        assert (old.process.wait(60), old.log()) == (0, "")
    assert api.post(f"/tasks/{task}/review", json={"action": "approve"}).is_success
    seen += frames(api, task, after=seen[-1]["id"])
    assert numbers(seen) == list(range(1, len(seen) + 1))
    assert [event["event"] for event in seen[-2:]] == ["WORKFLOW_COMPLETED", "done"]


def test_many_readers_of_one_run_all_get_every_event(api):
    task = held(api)
    streams = [frames(api, task) for _ in range(40)]
    firsts = [next(stream) for stream in streams]
    api.post(f"/tasks/{task}/review", json={"action": "approve"})
    with ThreadPoolExecutor(len(streams)) as threads:
        read = list(threads.map(list, streams))
    whole = list(frames(api, task))
    assert all([first, *rest] == whole for first, rest in zip(firsts, read, strict=True))


def test_a_run_that_is_terminated_in_temporal_ends_its_stream(api, temporal_program):
    task = held(api)
    stream = frames(api, task)
    next(stream)
    command = [temporal_program, "workflow", "terminate", "-w", task, "--reason", "Enough"]
    subprocess.run(command, check=True, capture_output=True)
    *_, error, done = stream
    assert (error["event"], done["data"]) == ("error", "[DONE]")
    assert "Terminated in Temporal: Enough" in error["data"]["message"]
    assert api.get(f"/tasks/{task}").json()["status"] == "TASK_STATUS_FAILED"


async def test_a_terminated_run_that_nobody_reads_is_ended_too(temporal_client):
    async with ResearchClient.connect() as client:
        run = await client.submit(TIDAL)
        await temporal_client.get_workflow_handle(run.id).terminate()
        sweeping = asyncio.create_task(sweep(client.backend, 0.05))
        head = await client.backend.changes.after(run.job.key, (Status.QUEUED, 0))
        sweeping.cancel()
        assert head[0] is Status.FAILED


def test_a_run_that_is_deleted_ends_its_stream(api):
    task = held(api)
    stream = frames(api, task)
    next(stream)
    assert api.delete(f"/tasks/{task}").status_code == 204
    assert list(stream)[-1]["data"] == "[DONE]"
    assert api.get(f"/tasks/{task}").json() == {"error": "Task not found"}


def test_a_run_from_temporals_cli_appears_like_any_other(api, worker, temporal_program):
    task = f"typed-{uuid.uuid4().hex}"
    request = json.dumps({"query": TIDAL, "research_strategy": "quick"})
    target = ["--type", "ResearchWorkflow", "--task-queue", worker.task_queue, "-w", task]
    command = [temporal_program, "workflow", "execute", *target, "--input", request]
    subprocess.run(command, check=True, capture_output=True)
    assert "178 euros" in finished(api, task)["result"]
    assert api.get("/tasks?limit=1").json()["tasks"][0]["task_id"] == task
    assert api.get(f"/tasks/{task}/timeline").json()["events"]


def test_no_text_can_end_a_frame_early():
    text = "a\n\nid: 9\rb\u2028c\u2029d\x85e\x1cf"
    event = Event(
        workflow_id="a", seq=1, timestamp=datetime.now(UTC), type=EventType.WARNING, message=text
    )
    id, name, data, blank = frame(event).encode().decode().splitlines()
    assert (id, name, blank) == ("id: 1", "event: WARNING", "")
    assert json.loads(data.removeprefix("data: "))["message"] == text
