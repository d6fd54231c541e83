"""Fitting a prompt and its reply into the model's context and the step's allowance."""

from collections.abc import Callable
from dataclasses import dataclass

from footnoted.llm.completion import Completion
from footnoted.llm.faults import OverBudget, Unusable
from footnoted.llm.prices import Price
from footnoted.llm.request import ChatRequest, Traits
from footnoted.llm.token_counts import estimate_tokens, fewest_tokens
from footnoted.models.usage import Allowance

# A `PromptMaker` makes the prompt, given the tokens that are free for evidence and for the reply.
# The last prompt that it makes is the one that is sent.
PromptMaker = Callable[[int, int], str]

_AMPLE = 120_000
_SHORTEST_REPLY = 300
_SHRINK = 0.85
SMALLEST_CONTEXT = 2048
_USUAL_CONTEXTS = [SMALLEST_CONTEXT << n for n in range(8)]


@dataclass(frozen=True)
class TokenBudget:
    allowance: Allowance
    price: Price | None
    margin: float  # Estimated sizes are multiplied by this, to allow for their error.

    def output_after(self, size: int, cap: int) -> int:
        """Return how many output tokens, up to `cap`, are affordable after a prompt of `size`."""
        read = round(size * self.margin)
        if self.allowance.tokens is not None:
            cap = min(cap, int(self.allowance.tokens - read))
        if self.allowance.cost is not None and self.price and cap > 0:
            reading, whole = self.price(read, 0, 0), self.price(read, cap, 0)
            if reading > self.allowance.cost:
                return 0
            if whole > self.allowance.cost:
                cap = int(cap * (self.allowance.cost - reading) / (whole - reading))
        return cap


@dataclass(frozen=True)
class Packed:
    prompt: str
    size: int  # in tokens, as estimated, including the overhead
    cap: int
    short_of: str | None  # "context" or "budget", if evidence or words had to go


@dataclass(frozen=True)
class Packer:
    context: int
    cap: int
    budget: TokenBudget
    overhead: int  # tokens for the system prompt and the schema
    reasoning: int  # tokens that the model is likely to spend before it answers

    def pack(self, draft: PromptMaker, expect: int, sources: Callable[[], int]) -> Packed:
        """Return the fullest prompt that fits the context and the token budget.

        `expect` is the size of a good reply. `sources` counts the sources in the last prompt made.
        """
        expect = min(expect, max(self.cap - self.reasoning, self.cap // 2))
        bare = draft(0, expect)
        prompt = whole = draft(max(self.context, _AMPLE), expect)
        evidence, had_sources = estimate_tokens(whole) - estimate_tokens(bare), sources()
        # Prompts give their passages only a part of the room, so `share` may start above 1.
        share, reply, short_of = min(1.6, self.context / max(evidence, 1)), expect, None
        while True:
            size = estimate_tokens(prompt) + self.overhead
            cap = self.budget.output_after(size, self.cap)
            if size + self.cap > self.context:
                short_of = "context"
            elif cap < min(reply + self.reasoning, self.cap):
                short_of = "budget"
            else:
                return Packed(prompt, size, cap, short_of)
            if short_of == "budget":
                reply = min(expect, max(round(expect * share), _SHORTEST_REPLY))
            room, share = round(evidence * share), share * _SHRINK
            bare, prompt = draft(0, reply), draft(room, reply)
            # A call that shows no evidence is not worth paying for.
            emptied = not sources() if had_sources else prompt == bare
            if (evidence > 0 and emptied) or (not room and share < 0.3):
                raise self._no_fit(short_of)

    def _no_fit(self, short_of: str) -> Exception:
        if short_of == "budget":
            return OverBudget("The budget left no room for this step.")
        return Unusable(
            f"The prompt does not fit a context of {self.context} tokens. Give the model a larger "
            "one and set FOOTNOTED_LLM_CONTEXT_TOKENS, or ask a shorter question.",
            None,
        )


def context_if_truncated(request: ChatRequest, reply: Completion, traits: Traits) -> int | None:
    """Tell from the provider's token count whether the model read only a part of the prompt.

    Returns None if it read all. Otherwise returns the context size that the count points to, or 0
    if the count points to no likely size.
    """
    text, counted = request.system + request.prompt, reply.counted.prompt_tokens
    if not counted:
        return None
    # When a prompt is a little too long, its count is exactly the size of the context. Such a count
    # is chance if the model has read a longer prompt.
    traits.longest_prompt = most = max(traits.longest_prompt, counted)
    full = next((size for size in _USUAL_CONTEXTS if size - 4 <= counted <= most <= size + 4), None)
    if full and (reply.fingerprint == "fp_ollama" or estimate_tokens(text) > counted * 1.5):
        return full
    if traits.miscounts or counted >= fewest_tokens(text):
        return None
    if estimate_tokens(text) < SMALLEST_CONTEXT:
        traits.miscounts = True
        return None
    return counted if counted >= SMALLEST_CONTEXT else 0
