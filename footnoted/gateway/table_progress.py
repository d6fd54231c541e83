"""How far a table has come, for those who ask again and again."""

import asyncio
from collections import Counter
from typing import get_args

from footnoted.client import ResearchClient, Run
from footnoted.errors import NotFound
from footnoted.models.report import Status
from footnoted.models.table import RowStatus


async def head(client: ResearchClient, run: Run) -> tuple[Status, int]:
    """Return the run's status and the number of its last event, without reading its report."""
    heads = await asyncio.to_thread(client.backend.store.runs.heads, [run.job.key])
    if not heads:
        raise NotFound("Task not found")
    return heads[run.job.key]


async def row_counts(client: ResearchClient, run: Run) -> dict[str, int]:
    """Return the number of rows in each state, and in all."""
    if (await head(client, run))[0].ended:
        # The store has the rows as they were when the end of the run cut them off.
        counts = dict(Counter(row.status for row in (await run.table()).rows))
    else:
        counts = await asyncio.to_thread(client.backend.store.tables.counts, run.job.key)
    by_status = {status: counts.get(status, 0) for status in get_args(RowStatus)}
    return {"total": sum(counts.values()), **by_status}
