"""Follow a run to its end, and hand over what it gave."""

from collections.abc import Awaitable, Callable

import typer

from footnoted.cli import terminal
from footnoted.cli.output import Output, exit_status
from footnoted.cli.plan_review import review_plan
from footnoted.cli.progress import display
from footnoted.client import ResearchClient, Run
from footnoted.errors import RunFailed, RunPaused


def follow(
    begin: Callable[[ResearchClient], Awaitable[Run]],
    output: Output,
    *,
    quiet: bool,
    worker: bool | None,
) -> None:
    parting = "Stopped."

    async def work() -> int:
        nonlocal parting
        async with ResearchClient.connect(worker=worker) as client:
            run = await begin(client)
            parting = _parting(run, ours=client.backend.worker_on(run.task_queue) is not None)
            if run.job.review_plan:
                await review_plan(run)
            await _watch(run, quiet=quiet)
            try:
                report = await run.result()
            except (RunFailed, RunPaused):
                output.deliver(await run.report())
                raise
            output.deliver(report)
            parting = f"To see the report again: footnoted show {run.id}"
            return exit_status(report)

    try:
        status = terminal.run(work())
    except KeyboardInterrupt:
        terminal.say(f"\n{parting}")
        status = terminal.INTERRUPTED
    raise typer.Exit(status)


async def _watch(run: Run, *, quiet: bool) -> None:
    told = set()
    with display(quiet=quiet) as show:
        async for event in run.events():
            show(event)
            told.add(event.message)
    metadata = (await run.report()).metadata
    if (files := metadata.files) and not quiet:
        terminal.say("Files: " + ", ".join(f"{count:,} {kind}" for kind, count in files))
    for warning in metadata.warnings:
        if warning not in told:
            terminal.say(f"Warning: {terminal.one_line(warning)}")


def _parting(run: Run, *, ours: bool) -> str:
    """What Ctrl-C leaves behind."""
    if ours:
        return f"Stopped. The work so far is kept. Go on with: footnoted resume {run.id}"
    return (
        f"The run goes on, and may spend, on the workers of the task queue {run.task_queue}.\n"
        f"Follow it with: footnoted resume {run.id}\n"
        f"Stop it with:   footnoted cancel {run.id}"
    )
