"""`ask` and `resume`: the commands that follow a run to its report."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from footnoted.cli import terminal
from footnoted.cli.estimate import OnlyEstimate, print_estimate
from footnoted.cli.research_options import Instructions as Instructions
from footnoted.cli.research_options import Sections as Sections
from footnoted.cli.research_options import Webhook as Webhook
from footnoted.cli.research_options import Words as Words
from footnoted.cli.research_options import with_research_options

commands = typer.Typer()

RunId = Annotated[str, typer.Argument(metavar="ID", help="The run, as `list` names it.")]
AsJson = Annotated[bool, Option("--json", help="Print the whole result as JSON.")]
OutputFile = Annotated[
    Path | None,
    Option(
        "-o", "--output", metavar="FILE", help="Save it as .md, .html, .docx, .json, .bib or .ris."
    ),
]
RunName = Annotated[str | None, Option("--id", metavar="ID", help="Name the run.")]
Quiet = Annotated[bool, Option("-q", "--quiet", help="Show no progress.")]
OwnWorker = Annotated[
    bool | None,
    Option(
        "--worker/--no-worker",
        help="Do the work here, with these settings, or leave it to running workers. "
        "By default it is done here unless TEMPORAL_ADDRESS is set.",
    ),
]


@commands.command()
@with_research_options()
def ask(
    question: Annotated[
        str,
        typer.Argument(
            metavar="QUESTION", help="In English, Chinese or one of 42 other languages."
        ),
    ],
    options: dict[str, Any],
    estimate: OnlyEstimate = False,
    id: RunName = None,
    as_json: AsJson = False,
    output: OutputFile = None,
    quiet: Quiet = False,
    worker: OwnWorker = None,
) -> None:
    """Research a question and print a cited report.

    Progress goes to stderr and the report to stdout. After Ctrl-C or a crash, `resume` goes on
    from where the run stopped.
    """
    from footnoted.cli.output import Output
    from footnoted.jobs.options import request_from, run_id

    request, name = request_from(question, options), run_id(id)
    if estimate:
        print_estimate(question, options, as_json=as_json)
        return
    destination = Output(as_json, output)
    if not quiet:
        terminal.say(f"Starting {name}: {terminal.one_line(request.query, 200)}")

    from footnoted.cli.follow import follow

    follow(lambda client: client.submit(request, id=name), destination, quiet=quiet, worker=worker)


@commands.command()
def resume(
    id: RunId,
    finish: Annotated[
        bool, Option("--finish", help="Research no further, and write from what the run has.")
    ] = False,
    as_json: AsJson = False,
    output: OutputFile = None,
    quiet: Quiet = False,
    worker: OwnWorker = None,
) -> None:
    """Finish an interrupted or paused run, and print its report.

    No finished call is made again. The model and the keys are those that are set now.
    """
    from footnoted.cli.output import Output

    destination = Output(as_json, output, kind=None)
    if not quiet:
        terminal.say(f"Resuming {terminal.one_line(id)}")

    from footnoted.cli.follow import follow

    follow(lambda client: client.resume(id, finish=finish), destination, quiet=quiet, worker=worker)
