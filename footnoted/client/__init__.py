"""The one way in: the command line and Python programs both go through `ResearchClient`."""

from footnoted.client.api import ResearchClient, research
from footnoted.client.run import Run

__all__ = ["ResearchClient", "Run", "research"]
