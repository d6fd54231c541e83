"""Sessions: tasks that follow on from each other."""

from collections.abc import Sequence

from fastapi import APIRouter
from pydantic import BaseModel

from footnoted.client import ResearchClient, Run
from footnoted.gateway import frames
from footnoted.gateway.dependencies import Client, Limit, Offset, PathId
from footnoted.gateway.frames import Json
from footnoted.models.event import EventType
from footnoted.models.report import Status
from footnoted.store import RunRecord
from footnoted.store.sessions import SessionRecord

router = APIRouter(prefix="/sessions", tags=["sessions"])


class Title(BaseModel):
    title: str


@router.get("")
async def list_sessions(client: Client, limit: Limit = 20, offset: Offset = 0) -> Json:
    """The most recently used first."""
    page = await client.sessions.list(limit, offset)
    described = [await _described(client, session) for session in page]
    return {"sessions": described, "total_count": await client.sessions.count()}


@router.get("/{session_id}")
async def get_session(client: Client, session_id: PathId) -> Json:
    return await _described(client, await client.sessions.get(session_id))


@router.patch("/{session_id}")
async def rename_session(client: Client, session_id: PathId, body: Title) -> Json:
    await client.sessions.rename(session_id, body.title)
    return await get_session(client, session_id)


@router.delete("/{session_id}", status_code=204)
async def delete_session(client: Client, session_id: PathId) -> None:
    """Its tasks are kept."""
    await client.sessions.delete(session_id)


@router.get("/{session_id}/history")
async def session_history(
    client: Client, session_id: PathId, limit: Limit = 100, offset: Offset = 0
) -> Json:
    """Its tasks with their reports, oldest first."""
    runs = await _oldest_first(client, session_id)
    tasks = [await _task(client, record) for record in runs[offset : offset + limit]]
    return {"session_id": session_id, "total": len(runs), "tasks": tasks}


@router.get("/{session_id}/events")
async def session_turns(
    client: Client, session_id: PathId, limit: Limit = 10, offset: Offset = 0
) -> Json:
    """Its tasks with their events, oldest first."""
    runs = await _oldest_first(client, session_id)
    page = enumerate(runs[offset : offset + limit], offset + 1)
    turns = [{"turn": number, **await _turn(client, record)} for number, record in page]
    return {"session_id": session_id, "count": len(runs), "turns": turns}


async def _oldest_first(client: ResearchClient, session_id: str) -> Sequence[RunRecord]:
    await client.sessions.get(session_id)
    return (await client.list(session=session_id, limit=None))[::-1]


async def _described(client: ResearchClient, session: SessionRecord) -> Json:
    runs = await client.list(session=session.id, limit=None)
    described = {
        "session_id": session.id,
        "user_id": client.owner,
        "title": session.title,
        "created_at": session.created_at,
        "updated_at": session.updated_at,
        "is_research_session": True,
        "is_active": any(not run.status.ended for run in runs),
        "task_count": len(runs),
        "successful_tasks": sum(run.status is Status.COMPLETED for run in runs),
        "failed_tasks": sum(run.status in (Status.FAILED, Status.TIMEOUT) for run in runs),
        "tokens_used": sum(run.usage.total_tokens for run in runs),
        "total_cost_usd": sum(run.usage.estimated_cost or 0 for run in runs),
    }
    if runs:
        described |= {
            "research_strategy": runs[0].job.research_strategy,
            "last_activity_at": max(run.updated_at for run in runs),
            "latest_task_query": runs[0].job.query,
            "latest_task_status": runs[0].status,
        }
    return described


async def _task(client: ResearchClient, record: RunRecord) -> Json:
    report = await Run(client.backend, record).report()
    return {
        "task_id": report.task_id,
        "workflow_id": report.workflow_id,
        "query": report.query,
        "status": report.status,
        "result": report.result,
        "error_message": report.error,
        "total_tokens": report.usage.total_tokens,
        "total_cost_usd": report.usage.estimated_cost,
        "started_at": report.created_at,
        "completed_at": report.updated_at if report.status.ended else None,
    }


async def _turn(client: ResearchClient, record: RunRecord) -> Json:
    events = await Run(client.backend, record).past_events(frames.STORED)
    agents = (e.agent_id for e in events if e.type is EventType.AGENT_STARTED)
    return {
        "task_id": record.job.id,
        "user_query": record.job.query,
        "final_output": "".join(e.message for e in events if e.type is EventType.LLM_OUTPUT),
        "timestamp": record.created_at,
        "events": list(map(frames.event_object, events)),
        "metadata": {
            "tokens_used": record.usage.total_tokens,
            "execution_time_ms": int((record.updated_at - record.created_at).total_seconds() * 1e3),
            "agents_involved": list(dict.fromkeys(agents)),
        },
    }
