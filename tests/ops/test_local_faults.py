"""A fault of the store, the disk or a setting is told in one line, and never as a traceback."""

import os
import resource
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import httpx
import pytest
import typer

from footnoted.cli import services
from footnoted.models.report import Status
from footnoted.settings import Settings
from footnoted.store import Store
from tests.support.gateway import running_gateway
from tests.support.research import job_for


@pytest.fixture
def store_file():
    with Store.open(Settings()) as store:
        store.runs.create(job := job_for(), "q")
        store.runs.end(job.key, Status.CANCELLED, "Enough.")
    return Settings().home / "store.db"


def change(store_file, statement):
    with closing(sqlite3.connect(store_file)) as db:
        db.executescript(statement)


def told(done):
    assert done.returncode in (1, 2)
    (line,) = done.stderr.splitlines()
    assert line.startswith("Error: ")
    return line


@pytest.mark.parametrize("command", ["list", "delete task-1", "prune --older-than=0"])
def test_a_store_with_damaged_pages(cli, store_file, command):
    with closing(sqlite3.connect(store_file)) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'runs'").fetchone()
    with store_file.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"x" * 4096)
    assert "malformed. Restore it" in told(cli(*command.split()))


def test_a_store_with_a_damaged_row(cli, store_file):
    change(store_file, "UPDATE runs SET report = substr(report, 9)")
    assert "a row is damaged" in told(cli("show", "task-1"))


def test_a_disk_that_takes_no_more(cli, store_file):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    done = cli("profile", "set", "--style=brief", preexec_fn=limit)
    assert "Check that its disk has free space" in told(done)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_output_to_a_full_disk(store_file):
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "footnoted", "list"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert "No space left on device" in told(done)


def test_a_file_in_the_place_of_a_folder(cli, store_file, temporal):
    (store_file.parent / "indexes" / "a-v3.sqlite").mkdir(parents=True)
    assert "a-v3.sqlite: " in told(cli("delete-index", "--all"))


def test_a_wrong_option_in_the_address_of_redis(cli, dead_url):
    pytest.importorskip("redis")
    url = f"{dead_url.replace('http', 'redis')}/0?colour=red"
    assert "FOOTNOTED_REDIS_URL" in told(cli("list", env={"FOOTNOTED_REDIS_URL": url}))


def test_the_gateway_answers_503_and_logs_where_the_store_is(store_file, temporal):
    with running_gateway(os.environ) as gateway, gateway.api() as api:
        change(store_file, "ALTER TABLE runs RENAME TO gone")
        answers = [api.get("/tasks"), api.delete("/tasks/task-1"), api.get("/profile/history")]
        for answer in [*answers, httpx.get(f"{gateway.url}/metrics")]:
            assert (answer.status_code, answer.headers["Retry-After"]) == (503, "10")
            assert answer.json() == {"error": "The store does not answer."}
        assert httpx.get(f"{gateway.url}/readiness").json()["checks"]["store"] == "down"
        assert str(store_file) in gateway.log()
        assert "Traceback" not in gateway.log()


def test_on_windows_the_worker_is_waited_for(monkeypatch):
    monkeypatch.setenv("FOOTNOTED_DATABASE_URL", "nonsense")  # so the worker ends at once
    monkeypatch.delattr(os, "execv")
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(typer.Exit) as ended:
        services.worker()
    assert ended.value.exit_code == 1
