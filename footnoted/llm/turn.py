"""One step's turn with the model: at most one paid call, and the record of it."""

import asyncio
import json
from collections.abc import Callable
from typing import Any

from pydantic import ValidationError

from footnoted.llm.attendant import Attendant
from footnoted.llm.client import ChatClient, OnText
from footnoted.llm.completion import Completion
from footnoted.llm.faults import Moderated, Overflow, Unusable
from footnoted.llm.moderation import ModeratedSourceFinder
from footnoted.llm.packing import (
    SMALLEST_CONTEXT,
    Packed,
    Packer,
    TokenBudget,
    context_if_truncated,
)
from footnoted.llm.prices import Price, price_of
from footnoted.llm.replies import R, is_whole_json, parsed, unwrapped
from footnoted.llm.request import ChatRequest
from footnoted.llm.token_counts import estimate_tokens
from footnoted.models.base import explain
from footnoted.models.caveat import Caveat
from footnoted.models.steps import Asking
from footnoted.models.usage import Allowance, Call

USUAL_REPLY = 600  # tokens
SMALL_CONTEXT = 12_000
# One step may make at most this many paid calls, whatever the reasons.
MAX_CALLS = 12
# This many refusals, which cost nothing, are allowed before each paid call.
MAX_REFUSALS = 30
# A reply that breaks off is no fault of the prompt, which is sent again as it was this many times.
_BREAKS = 2
_FRAMING = 16  # tokens that a chat template puts around the messages
# The output cap is multiplied by this for a model that spends its output on reasoning.
_GROWTH = 4

# A `Prompt` makes the prompt, given how many tokens are free for evidence. It may be called many
# times, and the last prompt that it makes is the one that is sent.
Prompt = Callable[[int], str]


class Turn:
    def __init__(
        self,
        client: ChatClient,
        *,
        step: str,
        model: str,
        request_id: str,
        asking: Asking,
        allowance: Allowance | None = None,
        attendant: Attendant | None = None,
    ) -> None:
        self._attendant = attendant
        self._client, self._step, self._model = client, step, model
        self._request_id, self._asking = request_id, asking
        self._allowance, self._traits = allowance or Allowance(), client.traits[model]
        self._context = min(self._traits.context, asking.context or self._traits.context)
        self._price: Price | None = None
        self.moderation = ModeratedSourceFinder(asking)
        # The prompt that is being made may ask for a reply of this many tokens.
        self.reply_tokens = 0
        # A caller sets this if it sends whatever does not fit the context in a further call.
        self.defers = False
        self.sent: ChatRequest | None = None
        self.received: str | None = None
        self.call: Call | None = None
        self.caveats: list[Caveat] = []

    @property
    def context(self) -> int:
        return self._context

    @property
    def is_small(self) -> bool:
        """Whether the context is so small that a prompt must keep its instructions short."""
        return self._context < SMALL_CONTEXT

    async def structured(
        self,
        system: str,
        prompt: Prompt,
        shape: type[R],
        *,
        expect: int = USUAL_REPLY,
        on_text: OnText | None = None,
    ) -> R:
        """Ask for a reply of the type `shape`. `expect` is the size of a good reply, in tokens."""
        text, cut = await self._answer(system, prompt, expect, shape.model_json_schema(), on_text)
        try:
            value = parsed(text, shape)
        except ValidationError as error:
            raise self._unusable(f"it was not the JSON asked for ({explain(error)})") from None
        if cut:
            said = f"The model's reply was cut off at the step {self._step}, and is used in part."
            self.caveats.append(Caveat(text=said, kind="cut", subject=self._step))
        return value

    async def prose(
        self,
        system: str,
        prompt: Prompt,
        on_text: OnText | None = None,
        *,
        expect: int = USUAL_REPLY,
    ) -> tuple[str, bool]:
        """Ask for free text. Returns the text, and whether its end was cut off."""
        return await self._answer(system, prompt, expect, None, on_text)

    async def _answer(
        self,
        system: str,
        prompt: Prompt,
        expect: int,
        schema: dict[str, Any] | None,
        on_text: OnText | None = None,
    ) -> tuple[str, bool]:
        packed, reply = await self._paid_call(system, prompt, expect, schema, on_text)
        if reply.filtered:
            raise self._again(
                "The provider's content filter stopped the reply.", self.moderation.refused()
            )
        self._check_it_was_read(packed, reply)
        if not self.moderation.passed() and self._can_ask_again(packed):
            raise self._again("Sources were withheld that the content filter may accept.")
        text = unwrapped(reply.text)
        cut = reply.cut and not (schema and is_whole_json(text))
        broke_off = cut and reply.finish in (None, "error")
        if broke_off and self._asking.calls < _BREAKS and self._can_ask_again(packed):
            raise self._again("The connection broke during the reply.")
        if not text or (cut and not self._asking.repair and self._can_ask_again(packed)):
            raise self._cut_or_empty(text, packed, reply)
        self._say_what_was_left_out(packed)
        return text, cut

    async def _paid_call(
        self,
        system: str,
        prompt: Prompt,
        expect: int,
        schema: dict[str, Any] | None,
        on_text: OnText | None,
    ) -> tuple[Packed, Completion]:
        # The price list loads while the model answers, unless a limit needs it first.
        pricing = asyncio.create_task(
            asyncio.to_thread(price_of, self._model, self._client.settings)
        )
        if self._allowance.cost is not None:
            self._price = await pricing
        overhead = estimate_tokens(system + (json.dumps(schema) if schema else "")) + _FRAMING
        for _ in range(MAX_REFUSALS):
            packed = self._pack(prompt, expect, overhead)
            self.sent = ChatRequest(
                self._step, self._model, system, packed.prompt, packed.cap, self._request_id, schema
            )
            estimate = self._call(packed.size, 0, None)
            try:
                reply = await self._client.complete(self.sent, on_text, self._attendant, estimate)
            except Overflow as overflow:
                self._shrink(packed, overflow.context)
            except Moderated as moderated:
                if not self.moderation.refused():
                    raise Unusable(f"The content filter refused this. {moderated}", None) from None
            else:
                self._price = await pricing
                self._record(packed, reply)
                return packed, reply
        raise Unusable(f"The provider refused {MAX_REFUSALS} forms of the prompt.", None)

    def _pack(self, prompt: Prompt, expect: int, overhead: int) -> Packed:
        repair = self._asking.repair
        note = f"\n\nYour last reply could not be used: {repair}. Try again." if repair else ""

        def draft(room: int, reply_tokens: int) -> str:
            self.reply_tokens = reply_tokens
            return prompt(room) + note

        cap = max(self._traits.cap, self._asking.cap or 0)
        reasoning = max(self._traits.reasoning, default=0)
        cap = min(cap, self._context // (2 if reasoning or self._asking.cap else 4))
        packer = Packer(self._context, cap, self._budget(), overhead, reasoning)
        return packer.pack(draft, expect, lambda: len(self.moderation.shown))

    def _budget(self) -> TokenBudget:
        left = self._allowance.less([self.call] if self.call else [])
        return TokenBudget(left, self._price, self._traits.margin)

    def _record(self, packed: Packed, reply: Completion) -> None:
        read, written = reply.counted.prompt_tokens or packed.size, reply.output_tokens
        self.received = reply.text
        cached = max(0, min(reply.counted.cached or 0, read))
        cost = self._price(read, written, cached) if self._price else None
        self.call = self._call(read, written, cost, round(reply.seconds, 3), cached)
        self._traits.densities.append(read / packed.size)
        self._traits.reasoning.append(reply.reasoning_tokens)

    def _call(
        self, read: int, written: int, cost: float | None, seconds: float = 0, cached: int = 0
    ) -> Call:
        return Call(
            step=self._step,
            model=self._model,
            provider=self._client.endpoint.host,
            input_tokens=read,
            cached_tokens=cached,
            output_tokens=written,
            cost=cost,
            seconds=seconds,
        )

    def _shrink(self, packed: Packed, stated: int | None) -> None:
        """Lower the context size. Later calls keep a size that the provider states, not a guess."""
        used = packed.size + packed.cap
        if stated and stated < self._context:
            self._traits.context = self._context = stated
        if not stated or used <= self._context:
            self._context = min(self._context, used * 3 // 4)

    def _check_it_was_read(self, packed: Packed, reply: Completion) -> None:
        assert self.sent
        context = context_if_truncated(self.sent, reply, self._traits)
        if context is None:
            return
        said = "The model read only a part of a prompt. Set FOOTNOTED_LLM_CONTEXT_TOKENS."
        if self._context <= SMALLEST_CONTEXT or not self._can_ask_again(packed):
            self.caveats.append(Caveat(text=said))
            return
        self._shrink(packed, context)
        self._context = max(min(self._context, context or packed.size), SMALLEST_CONTEXT)
        raise self._again(said)

    def _can_ask_again(self, packed: Packed) -> bool:
        """Whether the limits allow another call. If not, a flawed reply is better than none."""
        affordable = self._budget().output_after(packed.size, packed.cap) >= packed.cap
        return affordable and self._asking.calls + 1 < MAX_CALLS

    def _cut_or_empty(self, text: str, packed: Packed, reply: Completion) -> Unusable:
        if reply.finish == "length" and (not text or reply.reasoning_tokens > packed.cap // 4):
            self._traits.cap = self._client.settings.llm_max_output_tokens * _GROWTH
            problem = f"its {packed.cap} tokens went on reasoning, so think less"
            return self._unusable(problem, cap=self._traits.cap)
        return self._unusable("it was cut off, so be briefer" if text else "it was empty")

    def _say_what_was_left_out(self, packed: Packed) -> None:
        if packed.short_of == "budget":
            said = f"The budget allowed less evidence and fewer words at the step {self._step}."
            self.caveats.append(Caveat(text=said, kind="budget"))
        elif packed.short_of and not self.defers:
            said = f"The lowest-ranked evidence was left out of the step {self._step}"
            self.caveats.append(Caveat(text=f"{said}, to fit the model's context."))
        self.caveats += [
            Caveat(text=f"Left out {url}: the provider's content filter refused it.")
            for url in self.moderation.offenders
        ]
        extra = self._traits.dialect.dropped.intersection(self._client.settings.llm_extra_body)
        self.caveats += [
            Caveat(text=f"The model refused {name} of FOOTNOTED_LLM_EXTRA_BODY, which was dropped.")
            for name in sorted(extra)
        ]

    def _unusable(self, problem: str, **changes: Any) -> Unusable:
        said = f"The model's reply could not be used: {problem}."
        return self._again(said, not self._asking.repair, repair=problem[:300], **changes)

    def _again(self, problem: str, can_help: bool = True, **changes: Any) -> Unusable:
        learnt = {
            "calls": self._asking.calls + 1,
            "context": self._context,
            "offenders": self.moderation.offenders,
            "suspects": self.moderation.suspects,
        }
        again = self._asking.model_copy(update=learnt | changes)
        return Unusable(problem, again if can_help and again.calls < MAX_CALLS else None)
