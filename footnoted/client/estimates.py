"""What a run would be likely to cost, without starting it."""

from typing import Any

from footnoted.jobs.options import request_from
from footnoted.models.estimate import Estimate
from footnoted.models.request import ResearchRequest
from footnoted.settings import Settings
from footnoted.store import Store


def estimate_request(
    store: Store,
    settings: Settings,
    owner: str,
    question: str | ResearchRequest,
    options: dict[str, Any],
) -> Estimate | None:
    """Resolve and check the request as a submission does. This blocks, so call it in a thread."""
    from footnoted.jobs.follow_ups import resolve_following
    from footnoted.llm.choice import check_job
    from footnoted.reasoning.estimate import estimate
    from footnoted.tables.job import table_job, table_request

    if "columns" in options and isinstance(question, str):
        asked = table_request(question, options)
        job, attached = table_job(store, asked, settings, id="", key="", owner=owner)
        assert job.table
        rows = len(attached.rows) or job.table.max_rows
    else:
        request, profile = request_from(question, options), store.profiles.get(owner).model_dump()
        job = resolve_following(
            store, request, settings, id="", key="", owner=owner, profile=profile
        )
        rows = 0
    check_job(job, settings)
    return estimate(job, settings, rows)
