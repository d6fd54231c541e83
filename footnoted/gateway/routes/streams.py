"""A run's events as they happen, from any point of its log."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Depends, Header, Query, WebSocket, WebSocketDisconnect
from sse_starlette import EventSourceResponse, ServerSentEvent

from footnoted.client import Run
from footnoted.errors import FootnotedError
from footnoted.gateway import frames
from footnoted.gateway.dependencies import Client, Task, find_task
from footnoted.models.event import Event, EventType

router = APIRouter(tags=["streams"])

PING_SECONDS = 10
# A client that reads nothing for this long is dropped. It may resume the stream afterwards.
STALLED_SECONDS = 60
_CURSOR = r"^([0-9]{1,18}(-[0-9]{1,18})?)?$"


class Selection:
    def __init__(self, after: int, types: set[str]) -> None:
        self._after, self._types = after, types

    async def of(self, run: Run) -> AsyncIterator[Event]:
        async for event in run.events(self._after, through_pause=True):
            if frames.is_wanted(event, self._types):
                yield event


async def _selection(
    types: Annotated[str, Query(max_length=2000, description="Names, with commas.")] = "",
    last_event_id: Annotated[str, Query(pattern=_CURSOR)] = "",
    header: Annotated[str, Header(alias="Last-Event-ID", pattern=_CURSOR)] = "",
) -> Selection:
    after = (header or last_event_id).partition("-")[0]
    return Selection(int(after or 0), set(types.replace(",", " ").split()))


async def _named_run(client: Client, workflow_id: Annotated[str, Query(min_length=1)]) -> Run:
    return await find_task(client, workflow_id)


Selected = Annotated[Selection, Depends(_selection)]
NamedRun = Annotated[Run, Depends(_named_run)]


@router.get("/stream/sse", response_class=EventSourceResponse)
async def stream_events(run: NamedRun, selection: Selected) -> EventSourceResponse:
    """Server-sent events, from the first or after `Last-Event-ID`, until `done`."""
    return EventSourceResponse(
        _frames(run, selection),
        ping=PING_SECONDS,
        ping_message_factory=lambda: ServerSentEvent(comment="ping", sep="\n"),
        send_timeout=STALLED_SECONDS,
    )


@router.get("/tasks/{task_id}/stream", response_class=EventSourceResponse)
async def stream_task(run: Task, selection: Selected) -> EventSourceResponse:
    """The same stream, by the task's path."""
    return await stream_events(run, selection)


@router.websocket("/stream/ws")
async def stream_over_websocket(socket: WebSocket, run: NamedRun, selection: Selected) -> None:
    await socket.accept()
    async with asyncio.TaskGroup() as tasks:
        sending = tasks.create_task(_send(socket, run, selection))
        while (await socket.receive())["type"] != "websocket.disconnect":
            pass
        sending.cancel()


async def _frames(run: Run, selection: Selection) -> AsyncIterator[ServerSentEvent]:
    yield ServerSentEvent(comment="connected", sep="\n")
    try:
        async for event in selection.of(run):
            yield frames.frame(event)
            # Without this, a whole backlog would be sent before a disconnect is noticed.
            await asyncio.sleep(0)
            if event.type is EventType.STREAM_END:
                return
    except FootnotedError as error:
        yield frames.failure_frame(run.id, error)
    # A client that resumes after the end also gets `done`, or a browser would keep reconnecting.
    yield frames.done()


async def _send(socket: WebSocket, run: Run, selection: Selection) -> None:
    with suppress(WebSocketDisconnect):
        try:
            async for event in selection.of(run):
                await socket.send_json(frames.event_object(event))
        except FootnotedError as error:
            await socket.send_json(frames.failure(run.id, error))
        await socket.close()
