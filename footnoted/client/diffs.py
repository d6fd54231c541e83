"""Compare two runs from a program that has no event loop."""

from typing import Any

from footnoted.client.api import ResearchClient, blocking
from footnoted.models.report import Report
from footnoted.settings import Settings


def diff(
    old: str | Report,
    new: str | Report,
    *,
    settings: Settings | None = None,
    worker: bool | None = None,
    **options: Any,
) -> Report:
    """Compare two finished runs, given by their ids or their results, and wait for the diff.

    The changes are in `metadata.diff`. The options are those of `ResearchClient.diff`.
    """
    earlier, later = (run if isinstance(run, str) else run.task_id for run in (old, new))

    async def compare() -> Report:
        async with ResearchClient.connect(settings, worker=worker) as client:
            return await (await client.diff(earlier, later, **options)).result()

    return blocking(compare())
