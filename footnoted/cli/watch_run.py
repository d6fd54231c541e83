"""Follow a watch's check, and the research that it starts, to what it has to tell."""

from collections.abc import AsyncIterator
from contextlib import suppress

import typer

from footnoted.cli import terminal
from footnoted.cli.follow import display, show_progress
from footnoted.cli.output import Output
from footnoted.client import ResearchClient, Run
from footnoted.errors import NotFound, RunFailed, RunPaused
from footnoted.models.event import Event, EventType


def follow_check(
    id: str, output: Output, *, as_json: bool, quiet: bool, worker: bool | None
) -> None:
    async def work() -> None:
        async with ResearchClient.connect(worker=worker) as client:
            run = await client.watches.run(id)
            if run.repeated and not quiet:
                terminal.say(f"Going on with the check {run.id}, which has not ended")
            await _show_check(client, run, quiet=quiet)
            try:
                report = await run.result()
            except (RunFailed, RunPaused):
                output.deliver(await run.report())
                raise
            check = report.metadata.check
            if check and check.report and check.outcome == "first" and not as_json:
                report = await (await client.get(check.report)).report()
            output.deliver(report)
            if check and check.outcome != "unchanged" and not quiet:
                terminal.say(f"The watch's report: footnoted show {check.report}")

    try:
        terminal.run(work())
    except KeyboardInterrupt:
        terminal.say(f"\nStopped. The work so far is kept. Go on with: footnoted watch run {id}")
        raise typer.Exit(terminal.INTERRUPTED) from None


async def _show_check(client: ResearchClient, run: Run, *, quiet: bool) -> None:
    events, told = run.events(), set[str]()
    while research := await _show_until_research(events, told, quiet=quiet):
        with suppress(NotFound):  # The check tells what became of research that was deleted.
            await show_progress(await client.get(research), quiet=quiet)
    for warning in (await run.report()).metadata.warnings:
        if warning not in told:
            terminal.say(f"Warning: {terminal.one_line(warning)}")


async def _show_until_research(
    events: AsyncIterator[Event], told: set[str], *, quiet: bool
) -> str | None:
    with display(quiet=quiet) as show:
        async for event in events:
            if "research" in event.payload:
                return str(event.payload["research"])
            if event.type is not EventType.TOOL_OBSERVATION:  # There is one for every search.
                show(event)
            told.add(event.message)
    return None
