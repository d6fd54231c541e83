"""Get one paid chat completion, retrying after the refusals that cost nothing."""

import random
import time
from collections import defaultdict
from typing import Any

from footnoted.llm.completion import Completion
from footnoted.llm.endpoint import Endpoint, OnText, Refused
from footnoted.llm.faults import FieldRefused, ModelFault, RateLimited, SettingsFault
from footnoted.llm.limiter import Limiter
from footnoted.llm.request import ChatRequest, Dialect, Traits
from footnoted.settings import Settings
from footnoted.store.limits import Limits

__all__ = ["ChatClient", "OnText"]

PATIENCE = 600  # seconds for which a rate limit is waited out


class ChatClient:
    def __init__(
        self, settings: Settings, limits: Limits | None = None, *, patience: float = PATIENCE
    ) -> None:
        self.settings, self._patience = settings, patience
        self.endpoint = Endpoint(settings)
        self.limiter = Limiter(self.endpoint.name, settings, limits)
        self.traits: dict[str, Traits] = defaultdict(
            lambda: Traits(settings.llm_context_tokens, settings.llm_max_output_tokens)
        )

    async def aclose(self) -> None:
        await self.endpoint.aclose()

    async def complete(self, request: ChatRequest, on_text: OnText | None = None) -> Completion:
        """Get a completion. `on_text` is given the whole text so far, as it grows."""
        traits, deadline = self.traits[request.model], time.monotonic() + self._patience
        known = dialect = traits.dialect
        backoff = 1.0
        while True:
            async with self.limiter.slot() as began:
                try:
                    reply = await self._send(request, dialect, on_text)
                except FieldRefused as refused:
                    dialect = dialect.without(refused, request)
                except RateLimited as throttled:
                    self.limiter.shrink(began)
                    backoff = min(backoff * 2, 30)
                    await self._hold_back(throttled, backoff, deadline)
                except TimeoutError:
                    self.limiter.shrink(began)
                    silent = f"The model was silent for {self.settings.llm_timeout:g} s"
                    raise ModelFault(f"{silent} (FOOTNOTED_LLM_TIMEOUT).", transient=True) from None
                else:
                    self.limiter.grow()
                    # Only a success shows that the refusals were understood correctly.
                    if dialect != known:
                        traits.dialect = dialect
                    return reply

    async def _send(
        self, request: ChatRequest, dialect: Dialect, on_text: OnText | None
    ) -> Completion:
        body: dict[str, Any] = dialect.body(request, self.settings)
        try:
            return await self.endpoint.exchange(request, body, on_text)
        except Refused as refused:
            setting = self._setting_of(request.model)
            raise refused.refusal.fault(request.model, setting, dialect.optional(body)) from None

    async def _hold_back(self, throttled: RateLimited, backoff: float, deadline: float) -> None:
        asked = throttled.seconds
        seconds = backoff * random.uniform(0.5, 1) if asked is None else max(0.05, asked)
        if self._patience and seconds > self._patience:
            raise SettingsFault(
                f"The provider allows no more calls for {seconds / 60:.0f} minutes. Resume then, "
                f"or change FOOTNOTED_LLM_API_KEY. {throttled}"
            )
        if time.monotonic() + seconds > deadline:
            raise ModelFault(f"{throttled} A lower FOOTNOTED_LLM_RPM may help.")
        await self.limiter.close_for(seconds)

    def _setting_of(self, model: str) -> str:
        if model == self.settings.llm_model:
            return "FOOTNOTED_LLM_MODEL"
        small = model == self.settings.llm_small_model
        return "FOOTNOTED_LLM_SMALL_MODEL" if small else "FOOTNOTED_LLM_BASE_URL or the run's model"
