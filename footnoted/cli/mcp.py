"""`mcp`: research as tools for an assistant."""

import typer

commands = typer.Typer()
