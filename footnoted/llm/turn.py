"""One step's turn with the model: at most one paid call, and the record of it."""

from collections.abc import Callable
from typing import Any

from pydantic import ValidationError

from footnoted.llm.client import ChatClient, ChatRequest, Completion, OnText
from footnoted.llm.faults import Unusable
from footnoted.llm.replies import R, parsed, unwrapped
from footnoted.llm.size import estimate_tokens
from footnoted.models.asking import Asking
from footnoted.models.base import explain
from footnoted.models.caveat import Caveat
from footnoted.models.usage import Call

MAX_OUTPUT_TOKENS = 4096

# Makes the prompt, given how many tokens are free for its evidence.
Prompt = Callable[[int], str]


class Turn:
    def __init__(
        self, client: ChatClient, *, step: str, model: str, request_id: str, asking: Asking
    ) -> None:
        self._client, self._step, self._model = client, step, model
        self._request_id, self._asking = request_id, asking
        self.call: Call | None = None
        self.caveats: list[Caveat] = []

    async def structured(self, system: str, prompt: Prompt, shape: type[R]) -> R:
        reply = await self._complete(system, prompt, shape.model_json_schema())
        try:
            return parsed(unwrapped(reply.text), shape)
        except ValidationError as error:
            raise self._unusable(f"it was not the JSON asked for ({explain(error)})") from None

    async def prose(
        self, system: str, prompt: Prompt, on_text: OnText | None = None
    ) -> tuple[str, bool]:
        """The text, and whether its end was cut off."""
        reply = await self._complete(system, prompt, None, on_text)
        if not (text := unwrapped(reply.text)):
            raise self._unusable("it was empty")
        return text, reply.cut

    async def _complete(
        self,
        system: str,
        prompt: Prompt,
        schema: dict[str, Any] | None,
        on_text: OnText | None = None,
    ) -> Completion:
        context = self._client.settings.llm_context_tokens
        cap = min(MAX_OUTPUT_TOKENS, context // 4)
        repair = self._asking.repair
        note = f"\n\nYour last reply could not be used: {repair}. Try again." if repair else ""
        room = context - cap - estimate_tokens(system + prompt(0) + note)
        request = ChatRequest(
            self._step, self._model, system, prompt(room) + note, cap, self._request_id, schema
        )
        reply = await self._client.complete(request, on_text)
        self.call = reply.call
        return reply

    def _unusable(self, problem: str) -> Unusable:
        again = None if self._asking.repair else Asking(repair=problem[:300])
        return Unusable(f"The model's reply could not be used: {problem}.", again)
