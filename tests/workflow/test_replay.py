"""Saved histories replay against today's code, with no network, store or config file."""

import subprocess
import sys
from pathlib import Path

from footnoted.paths import APP

HISTORIES = Path(__file__).parent / "histories"
REPLAY = """
import asyncio, pathlib, sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "sqlite3.connect") or (
        event == "open" and pathlib.Path(str(arguments[0])).parent.name == "config"
    ):
        raise SystemExit(f"replay used {event}: {arguments}")

from temporalio.client import WorkflowHistory
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.worker import Replayer
sys.addaudithook(refuse)
from workflows.sandbox import WORKFLOWS, runner

async def main():
    replayer = Replayer(
        workflows=WORKFLOWS, workflow_runner=runner(), data_converter=pydantic_data_converter
    )
    for path in map(pathlib.Path, sys.argv[1:]):
        name = path.stem.replace(".", "/")
        await replayer.replay_workflow(WorkflowHistory.from_json(name, path.read_text()))
        print(path.name)

asyncio.run(main())
"""


def test_saved_histories_replay():
    saved = sorted(HISTORIES.glob("*.json"))
    command = [sys.executable, "-c", REPLAY, *saved]
    done = subprocess.run(command, cwd=APP, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    assert done.stdout.split() == [path.name for path in saved]
    assert "quick.json" in done.stdout.split()
