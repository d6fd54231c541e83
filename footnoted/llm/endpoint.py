"""One HTTP exchange with the provider. The API key is removed from whatever comes back."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

import httpx
from pydantic import ValidationError

from footnoted.llm.completion import Chunk, Completion
from footnoted.llm.faults import ModelFault, SettingsFault
from footnoted.llm.refusals import Refusal, error_in
from footnoted.llm.request import ChatRequest
from footnoted.settings import Settings

_TOGETHER = 2  # seconds within which requests may reach a server in any order
OnText = Callable[[str], Awaitable[None]]
TELL_EVERY = 0.4  # seconds
MAX_REPLY_CHARACTERS = 2_000_000
# A shorter key is a stand-in such as "ollama", and may well be a word of the reply.
_REAL_KEY_LENGTH = 7


class IdleTimeout:
    """Times out a silent call, unless it may be queued behind a call that is being answered.

    Ollama serves one call at a time, and sends nothing to the others until it is their turn.
    """

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        # This maps each call that has heard nothing yet to the time at which it was sent.
        self._queued: dict[asyncio.Timeout, float] = {}

    @asynccontextmanager
    async def watch(self) -> AsyncIterator[Callable[[], None]]:
        """Yield a function to call at each sign of life. Too long a silence raises TimeoutError."""
        clock = asyncio.get_running_loop().time
        sent = clock()

        def heard() -> None:
            self._queued.pop(own, None)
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
        self._key = settings.llm_api_key.get_secret_value() if settings.llm_api_key else ""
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
        headers = {"X-Client-Request-Id": request.request_id, "Content-Type": "application/json"}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        content, told = json.dumps(body), time.monotonic()
        async with (
            self._idle_timeout.watch() as heard,
            self._client().stream("POST", self._url, content=content, headers=headers) as response,
        ):
            async for data in _payloads(response):
                if data == "[DONE]":
                    reply.ended = True
                    continue
                reply.add(self._chunk(response, data))
                if reply.pieces:
                    heard()
                # A server that ignores the cap would spend past any budget.
                if reply.pieces > request.max_tokens or len(reply.text) > MAX_REPLY_CHARACTERS:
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
        """Make the HTTP client, which follows HTTPS_PROXY and NO_PROXY, when it is first needed.

        A run with no model therefore never makes one.
        """
        if not self._http:
            try:
                self._http = httpx.AsyncClient(
                    timeout=httpx.Timeout(None, connect=10),
                    limits=httpx.Limits(max_connections=None),
                )
            except (ImportError, ValueError, httpx.InvalidURL):
                advice = "The proxy can't be used. Give HTTPS_PROXY and ALL_PROXY as http://HOST."
                raise SettingsFault(advice) from None
        return self._http

    def _explained(self, error: Exception) -> Exception:
        """Turn a library's error into a fault that gives only the error's type.

        The error's own message may quote the request or the reply.
        """
        if isinstance(error, httpx.HTTPError | ValidationError):
            problem = f"No chat completion came from {self.name} ({type(error).__name__})."
            return ModelFault(f"{problem} Check FOOTNOTED_LLM_BASE_URL.", transient=True)
        return error

    def _hidden(self, body: Any) -> Any:
        if isinstance(body, dict):
            return {self._hidden(name): self._hidden(value) for name, value in body.items()}
        if isinstance(body, list):
            return [self._hidden(item) for item in body]
        return self._keyless(body) if isinstance(body, str) else body

    def _keyless(self, text: str) -> str:
        return text.replace(self._key, "***") if len(self._key) >= _REAL_KEY_LENGTH else text


async def _payloads(response: httpx.Response) -> AsyncIterator[str]:
    """Yield a stream's data lines, or the whole body if the server ignored `stream`."""
    whole, size, streams = [], 0, False
    async for line in response.aiter_lines():
        if line.startswith("data:"):
            streams = True
            if data := line.removeprefix("data:").strip():
                yield data
        elif not (streams or line.startswith(":")):
            whole.append(line)
            if (size := size + len(line)) > MAX_REPLY_CHARACTERS:
                break
    if not streams:
        yield "\n".join(whole)
        yield "[DONE]"
