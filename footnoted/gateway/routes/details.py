"""What the web page needs to know of a run, beyond its report."""

import asyncio
from datetime import UTC, datetime
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Path

from footnoted.client import Run
from footnoted.gateway.dependencies import Client, Task
from footnoted.gateway.frames import Json
from footnoted.gateway.table_progress import head
from footnoted.jobs.preset_files import BrokenPreset, UnknownPreset
from footnoted.jobs.presets import resolve
from footnoted.jobs.sources import given_sources
from footnoted.models.columns import MAX_ROWS, Row, TableSpec
from footnoted.models.event import EventType
from footnoted.models.report import Report
from footnoted.models.request import Job, ResearchRequest
from footnoted.models.table import Table, TableRow
from footnoted.render.messages import why_unread
from footnoted.render.table.page import fragment
from footnoted.render.table.result import quoted_ids, unfinished_table
from footnoted.store import Store
from footnoted.tables.quoted import passages_in_batches

router = APIRouter(prefix="/tasks/{task_id}", tags=["reading"])

# No request may name a folder, and the rest are not choices about the research.
_NOT_OPTIONS = {"docs", "context", "warnings", "session_id", "follows", "selection"}


@router.get("/request")
async def get_request(run: Task, client: Client) -> Json:
    """The question and the preset, with each option that they and the profile would not give."""
    job, profile = run.job, (await client.profile.get()).model_dump()
    bare = ResearchRequest(query=job.query, research_strategy=job.research_strategy)
    as_today = partial(resolve, bare, client.backend.settings, id="", key="", profile=profile)
    try:
        plain = await asyncio.to_thread(as_today)
    except (UnknownPreset, BrokenPreset):
        plain = await asyncio.to_thread(as_today, preset=job.preset)
    usual = _options(plain)
    own = {name: value for name, value in _options(job).items() if value != usual[name]}
    if job.fork:
        own.pop("max_iterations", None)  # A fork has one round, though nobody chose that.
    if job.table:
        own |= await _table_options(run, job.table)
    return bare.model_dump(exclude_unset=True) | own


@router.get("/table/rows/{number}/article")
async def get_row_article(
    run: Task, client: Client, number: Annotated[int, Path(ge=1, le=MAX_ROWS)]
) -> Json:
    """The reading view of one row of a table, as HTML. It numbers that row's sources from 1."""
    store, (status, _) = client.backend.store, await head(client, run)
    row = await asyncio.to_thread(store.tables.row, run.job.key, number)
    if status.ended and not row.has_ended:  # Only the result says why it was never begun.
        row = (await run.table()).rows[number - 1]
    times = dict.fromkeys(("created_at", "updated_at"), datetime.now(UTC))
    report = Report(task_id=run.id, workflow_id=run.id, status=status, query=run.job.query, **times)
    return {"html": await asyncio.to_thread(_row_html, store, run.job, report, row)}


@router.get("/warnings")
async def get_warnings(run: Task, client: Client) -> Json:
    """The report's warnings, each with a code and values if its kind is known."""
    metadata = (await run.report()).metadata
    state = await asyncio.to_thread(client.backend.store.runs.state, run.job.key)
    caveats = state.caveats if state else []
    known: dict[str, tuple[str, str]] = {c.text: (c.kind, c.subject) for c in caveats}
    known |= {source.warning: ("skipped", source.url) for source in metadata.skipped}

    def described(text: str) -> Json:
        kind, subject = known.get(text, ("other", ""))
        return {"message": text, "code": f"warning.{kind}", "values": {"subject": subject}}

    return {"warnings": list(map(described, metadata.warnings))}


@router.get("/skip-reasons")
async def get_skip_reasons(run: Task, language: str = "en") -> Json:
    """Each reason why a source was skipped, with its wording in the language if it has one."""
    events = await run.past_events([EventType.TOOL_OBSERVATION])
    reasons = {each["reason"] for event in events for each in event.payload.get("skipped", [])}
    reasons |= {source.reason for source in (await run.report()).metadata.skipped}
    return {"reasons": {reason: why_unread(reason, language) for reason in sorted(reasons)}}


def _row_html(store: Store, job: Job, report: Report, row: TableRow) -> str:
    assert job.table
    table = Table(row_heading=job.table.row_heading, columns=job.table.columns, rows=[row])
    passages = passages_in_batches(store, job.key, quoted_ids(table))
    report = unfinished_table(report, job, table, passages)
    assert report.metadata.table
    return fragment(report, report.metadata.table)


async def _table_options(run: Run, spec: TableSpec) -> Json:
    if spec.finds_rows:
        return spec.model_dump(include={"columns", "max_rows"})
    fields = set(Row.model_fields)
    rows = [
        row.model_dump(include=fields, exclude_defaults=True) for row in (await run.table()).rows
    ]
    return spec.model_dump(include={"columns", "row_heading"}) | {"rows": rows}


def _options(job: Job) -> dict[str, Any]:
    fields = job.model_dump(mode="json") | job.scope.model_dump(mode="json")
    # A job always has these three, though they may not have been chosen by anyone.
    fields["language"] = None if job.language_is_guess else job.language
    for name in ("words", "sections"):
        fields[name] = getattr(job.brief, name) if name in job.explicit else None
    # An address in the question or the instructions is no option, and goes when they are edited.
    written = given_sources(ResearchRequest(query=job.query, instructions=job.instructions))
    fields["sources"] = [each for each in job.scope.sources if each not in written["sources"]]
    return {name: fields.get(name) for name in ResearchRequest.model_fields.keys() - _NOT_OPTIONS}
