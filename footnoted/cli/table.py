"""`table`, which fills in a research table."""

import typer

commands = typer.Typer()
