"""A provider's cache of the starts of prompts, by the rules that OpenAI gives for its own."""

import time

BLOCK, LEAST = 128, 1024  # tokens


class PrefixCache:
    def __init__(self) -> None:
        self._ready: dict[int, float] = {}

    def serve(self, prompt: str, ready_at: float) -> int:
        """Return the tokens that are cached. The rest are cached too, once they have been read."""
        now, name, cached = time.monotonic(), 0, 0
        for end in range(4 * BLOCK, len(prompt) + 1, 4 * BLOCK):
            name = hash((name, prompt[end - 4 * BLOCK : end]))
            cached += BLOCK * (self._ready.get(name, now) < now)
            self._ready.setdefault(name, ready_at)
        return cached if cached >= LEAST else 0
