"""`export`: a report as a file."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from footnoted.cli.ask import RunId
from footnoted.cli.runs import with_client
from footnoted.errors import Conflict

if TYPE_CHECKING:
    from footnoted.client import ResearchClient
    from footnoted.models.report import Report

commands = typer.Typer()


@commands.command()
def export(
    id: RunId,
    output: Annotated[
        list[Path],
        typer.Option(
            "-o",
            "--output",
            metavar="FILE",
            help=".md, .html, .docx, .json, .bib or .ris. Repeatable.",
        ),
    ],
) -> None:
    """Save a run's report, in the format that the file's extension names.

    The HTML is one file in which a click on a claim opens its source; print it for a PDF. BibTeX
    and RIS hold the sources.
    """
    from footnoted.cli.output import Output

    async def look_up(client: "ResearchClient") -> "Report":
        return await (await client.get(id)).report()

    destinations = [Output(False, file) for file in output]
    report = with_client(look_up)
    if report.result is None:
        state = report.status.name.lower()
        raise Conflict(f"The run {id} has no report to export: it is {state}.")
    for destination in destinations:
        destination.deliver(report)
