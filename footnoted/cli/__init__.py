"""The `footnoted` command.

Each module in `GROUPS` has a `commands` object. At its top, such a module imports only Typer and
other light modules. It imports the rest inside its commands, so that `--help` and the first line of
progress appear at once.
"""

import os
import sys
from typing import Annotated

import typer

from footnoted import __version__
from footnoted.cli import (
    ask,
    diff,
    doctor,
    presets,
    profile,
    read,
    replay,
    runs,
    services,
    table,
    terminal,
    verify,
    watch,
    webhooks,
)
from footnoted.errors import Conflict, FootnotedError, NotFound, UsageError
from footnoted.garbage import collect_less_often

GROUPS = (
    ask,
    table,
    runs,
    diff,
    watch,
    webhooks,
    read,
    verify,
    replay,
    profile,
    presets,
    services,
    doctor,
)

app = typer.Typer(
    help="Deep research in which every claim leads to the passage that backs it.",
    epilog="Exit status: 0 a report, 1 failed or paused, 2 bad usage or settings, 3 no evidence.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    # Typer's tracebacks can print local variables, which may hold API keys.
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for group in GROUPS:
    app.add_typer(group.commands)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"footnoted {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    terminal.prepare()


def _explained(error: OSError) -> str:
    cause = (error.strerror or str(error)).rstrip(".")
    if isinstance(error.filename, str | bytes | os.PathLike):
        return f"Can't use {os.fsdecode(error.filename)}: {cause}."
    return f"{cause}."


def main() -> None:
    collect_less_often()
    try:
        try:
            app(prog_name="footnoted")
        finally:
            terminal.flush()
    except OSError as error:
        terminal.say(f"Error: {_explained(error)}")
        sys.exit(terminal.FAILED)
    except FootnotedError as error:
        terminal.say("\n".join([f"Error: {error}", *getattr(error, "__notes__", ())]))
        mistaken = isinstance(error, UsageError | NotFound | Conflict)
        sys.exit(terminal.BAD_USAGE if mistaken else terminal.FAILED)
