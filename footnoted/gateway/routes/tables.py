"""Start a research table, and read it as it fills in."""

import asyncio
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field, StrictBool, WithJsonSchema, model_validator
from pydantic.json_schema import SkipJsonSchema

from footnoted.gateway.dependencies import Client, Task
from footnoted.gateway.frames import Json
from footnoted.gateway.routes.tasks import IdempotencyKey, submission_key, submit, with_headers
from footnoted.gateway.submission import Submission
from footnoted.gateway.table_progress import head, row_counts
from footnoted.models.columns import MAX_COLUMN_CHARACTERS, MAX_ROWS
from footnoted.models.report import Status
from footnoted.models.request import Question
from footnoted.models.table import Table
from footnoted.settings import Settings
from footnoted.tables.records import record, without_partial_dates

router = APIRouter(tags=["tables"])

_ENTRIES = {"type": "array", "items": {"anyOf": [{"type": "string"}, {"type": "object"}]}}
_AS_GIVEN = {"columns", "name_column", "header", "row_heading", "row_field", "max_rows"}


class TableSubmission(Submission):
    """The options are those of a task, less those that only a report has."""

    topic: Question
    query: SkipJsonSchema[str] = ""
    columns: Annotated[Any, WithJsonSchema({"anyOf": [_ENTRIES, {"type": "object"}]})] = Field(
        description="Each is NAME:TYPE:DESCRIPTION or an object. Or the JSON Schema of an object."
    )
    rows: Annotated[Any, WithJsonSchema({"anyOf": [_ENTRIES, {"type": "string"}]})] = Field(
        default=[],
        description="Each is a name, a web address, upload:ID or an object. Or a list or a CSV: "
        "its web address, upload:ID, or its text with a line break.",
    )
    name_column: str | int | None = None
    header: StrictBool | None = None
    row_heading: str | None = Field(None, max_length=MAX_COLUMN_CHARACTERS)
    row_field: str | None = Field(None, max_length=MAX_COLUMN_CHARACTERS)
    max_rows: int | None = Field(None, ge=1, le=MAX_ROWS, strict=True)

    @model_validator(mode="before")
    @classmethod
    def _topic_is_query(cls, body: Any) -> Any:
        topic = (body.get("topic") or body.get("query")) if isinstance(body, dict) else None
        return body | {"topic": topic, "query": topic} if isinstance(topic, str) else body

    def options(self, settings: Settings) -> dict[str, Any]:
        from footnoted.tables.given_rows import checked_rows

        rows, lists = checked_rows(self.rows, may_name_files=False)
        checked = self.request(settings, new_session="none").model_dump(exclude={"query"})
        # A task is given a session and a time for its plan's review. A table has neither.
        own = self.model_dump(include={"session_id", "review_timeout", *_AS_GIVEN})
        return checked | own | {"rows": rows, "row_lists": lists}


class TableSoFar(Table):
    status: Status
    seq: int  # Ask with this as `after` next time.
    counts: dict[str, int]  # of all rows: total, waiting, running, done and failed


@router.post("/tables")
async def start_table(
    body: TableSubmission,
    client: Client,
    request: Request,
    response: Response,
    idempotency_key: IdempotencyKey = "",
) -> Json:
    """Start a research table, which is a task. `rows_read_as` tells how a list was understood."""
    options = await asyncio.to_thread(body.options, client.backend.settings)
    same = await submission_key(request, idempotency_key)
    run = await client.table(body.topic, idempotency_key=same, **options)
    assert run.job.table
    about = run.job.table.model_dump(include={"columns", "row_heading", "rows_read_as"})
    started = await submit(with_headers(run, response, idempotency_key))
    return started | about | {"counts": await row_counts(client, run)}


@router.get("/tasks/{task_id}/table")
async def get_table(
    run: Task, client: Client, after: Annotated[int | None, Query(ge=0, le=2**31 - 2)] = None
) -> TableSoFar:
    """The table as it stands. With `after`, it has only the rows changed since that event.

    The first answer after the task has ended has all rows.
    """
    # The number is read first, so that a change in between is sent twice rather than never.
    status, seq = await head(client, run)
    table = await run.table(after)
    if status.ended and after is not None and after >= seq:
        table = table.model_copy(update={"rows": []})
    return TableSoFar(**dict(table), status=status, seq=seq, counts=await row_counts(client, run))


@router.get("/tasks/{task_id}/table/records")
async def get_records(run: Task, client: Client) -> Json:
    """The values alone, under the columns' names. An empty or unsupported one is null."""
    status, _ = await head(client, run)
    table, spec = await run.table(), run.job.table
    assert spec
    records = [record(table, row, spec.row_field) for row in table.rows]
    return {
        "status": status,
        "names": [row.name for row in table.rows],
        "records": [without_partial_dates(table, values)[0] for values in records],
    }
