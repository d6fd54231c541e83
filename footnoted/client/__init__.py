"""The client. The command line, the gateway and Python programs all use `ResearchClient`."""

from footnoted.client.api import ResearchClient, research
from footnoted.client.run import Run

__all__ = ["ResearchClient", "Run", "research"]
