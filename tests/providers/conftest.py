import json
from contextlib import AsyncExitStack, aclosing
from dataclasses import dataclass, field

import pytest

from footnoted.llm.client import ChatClient
from footnoted.llm.faults import Unusable
from footnoted.llm.prompting import PassageLabels
from footnoted.llm.replies import Reply
from footnoted.llm.turn import Turn
from footnoted.models.steps import Asking
from footnoted.settings import Settings


class Queries(Reply):
    queries: list[str]


@dataclass
class Model:
    """Asks as a workflow does: again and again, for as long as a turn says that it can help."""

    client: ChatClient
    calls: list = field(default_factory=list)
    caveats: list = field(default_factory=list)

    async def ask(self, work, allowance=None):
        asking, name = Asking(), self.client.settings.llm_model
        while True:
            left = allowance and allowance.less(self.calls)
            turn = Turn(
                self.client, step="test", model=name, request_id="1", asking=asking, allowance=left
            )
            try:
                return await work(turn)
            except Unusable as unusable:
                if not (asking := unusable.again):
                    raise
            finally:
                self.calls += [turn.call] if turn.call else []
                self.caveats += turn.caveats

    async def queries(self):
        reply = await self.ask(lambda turn: turn.structured("Be exact.", lambda _: "JSON", Queries))
        return reply.queries

    async def prose(self, prompt="Say about 5 words."):
        return await self.ask(lambda turn: turn.prose("Be exact.", lambda _: prompt))

    async def read(self, passages, allowance=None):
        """The addresses of the sources that the reply was made from."""

        async def work(turn):
            labels = PassageLabels(passages, turn.moderation)

            def prompt(room):
                labels.clear()
                return f"{labels.show(passages, room)}\nSum up in about 50 words."

            await turn.prose("Be exact.", prompt)
            return [passage.source.url for passage in labels.issued.values()]

        return await self.ask(work, allowance)


@pytest.fixture
async def model_with(world):
    """The mock world's model, with these settings."""
    async with AsyncExitStack() as stack:

        def model_with(limits=None, **settings):
            usual = {"llm_model": "mock", "llm_base_url": f"{world.url}/v1"}
            given = Settings(**usual | settings)
            stack.push_async_exit(aclosing(client := ChatClient(given, limits)))
            return Model(client)

        yield model_with


@pytest.fixture
def model(model_with):
    return model_with()


@pytest.fixture
def stream(world):
    """Scripts a reply as these server-sent events. Text is sent as it is."""

    def stream(*events, **how):
        lines = (e if isinstance(e, str) else f"data: {json.dumps(e)}" for e in events)
        world.reply(body="".join(f"{line}\n\n" for line in lines), **how)

    return stream
