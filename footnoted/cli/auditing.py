"""`audit`: any report against the sources that it links."""

import typer

commands = typer.Typer()
