"""Events as Shannon's clients read them."""

import json
from typing import Any

from sse_starlette import ServerSentEvent

from footnoted.errors import FootnotedError
from footnoted.gateway.errors import public_message
from footnoted.models.event import Event, EventType

Json = dict[str, Any]

STORED = [kind for kind in EventType if kind is not EventType.LLM_PARTIAL]

_NAMES = {
    EventType.LLM_OUTPUT: "thread.message.completed",
    EventType.LLM_PARTIAL: "thread.message.delta",
    EventType.ERROR_OCCURRED: "error",
    EventType.WORKFLOW_PAUSED: "workflow.paused",
    EventType.WORKFLOW_RESUMED: "workflow.resumed",
    EventType.WORKFLOW_CANCELLED: "workflow.cancelled",
    EventType.STREAM_END: "done",
}
# These characters are escaped because Python's line readers, and so the SDK's, take them for the
# end of a line.
_LINE_ENDS = {ord(end): f"\\u{ord(end):04x}" for end in "\x85\u2028\u2029"}


def event_object(event: Event) -> Json:
    return event.model_dump(mode="json", exclude_none=True) | {"stream_id": str(event.seq)}


def is_wanted(event: Event, types: set[str]) -> bool:
    """Return whether an event passes the filter. The last event of a stream always passes.

    A filter may use either the event's type or the name of its frame.
    """
    return (
        not types or event.type is EventType.STREAM_END or bool(types & {event.type, name(event)})
    )


def name(event: Event) -> str:
    return _NAMES.get(event.type, event.type.value)


def frame(event: Event) -> ServerSentEvent:
    if event.type is EventType.STREAM_END:
        return done(str(event.seq))
    data = event_object(event)
    if event.type is EventType.LLM_OUTPUT:
        data |= {"response": event.message, "metadata": event.payload}
    elif event.type is EventType.LLM_PARTIAL:
        data["delta"] = event.message
    if name(event).startswith("workflow.") or event.type is EventType.LLM_PARTIAL:
        # The SDK would prefer this field to the frame's name, and its users expect the name.
        del data["type"]
    return _frame(data, name(event), str(event.seq))


def done(id: str | None = None) -> ServerSentEvent:
    return ServerSentEvent("[DONE]", event="done", id=id, sep="\n")


def failure(workflow_id: str, error: Exception) -> Json:
    """Describe why a stream can't go on. This is not a stored event, so it has no number."""
    cause = error.coded if isinstance(error, FootnotedError) else {}
    return {
        "workflow_id": workflow_id,
        "type": EventType.ERROR_OCCURRED,
        "message": public_message(error),
        **({"payload": cause} if cause else {}),
    }


def failure_frame(workflow_id: str, error: Exception) -> ServerSentEvent:
    return _frame(failure(workflow_id, error), "error", None)


def _frame(data: Json, event: str, id: str | None) -> ServerSentEvent:
    line = json.dumps(data, ensure_ascii=False).translate(_LINE_ENDS)
    return ServerSentEvent(line, event=event, id=id, sep="\n")
