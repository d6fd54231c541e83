"""One HTTP exchange with the provider. Keys are removed from whatever comes back."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

import httpx
from pydantic import ValidationError

from footnoted.llm.completion import Chunk, Completion
from footnoted.llm.faults import ModelFault, SettingsFault
from footnoted.llm.refusals import Refusal, error_in
from footnoted.llm.request import ChatRequest
from footnoted.llm.stream import DONE, payloads
from footnoted.network import connection_advice, http_client
from footnoted.settings import Settings

_TOGETHER = 2  # seconds within which requests may reach a server in any order
_COARSENESS = 0.01  # of the timeout, by which it may come early
OnText = Callable[[str], Awaitable[None]]
TELL_EVERY = 0.4  # seconds
MAX_REPLY_CHARACTERS = 2_000_000
_CLOSING_SECONDS = 1


class IdleTimeout:
    """Times out a silent call, unless it may be queued behind a call that is being answered.

    Ollama serves one call at a time, and sends nothing to the others until it is their turn.
    """

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        # This maps each call that has had no text yet to the time at which it was sent.
        self._queued: dict[asyncio.Timeout, float] = {}

    @asynccontextmanager
    async def watch(self, reply: Completion) -> AsyncIterator[Callable[[], None]]:
        """Yield a function to call at each sign of life. Too long a silence raises TimeoutError."""
        clock = asyncio.get_running_loop().time
        sent = clock()
        last = 0.0

        def heard() -> None:
            nonlocal last
            if reply.pieces:
                self._queued.pop(own, None)
            # Moving every queued call's timer at each word of each reply would be quadratic.
            if clock() - last < self._seconds * _COARSENESS:
                return
            last = clock()
            behind = (other for other, at in self._queued.items() if at > sent - _TOGETHER)
            for timeout in (own, *behind):
                if not timeout.expired():
                    timeout.reschedule(clock() + self._seconds)

        async with asyncio.timeout(self._seconds) as own:
            self._queued[own] = sent
            try:
                yield heard
            finally:
                self._queued.pop(own, None)


class Refused(Exception):
    def __init__(self, refusal: Refusal) -> None:
        self.refusal = refusal


class Endpoint:
    def __init__(self, settings: Settings) -> None:
        base = httpx.URL(settings.llm_base_url)
        path = base.path.rstrip("/").removesuffix("/chat/completions")
        self._url = base.copy_with(path=f"{path}/chat/completions")
        self.host, self.name = base.host, base.netloc.decode()
        self._headers = {"content-type": "application/json", **settings.llm_headers()}
        self._secrets = settings.llm_secrets()
        self._idle_timeout = IdleTimeout(settings.llm_timeout)
        self._http: httpx.AsyncClient | None = None

    async def aclose(self) -> None:
        if self._http:
            await self._http.aclose()

    async def exchange(
        self, request: ChatRequest, body: dict[str, Any], on_text: OnText | None
    ) -> Completion:
        """Send the request and read the reply. Raises Refused, TimeoutError or ModelFault.

        Once the model has written something, a failure returns that as a cut reply instead, since
        the text is billed anyway.
        """
        reply, started = Completion(), time.monotonic()
        try:
            await self._read(request, body, reply, on_text)
        except (httpx.HTTPError, ValidationError, TimeoutError, Refused, ModelFault) as error:
            if not reply.pieces:
                raise self._explained(error) from None
            moderated = isinstance(error, Refused) and error.refusal.is_moderation
            reply.finish = reply.finish or ("content_filter" if moderated else "error")
        reply.text, reply.seconds = self._keyless(reply.text), time.monotonic() - started
        return reply

    async def _read(
        self, request: ChatRequest, body: dict[str, Any], reply: Completion, on_text: OnText | None
    ) -> None:
        headers = {"x-client-request-id": request.request_id, **self._headers}
        content, told = json.dumps(body), time.monotonic()
        async with (
            self._idle_timeout.watch(reply) as heard,
            self._client().stream("POST", self._url, content=content, headers=headers) as response,
        ):
            heard()
            async for data in (rest := payloads(response, heard)):
                if data == DONE:
                    reply.ended = True
                    await _drain(rest)
                    break
                reply.add(self._chunk(response, data))
                # A server that ignores the cap would spend past any budget.
                written = len(reply.text) + len(reply.thoughts)
                if reply.pieces > request.max_tokens or written > MAX_REPLY_CHARACTERS:
                    reply.finish = "length"
                    return
                if on_text and time.monotonic() - told > TELL_EVERY:
                    await on_text(self._keyless(reply.text))
                    told = time.monotonic()
        if not (reply.pieces or reply.finish or reply.counted.prompt_tokens):
            raise ModelFault("The model's reply was empty.", transient=True)

    def _chunk(self, response: httpx.Response, data: str) -> Chunk:
        """Parse a payload, or raise Refused. An error sent with status 200 has its own inside."""
        try:
            given = json.loads(data)
        except (ValueError, RecursionError):
            given = data
        if response.is_success and isinstance(given, dict) and not given.get("error"):
            return Chunk.model_validate(given)
        status = response.status_code
        if response.is_success:
            code = str(error_in(given).get("code"))
            status = int(code) if code.isdecimal() and 400 <= int(code) < 600 else status
        raise Refused(Refusal(status, self._hidden(given), response.headers, self.host))

    def _client(self) -> httpx.AsyncClient:
        """Make the HTTP client when it is first needed, so that a run with no model makes none."""
        if not self._http:
            self._http = http_client(
                timeout=httpx.Timeout(None, connect=10), limits=httpx.Limits(max_connections=None)
            )
        return self._http

    def _explained(self, error: Exception) -> Exception:
        """Turn a library's error into a fault that gives only the error's type.

        The error's own message may quote the request or the reply.
        """
        if isinstance(error, httpx.HTTPError) and (advice := connection_advice(error)):
            return SettingsFault(
                f"The model at {self.name} can't be reached. {advice}", code="model_unreachable"
            )
        if isinstance(error, httpx.HTTPError | ValidationError):
            problem = f"No chat completion came from {self.name} ({type(error).__name__})."
            was_sent = isinstance(error, httpx.ReadError | httpx.RemoteProtocolError)
            said = f"{problem} Check FOOTNOTED_LLM_BASE_URL."
            return ModelFault(said, transient=True, may_be_billed=was_sent)
        return error

    def _hidden(self, body: Any) -> Any:
        if isinstance(body, dict):
            return {self._hidden(name): self._hidden(value) for name, value in body.items()}
        if isinstance(body, list):
            return [self._hidden(item) for item in body]
        return self._keyless(body) if isinstance(body, str) else body

    def _keyless(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return text


async def _drain(rest: AsyncIterator[str]) -> None:
    """Read to the end, so that the connection can be used again, unless it is held open."""
    with suppress(TimeoutError, httpx.HTTPError):
        async with asyncio.timeout(_CLOSING_SECONDS):
            async for _ in rest:
                pass
