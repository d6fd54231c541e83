"""The tools for diffs."""

from footnoted.gateway.tools import ToolGroup


class DiffTools(ToolGroup):
    pass
