"""Whether the gateway is alive, and whether it can take work. Neither check needs a key."""

import asyncio
from collections.abc import Awaitable
from datetime import UTC, datetime

from fastapi import APIRouter, Request, Response

from footnoted import __version__
from footnoted.client.backend import ClientBackend
from footnoted.errors import FootnotedError
from footnoted.gateway.frames import Json

router = APIRouter(tags=["health"])

CHECK_SECONDS = 3


@router.get("/health")
async def health(request: Request) -> Json:
    return _state("healthy", {"gateway": "ok"}) | {"key_required": request.app.state.keys.required}


@router.get("/readiness", responses={503: {"description": "Temporal or the store is down."}})
async def readiness(request: Request, response: Response) -> Json:
    """A missing worker is told of, but leaves the gateway ready: tasks wait for one."""
    backend: ClientBackend = request.app.state.client.backend
    temporal, store, idle = await asyncio.gather(
        _answer((await backend.temporal()).has_worker(backend.task_queue)),
        _answer(asyncio.to_thread(backend.store.runs.heads, [])),
        _answer(backend.lacks_worker(backend.task_queue)),
    )
    checks = {
        "temporal": "down" if temporal is None else "ok",
        "store": "down" if store is None else "ok",
        "worker": {None: "unknown", True: "none alive", False: "ok"}[idle],
    }
    if "down" in checks.values():
        response.status_code = 503
        return _state("not ready", checks)
    return _state("ready", checks)


async def _answer(check: Awaitable[object]) -> bool | None:
    try:
        return bool(await asyncio.wait_for(check, CHECK_SECONDS))
    except (OSError, FootnotedError):
        return None


def _state(status: str, checks: dict[str, str]) -> Json:
    return {"status": status, "version": __version__, "time": datetime.now(UTC), "checks": checks}
