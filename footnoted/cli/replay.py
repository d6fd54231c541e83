"""`replay` and `fork`: look into a run, and go on from it."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from footnoted.cli import terminal
from footnoted.cli.ask import (
    AsJson,
    Instructions,
    OutputFile,
    OwnWorker,
    Quiet,
    RunId,
    Sections,
    Webhook,
    Words,
)
from footnoted.cli.research_options import MaxCost, MaxTokens
from footnoted.errors import UsageError

commands = typer.Typer()


@commands.command()
def replay(
    given: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="ID_OR_FILE...", help="A run, or histories from Temporal's UI or CLI."
        ),
    ] = None,
    everything: Annotated[
        bool, Option("--all", help="Check every run that Temporal retains, as before a deploy.")
    ] = False,
    prompts: Annotated[
        bool, Option("--prompts", help="Print each prompt and reply as well.")
    ] = False,
    step: Annotated[
        list[int] | None,
        Option(metavar="N", help="Print this step's prompt and reply, or its input and result."),
    ] = None,
    save: Annotated[
        Path | None, Option(metavar="FILE", help="Keep the history, with the children's.")
    ] = None,
    code: Annotated[
        Path | None, Option(metavar="FOLDER", help="Use the workflows of this checkout.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
) -> None:
    """Replay a run against today's code, and print its steps.

    No model, search or page is called. A breakpoint() in workflow code stops here. The exit
    status is 1 if the code no longer does what the history says, or raises an error.
    """
    if everything == bool(given):
        raise UsageError("Name a run or a history file, or else give --all.")
    if everything and (prompts or step or save):
        raise UsageError("--prompts, --step and --save are for one run, not for --all.")

    from footnoted.cli import replay_output
    from footnoted.paths import APP

    folder = code.expanduser() if code else APP
    if given:
        histories = replay_output.load_histories(given, save)
        wanted = replay_output.OutputOptions(prompts, step or [], as_json)
        agrees = replay_output.replay_one(histories, folder, wanted)
    else:
        agrees = terminal.run(replay_output.replay_all(folder, as_json=as_json))
    raise typer.Exit(0 if agrees else terminal.FAILED)


@commands.command()
def fork(
    id: RunId,
    step: Annotated[
        str, Option("--from", metavar="STEP", help="write, or verify to keep the text.")
    ] = "write",
    model: Annotated[str | None, Option(metavar="NAME", help="Another model.")] = None,
    instructions: Instructions = None,
    words: Words = None,
    sections: Sections = None,
    style: Annotated[
        str | None, Option(metavar="NAME", help="academic, analytical or brief.")
    ] = None,
    language: Annotated[str | None, Option(metavar="NAME", help="Of the report.")] = None,
    report_mode: Annotated[
        bool | None,
        Option("--report-mode/--no-report-mode", help="A report in sections, or a short answer."),
    ] = None,
    verification: Annotated[
        bool | None,
        Option("--enable-verification/--disable-verification", help="Check each claim."),
    ] = None,
    max_cost: MaxCost = None,
    max_tokens: MaxTokens = None,
    webhook: Webhook = None,
    new_id: Annotated[str | None, Option("--id", metavar="ID", help="Name the new run.")] = None,
    as_json: AsJson = False,
    output: OutputFile = None,
    quiet: Quiet = False,
    worker: OwnWorker = None,
) -> None:
    """Write or verify again from a finished run's evidence, with no search or fetch.

    The brief, the style and the language stay as they were, unless given. The model, the judge
    and the keys are those that are set now.
    """
    from footnoted.cli.output import Output
    from footnoted.jobs.options import run_id

    options: dict[str, Any] = {
        "model": model,
        "instructions": instructions,
        "words": words,
        "sections": sections,
        "style": style,
        "language": language,
        "report_mode": report_mode,
        "enable_verification": verification,
        "max_cost": max_cost,
        "max_tokens": max_tokens,
        "webhook": webhook,
    }
    # The user is the operator of this command's own worker, so the model that they name is allowed
    # there. Other workers keep their own list of allowed models.
    if model:
        os.environ["FOOTNOTED_LLM_ALLOWED_MODELS"] = model
    name, destination = run_id(new_id), Output(as_json, output)
    if not quiet:
        terminal.say(f"Starting {name}: a fork of {terminal.one_line(id)}")

    from footnoted.cli.follow import follow

    follow(
        lambda client: client.fork(id, step.strip().lower(), new_id=name, **options),
        destination,
        quiet=quiet,
        worker=worker,
    )
