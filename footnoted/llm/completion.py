"""A reply, put together from a stream's chunks or from one whole body."""

from dataclasses import dataclass, field

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from footnoted.llm.replies import unwrapped
from footnoted.llm.token_counts import estimate_tokens

_CUT = {"length", "max_tokens", "error", "aborted", "insufficient_system_resource"}


class _Part(BaseModel):
    type: str = "text"
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    reasoning: object = None
    reasoning_content: object = None


class _Choice(BaseModel):
    message: _Message | None = Field(None, validation_alias=AliasChoices("delta", "message"))
    finish_reason: str | None = None


class Counted(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None
    cached: int | None = Field(
        None,
        validation_alias=AliasChoices(
            AliasPath("prompt_tokens_details", "cached_tokens"), "prompt_cache_hit_tokens"
        ),
    )
    reasoning: int | None = Field(
        None, validation_alias=AliasPath("completion_tokens_details", "reasoning_tokens")
    )

    @property
    def output(self) -> int:
        """Gemini leaves its thinking out of `completion_tokens`, but not out of the total."""
        rest = (self.total_tokens or 0) - self.prompt_tokens if self.prompt_tokens else 0
        return max(self.completion_tokens or 0, rest)


class Chunk(BaseModel):
    choices: list[_Choice] | None = None
    usage: Counted | None = None
    system_fingerprint: str | None = None


@dataclass
class Completion:
    text: str = ""
    thoughts: str = ""
    finish: str | None = None
    ended: bool = False  # The reply came to its end, with or without a `finish`.
    # This counts the chunks that had text, so the reply has at least this many tokens.
    pieces: int = 0
    counted: Counted = field(default_factory=Counted)
    fingerprint: str | None = None
    seconds: float = 0

    def add(self, chunk: Chunk) -> None:
        self.counted = chunk.usage or self.counted
        self.fingerprint = chunk.system_fingerprint or self.fingerprint
        for choice in (chunk.choices or [])[:1]:
            message = choice.message or _Message()
            text, thought = message.content or "", message.reasoning_content or message.reasoning
            if isinstance(text, list):
                text = "".join(part.text for part in text if part.type == "text")
            self.text += text
            self.thoughts += str(thought or "")
            self.pieces += bool(text or thought)
            self.finish = choice.finish_reason or self.finish

    @property
    def cut(self) -> bool:
        return self.finish.lower() in _CUT if self.finish else not self.ended

    @property
    def filtered(self) -> bool:
        return (self.finish or "").startswith(("content_filter", "sensitive"))

    @property
    def output_tokens(self) -> int:
        written = self.thoughts + self.text
        return self.counted.output or max(self.pieces, estimate_tokens(written) if written else 0)

    @property
    def reasoning_tokens(self) -> int:
        """The provider's count of reasoning tokens, or else the output outside the answer."""
        unlisted = self.counted.output - (self.counted.completion_tokens or self.counted.output)
        if counted := self.counted.reasoning or unlisted:
            return counted
        answer = unwrapped(self.text)
        thought = len(self.thoughts) + len(self.text) - len(answer)
        if not (self.thoughts or "<think" in self.text or "</think" in self.text):
            return 0
        return self.output_tokens * thought // max(thought + len(answer), 1)
