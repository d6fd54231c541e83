"""`mcp`: research as tools for an assistant."""

from contextlib import suppress
from importlib.util import find_spec

import typer

from footnoted.cli import terminal
from footnoted.errors import UsageError

commands = typer.Typer()


@commands.command()
def mcp() -> None:
    """Serve an assistant over MCP, on stdin and stdout."""
    if not find_spec("mcp"):
        raise UsageError('This needs the `mcp` extra. In a checkout: pip install ".[mcp]"')
    from footnoted.mcp import serve

    with suppress(KeyboardInterrupt):
        terminal.run(serve())
