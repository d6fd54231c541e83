"""The real command and its worker, when the store, the machine or the settings let them down."""

import json
import os
import time
import uuid
from pathlib import Path

import psutil
import pytest

from tests.support.processes import kill, unable_to_write
from tests.support.research import TIDAL, angle, plan_of, step_is
from tests.support.services import free_port, running_postgres
from tests.support.waiting import wait_until

TEXT = "Tidal power cost 178 euros per megawatt-hour in 2023 [p1]. " * 3


@pytest.fixture(autouse=True)
def _in_the_mock_world(world, temporal, monkeypatch):
    for name, value in (world.env | {"FOOTNOTED_FAULT_PATIENCE": "600"}).items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def id():
    return f"tides-{uuid.uuid4().hex[:8]}"


@pytest.fixture
def ask(id):
    return ("ask", TIDAL, "--strategy=quick", f"--id={id}", "--json", "--worker")


def worker_of(command):
    children = psutil.Process(command.pid).children()
    return next(child for child in children if "--exit-with-stdin" in child.cmdline())


def until_it_writes(world):
    """The writer's reply then takes about two more seconds."""
    world.options(ttft=2)
    reply = world.reply(TEXT, when=step_is("write"))
    wait_until(lambda: reply.times == 0, "the writer's call")
    world.options(ttft=0)


def until_all_is_answered(world):
    wait_until(lambda: all(call["answered"] for call in world.stats()["log"]), "the reply")


def report_of(command):
    out, err = command.communicate(timeout=180)
    assert command.returncode == 0, err
    assert "Traceback" not in err
    return json.loads(out)


def assert_paid_once(report, world):
    assert report["metadata"]["outcome"] == "complete"
    assert report["metadata"]["lost_calls"] == []
    assert report["usage"]["total_tokens"] == world.stats()["tokens"].total()


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_FSIZE"), reason="needs Linux's prlimit")
def test_a_reply_is_held_until_the_disk_takes_it(world, start, ask):
    command = start(*ask)
    until_it_writes(world)
    with unable_to_write(worker_of(command)):
        until_all_is_answered(world)
        time.sleep(4)
    assert_paid_once(report_of(command), world)


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_FSIZE"), reason="needs Linux's prlimit")
def test_a_store_that_stays_away_pauses_the_run_and_the_reply_is_still_held(
    world, start, cli, ask, id, monkeypatch
):
    monkeypatch.setenv("FOOTNOTED_FAULT_PATIENCE", "1")
    monkeypatch.setenv("FOOTNOTED_TASK_QUEUE", id)
    worker = start("worker")
    command = start(*ask[:-1], "--no-worker")
    until_it_writes(world)
    with unable_to_write(psutil.Process(worker.pid)):
        until_all_is_answered(world)
        time.sleep(5)
    _, err = command.communicate(timeout=180)
    assert (command.returncode, "paused" in err, "free space" in err) == (1, True, True), err

    assert_paid_once(report_of(start("resume", id, "--json")), world)


@pytest.mark.full
def test_a_run_and_its_command_wait_for_postgresql(world, start, ask):
    with running_postgres() as postgres:
        command = start(*ask, env={"FOOTNOTED_DATABASE_URL": postgres.url})
        until_it_writes(world)
        with postgres.stopped():
            until_all_is_answered(world)
            time.sleep(4)
        out, err = command.communicate(timeout=180)
    assert "Waiting for the store" in err
    assert_paid_once(json.loads(out), world)


def test_a_worker_that_slept_through_its_heartbeats_pays_once(world, start, cli, ask):
    command = start(*ask)
    until_it_writes(world)
    (worker := worker_of(command)).suspend()
    time.sleep(14)
    worker.resume()
    report = report_of(command)

    assert_paid_once(report, world)
    steps = json.loads(cli("replay", report["task_id"], "--json").stdout)
    assert '"attempts": 2' in json.dumps(steps)


def test_a_call_that_a_crash_cut_off_is_reported(world, start, ask, id, monkeypatch):
    monkeypatch.setenv("FOOTNOTED_CACHE_SECONDS", "600")
    command = start(*ask)
    until_it_writes(world)
    kill([worker_of(command), psutil.Process(command.pid)])
    report = report_of(start("resume", id, "--json"))

    [lost] = report["metadata"]["lost_calls"]
    assert (lost["step"], lost["input_tokens"] > 100) == ("write", True)
    assert any("cut off or made twice: 1 (write)" in w for w in report["metadata"]["warnings"])

    hit = report_of(start(*ask))["metadata"]
    assert (hit["cached_from"], hit["lost_calls"]) == (id, [])
    assert not any("cut off" in warning for warning in hit["warnings"])


def test_a_private_search_never_moves_to_other_engines(world, cli, ask, id, monkeypatch):
    monkeypatch.delenv("FOOTNOTED_SEARCH")
    # Should the run fall back on the public engines, this dead proxy keeps it from reaching them.
    dead = dict.fromkeys(("ALL_PROXY", "DDGS_PROXY"), os.environ["FOOTNOTED_WIKIPEDIA_URL"])
    nowhere = dead | {"FOOTNOTED_SEARXNG_URL": ""}
    world.reply(status=402)
    assert cli(*ask).returncode == 1

    moved = cli("resume", id, env=nowhere)
    assert (moved.returncode, "began with FOOTNOTED_SEARXNG_URL" in moved.stderr) == (1, True)
    assert json.loads(cli("resume", id, "--json").stdout)["metadata"]["outcome"] == "complete"


def test_a_running_worker_reads_a_mended_key_at_resume(world, start, cli, ask, id, monkeypatch):
    monkeypatch.delenv("FOOTNOTED_LLM_API_KEY")
    monkeypatch.setenv("FOOTNOTED_TASK_QUEUE", id)
    Path(".env").write_text("FOOTNOTED_LLM_API_KEY=sk-mistyped\nFOOTNOTED_LLM_MODEL=overruled\n")
    world.reply(
        status=401, when=lambda asked: "mistyped" in asked.headers["authorization"], times=None
    )
    start("serve", f"--port={free_port()}")
    assert "FOOTNOTED_LLM_API_KEY" in cli(*ask[:-1], "--no-worker").stderr

    Path(".env").write_text(
        "FOOTNOTED_LLM_API_KEY=sk-mended\nFOOTNOTED_LLM_MODEL=still-overruled\n"
    )
    done = cli("resume", id, "--json", "--no-worker")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["model_used"] == "mock"
    assert world.requests[-1].headers["authorization"] == "Bearer sk-mended"


def test_a_command_that_stops_at_a_pause_lets_its_other_calls_finish(world, cli, ask, id):
    world.options(ttft=3)
    world.reply(plan_of(angle("Tidal cost"), angle("Wind cost")), when=step_is("plan"))
    world.reply(
        status=402, when=lambda asked: asked.schema == "orient" and len(world.requests) == 3
    )
    assert "no credit" in cli(*ask).stderr

    world.options(ttft=0)
    assert_paid_once(json.loads(cli("resume", id, "--json").stdout), world)
