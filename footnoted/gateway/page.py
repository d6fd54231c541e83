"""The web page: one document for every view, its static files, and a report's reading view."""

import asyncio
from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import FileResponse

from footnoted.errors import Conflict, NotFound
from footnoted.gateway.caller import API, Task
from footnoted.gateway.frames import Json
from footnoted.models.request import Job
from footnoted.render.html import VIEW, fragment
from footnoted.sources.choice import DOCS

STATIC = Path(__file__).with_name("static")
POLICY = "; ".join(
    [
        "default-src 'none'",
        *(f"{kind}-src 'self'" for kind in ("script", "style", "img", "connect")),
        *(f"{use} 'none'" for use in ("base-uri", "form-action", "frame-ancestors")),
        # No string becomes markup, except through the one policy that read.js makes.
        "require-trusted-types-for 'script'",
        "trusted-types report",
    ]
)

_HEADERS = {
    "Content-Security-Policy": POLICY,
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}
# Windows takes types from its registry, where a script may be plain text.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_FILES = {p.name: p for p in (*STATIC.iterdir(), *VIEW.iterdir()) if p.suffix in _TYPES}

router = APIRouter(include_in_schema=False)


@router.get("/")
@router.get("/profile")
@router.get("/runs/{id}")
@router.get("/runs/{id}/{view}")
async def document() -> FileResponse:
    return await static_file("index.html")


@router.get("/static/{name}")
async def static_file(name: str) -> FileResponse:
    if not (path := _FILES.get(name)):
        raise NotFound("Not Found")
    return FileResponse(path, media_type=_TYPES[path.suffix], headers=_HEADERS)


@router.get(API + "/tasks/{task_id}/article")
async def article(run: Task) -> Json:
    """The reading view, and the options that a follow-up question is to be sent with."""
    report = await run.report()
    if report.result is None:
        raise Conflict(f"The run {run.id} has no report: it is {report.status.name.lower()}.")
    return {"html": await asyncio.to_thread(fragment, report), "follow_up": _follow_up(run.job)}


def _follow_up(job: Job) -> Json | None:
    """No request may name a folder, and a question about private files must not go to the web."""
    if not job.session_id or (job.scope.docs and DOCS not in job.scope.search):
        return None
    same = {"session_id", "research_strategy", "style", "enable_verification", "model", "max_cost"}
    scope = job.scope.model_dump(mode="json", exclude={"docs"}, exclude_defaults=True)
    return job.model_dump(include=same) | scope
