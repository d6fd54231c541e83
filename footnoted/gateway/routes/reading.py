"""What lies behind a report: its sources' text, its steps, and the report in other formats."""

import asyncio
from typing import Annotated, Literal

from fastapi import APIRouter, Path, Query, Response

from footnoted.errors import Conflict
from footnoted.gateway.dependencies import Task
from footnoted.gateway.frames import Json
from footnoted.models.evidence import locate
from footnoted.models.report import Report, Status
from footnoted.models.request import Job
from footnoted.render import diff_page
from footnoted.render.export import export
from footnoted.render.html import fragment
from footnoted.render.table import page as table_page

router = APIRouter(prefix="/tasks/{task_id}", tags=["reading"])


@router.get("/passages/{passage_id}")
async def get_passage(
    run: Task,
    passage_id: Annotated[str, Path(pattern=r"^[0-9a-f]{16}-[0-9]{1,10}-[0-9]{1,10}$")],
    around: Annotated[int, Query(ge=0, le=100_000, description="Characters each side.")] = 2000,
) -> Json:
    """A passage of a source as it was stored, with the text before and after it."""
    passage, text = await run.passage(passage_id)
    _, start, end = locate(passage_id)
    return {
        "id": passage.id,
        "source": passage.source.model_dump(mode="json", exclude={"sketch", "anchors"}),
        "page": passage.page,
        "section": passage.section,
        "header": passage.header,
        "before": text[max(0, start - around) : start],
        "text": passage.text,
        "after": text[end : end + around],
        "start": start,
        "end": end,
        "length": len(text),
    }


@router.get("/timeline")
async def get_timeline(run: Task, mode: Literal["summary", "full"] = "summary") -> Json:
    """The steps in Temporal's history. `spans` has them as a tree, with attempts and cost."""
    spans = await run.timeline()
    steps = (step for span in spans for _, step in span.walk())
    shown = [step for step in steps if mode == "full" or step.kind != "local"]
    moments = [(step.start, "started", step) for step in shown]
    moments += [(step.end, step.status, step) for step in shown if step.end]
    events = [
        {
            "seq": seq,
            "type": f"{step.kind}_{what}".upper(),
            "message": step.summary or step.name,
            "timestamp": moment,
        }
        for seq, (moment, what, step) in enumerate(sorted(moments, key=lambda m: m[0]), 1)
    ]
    stats = {"total": len(events), "mode": mode}
    return {"workflow_id": run.id, "events": events, "stats": stats, "spans": spans}


@router.get("/export", response_class=Response)
async def export_report(
    run: Task,
    format: Annotated[
        str, Query(description="md, html, docx, json, bib or ris; a table also csv or xlsx")
    ] = "md",
) -> Response:
    made = await asyncio.to_thread(export, await run.report_so_far(), format)
    headers = {"Content-Disposition": made.disposition}
    return Response(made.content, media_type=made.media_type, headers=headers)


@router.get("/article")
async def get_article(run: Task) -> Json:
    """The reading view as HTML, the options to send a follow-up with, and what a fork replaces."""
    report = await run.report_so_far()
    if report.result is None:
        raise Conflict(f"The run {run.id} has no report: it is {report.status.name.lower()}.")
    return {
        "html": await asyncio.to_thread(_html, report),
        "follow_up": _follow_up(run.job),
        "rewrite": _rewrite(run.job, report),
    }


def _html(report: Report) -> str:
    if diff := report.metadata.diff:
        return diff_page.fragment(report, diff)
    table = report.metadata.table
    return table_page.fragment(report, table) if table else fragment(report)


def _rewrite(job: Job, report: Report) -> Json | None:
    """Return the instructions and sections that a fork keeps, or None if there can be no fork."""
    metadata = report.metadata
    has_text = report.status is Status.COMPLETED and metadata.outcome != "no_evidence"
    if job.kind != "research" or not has_text:
        return None
    brief = (metadata.plan and metadata.plan.brief) or job.brief
    return {"instructions": job.instructions, "sections": brief.sections}


def _follow_up(job: Job) -> Json | None:
    """Return the options for a follow-up question, or None if the run is not research.

    `follows` brings the session, the language and where the run searched. The style and the domains
    are left out, so that today's profile decides them.
    """
    same = {"research_strategy", "enable_verification", "model", "max_cost"}
    return {"follows": job.id} | job.model_dump(include=same) if job.kind == "research" else None
