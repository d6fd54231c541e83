"""Watches, and their changes."""

from typing import Any

from fastapi import APIRouter
from pydantic import Field

from footnoted.errors import UsageError
from footnoted.gateway.dependencies import API, Client, Limit, Offset, PathId
from footnoted.gateway.frames import Json
from footnoted.gateway.submission import Submission
from footnoted.models.base import Model
from footnoted.models.request import MAX_QUERY_CHARACTERS, Identifier
from footnoted.models.watch import Check, Watch
from footnoted.settings import Settings

router = APIRouter(prefix="/watches", tags=["watches"])


class WatchSubmission(Submission):
    """A task's fields, with an interval. `from_run` may stand in place of the query."""

    query: str = Field("", max_length=MAX_QUERY_CHARACTERS)
    id: Identifier | None = None
    every: str = Field("1d", max_length=100, description="Such as 30m, 12h, 1d or 1w.")
    from_run: str | None = Field(None, max_length=1000, description="A finished task's id.")

    def options(self, settings: Settings) -> dict[str, Any]:
        """Return the options, checked as a task's are, without what only a task is given."""
        request = self.model_copy(update={"query": "?"}).request(settings, new_session="none")
        options = request.model_dump(exclude={"query", "review_timeout"})
        return options | {"session_id": self.session_id}


class Watches(Model):
    watches: list[Watch]


class Changes(Model):
    changes: list[Check]


@router.post("", status_code=201)
async def add_watch(body: WatchSubmission, client: Client) -> Watch:
    """Ask a question on a schedule. Its first check starts at once."""
    settings = client.backend.settings
    if not settings.watches_per_key:
        raise UsageError(
            "Watches are turned off, by FOOTNOTED_WATCHES_PER_KEY=0.", code="watches_off"
        )
    return await client.watches.add(
        body.query.strip() or None,
        every=body.every,
        id=body.id,
        from_run=body.from_run,
        limit=settings.watches_per_key,
        **body.options(settings),
    )


@router.get("")
async def list_watches(client: Client) -> Watches:
    """Newest first, each with its last change."""
    return Watches(watches=list(await client.watches.list()))


@router.get("/{watch_id}")
async def get_watch(watch_id: PathId, client: Client) -> Watch:
    return await client.watches.get(watch_id)


@router.get("/{watch_id}/changes")
async def list_changes(
    watch_id: PathId, client: Client, limit: Limit = 20, offset: Offset = 0
) -> Changes:
    """The checks that found a change, newest first. Each is a task whose result is its diff."""
    return Changes(changes=list(await client.watches.changes(watch_id, limit=limit, offset=offset)))


@router.post("/{watch_id}/run")
async def run_watch(watch_id: PathId, client: Client) -> Json:
    """Start a check now, or name the one that is under way. It is followed as any task is."""
    run = await client.watches.run(watch_id)
    return {"task_id": run.id, "stream_url": f"{API}/stream/sse?workflow_id={run.id}"}


@router.post("/{watch_id}/pause")
async def pause_watch(watch_id: PathId, client: Client) -> Watch:
    return await client.watches.pause(watch_id)


@router.post("/{watch_id}/resume")
async def resume_watch(watch_id: PathId, client: Client) -> Watch:
    return await client.watches.resume(watch_id)


@router.delete("/{watch_id}", status_code=204)
async def remove_watch(watch_id: PathId, client: Client) -> None:
    """Stop a check that is under way, and remove the watch. Its tasks are kept."""
    await client.watches.remove(watch_id)
