"""Every error as `{"error": text}`, with the status that Shannon's SDK expects of it.

An error that has a code also gives `code` and `values`.
"""

import logging
from typing import Any

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError, WebSocketRequestValidationError
from pydantic import BaseModel
from pydantic_core import ErrorDetails
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse

from footnoted.errors import (
    CodedError,
    Conflict,
    FootnotedError,
    NotFound,
    StoreFault,
    TooMany,
    Unavailable,
    UsageError,
    coded,
)

log = logging.getLogger("footnoted.gateway")

HttpError = HTTPException

_STATUSES = {UsageError: 400, NotFound: 404, Conflict: 409, TooMany: 429, Unavailable: 503}
_INVALID = (RequestValidationError, WebSocketRequestValidationError)
_RANGES = {"max_iterations": "1..50", "max_concurrent_agents": "1..20"}
# These types of pydantic's errors are passed on as codes, with their limits as values.
_RULES = {
    "missing", "string_too_long", "too_long", "greater_than", "greater_than_equal",
    "less_than_equal",
}  # fmt: skip


class Problem(BaseModel):
    error: str
    code: str | None = None
    values: dict[str, Any] | None = None


def install(app: FastAPI) -> None:
    async def answer(request: HTTPConnection, error: Exception) -> JSONResponse:
        return response_to(error)

    for kind in (HttpError, FootnotedError, OSError, *_INVALID, Exception):
        app.add_exception_handler(kind, answer)


def response_to(error: Exception) -> JSONResponse:
    if isinstance(error, HttpError):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, _INVALID):
        faults = error.errors()[:5]
        return JSONResponse({"error": "; ".join(map(_worded, faults)), **_coded(faults[0])}, 400)
    if isinstance(error, FootnotedError):
        status = next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 502)
        retry = {"Retry-After": "10"} if status in (429, 503) else None
        return JSONResponse({"error": public_message(error), **error.coded}, status, retry)
    if isinstance(error, OSError):
        log.error("The system refused: %s", error)
        cause = f"The gateway's system refused: {error.strerror or 'its log has the cause'}."
        return JSONResponse({"error": cause}, 503, {"Retry-After": "10"})
    return JSONResponse({"error": "The gateway failed. Its log has the cause."}, 500)


def public_message(error: Exception) -> str:
    """Return what a caller may be told. Where the store is goes only to the log."""
    if isinstance(error, StoreFault):
        log.error("%s", error)
        return "The store does not answer."
    return str(error)


def _coded(fault: ErrorDetails) -> dict[str, Any]:
    """Give a validation error the code of the rule that was broken, and name its field."""
    context = fault.get("ctx", {})
    if isinstance(raised := context.get("error"), CodedError) and raised.coded:
        return raised.coded
    # The place comes first, as "body" or "query", and an entry's number may follow the field.
    field = next((part for part in fault["loc"][1:] if isinstance(part, str)), None)
    if field is None:
        return {}
    if fault["type"] == "string_too_short" and context["min_length"] == 1:
        return coded("missing", field=field)
    if fault["type"] == "string_too_long" and isinstance(fault["loc"][-1], int):
        return coded("entry_too_long", field=field, **context)
    if fault["type"] in _RULES:
        return coded(fault["type"], field=field, **context)
    return coded("invalid", field=field, detail=fault["msg"].removeprefix("Value error, "))


def _worded(fault: ErrorDetails) -> str:
    """Describe a validation error, in Shannon's words if it has any, as clients may match them."""
    place, *path = fault["loc"]
    field, kind = ".".join(map(str, path)), fault["type"]
    message = fault["msg"].removeprefix("Value error, ")
    if field == "query" and kind in ("missing", "string_too_short"):
        return "Query is required"
    if field in _RANGES and kind in ("greater_than_equal", "less_than_equal"):
        return f"{field} out of range ({_RANGES[field]})"
    if kind == "literal_error":
        allowed = fault["ctx"]["expected"].replace("'", "").replace(" or ", ", ").lstrip(", ")
        return f"Invalid {field} (allowed: {allowed})"
    detail = f"{field}: {message}" if field else message
    return f"Invalid request body: {detail}" if place == "body" else f"Invalid {detail}"
