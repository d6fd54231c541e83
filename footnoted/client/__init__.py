"""The client. The command line, the gateway and Python programs all use `ResearchClient`."""

from footnoted.client.api import ResearchClient, research
from footnoted.client.run import Run
from footnoted.render.export import show_in_notebooks

__all__ = ["ResearchClient", "Run", "research"]

show_in_notebooks()
