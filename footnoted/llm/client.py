"""Get one paid chat completion, retrying after the refusals that cost nothing."""

import math
import random
import time
from collections import defaultdict
from typing import Any

from footnoted.llm.attendant import Attendant
from footnoted.llm.completion import Completion
from footnoted.llm.endpoint import Endpoint, OnText, Refused
from footnoted.llm.faults import FieldRefused, ModelFault, RateLimited, SettingsFault, Unexplained
from footnoted.llm.limiter import Limiter
from footnoted.llm.request import ChatRequest, Dialect, Traits
from footnoted.models.usage import Call
from footnoted.outages import FIRST_PATIENCE
from footnoted.settings import Settings
from footnoted.store.limits import Limits

__all__ = ["ChatClient", "OnText"]

PATIENCE = 600  # seconds for which a rate limit is waited out
_RATE_WINDOW = 60  # seconds over which providers count calls


class ChatClient:
    def __init__(
        self, settings: Settings, limits: Limits | None = None, *, patience: float = PATIENCE
    ) -> None:
        self.settings, self._patience = settings, patience
        self.endpoint = Endpoint(settings)
        self.limiter = Limiter(self.endpoint.name, settings, limits)
        self._answered_at: dict[str, float] = {}  # by model
        self.traits: dict[str, Traits] = defaultdict(
            lambda: Traits(settings.llm_context_tokens, settings.llm_max_output_tokens)
        )

    async def aclose(self) -> None:
        await self.endpoint.aclose()

    async def complete(
        self,
        request: ChatRequest,
        on_text: OnText | None = None,
        attendant: Attendant | None = None,
        estimate: Call | None = None,
    ) -> Completion:
        """Get a completion. `on_text` is given the whole text so far, as it grows.

        The attendant decides how long a fault is waited out, and is given the `estimate` of what
        each request costs.
        """
        attendant = attendant or Attendant()
        while True:
            began = time.monotonic()
            try:
                return await self._negotiate(request, on_text, attendant, estimate)
            except Unexplained as fault:
                if await attendant.has_answered():
                    raise  # The fault lies in this prompt.
                raise self._not_accepted(request.model, fault) from None
            except ModelFault as fault:
                took = time.monotonic() - began
                if not (fault.transient and await attendant.wait_out(fault, took)):
                    raise

    async def _negotiate(
        self,
        request: ChatRequest,
        on_text: OnText | None,
        attendant: Attendant,
        estimate: Call | None,
    ) -> Completion:
        """Send the request until it is in a form, and comes at a time, that the provider takes."""
        traits, first = self.traits[request.model], time.monotonic()
        known = dialect = traits.dialect
        backoff = 1.0
        while True:
            async with self.limiter.slot() as began:
                await attendant.sending(estimate)
                try:
                    reply = await self._send(request, dialect, on_text, attendant)
                except FieldRefused as refused:
                    dialect = dialect.without(refused, request)
                except RateLimited as throttled:
                    self.limiter.shrink(began)
                    backoff = min(backoff * 2, 30)
                    await self._hold_back(request.model, throttled, backoff, first, attendant)
                except TimeoutError:
                    self.limiter.shrink(began)
                    silent = f"The model was silent for {self.settings.llm_timeout:g} s"
                    raise ModelFault(f"{silent} (FOOTNOTED_LLM_TIMEOUT).", transient=True) from None
                else:
                    self.limiter.grow()
                    self._answered_at[request.model] = time.monotonic()
                    # Only a success shows that the refusals were understood correctly.
                    if dialect != known:
                        traits.dialect = dialect
                    return reply

    async def _send(
        self, request: ChatRequest, dialect: Dialect, on_text: OnText | None, attendant: Attendant
    ) -> Completion:
        body: dict[str, Any] = dialect.body(request, self.settings)
        try:
            return await self.endpoint.exchange(request, body, on_text)
        except Refused as refused:
            setting = self._setting_of(request.model)
            fault = refused.refusal.fault(request.model, setting, dialect.optional(body))
        except ModelFault as failed:
            fault = failed
        if not fault.may_be_billed:
            await attendant.refused()
        raise fault

    async def _hold_back(
        self, model: str, throttled: RateLimited, backoff: float, first: float, attendant: Attendant
    ) -> None:
        """Wait out a rate limit. `first` is the time at which the request was first sent."""
        asked = throttled.seconds
        seconds = backoff * random.uniform(0.5, 1) if asked is None else max(0.05, asked)
        if self._patience and seconds > self._patience:
            raise SettingsFault(
                f"The provider allows no more calls for {seconds / 60:.0f} minutes. Resume then, "
                f"or change FOOTNOTED_LLM_API_KEY. {throttled}",
                code="quota_spent",
                minutes=round(seconds / 60),
            )
        waited = time.monotonic() - first
        if waited + seconds > self._patience:
            raise ModelFault(
                f"{throttled} A lower FOOTNOTED_LLM_RPM may help.", code="rate_limited"
            )
        # A spending cap can look like a rate limit, but it lets no call through, of any run.
        others_pass = self._answered_at.get(model, -math.inf) > first - _RATE_WINDOW
        is_long = waited > FIRST_PATIENCE or int(waited + seconds) > _RATE_WINDOW
        if is_long and not (others_pass or await attendant.has_answered()):
            raise self._not_accepted(model, throttled)
        await self.limiter.close_for(seconds)
        await attendant.throttled(throttled, seconds)

    def _not_accepted(self, model: str, fault: ModelFault) -> SettingsFault:
        return SettingsFault(
            f'The provider has accepted no call to "{model}". Check {self._setting_of(model)}, '
            f"and the account's limits and region. {fault}"
        )

    def _setting_of(self, model: str) -> str:
        if model == self.settings.llm_model:
            return "FOOTNOTED_LLM_MODEL"
        small = model == self.settings.llm_small_model
        return "FOOTNOTED_LLM_SMALL_MODEL" if small else "FOOTNOTED_LLM_BASE_URL or the run's model"
