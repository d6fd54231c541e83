"""`audit`: any report against the sources that it links."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from footnoted.cli import terminal
from footnoted.cli.ask import AsJson, OutputFile, OwnWorker, Quiet

if TYPE_CHECKING:
    from footnoted.models.report import Report

commands = typer.Typer()

FOUND_FAULT = 4


@commands.command()
def audit(
    report: Annotated[Path, typer.Argument(metavar="REPORT.md", help="Anyone's Markdown.")],
    strict: Annotated[
        bool,
        Option("--strict", help="Exit with 4 if a link is dead or a claim is not supported."),
    ] = False,
    max_cost: Annotated[
        float | None, Option(metavar="USD", help="Spend no more than this on the model.")
    ] = None,
    max_tokens: Annotated[
        int | None, Option(metavar="N", help="Use no more tokens than this, in and out.")
    ] = None,
    id: Annotated[str | None, Option("--id", metavar="ID", help="Name the run.")] = None,
    as_json: AsJson = False,
    output: OutputFile = None,
    quiet: Quiet = False,
    worker: OwnWorker = None,
) -> None:
    """Check a report's claims against the sources that it links.

    Prints the dead links, and a verdict with a quote for each claim. The report may cite by
    inline links, reference links, footnotes or a numbered list. After Ctrl-C or a crash, `resume`
    goes on from where the audit stopped.
    """
    from footnoted.cli.follow import follow
    from footnoted.cli.output import Output
    from footnoted.options import request_from, run_id
    from footnoted.settings import Settings
    from footnoted.verification.auditing import audit_job

    class Watched(Output):
        faulty = False

        def deliver(self, report: "Report") -> None:
            super().deliver(report)
            checked = report.metadata.verification
            self.faulty = bool(report.metadata.skipped or (checked and checked.unsupported_claims))

    destination = Watched(as_json, output)
    title = f"Audit of {terminal.one_line(report.name)}"
    request = request_from(title, {"max_cost": max_cost, "max_tokens": max_tokens})
    job = audit_job(report.expanduser(), request, Settings.load(), run_id(id))
    if not quiet:
        terminal.say(f"Starting {job.id}: {title}")
    try:
        follow(lambda client: client.launch(job), destination, quiet=quiet, worker=worker)
    except typer.Exit as ending:
        if strict and destination.faulty and not ending.exit_code:
            raise typer.Exit(FOUND_FAULT) from None
        raise
