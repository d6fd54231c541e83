"""Runs of the real command, on its embedded server, are killed and resumed."""

import asyncio
import json
import time
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qs, urlsplit

import psutil
import pytest

from footnoted.settings import Settings
from footnoted.temporal.connection import connect
from tests.support.history import executions
from tests.support.processes import keepers, kill, servers, wait_until_nothing_runs
from tests.support.waiting import wait_until

RUN = "tides"
ASK = ("ask", "What does tidal power cost?", "--id", RUN)
GAP = timedelta(seconds=11)
PAID = {"plan", "take_notes", "take_stock", "outline", "write_part", "write_ends"}


@pytest.fixture(autouse=True)
def _in_the_mock_world(world, embedded_home, monkeypatch):
    for name, value in world.env.items():
        monkeypatch.setenv(name, value)


@dataclass
class Crash:
    at: datetime
    calls_before: int


def crash(command, world, home):
    """kill -9 the command, its worker, the server and its keeper."""
    process = psutil.Process(command.pid)
    kill([process, *process.children(recursive=True), *servers(home), *keepers(home)])
    return Crash(datetime.now(UTC), len(world.stats()["log"]))


def run_until_it_hangs(command, hang):
    wait_until(lambda: hang.times == 0 or command.poll() is not None, "the call that hangs")
    assert command.poll() is None, command.communicate()


def finish(command):
    out, err = command.communicate(timeout=180)
    assert command.returncode == 0, err
    return json.loads(out)


def histories():
    async def fetch():
        async with connect(Settings()) as service:
            return await executions(service.client, RUN)

    return asyncio.run(fetch())


def is_reading(request):
    return request.schema == "orient"


def is_writing(request):
    return not request.schema


def assert_complete(report):
    assert report["metadata"]["outcome"] == "complete"
    assert "[1]" in report["result"]
    assert "## Sources" in report["result"]


def assert_nothing_finished_is_redone(crash, activities, log):
    """Gives the names of the activities that had finished."""
    done = [a for a in activities if a.finished and a.finished < crash.at]
    before, after = log[: crash.calls_before], log[crash.calls_before :]

    paid = {a.identity for a in done if a.name in PAID}
    assert paid <= {call["caller"] for call in before}
    assert not paid & {call["caller"] for call in after}

    def queries(searches):
        return {q for a in searches if a.name == "read" for q in a.input["lookup"]["queries"]}

    searches = [call["path"] for call in after if call["kind"] == "search"]
    searched = {parse_qs(urlsplit(path).query)["q"][0] for path in searches}
    assert searched <= queries(a for a in activities if a not in done)
    return {a.name for a in done}


def test_every_process_is_killed_twice_and_nothing_finished_is_redone(
    start, cli, world, embedded_home
):
    world.reply(when=is_reading, times=2)
    hang = world.reply(when=is_reading, hang=True)
    run_until_it_hangs(command := start(*ASK), hang)
    while_reading = crash(command, world, embedded_home)

    step = json.loads(cli("show", RUN, "--json").stdout)["metadata"]["step"]
    assert "No worker is alive" in step
    assert "investigate" in step
    time.sleep(GAP.total_seconds())

    world.reply(when=is_writing)
    hang = world.reply(when=is_writing, hang=True)
    run_until_it_hangs(command := start("resume", RUN), hang)
    while_writing = crash(command, world, embedded_home)

    report = finish(start("resume", RUN, "--json"))
    assert_complete(report)

    workflows, log = histories(), world.stats()["log"]
    activities = [activity for workflow in workflows for activity in workflow.activities]
    assert {"plan", "read"} <= assert_nothing_finished_is_redone(while_reading, activities, log)
    finished = assert_nothing_finished_is_redone(while_writing, activities, log)
    assert {"take_notes", "take_stock", "outline", "write_part"} <= finished
    assert {call["kind"] for call in log[while_writing.calls_before :]} == {"chat"}

    # The gap outlasted each timeout that notices a lost worker. A longer one can change nothing:
    # no other deadline runs between attempts, or over a whole workflow.
    assert all(timedelta(0) < a.heartbeat_timeout < GAP for a in activities)
    assert all(workflow.task_timeout < GAP for workflow in workflows)
    assert not any(each.overall_timeouts for each in workflows + activities)
    wait_until_nothing_runs(embedded_home)


def test_a_call_hangs_and_then_the_worker_is_killed(start, cli, world):
    hang = world.reply(when=is_writing, hang=True)
    run_until_it_hangs(command := start(*ASK, "--strategy", "quick"), hang)
    assert json.loads(cli("show", RUN, "--json").stdout)["metadata"]["step"] == "write"

    children = psutil.Process(command.pid).children()
    kill([child for child in children if "--exit-with-stdin" in child.cmdline()])
    _, err = command.communicate(timeout=60)
    assert command.returncode == 1
    assert "worker" in err
    assert f"footnoted resume {RUN}" in err

    before = world.stats()["log"]
    assert_complete(finish(start("resume", RUN, "--json")))
    [again] = world.stats()["log"][len(before) :]
    assert [again["caller"]] == [call["caller"] for call in before if not call["answered"]]


def test_a_call_that_never_returns_is_given_up_and_made_again(start, world):
    world.reply(when=is_writing, hang=True)
    impatient = {"FOOTNOTED_LLM_TIMEOUT": "3"}
    assert_complete(finish(start(*ASK, "--strategy", "quick", "--json", env=impatient)))
    callers = Counter(request.caller for request in world.requests if is_writing(request))
    assert list(callers.values()) == [2]


def test_a_run_goes_on_unaided_when_only_the_server_is_killed(start, world, embedded_home):
    world.options(ttft=0.5)
    command = start(*ASK, "--strategy", "quick", "--json")
    wait_until(lambda: any(map(is_reading, world.requests)), "the run to be under way")
    [server] = servers(embedded_home)
    kill([server])
    killed = Crash(datetime.now(UTC), len(world.stats()["log"]))

    assert_complete(finish(command))
    activities = [activity for workflow in histories() for activity in workflow.activities]
    assert "plan" in assert_nothing_finished_is_redone(killed, activities, world.stats()["log"])
