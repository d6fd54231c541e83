"""The checks that a request must pass before any route sees it, so that no route can forget one."""

import asyncio
import json
import re
import time
from collections import Counter
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from footnoted.gateway.errors import HttpError, response_to
from footnoted.gateway.keys import Keys
from footnoted.settings import Settings
from footnoted.sources.uploads import too_large

MAX_BODY_BYTES = 256 * 1024
MAX_NESTING = 16
BODY_SECONDS = 30
UPLOAD_SECONDS = 600
FORM_BYTES = 16 * 1024  # what a form may hold besides its file

_LOOPBACK = {"localhost", "127.0.0.1", "::1"}
_STREAM = re.compile(r"/api/v1/(stream/\w+|tasks/[^/]+/stream)")
_STATUS = re.compile(r"/api/v1/tasks/[^/]+")
_UPLOAD = ("POST", "/api/v1/uploads")


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings, keys: Keys) -> None:
        self._app, self._settings, self._keys = app, settings, keys
        self._hosts = {_host_name(host) for host in settings.allowed_hosts}
        self._origins = origins_of(settings)
        self._rate = RequestLimit(settings.requests_per_minute)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        request, added = HTTPConnection(scope), {"X-Content-Type-Options": "nosniff"}

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(added)
            await send(message)

        try:
            self._check_site(request)
            if scope["path"].startswith("/api/"):
                added |= self._admit(request)
            if (scope.get("method"), scope["path"].rstrip("/")) == _UPLOAD:
                receive = _with_limited_upload(request, receive, self._settings)
            elif scope.get("method") in ("POST", "PUT", "PATCH", "DELETE"):
                receive = await _with_checked_body(scope, receive)
        except HttpError as refusal:
            return await response_to(refusal)(scope, receive, send_with_headers)
        except ClientDisconnect:
            return None
        await self._app(scope, receive, send_with_headers)

    def _check_site(self, request: HTTPConnection) -> None:
        """Refuse an unknown Host or Origin.

        When no API key is required, any page in the user's browser could otherwise call the
        gateway.
        """
        host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
        own = _LOOPBACK | self._hosts | {(request.scope.get("server") or [None])[0]}
        any_host = "*" in self._hosts or (self._keys.required and not self._hosts)
        if not any_host and _host_name(host) not in own:
            raise HttpError(403, "This Host is not served. Add it to FOOTNOTED_ALLOWED_HOSTS.")
        if origin is None or self._keys.required or "*" in self._origins:
            return
        if origin.lower() not in (f"http://{host}", f"https://{host}", *self._origins):
            raise HttpError(403, "This Origin is not allowed. Add it to FOOTNOTED_ALLOWED_ORIGINS.")

    def _admit(self, request: HTTPConnection) -> dict[str, str]:
        """Identify the request's owner, apply the rate limit, and return the response's headers."""
        path, reads = request.scope["path"], request.scope.get("method", "GET") == "GET"
        streams = reads and bool(_STREAM.fullmatch(path))
        request.state.owner = self._keys.owner(request, in_query=streams)
        if streams or (reads and _STATUS.fullmatch(path)):
            return {"Cache-Control": "no-cache"}
        return {"Cache-Control": "no-store", **self._rate.count(request.state.owner)}


class RequestLimit:
    """A rate limit, which counts each owner's requests in the current minute of the clock."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._minute = 0
        self._counts: Counter[str] = Counter()

    def count(self, owner: str) -> dict[str, str]:
        if not self._limit:
            return {}
        minute, second = divmod(int(time.time()), 60)
        if minute != self._minute:
            self._minute, self._counts = minute, Counter()
        self._counts[owner] += 1
        left = self._limit - self._counts[owner]
        headers = {
            "X-RateLimit-Limit-Minute": str(self._limit),
            "X-RateLimit-Remaining-Minute": str(max(left, 0)),
            "X-RateLimit-Reset": str((minute + 1) * 60),
        }
        if left < 0:
            problem = f"Rate limit exceeded: {self._limit} requests a minute."
            raise HttpError(429, problem, headers | {"Retry-After": str(60 - second)})
        return headers


def origins_of(settings: Settings) -> list[str]:
    return [origin.lower().rstrip("/") for origin in settings.allowed_origins]


def _host_name(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _with_limited_upload(request: HTTPConnection, receive: Receive, settings: Settings) -> Receive:
    """Pass the body on as it arrives, and break it off once it is too large or too late."""
    left = settings.upload_max_bytes + FORM_BYTES
    if int(request.headers.get("content-length", 0)) > left:
        raise HttpError(413, too_large(settings))
    deadline = asyncio.get_running_loop().time() + UPLOAD_SECONDS

    async def limited() -> Message:
        nonlocal left
        try:
            async with asyncio.timeout_at(deadline):
                message = await receive()
        except TimeoutError:
            raise HttpError(408, f"The upload took over {UPLOAD_SECONDS} seconds.") from None
        left -= len(message.get("body", b""))
        if left < 0:
            raise HttpError(413, too_large(settings))
        return message

    return limited


async def _with_checked_body(scope: Scope, receive: Receive) -> Receive:
    """Read the body as JSON whatever its declared type, since `curl -d` declares a form."""
    body = _checked(await _read(Request(scope, receive)))
    MutableHeaders(scope=scope).update(
        {"content-type": "application/json", "content-length": str(len(body))}
    )
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def again() -> Message:
        return unread.pop() if unread else await receive()

    return again


async def _read(request: Request) -> bytes:
    oversized = HttpError(413, f"The request body is over {MAX_BODY_BYTES // 1024} KiB.")
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise oversized
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > MAX_BODY_BYTES:
                    raise oversized
    except TimeoutError:
        raise HttpError(408, f"The request body took over {BODY_SECONDS} seconds.") from None
    return bytes(body)


def _checked(body: bytes) -> bytes:
    """Return the body as JSON that can be stored and sent on.

    Deep nesting, NaN and half of a surrogate pair are refused.
    """
    if not body.strip():
        return b""
    too_deep = HttpError(400, f"Invalid request body: it is nested over {MAX_NESTING} levels deep.")
    try:
        value = json.loads(body)
        if _deeper_than(value, MAX_NESTING):
            raise too_deep
        return json.dumps(value, ensure_ascii=False, allow_nan=False).encode()
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise HttpError(400, f"Invalid request body: not JSON in UTF-8 ({error}).") from None


def _deeper_than(value: object, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_deeper_than(item, levels - 1) for item in inner)
