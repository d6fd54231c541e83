"""`webhook`: the secret that signs webhooks, and what became of them."""

import typer

commands = typer.Typer()
