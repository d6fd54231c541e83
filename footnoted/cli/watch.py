"""`watch`: questions that are asked again on a schedule."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer
from typer import Option

from footnoted.cli import terminal
from footnoted.cli.ask import OutputFile, OwnWorker, Quiet
from footnoted.cli.research_options import with_research_options
from footnoted.cli.runs import with_client

if TYPE_CHECKING:
    from footnoted.client.watches import OwnerWatches
    from footnoted.models.watch import Check, Watch

T = TypeVar("T")

commands = typer.Typer()
watch = typer.Typer(
    help="Ask a question again on a schedule, and be told what changed.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
commands.add_typer(watch, name="watch")

WatchId = Annotated[str, typer.Argument(metavar="ID", help="The watch, as `watch list` names it.")]
AsJson = Annotated[bool, Option("--json", help="Print it as JSON.")]


@watch.command()
@with_research_options(
    hidden=["review_plan", "session", "follows", "selection", "no_cache"],
    help={
        "max_cost": "Spend no more than this on one check.",
        "max_tokens": "Use no more tokens than this in one check.",
        "on_fault": "If a fault lasts: finish (the default), or pause.",
        "webhook": "Send a signed message here when a check finds a change, or fails.",
    },
)
def add(
    *,
    question: Annotated[
        str | None, typer.Argument(metavar="[QUESTION]", help="What to keep up to date.")
    ] = None,
    every: Annotated[
        str, Option(metavar="TIME", help="How often, such as 30m, 12h, 1d or 1w. At least 1m.")
    ] = "1d",
    from_run: Annotated[
        str | None,
        Option("--from", metavar="ID", help="No question: keep this run's report up to date."),
    ] = None,
    options: dict[str, Any],
    id: Annotated[str | None, Option("--id", metavar="ID", help="Name the watch.")] = None,
    as_json: AsJson = False,
    quiet: Annotated[bool, Option("-q", "--quiet", help="Print only the id.")] = False,
) -> None:
    """Add a watch, and print its id. It takes the options of `ask`.

    Its checks run while `footnoted serve` or `footnoted worker` does. One that finds nothing new
    makes no model call.
    """
    from footnoted.cli.watch_listing import print_json

    added = _with(lambda own: own.add(question, every=every, id=id, from_run=from_run, **options))
    if as_json:
        print_json(added)
    else:
        print(added.id)
    for warning in added.warnings:
        terminal.say(f"Warning: {terminal.one_line(warning)}")
    if not quiet:
        terminal.say(
            f"Watching every {added.every}: {terminal.one_line(added.query, 200)}\n"
            "Checks run while `footnoted serve` or `footnoted worker` does, the first at once.\n"
            f"To check now without either: footnoted watch run {added.id}"
        )


@watch.command("list")
def list_watches(as_json: AsJson = False) -> None:
    """List the watches, newest first."""
    from footnoted.cli.watch_listing import print_json, print_watches

    (print_json if as_json else print_watches)(_with(lambda own: own.list()))


@watch.command()
def show(
    id: WatchId,
    limit: Annotated[int, Option(min=1, max=10_000, metavar="N", help="Most changes.")] = 20,
    as_json: AsJson = False,
) -> None:
    """Show a watch and its changes, newest first."""
    from footnoted.cli.watch_listing import print_json, print_watch

    async def look_up(own: "OwnerWatches") -> tuple["Watch", Sequence["Check"]]:
        return await own.get(id), await own.changes(id, limit=limit)

    found, changes = _with(look_up)
    if as_json:
        print_json({"watch": found, "changes": changes})
    else:
        print_watch(found, changes)


@watch.command()
def run(
    id: WatchId,
    as_json: Annotated[bool, Option("--json", help="Print the check's result as JSON.")] = False,
    output: OutputFile = None,
    quiet: Quiet = False,
    worker: OwnWorker = None,
) -> None:
    """Check now, and print the first report or what changed. It exits with 0 either way.

    This works for a paused watch too. A check that was interrupted goes on from where it stopped.
    """
    from footnoted.cli.output import Output

    destination = Output(as_json, output)
    if not quiet:
        terminal.say(f"Checking {terminal.one_line(id)}")

    from footnoted.cli.watch_run import follow_check

    follow_check(id, destination, as_json=as_json, quiet=quiet, worker=worker)


@watch.command()
def pause(id: WatchId, as_json: AsJson = False) -> None:
    """Start no further check until `watch resume`."""
    _tell(_with(lambda own: own.pause(id)), as_json)


@watch.command()
def resume(id: WatchId, as_json: AsJson = False) -> None:
    """Check on schedule again. This also mends a watch that is listed as unscheduled."""
    _tell(_with(lambda own: own.resume(id)), as_json)


@watch.command()
def remove(id: WatchId, as_json: AsJson = False) -> None:
    """Remove a watch, and stop a check that is under way. Its reports are kept."""
    from footnoted.cli.watch_listing import print_json

    _with(lambda own: own.remove(id))
    if as_json:
        print_json({"id": id, "state": "removed"})
    terminal.say(f"Removed {id}. Its reports are kept.")


def _tell(changed: "Watch", as_json: bool) -> None:
    from footnoted.cli.watch_listing import next_check, print_json

    if as_json:
        print_json(changed)
    following = f" Next check: {next_check(changed)}." * (changed.state == "active")
    terminal.say(f"{changed.id} is {changed.state}.{following}")


def _with(work: Callable[["OwnerWatches"], Awaitable[T]]) -> T:
    return with_client(lambda client: work(client.watches))
