"""The job of a run that compares two others."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from footnoted.errors import Conflict, UsageError
from footnoted.jobs.forks import as_finished
from footnoted.jobs.options import run_key
from footnoted.jobs.presets import resolve
from footnoted.llm.choice import check_job
from footnoted.models.base import explain
from footnoted.models.comparison import DiffOptions
from footnoted.models.diff import Compared, RunName
from footnoted.models.report import Status
from footnoted.models.request import KIND_NAMES, MAX_QUERY_CHARACTERS, Job, ResearchRequest
from footnoted.render.diff import diff_phrase
from footnoted.settings import Settings
from footnoted.store import RunRecord, Store


def diff_job(
    store: Store,
    old: RunRecord,
    new: RunRecord,
    options: Mapping[str, Any],
    settings: Settings,
    *,
    id: str,
    key: str | None = None,
) -> Job:
    """Build a diff's job. Raises `Conflict` unless the runs are finished, and of one kind."""
    try:
        chosen = DiffOptions.model_validate({k: v for k, v in options.items() if v is not None})
    except ValidationError as error:
        known = ", ".join(DiffOptions.model_fields)
        raise UsageError(f"{explain(error)}. A diff takes {known}.") from None
    _check(old, new)
    language = as_finished(store, new).job.language
    title = diff_phrase("title", language, old=old.job.id, new=new.job.id)
    query = diff_phrase("item", language, label=title, text=new.job.query)[:MAX_QUERY_CHARACTERS]
    request = ResearchRequest(query=query, max_iterations=1, **chosen.options)
    nowhere = settings.model_copy(update={"search": [], "docs": []})
    # The question may name addresses, which a diff must not take for sources to read.
    bare = request.model_copy(update={"query": "diff"})
    job = resolve(bare, nowhere, id=id, key=key or run_key(id), owner=new.job.owner)
    earlier, later = (RunName(id=run.job.id, key=run.job.key) for run in (old, new))
    own = {"query": request.query, "language": language, "language_is_guess": False}
    job = job.model_copy(update={**own, "compared": Compared(old=earlier, new=later)})
    check_job(job, settings)
    return job


def _check(old: RunRecord, new: RunRecord) -> None:
    for run in (old, new):
        id, kind, status = run.job.id, run.job.kind, run.status.name.lower()
        if kind not in ("research", "table"):
            raise Conflict(
                f"{id} is {KIND_NAMES[kind]}. Only reports and tables can be compared.",
                code="not_comparable",
                id=id,
            )
        if run.status is not Status.COMPLETED:
            remedy = "" if run.status.ended else f" Finish it with: footnoted resume {id}"
            raise Conflict(
                f"The run {id} has no result to compare: it is {status}.{remedy}",
                code="nothing_to_compare",
                id=id,
            )
    if old.job.kind != new.job.kind:
        one, other = (f"{run.job.id} is {KIND_NAMES[run.job.kind]}" for run in (old, new))
        raise Conflict(
            f"{one}, and {other}. Compare two reports, or two tables.", code="table_and_report"
        )
