"""`read`: a source as the pipeline sees it."""

import typer

commands = typer.Typer()
