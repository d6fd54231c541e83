"""The protocol, against a real llama.cpp server."""

import pytest

from footnoted.llm.faults import Overflow
from footnoted.llm.replies import Reply
from footnoted.llm.request import ChatRequest
from footnoted.llm.token_counts import estimate_tokens
from tests.support.llama import running_llama


class Verdict(Reply):
    wet: bool


@pytest.mark.full
@pytest.mark.weights
@pytest.mark.timeout(1200)  # the first time, it installs the server and converts the model
async def test_schema_usage_cut_and_overflow(model_with):
    with running_llama(context=4096) as env:
        model = model_with(llm_base_url=env["FOOTNOTED_LLM_BASE_URL"], llm_temperature=0)

        def ask(prompt, cap):
            return model.client.complete(ChatRequest("test", "any", "Be exact.", prompt, cap, "1"))

        asked = 'Is water wet? Reply with JSON only: {"wet": true}'
        verdict = await model.ask(lambda turn: turn.structured("Hi.", lambda _: asked, Verdict))
        assert isinstance(verdict.wet, bool)

        reply = await ask("Tell a long story about the sea.", 5)
        assert (reply.cut, reply.counted.completion_tokens) == (True, 5)

        long = "The tide rose 4.7 metres in 2023, said Ines Kallberg. " * 400
        with pytest.raises(Overflow) as overflow:
            await ask(long, 5)
        assert overflow.value.context == 4096
        counted = int(str(overflow.value).split("(")[1].split()[0])
        assert 0.8 < estimate_tokens(long) / counted < 1.3
