"""`export`: a report as a file."""

import typer

commands = typer.Typer()
