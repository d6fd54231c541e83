"""A gateway in a process of its own, and reading its streams."""

import json
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO

import httpx

from tests.support.research import TIDAL
from tests.support.waiting import wait_until


@dataclass
class Gateway:
    url: str
    process: subprocess.Popen
    output: IO[str]

    def api(self, key=None):
        headers = {"X-API-Key": key} if key else {}
        return httpx.Client(base_url=f"{self.url}/api/v1", headers=headers, timeout=90)

    def log(self):
        self.output.seek(0)
        return self.output.read()


@contextmanager
def running_gateway(env, port=0):
    command = [sys.executable, "-m", "footnoted", "gateway", f"--port={port}"]
    with (
        tempfile.TemporaryFile("a+") as log,
        subprocess.Popen(
            command, env=env, stdout=subprocess.PIPE, stderr=log, text=True
        ) as process,
    ):
        try:
            gateway = Gateway(
                process.stdout.readline().removeprefix("Gateway").strip(), process, log
            )
            assert gateway.url, gateway.log()
            yield gateway
        finally:
            process.kill()


def submit(api, query=TIDAL, **fields):
    response = api.post("/tasks", json={"query": query, "research_strategy": "quick", **fields})
    assert response.status_code == 200, response.text
    return response.json()["task_id"]


def held(api, **fields):
    """A task that waits for its plan's approval, and so can't end under a test's feet."""
    task = submit(api, review_plan=True, **fields)
    wait_until(lambda: api.get(f"/tasks/{task}/review").is_success, "the plan")
    return task


def finished(api, task):
    assert list(frames(api, task))[-1]["event"] == "done"
    return api.get(f"/tasks/{task}").json()


def frames(api, task, after=None):
    """Each server-sent event as its fields, with the data parsed."""
    headers = {"Last-Event-ID": after} if after else {}
    with api.stream("GET", f"/stream/sse?workflow_id={task}", headers=headers) as response:
        assert response.status_code == 200
        fields = {}
        for line in response.iter_lines():
            name, _, value = line.partition(": ")
            if name:
                fields[name] = json.loads(value) if value.startswith("{") else value
            elif not line and fields:
                yield fields
                fields = {}
