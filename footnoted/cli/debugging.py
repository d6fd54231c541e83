"""`replay` and `fork`: look into a run, and go on from it."""

import typer

commands = typer.Typer()
