"""Deep research in which every claim leads to the passage that backs it."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from footnoted.client import (
        ResearchClient,
        Run,
        TableResult,
        diff,
        estimate,
        research,
        table,
        table_result,
    )
    from footnoted.errors import (
        Conflict,
        FootnotedError,
        NotFound,
        RunFailed,
        RunPaused,
        TooMany,
        Unavailable,
        UsageError,
    )
    from footnoted.models.columns import Column, Row
    from footnoted.models.diff import ClaimChange, Diff, SourceChange
    from footnoted.models.estimate import Estimate
    from footnoted.models.event import Event, EventType
    from footnoted.models.report import Report, Status
    from footnoted.models.request import ResearchRequest
    from footnoted.models.table import Cell, Table, TableRow
    from footnoted.models.watch import Check, Watch
    from footnoted.settings import Settings

__version__ = "0.2.0"

__all__ = [
    "Cell",
    "Check",
    "ClaimChange",
    "Column",
    "Conflict",
    "Diff",
    "Estimate",
    "Event",
    "EventType",
    "FootnotedError",
    "NotFound",
    "Report",
    "ResearchClient",
    "ResearchRequest",
    "Row",
    "Run",
    "RunFailed",
    "RunPaused",
    "Settings",
    "SourceChange",
    "Status",
    "Table",
    "TableResult",
    "TableRow",
    "TooMany",
    "Unavailable",
    "UsageError",
    "Watch",
    "diff",
    "estimate",
    "research",
    "table",
    "table_result",
]

# The public names are loaded from these modules on first use, because the command line and the
# workflow sandbox import this package too.
_HOMES = (
    *("errors", "models.event", "models.report", "models.request", "models.columns"),
    *("models.table", "models.diff", "models.watch", "models.estimate", "settings", "client"),
)


def __getattr__(name: str) -> object:
    if name == "Report":  # A saved result can be loaded, and shown, without the client.
        import_module(f"{__name__}.render.export").show_in_notebooks()
    if name in __all__:
        for home in _HOMES:
            if found := getattr(import_module(f"{__name__}.{home}"), name, None):
                return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
