"""Telling from `prompt_tokens` that a server dropped a part of the prompt, as Ollama does."""

from footnoted.llm.completion import Completion
from footnoted.llm.request import ChatRequest, Traits
from footnoted.llm.size import estimate_tokens, fewest_tokens

SMALLEST_CONTEXT = 2048
_USUAL_CONTEXTS = [SMALLEST_CONTEXT << n for n in range(8)]


def context_if_truncated(request: ChatRequest, reply: Completion, traits: Traits) -> int | None:
    """The context that the count points to, or 0 if to none. None if all was read."""
    text, counted = request.system + request.prompt, reply.counted.prompt_tokens
    if not counted:
        return None
    # A prompt that was a little too long is counted as exactly a context.
    full = next((size for size in _USUAL_CONTEXTS if abs(counted - size) <= 4), None)
    if full and (reply.fingerprint == "fp_ollama" or estimate_tokens(text) > counted * 1.5):
        return full
    if traits.miscounts or counted >= fewest_tokens(text):
        return None
    if estimate_tokens(text) < SMALLEST_CONTEXT:
        traits.miscounts = True
        return None
    return counted if counted >= SMALLEST_CONTEXT else 0
