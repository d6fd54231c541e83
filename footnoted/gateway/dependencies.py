"""What routes ask for: the caller's own client, and the caller's run that a request names."""

from typing import Annotated
from urllib.parse import unquote

from fastapi import Depends, Path, Query
from pydantic import AfterValidator
from starlette.requests import HTTPConnection

from footnoted.client import ResearchClient, Run
from footnoted.errors import NotFound

API = "/api/v1"

# A run that was started from Temporal can have any id. The server leaves it percent-encoded.
PathId = Annotated[str, Path(), AfterValidator(unquote)]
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
