"""`verify`: claims against their evidence."""

import typer

commands = typer.Typer()
