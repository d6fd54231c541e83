"""Submit research, and read it."""

import asyncio
import uuid
from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import APIRouter, Depends, Header, Query, Request, Response
from pydantic import BeforeValidator

from footnoted.client import Run, removal
from footnoted.errors import NotFound, UsageError
from footnoted.gateway import frames
from footnoted.gateway.dependencies import API, Client, Limit, Offset, PathId, Task
from footnoted.gateway.forking import ForkRequest
from footnoted.gateway.frames import Json
from footnoted.gateway.submission import Submission
from footnoted.jobs.preset_files import UnknownPreset
from footnoted.models.event import EventType
from footnoted.models.report import Report, Status
from footnoted.models.request import Origin, RunKind
from footnoted.store import RunRecord
from footnoted.store.leftovers import Leftovers

router = APIRouter(prefix="/tasks", tags=["tasks"])

_NAMED_IN_HEADER = 20

StatusName = Annotated[
    Literal["", "QUEUED", "RUNNING", "PAUSED", "COMPLETED", "FAILED", "CANCELLED", "TIMEOUT"],
    BeforeValidator(lambda name: name.strip().upper().removeprefix("TASK_STATUS_")),
]
IdempotencyKey = Annotated[str, Header(max_length=255)]


class TaskReport(Report):
    kind: RunKind = "research"
    forked_from: Origin | None = None
    follows: str | None = None  # the key of the task that this one was asked from
    selection: str = ""  # the passage of that task's report which it is about


async def _submitted(
    body: Submission,
    client: Client,
    request: Request,
    response: Response,
    idempotency_key: IdempotencyKey = "",
) -> Run:
    asked = body.request(client.backend.settings, new_session=str(uuid.uuid4()))
    try:
        run = await client.submit(
            asked, idempotency_key=await submission_key(request, idempotency_key)
        )
    except UnknownPreset as error:
        # These are Shannon's words, which clients may match.
        allowed = ", ".join(error.choices)
        raise UsageError(
            f"Invalid research_strategy (allowed: {allowed})", code="no_preset", name=error.name
        ) from None
    return with_headers(run, response, idempotency_key)


async def submission_key(request: Request, idempotency_key: str) -> str | None:
    """As in Shannon, the same key with another route or body is another task."""
    if not idempotency_key:
        return None
    return repr((idempotency_key, request.url.path, await request.body()))


def with_headers(run: Run, response: Response, idempotency_key: str) -> Run:
    response.headers.update({"X-Workflow-ID": run.id, "X-Session-ID": run.job.session_id or ""})
    if run.repeated:
        response.headers["X-Idempotency-Cached"] = "true"
        response.headers["X-Idempotency-Key"] = idempotency_key
    return run


Submitted = Annotated[Run, Depends(_submitted)]


@router.post("")
async def submit(run: Submitted) -> Json:
    """Start research. `warnings` names each field that has no effect."""
    return {
        "task_id": run.id,
        "status": "STATUS_CODE_OK",
        "message": "Task submitted",
        "created_at": run.created_at,
        "warnings": run.job.warnings,
    }


@router.post("/stream", status_code=201)
async def submit_for_streaming(run: Submitted, response: Response) -> Json:
    """Start research, and give the address of its stream."""
    url = f"{API}/stream/sse?workflow_id={run.id}"
    response.headers["Link"] = f"<{url}>; rel=stream"
    return await submit(run) | {"workflow_id": run.id, "stream_url": url}


@router.post("/{task_id}/fork")
async def fork_task(
    old: Task,
    client: Client,
    request: Request,
    response: Response,
    body: ForkRequest | None = None,
    idempotency_key: IdempotencyKey = "",
) -> Json:
    """Start a task that writes or verifies again from this one's evidence, with no search."""
    asked, same = body or ForkRequest(), await submission_key(request, idempotency_key)
    options = asked.options(client.backend.settings)
    run = await client.fork(old.job.key, asked.step, idempotency_key=same, **options)
    return await submit(with_headers(run, response, idempotency_key))


@router.get("")
async def list_tasks(
    client: Client,
    limit: Limit = 20,
    offset: Offset = 0,
    session_id: str = "",
    status: StatusName = "",
    q: Annotated[str, Query(max_length=200, description="Words that the question holds.")] = "",
) -> Json:
    """Newest first."""
    wanted: Json = {
        "status": Status.__members__.get(status),
        "session": session_id or None,
        "search": q,
    }
    records = await client.list(limit=limit, offset=offset, **wanted)
    tasks = [
        _listed(run) | {"paused_by_fault": await _is_paused_by_fault(client, run)}
        for run in records
    ]
    return {"tasks": tasks, "total_count": await client.count(**wanted)}


@router.get("/{task_id}")
async def get_task(run: Task, response: Response) -> TaskReport:
    """The report. Until the task ends, `metadata.step` says what it does or waits for."""
    response.headers["X-Workflow-ID"] = _in_header(run.id)
    job, report = run.job, dict(await run.report())
    return TaskReport(
        **report,
        kind=job.kind,
        forked_from=job.forked_from,
        follows=job.follows,
        selection=job.selection,
    )


@router.delete("/{task_id}", status_code=204)
async def delete_task(
    task_id: PathId, client: Client, response: Response, with_dependents: bool = False
) -> None:
    """Cancel the task if it has not ended, and remove it from the store, the cache and Temporal.

    `X-Dependent-Tasks` names the first 20 tasks that still hold parts of it. After a 503, send the
    request again to finish the work.
    """
    backend = client.backend
    earlier = await asyncio.to_thread(Leftovers(backend.store.database).of, client.owner)
    unfinished = [each for each in earlier if task_id in (each.id, each.key)]
    newest = (await asyncio.to_thread(backend.store.runs.named, task_id, client.owner))[:1]
    if not newest and not unfinished:
        raise NotFound("Task not found")
    # A repeated request must not go on to an older task with the same id.
    runs = [run for run in newest if all(run.created_at > each.created_at for each in unfinished)]
    done = await removal.delete(backend, runs, earlier, with_dependents=with_dependents)
    done.check("Send the request again to finish it.")
    if named := done.dependents[:_NAMED_IN_HEADER]:
        response.headers["X-Dependent-Tasks"] = ", ".join(map(_in_header, named))


@router.get("/{task_id}/dependents")
async def list_dependents(run: Task, client: Client) -> Json:
    """The follow-ups, forks and cache hits that hold parts of the task, oldest first."""
    return {"tasks": list(map(_listed, await client.dependents(run.job.key)))}


@router.get("/{task_id}/events")
async def list_events(
    run: Task, limit: Annotated[int, Query(ge=1, le=200)] = 50, offset: Offset = 0
) -> Json:
    """Oldest first, without the pieces of text as it was written."""
    events = await run.past_events(frames.STORED, limit=limit, offset=offset)
    return {"events": list(map(frames.event_object, events)), "count": len(events)}


async def _is_paused_by_fault(client: Client, run: RunRecord) -> bool:
    if run.status is not Status.PAUSED:
        return False
    turns = [EventType.WORKFLOW_PAUSED, EventType.WORKFLOW_RESUMED]
    events = await asyncio.to_thread(client.backend.store.events.of_types, run.job.key, turns)
    return bool(events and events[-1].payload.get("fault"))


def _in_header(id: str) -> str:
    """Percent-encode an id, since one that comes from Temporal can hold any character."""
    return quote(id, safe=":")


def _listed(run: RunRecord) -> Json:
    return {
        "task_id": run.job.id,
        "query": run.job.query,
        "status": run.status,
        "mode": run.job.research_strategy if run.job.kind == "research" else run.job.kind,
        "session_id": run.job.session_id,
        "forked_from": run.job.forked_from,
        "outcome": run.outcome,
        "step": run.step,
        "progress": run.progress,
        "created_at": run.created_at,
        **({"completed_at": run.updated_at} if run.status.ended else {}),
        "total_token_usage": {
            "total_tokens": run.usage.total_tokens,
            "prompt_tokens": run.usage.input_tokens,
            "cached_tokens": run.usage.cached_tokens,
            "completion_tokens": run.usage.output_tokens,
            "cost_usd": run.usage.estimated_cost,
        },
    }
