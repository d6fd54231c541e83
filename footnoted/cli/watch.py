"""`watch`: questions that are asked again on a schedule."""

import typer

commands = typer.Typer()
