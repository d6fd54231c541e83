"""`doctor`: try each configured service."""

import json
from typing import Annotated

import typer

from footnoted.cli import terminal

commands = typer.Typer()


@commands.command()
def doctor(as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False) -> None:
    """Try the disk, the store, Temporal, the network, the model and search, and say what to fix.

    It makes one tiny call to each model and one search on each back end, and reads the first hit.
    The exit status is 1 if anything failed.
    """
    from footnoted.cli.diagnostics import examine
    from footnoted.settings import Settings

    async def work() -> bool:
        checks = []
        async for check in examine(Settings.load()):
            checks.append(check)
            if not as_json:
                state = "FAILED" if check.state == "failed" else check.state
                print(f"{state:<7} {check.name:<18} {terminal.one_line(check.text)}", flush=True)
        if as_json:
            print(terminal.inert_json(json.dumps([c.model_dump() for c in checks], indent=2)))
        return any(check.state == "failed" for check in checks)

    raise typer.Exit(terminal.FAILED if terminal.run(work()) else 0)
