"""The secret that signs webhooks, and what became of them."""

from fastapi import APIRouter, Response

from footnoted.gateway.dependencies import Client, Task
from footnoted.gateway.frames import Json

router = APIRouter(tags=["webhooks"])


@router.get("/webhooks/secret")
async def get_webhook_secret(client: Client, response: Response) -> Json:
    """The secret that signs the caller's messages, as Standard Webhooks libraries take it."""
    response.headers["Cache-Control"] = "no-store"
    return {"secret": await client.webhooks.secret()}


@router.get("/tasks/{task_id}/webhooks")
async def get_webhooks(run: Task, client: Client) -> Json:
    """Each of the task's messages, with its state, its attempts and its last error."""
    return {"webhooks": await client.webhooks.list(run.job.key)}
