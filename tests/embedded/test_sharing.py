"""Commands, as real processes, share one server and survive each other's deaths."""

import os
import signal
import subprocess
import sys
from itertools import combinations

import psutil
import pytest

from tests.support.processes import keepers, kill, servers, wait_until_nothing_runs
from tests.support.waiting import wait_until

# For each line that it reads, it starts a workflow of that name or says that one exists.
COMMAND = """
import asyncio, sys
from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.service import RPCError
from footnoted.temporal.connection import connect
from footnoted.settings import Settings

async def start(client, name):
    for _ in range(100):
        try:
            await client.start_workflow("Waiting", id=name, task_queue="nobody")
            return "started"
        except WorkflowAlreadyStartedError:
            return "exists"
        except RPCError:
            await asyncio.sleep(0.2)

async def main():
    async with connect(Settings()) as service:
        print(service.address, flush=True)
        while name := (await asyncio.to_thread(sys.stdin.readline)).strip():
            print(await start(service.client, name), flush=True)

asyncio.run(main())
"""


class Command(subprocess.Popen):
    def __init__(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        super().__init__(
            [sys.executable, "-c", COMMAND], text=True, start_new_session=True, **pipes
        )

    def read(self):
        return self.stdout.readline().strip()

    def start(self, name):
        print(name, file=self.stdin, flush=True)
        return self.read()

    def end(self):
        self.communicate(timeout=60)
        return self.returncode


@pytest.fixture
def command(embedded_home):
    started = []

    def start():
        started.append(Command())
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.mark.skipif(os.name == "nt", reason="signals a process group")
def test_commands_share_a_server_until_the_last_one_is_gone(embedded_home, command):
    first, second, third = command(), command(), command()
    assert first.read() == second.read() == third.read() != ""
    [server] = servers(embedded_home)
    assert first.start("run") == "started"

    [starter] = [c for c in (first, second, third) if c.pid == server.ppid()]
    leaver, survivor = (c for c in (first, second, third) if c is not starter)
    os.killpg(starter.pid, signal.SIGINT)  # as a terminal does for Ctrl-C
    starter.end()
    assert leaver.end() == 0
    assert survivor.start("run") == "exists"
    assert servers(embedded_home) == [server]

    survivor.kill()
    wait_until_nothing_runs(embedded_home)


def test_any_set_of_processes_can_be_killed(embedded_home, command):
    current = command()
    assert current.read()
    roles = ("command", "server", "keeper")
    for victims in (c for size in (1, 2, 3) for c in combinations(roles, size)):
        name = "+".join(victims)
        assert current.start(name) == "started"
        wait_until(lambda: len(keepers(embedded_home)) == 1, "one keeper")
        processes = {
            "command": [psutil.Process(current.pid)],
            "server": servers(embedded_home),
            "keeper": keepers(embedded_home),
        }
        kill([process for role in victims for process in processes[role]])

        if "command" in victims:
            current = command()
            assert current.read()
        assert current.start(name) == "exists", name
        assert len(servers(embedded_home)) == 1, name

    wait_until(lambda: len(keepers(embedded_home)) == 1, "one keeper")
    kill(keepers(embedded_home))
    assert current.end() == 0
    wait_until_nothing_runs(embedded_home)
