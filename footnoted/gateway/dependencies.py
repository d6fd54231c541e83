"""What routes ask for: the caller's own client, and the caller's run that a request names."""

from typing import Annotated

from fastapi import Depends, Path, Query
from starlette.requests import HTTPConnection

from footnoted.client import ResearchClient, Run
from footnoted.errors import NotFound

ID_PATTERN = r"^[A-Za-z0-9:_.-]{1,128}$"
API = "/api/v1"

PathId = Annotated[str, Path(pattern=ID_PATTERN)]
Limit = Annotated[int, Query(ge=1, le=100)]
Offset = Annotated[int, Query(ge=0, le=1_000_000_000)]


async def _client(request: HTTPConnection) -> ResearchClient:
    shared: ResearchClient = request.app.state.client
    # The guard sets the owner, and only on requests under /api/.
    return shared.for_owner(request.state.owner)


Client = Annotated[ResearchClient, Depends(_client)]


async def find_task(client: Client, task_id: PathId) -> Run:
    try:
        return await client.get(task_id)
    except NotFound:
        raise NotFound("Task not found") from None


Task = Annotated[Run, Depends(find_task)]
