"""`diff`, which tells what changed between two runs."""

import typer

commands = typer.Typer()
