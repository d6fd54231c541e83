"""The tools for tables."""

from footnoted.gateway.tools import ToolGroup


class TableTools(ToolGroup):
    pass
