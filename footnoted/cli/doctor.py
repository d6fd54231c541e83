"""`doctor`: try each configured service."""

import typer

commands = typer.Typer()
