"""`diff`, which tells what changed between two runs."""

from typing import Annotated

import typer
from typer import Argument

from footnoted.cli import terminal
from footnoted.cli.ask import AsJson, OutputFile, OwnWorker, Quiet, RunName
from footnoted.cli.research_options import MaxCost, MaxTokens, Webhook

commands = typer.Typer()


@commands.command()
def diff(
    old: Annotated[str, Argument(metavar="OLD_ID", help="The earlier report or table.")],
    new: Annotated[str, Argument(metavar="NEW_ID", help="The later one.")],
    max_cost: MaxCost = None,
    max_tokens: MaxTokens = None,
    webhook: Webhook = None,
    id: RunName = None,
    as_json: AsJson = False,
    output: OutputFile = None,
    quiet: Quiet = False,
    worker: OwnWorker = None,
) -> None:
    """Tell what changed between two finished reports, or two tables.

    Claims are compared by their facts and quotes, so rewording is no change. It exits with 0
    whether or not anything changed. An id that was used twice names its newest run.
    """
    from footnoted.cli.follow import follow
    from footnoted.cli.output import Output
    from footnoted.client import ResearchClient, Run
    from footnoted.jobs.options import run_id

    destination, name = Output(as_json, output), run_id(id)

    async def begin(client: ResearchClient) -> Run:
        run = await client.diff(
            old, new, id=name, webhook=webhook, max_cost=max_cost, max_tokens=max_tokens
        )
        if not quiet:
            terminal.say(f"Starting {name}: {terminal.one_line(run.job.query, 200)}")
        return run

    follow(begin, destination, quiet=quiet, worker=worker)
