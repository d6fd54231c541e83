"""The tools for watches."""

from footnoted.gateway.tools import ToolGroup


class WatchTools(ToolGroup):
    pass
