"""One streamed chat completion."""

import json
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

import httpx

from footnoted.llm.faults import ModelFault
from footnoted.llm.size import estimate_tokens
from footnoted.models.usage import Call
from footnoted.settings import Settings

OnText = Callable[[str], Awaitable[None]]
TELL_EVERY = 0.4  # seconds


@dataclass(frozen=True)
class ChatRequest:
    step: str
    model: str
    system: str
    prompt: str
    max_tokens: int
    request_id: str
    schema: dict[str, Any] | None = None


@dataclass(frozen=True)
class Completion:
    text: str
    cut: bool
    call: Call


class ChatClient:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._key = settings.llm_api_key.get_secret_value() if settings.llm_api_key else ""
        self._http = httpx.AsyncClient(
            base_url=settings.llm_base_url,
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            timeout=httpx.Timeout(settings.llm_timeout, connect=10),
        )

    async def aclose(self) -> None:
        await self._http.aclose()

    async def complete(self, request: ChatRequest, on_text: OnText | None = None) -> Completion:
        """`on_text` is given the whole text so far, as it grows."""
        started, text, finish = time.monotonic(), "", None
        told = started
        usage: dict[str, int] = {}
        headers = {"X-Client-Request-Id": request.request_id}
        try:
            async with self._http.stream(
                "POST", "chat/completions", json=self._body(request), headers=headers
            ) as response:
                if response.is_error:
                    await response.aread()
                    raise self._refusal(response)
                async for line in response.aiter_lines():
                    if not line.startswith("data:") or line.endswith("[DONE]"):
                        continue
                    chunk = json.loads(line.removeprefix("data:"))
                    usage = chunk.get("usage") or usage
                    for choice in chunk.get("choices") or []:
                        text += choice.get("delta", {}).get("content") or ""
                        finish = choice.get("finish_reason") or finish
                    if on_text and time.monotonic() - told > TELL_EVERY:
                        await on_text(text)
                        told = time.monotonic()
        except httpx.HTTPError as error:
            problem = f"The model could not be reached ({type(error).__name__})."
            raise ModelFault(problem, passing=True) from None
        call = Call(
            step=request.step,
            model=request.model,
            provider=self._http.base_url.host,
            input_tokens=usage.get("prompt_tokens", estimate_tokens(request.prompt)),
            output_tokens=usage.get("completion_tokens", estimate_tokens(text)),
            seconds=round(time.monotonic() - started, 3),
        )
        return Completion(text, finish != "stop", call)

    def _body(self, request: ChatRequest) -> dict[str, Any]:
        body: dict[str, Any] = {
            "model": request.model,
            "messages": [
                {"role": "system", "content": request.system},
                {"role": "user", "content": request.prompt},
            ],
            "temperature": self.settings.llm_temperature,
            "max_tokens": request.max_tokens,
            "stream": True,
            "stream_options": {"include_usage": True},
        }
        if request.schema:
            described = {"name": request.step, "schema": request.schema, "strict": True}
            body["response_format"] = {"type": "json_schema", "json_schema": described}
        return body | self.settings.llm_extra_body

    def _refusal(self, response: httpx.Response) -> ModelFault:
        said = response.text.replace(self._key, "***") if self._key else response.text
        status = response.status_code
        return ModelFault(
            f"The model answered HTTP {status}: {said[:300]}",
            passing=status in (408, 409, 429) or status >= 500,
        )
