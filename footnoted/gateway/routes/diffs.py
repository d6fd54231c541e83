"""Compare two runs."""

from fastapi import APIRouter, Request, Response

from footnoted.gateway.capabilities import check_model
from footnoted.gateway.dependencies import Client, find_task
from footnoted.gateway.frames import Json
from footnoted.gateway.routes.tasks import IdempotencyKey, submission_key, submit, with_headers
from footnoted.models.comparison import DiffRequest

router = APIRouter(tags=["diffs"])


@router.post("/diffs")
async def start_diff(
    body: DiffRequest,
    client: Client,
    request: Request,
    response: Response,
    idempotency_key: IdempotencyKey = "",
) -> Json:
    """Start a task that tells what changed between two finished reports, or two tables.

    Its result has the changes in `metadata.diff`.
    """
    check_model(body.model, client.backend.settings)
    old, new = [(await find_task(client, id)).job.key for id in (body.old, body.new)]
    same = await submission_key(request, idempotency_key)
    run = await client.diff(old, new, idempotency_key=same, webhook=body.webhook, **body.options)
    return await submit(with_headers(run, response, idempotency_key))
