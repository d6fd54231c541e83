"""Run a worker beside a command.

This does not import Temporal's SDK, so that a command can start its worker first, and the two
processes then do their imports side by side.
"""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import IO

from pydantic import SecretStr

from footnoted import paths
from footnoted.settings import Settings
from footnoted.temporal.embedded.server import detach

WORKER_STOP_SECONDS = 1


class WorkerProcess:
    def __init__(self, process: "subprocess.Popen[bytes]", output: IO[bytes]) -> None:
        self._process = process
        self._output = output
        self.pid = process.pid

    async def died(self) -> str:
        """Wait until the worker ends, and say why it did."""
        status = await self._ended()
        self._output.seek(max(0, self._output.seek(0, os.SEEK_END) - 2000))
        last_output = self._output.read().decode(errors="replace").strip()
        how = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
        return f"The worker {how}.\n{last_output}".strip()

    async def stop(self) -> None:
        assert self._process.stdin is not None
        self._process.stdin.close()
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._ended(), WORKER_STOP_SECONDS)
        finally:
            self._process.kill()
        await self._ended()

    async def _ended(self) -> int:
        while (status := self._process.returncode) is None:  # noqa: ASYNC110 (set by a thread)
            await asyncio.sleep(0.02)
        return status


@asynccontextmanager
async def worker_process(
    settings: Settings, task_queue: str, *, show_log: bool = False
) -> AsyncIterator[WorkerProcess]:
    """Run a worker with these settings. It watches a pipe from this process, and exits with it."""
    script = str(paths.APP / "worker.py")
    command = [sys.executable, script, f"--task-queue={task_queue}", "--exit-with-stdin"]
    with tempfile.TemporaryFile() as output:
        process = detach(
            command,
            env={**os.environ, **_as_variables(settings)},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=None if show_log else output,
        )
        worker = WorkerProcess(process, output)
        try:
            yield worker
        finally:
            await worker.stop()


def _as_variables(settings: Settings) -> dict[str, str]:
    """Return every setting as a variable, even if unset, so that nothing else can fill it in.

    Otherwise the worker would take it from the inherited environment or from `.env`.
    """
    none = str(Settings.model_config["env_parse_none_str"])
    return {
        f"FOOTNOTED_{name.upper()}": none if value is None else _as_text(value)
        for name, value in settings
    }


def _as_text(value: object) -> str:
    match value:
        case SecretStr():
            return value.get_secret_value()
        case dict():
            return json.dumps(value)
        case list():
            return ",".join(map(str, value)) or ","  # an empty variable would count as unset
        case _:
            return str(value)
