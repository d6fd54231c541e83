"""`profile`: a person's preferences."""

import typer

commands = typer.Typer()
