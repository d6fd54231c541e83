"""Exact replies that a test puts in place of the mock model's own."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from tests.support.mock_world.index import Json


@dataclass(frozen=True)
class ChatRequest:
    body: Json
    headers: dict[str, str]  # names in lower case
    prompt: str  # the text of every message

    @property
    def caller(self) -> str | None:
        return self.headers.get("x-client-request-id")

    @property
    def schema(self) -> str:
        """The name of the JSON schema asked for, if any."""
        return (self.body.get("response_format") or {}).get("json_schema", {}).get("name", "")


@dataclass
class Reply:
    # Text, an object to send as JSON, or a function of the request that gives either.
    # None leaves the words to the mock model.
    content: Any = None
    when: str | Callable[[ChatRequest], bool] = ""  # a pattern in the prompt, or a test
    times: int | None = 1  # None: every time
    finish_reason: str | None = None
    hang: bool = False  # never answer
    # Either of these two makes the whole HTTP response, in place of a completion.
    status: int = 200
    body: Json | str | bytes | None = None
    headers: dict[str, str] = field(default_factory=dict)

    def claims(self, request: ChatRequest) -> bool:
        """Whether this is the reply to the request, which uses up one of its times."""
        test = self.when
        fits = test(request) if callable(test) else re.search(test, request.prompt)
        if not fits or self.times == 0:
            return False
        if self.times is not None:
            self.times -= 1
        return True

    def text(self, request: ChatRequest) -> str | None:
        content = self.content(request) if callable(self.content) else self.content
        if content is None or isinstance(content, str):
            return content
        return json.dumps(content, ensure_ascii=False)
