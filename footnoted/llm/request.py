"""A request's body, in the form that its model has been found to accept."""

from collections import deque
from dataclasses import dataclass, field, replace
from typing import Any

from footnoted.llm.faults import FieldRefused
from footnoted.settings import Settings

SMALLEST_CAP = 256
_CAP_FIELDS = ("max_tokens", "max_completion_tokens")
_BOUNDS = {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"}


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
class Dialect:
    """The form of request that a model accepts.

    It starts with every feature that any provider takes, and each refusal removes one.
    """

    # These are the names to try for the output cap, and the JSON formats to try. The first of each
    # is used.
    cap_fields: tuple[str, ...] = _CAP_FIELDS
    formats: tuple[str, ...] = ("json_schema", "json_object")
    dropped: frozenset[str] = frozenset()
    largest_cap: int | None = None
    # Anthropic takes a schema, but none that bounds a number. The reply is still checked for that.
    takes_bounds: bool = True

    def body(self, request: ChatRequest, settings: Settings) -> dict[str, Any]:
        messages = [("system", request.system), ("user", request.prompt)]
        if "system" in self.dropped:
            messages = [("user", f"{request.system}\n\n{request.prompt}")]
        optional = {
            "temperature": settings.llm_temperature,
            "stream": True,
            "stream_options": {"include_usage": True},
            "response_format": self._format(request),
            **settings.llm_extra_body,
        }
        # The cap comes last: a budget relies on it, so no extra field may lift it.
        left_out = {*self.dropped, *_CAP_FIELDS}
        if "stream" in left_out or not optional["stream"]:
            left_out.add("stream_options")
        return {
            **{name: v for name, v in optional.items() if v is not None and name not in left_out},
            "model": request.model,
            "messages": [{"role": role, "content": text} for role, text in messages],
            **dict.fromkeys(self.cap_fields[:1], self._cap(request)),
        }

    def optional(self, body: dict[str, Any]) -> set[str]:
        return ({*body, "system"} - {"model", "messages"}) - self.dropped

    def without(self, refused: FieldRefused, request: ChatRequest) -> "Dialect":
        if refused.field == "response_format" and self._format(request):
            plainer = replace(self, takes_bounds=False)
            if plainer._format(request) != self._format(request):
                return plainer
            return replace(self, formats=self.formats[1:])
        if refused.field not in _CAP_FIELDS:
            return replace(self, dropped=self.dropped | {refused.field})
        if not refused.too_large:
            return replace(self, cap_fields=self.cap_fields[1:])
        if self._cap(request) <= SMALLEST_CAP:
            raise refused
        return replace(self, largest_cap=self._cap(request) // 2)

    def _cap(self, request: ChatRequest) -> int:
        return min(request.max_tokens, self.largest_cap or request.max_tokens)

    def _format(self, request: ChatRequest) -> dict[str, Any] | None:
        if not (request.schema and self.formats):
            return None
        if self.formats[0] == "json_object":
            return {"type": "json_object"}
        schema = request.schema if self.takes_bounds else _unbounded(request.schema)
        described = {"name": request.step, "schema": schema, "strict": True}
        return {"type": "json_schema", "json_schema": described}


def _unbounded(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_unbounded(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    left_out = _BOUNDS if schema.get("type") in ("integer", "number") else ()
    return {name: _unbounded(part) for name, part in schema.items() if name not in left_out}


@dataclass
class Traits:
    """What a worker has learnt about one model from its replies."""

    context: int
    cap: int
    dialect: Dialect = Dialect()
    # This is set once the model reports too few `prompt_tokens` for a prompt that surely fitted.
    miscounts: bool = False
    longest_prompt: int = 0  # in tokens, by the model's own count
    # For each of the latest calls, `reasoning` holds the tokens spent on reasoning, and `densities`
    # holds the billed input tokens divided by the estimate.
    reasoning: deque[int] = field(default_factory=lambda: deque(maxlen=8))
    densities: deque[float] = field(default_factory=lambda: deque(maxlen=8))

    @property
    def margin(self) -> float:
        """The factor for a token budget's estimates. It is large until a call has been billed."""
        return max(1, *self.densities) * 1.1 if self.densities else 1.5
