"""`serve`, `gateway`, `worker` and `mcp`, which keep running, and `prune`."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING, Annotated

import typer

from footnoted.cli import terminal
from footnoted.cli.runs import WithDependents
from footnoted.errors import FootnotedError, UsageError

if TYPE_CHECKING:
    from footnoted.temporal.connection import TemporalService

commands = typer.Typer()

_EXAMPLE = {"query": "What is quantum error correction?", "research_strategy": "quick"}


Host = Annotated[
    str, typer.Option(metavar="ADDRESS", help="Beyond loopback it needs FOOTNOTED_API_KEYS.")
]
Port = Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")]


@commands.command()
def serve(host: Host = "127.0.0.1", port: Port = 8080) -> None:
    """Run Temporal with its UI, a worker and the gateway, until Ctrl-C.

    Research can then be started over HTTP, or from Temporal's own CLI and UI with plain JSON.
    """
    with suppress(KeyboardInterrupt):
        terminal.run(_serve(host, port))


@commands.command()
def gateway(host: Host = "127.0.0.1", port: Port = 8080) -> None:
    """Run one HTTP gateway, with no worker, until Ctrl-C."""
    with suppress(KeyboardInterrupt):
        terminal.run(_gateway(host, port))


@commands.command()
def worker(
    task_queue: Annotated[
        str | None, typer.Option(metavar="NAME", help="By default FOOTNOTED_TASK_QUEUE.")
    ] = None,
    alive_file: Annotated[
        str | None, typer.Option(metavar="PATH", help="Touched every 5 s, for a health check.")
    ] = None,
) -> None:
    """Run one worker. On Ctrl-C or SIGTERM it finishes the steps that it has begun."""
    from footnoted.paths import APP

    given = {"task-queue": task_queue, "alive-file": alive_file}
    chosen = [f"--{name}={value}" for name, value in given.items() if value]
    command = [sys.executable, str(APP / "worker.py"), *chosen]
    if sys.platform == "win32":
        # There `execv` returns to the shell at once. Ctrl-C reaches the worker through the console
        # that they share, so this process only waits.
        signal.signal(signal.SIGINT, lambda *_: None)
        raise typer.Exit(subprocess.call(command))
    # The worker replaces this process, so that a supervisor's signals reach the worker.
    os.execv(sys.executable, command)


@commands.command()
def prune(
    older_than: Annotated[int, typer.Option(min=0, max=36_500, metavar="DAYS")],
    with_dependents: WithDependents = False,
) -> None:
    """Delete every owner's runs that ended more than DAYS ago, and give the disk space back.

    Each is removed as by `delete`. Any deletion that was left unfinished is finished too.
    """
    from datetime import timedelta

    from footnoted.cli.removal import print_what_is_left, remove
    from footnoted.client import removal

    age = timedelta(days=older_than)
    done = remove(
        lambda client: removal.prune(client.backend, age, with_dependents=with_dependents),
        thorough=True,
    )
    terminal.say(f"Deleted {terminal.counted(len(done.deleted), 'run')}.")
    print_what_is_left(done, "The next `footnoted prune` finishes it.")


async def _gateway(host: str, port: int) -> None:
    from footnoted.client.backend import ClientBackend
    from footnoted.gateway.server import Gateway
    from footnoted.settings import Settings
    from footnoted.telemetry import logs

    settings = Settings.load()
    logs.set_up(settings)
    http = Gateway(settings, host, port)
    async with ClientBackend.open(settings, worker=False) as backend:
        await backend.temporal()
        print(f"Gateway      {http.url}", flush=True)
        await http.serve(backend)


async def _serve(host: str, port: int) -> None:
    import asyncio

    from footnoted.client.backend import ClientBackend
    from footnoted.gateway.server import Gateway
    from footnoted.settings import Settings
    from footnoted.telemetry import logs
    from footnoted.temporal.embedded.program import find_program

    settings = Settings.load()
    logs.set_up(settings)
    http = Gateway(settings, host, port)
    async with ClientBackend.open(settings, worker=False, ui=True) as backend:
        # Connect before the worker starts. If the worker started the embedded server, the server
        # would not get its usual ports.
        temporal = await backend.temporal()
        worker_died = await backend.serve(settings.task_queue, show_log=True)
        # The program that was downloaded for the embedded server is not on PATH.
        downloaded = temporal.service.embedded and not shutil.which("temporal")
        program = str(await find_program()) if downloaded else "temporal"
        print(f"Gateway      {http.url}")
        print(_directions(temporal.service, settings.task_queue, program), flush=True)
        serving = asyncio.create_task(http.serve(backend))
        await asyncio.wait([serving, worker_died], return_when=asyncio.FIRST_COMPLETED)
        if worker_died.done():
            raise FootnotedError(worker_died.result())
        await serving


def _directions(service: "TemporalService", queue: str, program: str) -> str:
    namespace = service.client.namespace
    target = ["--address", service.address]
    if namespace != "default":
        target += ["--namespace", namespace]
    lines = [
        f"Temporal     {service.address}",
        *([f"Temporal UI  {service.ui_url}"] if service.ui_url else []),
        f"Task queue   {queue}",
        "",
        "Start research with Temporal's CLI:",
        f"  {shlex.join([program, 'workflow', 'execute', *target])} \\",
        f"    --type ResearchWorkflow --task-queue {shlex.quote(queue)} \\",
        f"    --input {shlex.quote(json.dumps(_EXAMPLE))}",
        "",
        "Ctrl-C stops it all. Unfinished runs go on at the next start.",
    ]
    return "\n".join(lines)


@commands.command()
def mcp() -> None:
    """Serve an assistant over MCP, on stdin and stdout."""
    if not find_spec("mcp"):
        raise UsageError('This needs the `mcp` extra. In a checkout: pip install ".[mcp]"')
    from footnoted.gateway.mcp import serve

    with suppress(KeyboardInterrupt):
        terminal.run(serve())
