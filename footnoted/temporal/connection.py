"""Reach Temporal, embedded or not, and run a worker beside a command."""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import IO, Any

from pydantic import SecretStr
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client
from temporalio.envconfig import ClientConfigProfile
from temporalio.service import RPCError, RPCStatusCode

from footnoted import paths
from footnoted.errors import FootnotedError, UsageError
from footnoted.settings import Settings
from footnoted.settings.env_file import env_file_values
from footnoted.telemetry import tracing
from footnoted.temporal.codec import data_converter
from footnoted.temporal.embedded.attach import NAMESPACE, attach
from footnoted.temporal.embedded.server import HOST, detach
from footnoted.temporal.sdk_runtime import runtime

CONNECT_SECONDS = 15
WORKER_STOP_SECONDS = 1


@dataclass(frozen=True)
class TemporalService:
    client: Client
    address: str
    ui_url: str | None  # known only for the embedded server
    embedded: bool
    # This raises an error once the address no longer leads to the embedded server.
    check: Callable[[], None] = lambda: None


@asynccontextmanager
async def connect(settings: Settings, *, ui: bool = False) -> AsyncIterator[TemporalService]:
    """Connect to the service that the TEMPORAL_ variables name, or else to the embedded server.

    `ui` asks the embedded server for Temporal's usual ports, for a person who will use its UI and
    CLI.
    """
    variables, options = _temporal_variables(), _client_options(settings)
    if address := variables.get("TEMPORAL_ADDRESS"):
        client = await _connect_to_service(variables, options)
        yield TemporalService(client, address, None, embedded=False)
        return
    async with attach(settings.home, usual_ports=ui) as (ports, check):
        address, ui_url = f"{HOST}:{ports.grpc}", f"http://{HOST}:{ports.ui}"
        client = await Client.connect(address, namespace=NAMESPACE, **options)
        yield TemporalService(client, address, ui_url, embedded=True, check=check)


def is_embedded() -> bool:
    return "TEMPORAL_ADDRESS" not in _temporal_variables()


def _temporal_variables() -> dict[str, str]:
    given = {**env_file_values(), **os.environ}
    return {name: value for name, value in given.items() if name.startswith("TEMPORAL_") and value}


async def _connect_to_service(variables: dict[str, str], options: dict[str, Any]) -> Client:
    try:
        profile = ClientConfigProfile.load(override_env_vars=variables)
        config = profile.to_client_connect_config()
    except (OSError, RuntimeError, ValueError) as error:
        raise UsageError(f"The TEMPORAL_ settings can't be used: {error}") from error
    try:
        async with asyncio.timeout(CONNECT_SECONDS):
            client = await Client.connect(**config, **options)
            await _check_namespace(client)
            return client
    except (RuntimeError, TimeoutError, ValueError) as error:
        raise FootnotedError(
            f"Temporal can't be reached at {profile.address}. Start it, or unset TEMPORAL_ADDRESS "
            f"to use the embedded server. ({str(error) or 'No answer.'})"
        ) from error


async def _check_namespace(client: Client) -> None:
    """Raise an error if the namespace is missing. It is never created in someone else's service."""
    try:
        request = DescribeNamespaceRequest(namespace=client.namespace)
        await client.workflow_service.describe_namespace(request)
    # Other errors are ignored, as a role may be allowed to run workflows but not to ask this.
    except RPCError as error:
        if error.status is RPCStatusCode.NOT_FOUND:
            raise UsageError(
                f"Temporal has no namespace {client.namespace}. Check TEMPORAL_NAMESPACE."
            ) from None


def _client_options(settings: Settings) -> dict[str, Any]:
    return {
        "data_converter": data_converter(settings),
        "runtime": runtime(),
        "interceptors": tracing.interceptors(),
    }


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
