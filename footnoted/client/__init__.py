"""The client. The command line, the gateway and Python programs all use `ResearchClient`."""

from footnoted.client.api import ResearchClient, estimate, research
from footnoted.client.diffs import diff
from footnoted.client.run import Run
from footnoted.client.tables import TableResult, table, table_result
from footnoted.render.export import show_in_notebooks

__all__ = [
    "ResearchClient",
    "Run",
    "TableResult",
    "diff",
    "estimate",
    "research",
    "table",
    "table_result",
]

show_in_notebooks()
