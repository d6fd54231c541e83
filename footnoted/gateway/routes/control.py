"""Steer a task: cancel it, pause it, and review its plan."""

from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Header, Response
from pydantic import BaseModel, Field

from footnoted.errors import Conflict, UsageError
from footnoted.gateway.dependencies import Task
from footnoted.gateway.frames import Json
from footnoted.models.control import PlanReview, SubTaskEdit
from footnoted.models.event import EventType
from footnoted.models.report import Status

router = APIRouter(prefix="/tasks/{task_id}", tags=["control"])


class Reason(BaseModel):
    reason: str | None = Field(None, max_length=1000)


class Resumption(BaseModel):
    finish: bool = False


class Decision(BaseModel):
    action: Literal["approve", "feedback", "edit"]
    message: str | None = None
    subtasks: list[SubTaskEdit] | None = Field(None, description="For `edit`: the whole new list.")


async def _reason(body: Reason | None = None) -> str:
    return (body.reason or "").strip() if body else ""


Why = Annotated[str, Depends(_reason)]


@router.post("/cancel", status_code=202)
async def cancel(run: Task, reason: Why) -> Json:
    await run.cancel(reason or "Cancelled.")
    return {"success": True, "message": "Task cancelled", "task_id": run.id}


@router.post("/pause", status_code=202)
async def pause(run: Task, reason: Why) -> Json:
    """No further step starts. Calls in flight finish."""
    await run.pause(reason or "Paused.")
    return {"success": True, "message": "Task paused", "task_id": run.id}


@router.post("/resume", status_code=202)
async def resume(run: Task, body: Resumption | None = None) -> Json:
    """With `finish`, the run starts no further research, and ends with what it has."""
    status, finish = (await run.report()).status, bool(body and body.finish)
    if status.ended or not (finish or status is Status.PAUSED):
        raise Conflict(f"The run {run.id} is not paused.")
    await run.resume(finish=finish)
    return {"success": True, "message": "Task resumed", "task_id": run.id}


@router.get("/control-state")
async def control_state(run: Task) -> Json:
    report = await run.report()
    paused, cancelled = report.status is Status.PAUSED, report.status is Status.CANCELLED
    state: Json = {"is_paused": paused, "is_cancelled": cancelled}
    state |= dict.fromkeys(("paused_at", "pause_reason", "paused_by"), "")
    state["cancel_reason"] = report.error if cancelled else ""
    state["cancelled_by"] = run.job.owner if cancelled else ""
    if paused:
        news = await run.past_events([EventType.WORKFLOW_PAUSED, EventType.WORKFLOW_RESUMED])
        # The status changes first. The event comes later, once a worker has received the signal.
        told = news[-1] if news and news[-1].type is EventType.WORKFLOW_PAUSED else None
        state["paused_at"] = told.timestamp if told else report.updated_at
        state["pause_reason"] = told.message if told else report.metadata.step
        state["paused_by"] = "system" if told and told.payload.get("fault") else run.job.owner
    return state


@router.get("/review")
async def get_review(run: Task, response: Response) -> PlanReview:
    """The plan that awaits approval. 404 until there is one."""
    review = await run.plan_review()
    response.headers["ETag"] = str(review.version)
    return review


@router.post("/review")
async def decide(
    run: Task,
    body: Decision,
    response: Response,
    if_match: Annotated[str, Header(pattern=r'^("?[0-9]{1,9}"?|\*)?$')] = "",
) -> Json:
    """Approve or edit the plan, or have it changed. With `If-Match`, only at that version."""
    version = int(digits) if (digits := if_match.strip('"*')) else None
    if body.subtasks and body.action != "edit":
        raise UsageError('subtasks: send them with the action "edit".')
    if body.action == "approve":
        review = await run.approve(version)
    elif body.action == "edit":
        review = await run.edit_plan(body.subtasks or [], version)
    else:
        review = await run.give_feedback(body.message or "", version)
    response.headers["ETag"] = str(review.version)
    brief = {"message": review.current_plan, "round": review.round, "version": review.version}
    answer = review.model_dump(mode="json")
    answer["plan"] |= brief | {"intent": "ready"}
    answer["message"] = "Plan approved" if review.status == "approved" else "Plan changed"
    return answer
