"""Fetching workflow histories from Temporal, and saving and loading them as files."""

import asyncio
import json
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from google.protobuf.json_format import MessageToDict, ParseError
from temporalio.api.common.v1 import Payload
from temporalio.api.history.v1 import WorkflowExecutionStartedEventAttributes
from temporalio.client import Client, WorkflowHistory
from temporalio.service import RPCError, RPCStatusCode

from footnoted.errors import FootnotedError, NotFound, UsageError
from footnoted.models.names import WorkflowName
from footnoted.temporal.codec import decoded
from footnoted.temporal.executions import REQUESTS_AT_ONCE, Executions

if TYPE_CHECKING:
    from footnoted.store import RunRecord

MAX_FILE_BYTES = 500_000_000  # Temporal ends a workflow whose own history reaches 50 MB
_HOW = "Save one with `temporal workflow show -w ID -o json`, or Download in the UI."


def start_of(history: WorkflowHistory) -> WorkflowExecutionStartedEventAttributes:
    return history.events[0].workflow_execution_started_event_attributes


async def fetch(temporal: Executions, run: "RunRecord") -> list[WorkflowHistory]:
    """Fetch the run's histories, and decode them."""
    converter = temporal.service.client.data_converter
    return [await decoded(history, converter) for history in await fetch_raw(temporal, run)]


async def fetch_raw(temporal: Executions, run: "RunRecord") -> list[WorkflowHistory]:
    """Fetch the run's histories, and never those of another run with the same id."""
    client = temporal.service.client
    if found := await temporal.describe(run):
        return await fetch_workflow(client, found.id, found.run_id)
    with _errors():
        same_id = f"WorkflowId = {json.dumps(run.job.id, ensure_ascii=False)}"
        async for earlier in client.list_workflows(same_id):
            if await earlier.memo_value("key", None) == run.job.key:
                return await fetch_workflow(client, earlier.id, earlier.run_id)
    raise NotFound(
        f"Temporal has no history of {run.job.id}. Its retention period may be over, "
        "or TEMPORAL_ADDRESS is not as it was for that run."
    )


async def fetch_workflow(
    client: Client, id: str, run_id: str | None = None
) -> list[WorkflowHistory]:
    """Fetch each history of the continue-as-new chain up to this one, each before its children."""
    if found := await _family(client, id, run_id, asyncio.Semaphore(REQUESTS_AT_ONCE)):
        return found
    raise NotFound(f"There is no run or file {id}.")


async def retained(client: Client) -> AsyncIterator[WorkflowHistory]:
    """Yield every history of our workflows that the namespace still has, open or closed."""
    types = ", ".join(map(json.dumps, WorkflowName))
    with _errors():
        async for listed in client.list_workflows(f"WorkflowType IN ({types})"):
            if history := await _one(client, listed.id, listed.run_id):
                yield history


def save(histories: Sequence[WorkflowHistory], file: Path) -> None:
    """Save the first history in Temporal's format, for any SDK, and the rest under `related`."""
    first, *others = (history.to_json_dict() for history in histories)
    try:
        file.write_text(json.dumps(first | {"related": others}) + "\n", encoding="utf-8")
    except OSError as error:
        raise UsageError(f"Can't write {file}: {error.strerror}.") from None


def load(file: Path) -> list[WorkflowHistory]:
    try:
        if file.stat().st_size > MAX_FILE_BYTES:
            raise UsageError(f"{file} is over {MAX_FILE_BYTES / 1e6:g} MB, which no history is.")
        saved = json.loads(file.read_bytes(), object_hook=_encoded)
        saved = {"events": saved} if isinstance(saved, list) else saved
        if not isinstance(saved, dict):
            raise ValueError("it has no events")
        return [_parsed(each, file.stem) for each in (saved, *saved.get("related", ()))]
    except OSError as error:
        raise UsageError(f"Can't read {file}: {error.strerror}.") from None
    except (ValueError, TypeError, RecursionError, ParseError) as error:
        cause = str(error)[:200].rstrip(".")
        raise UsageError(f"{file} is not a workflow's history: {cause}. {_HOW}") from None


def _encoded(found: dict[str, Any]) -> dict[str, Any]:
    """Encode a payload from the UI's "Human Readable" download again, as Temporal holds it."""
    match found:
        case {"metadata": {"encoding": "json/plain" | "binary/null" as encoding}}:
            data = json.dumps(found.get("data")) if encoding == "json/plain" else ""
            payload = Payload(metadata={"encoding": encoding.encode()}, data=data.encode())
            return MessageToDict(payload)
    return found


def _parsed(saved: dict[str, Any], name: str) -> WorkflowHistory:
    events = sorted(WorkflowHistory.from_json(name, saved).events, key=lambda e: e.event_id)
    if not events or not events[0].HasField("workflow_execution_started_event_attributes"):
        raise ValueError("it does not begin with the workflow's start")
    if [event.event_id for event in events] != list(range(1, len(events) + 1)):
        raise ValueError("some of its events are missing")
    start = events[0].workflow_execution_started_event_attributes
    if not all("encoding" in payload.metadata for payload in start.input.payloads):
        raise ValueError("its payloads do not say how they are encoded")
    return WorkflowHistory(start.workflow_id or name, events)


async def _family(
    client: Client, id: str, run_id: str | None, slots: asyncio.Semaphore
) -> list[WorkflowHistory]:
    found: list[WorkflowHistory] = []
    while True:
        async with slots:
            history = await _one(client, id, run_id)
        if history is None:
            return found
        started = (
            event.child_workflow_execution_started_event_attributes.workflow_execution
            for event in history.events
        )
        children = await asyncio.gather(
            *(
                _family(client, each.workflow_id, each.run_id, slots)
                for each in started
                if each.run_id
            )
        )
        found[:0] = [history, *(each for family in children for each in family)]
        if not (run_id := start_of(history).continued_execution_run_id):
            return found


async def _one(client: Client, id: str, run_id: str | None) -> WorkflowHistory | None:
    with _errors():
        try:
            return await client.get_workflow_handle(id, run_id=run_id).fetch_history()
        except RPCError as error:
            if error.status is not RPCStatusCode.NOT_FOUND:
                raise
    return None


@contextmanager
def _errors() -> Iterator[None]:
    try:
        yield
    except RPCError as error:
        raise FootnotedError(f"Temporal gave no history: {error.message}") from error
