"""`list`, `show`, `cancel`, `delete` and `export`."""

import shlex
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from footnoted.cli import terminal
from footnoted.cli.ask import AsJson, OutputFile, RunId
from footnoted.cli.terminal import SERVICE_SECONDS, T
from footnoted.errors import Conflict, FootnotedError, UsageError

if TYPE_CHECKING:
    from footnoted.client import ResearchClient
    from footnoted.models.event import Event
    from footnoted.models.report import Report

commands = typer.Typer()

WithDependents = Annotated[
    bool,
    Option("--with-dependents", help="Delete the follow-ups, forks, diffs and cache hits too."),
]


def with_client(work: Callable[["ResearchClient"], Awaitable[T]]) -> T:
    from footnoted.client import ResearchClient

    async def connected() -> T:
        async with ResearchClient.connect() as client:
            return await work(client)

    return terminal.run(connected())


@commands.command("list")
def list_runs(
    limit: Annotated[int, Option("-n", "--limit", min=1, max=10**6, help="How many.")] = 20,
    status: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="Only queued, running, paused, completed, failed, cancelled or timeout.",
        ),
    ] = None,
    session: Annotated[str | None, Option(metavar="NAME", help="Only this session's.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print a JSON array.")] = False,
) -> None:
    """List runs, newest first."""
    from footnoted.cli.listing import print_runs
    from footnoted.models.report import Status

    if status and status.upper() not in Status.__members__:
        raise UsageError(f"--status: choose from {', '.join(Status.__members__).lower()}.")
    wanted = Status[status.upper()] if status else None
    with_client(lambda client: print_runs(client, wanted, session, limit, as_json=as_json))


@commands.command()
def show(
    id: RunId,
    as_json: AsJson = False,
    output: OutputFile = None,
    reading: Annotated[
        bool, Option("--reading", help="Print all that each researcher read, and why, instead.")
    ] = False,
) -> None:
    """Print a run's report, or how far the run has come, and what each step cost."""
    from footnoted.cli.listing import print_state, print_usage
    from footnoted.cli.output import Output, exit_status
    from footnoted.cli.researchers import print_all, print_latest, research_events
    from footnoted.models.report import Status

    async def look_up(client: "ResearchClient") -> tuple["Report", list["Event"]]:
        report = await _look_up(client, id)
        has_all = report.status.ended or report.metadata.table
        return report, [] if has_all else await research_events(client, id)

    if reading and output:
        raise UsageError("--reading prints to the screen, and can't be used with -o.")
    if reading:
        print_all(with_client(lambda client: research_events(client, id)), as_json=as_json)
        return
    destination = Output(as_json, output, kind=None)
    report, events = with_client(look_up)
    destination.deliver(report)
    if report.status is not Status.COMPLETED and not as_json:
        print(end="\n" * bool(report.result and not output))
        print_state(report)
        print_latest(events)
    if report.metadata.calls and not as_json:
        terminal.say("")
        print_usage(report.metadata.calls)
    if report.result is None and output:
        raise FootnotedError(f"The run has no report, so {output} was not written.")
    raise typer.Exit(exit_status(report))


@commands.command()
def cancel(id: RunId) -> None:
    """Stop a run for good."""
    with_client(lambda client: client.cancel(id))
    terminal.say(f"Cancelled {id}")


@commands.command()
def delete(id: RunId, with_dependents: WithDependents = False) -> None:
    """Remove a run from the store, the cache and Temporal.

    A run that has not ended is cancelled first. Stored pages and a folder's index go too, unless
    another run uses them.
    """
    from footnoted.cli.removal import print_what_is_left, remove
    from footnoted.client.removal import delete_named

    done = remove(lambda client: delete_named(client.backend, client.owner, id, with_dependents))
    named = sum(id in (run.job.id, run.job.key) for run in done.deleted)
    what = f"the {named} runs named {id}" if named > 1 else id
    if others := [run.job.id for run in done.deleted[named:]]:
        what += f", and with it {', '.join(others)}"
    if done.deleted or not done.faults:
        terminal.say(f"Deleted {terminal.one_line(what)}{' from the store' * bool(done.faults)}")
    print_what_is_left(done, f"To finish it: footnoted delete {shlex.quote(id)}")


@commands.command("delete-index")
def delete_index(
    folders: Annotated[list[Path] | None, typer.Argument(metavar="FOLDER...")] = None,
    everything: Annotated[bool, Option("--all", help="Delete the index of every folder.")] = False,
) -> None:
    """Delete each index that holds the text of a file in these folders.

    The files are not touched, and the next run that searches them indexes them again.
    """
    if everything == bool(folders):
        raise UsageError("Name a folder, or else give --all.")
    from footnoted.settings import Settings
    from footnoted.sources.folders.index_files import delete_indexes

    number = delete_indexes(Settings.load().home, folders)
    terminal.say(f"Deleted {number} {'index' if number == 1 else 'indexes'}.")


async def _look_up(client: "ResearchClient", id: str) -> "Report":
    """Return the run's report, after asking Temporal about an unfinished run on a shared queue.

    Only Temporal knows whether such a run has a worker.
    """
    import asyncio

    from footnoted.client.queues import is_private

    run = await client.get(id)
    report = await run.report_so_far()
    if report.status.ended or is_private(run.task_queue):
        return report
    try:
        async with asyncio.timeout(SERVICE_SECONDS):
            await client.backend.temporal()
            return await run.report_so_far()
    except UsageError as error:
        terminal.say(f"Warning: this is the run as last stored. {error}")
        return report
    except (FootnotedError, TimeoutError):
        terminal.say("Warning: Temporal does not answer, so this is the run as last stored.")
        return report


@commands.command()
def export(
    id: RunId,
    output: Annotated[
        list[Path],
        typer.Option(
            "-o",
            "--output",
            metavar="FILE",
            help=".md, .html, .docx, .json, .bib or .ris; a table also .csv or .xlsx. Repeatable.",
        ),
    ],
) -> None:
    """Save a run's report, in the format that the file's extension names.

    The HTML is one file in which a click on a claim opens its source; print it for a PDF. BibTeX
    and RIS hold the sources. A table that is unfinished is saved with the rows that it has.
    """
    from footnoted.cli.output import Output

    async def look_up(client: "ResearchClient") -> "Report":
        run = await client.get(id)
        for destination in destinations:
            destination.expect(run.job.kind)
        return await run.report_so_far()

    destinations = [Output(False, file, kind=None) for file in output]
    report = with_client(look_up)
    if report.result is None:
        state = report.status.name.lower()
        raise Conflict(f"The run {id} has no report to export: it is {state}.")
    for destination in destinations:
        destination.deliver(report)
