import html
import re

import pytest

from footnoted.text.sentences import sentences
from tests.support.research import angle, plan_of, research, step_is


@pytest.fixture
def checked_answer(worker, world):
    """Runs research whose writer says `text`, citing `{words}` for the passage that holds them."""

    async def run(text, **options):
        world.reply(plan_of(angle("tidal power cost", "Orrin Sound")), when=step_is("plan"))
        world.reply(_every_passage, when=step_is("orient"), times=None)
        world.reply(lambda request: with_labels(text, request), when=step_is("write"), times=None)
        return await research(enable_verification=True, **options)

    return run


@pytest.fixture
def rule(world):
    """Scripts the judge: a ruling's fields for each claim that holds the given words."""

    def script(rulings):
        def reply(request):
            claims = re.findall(r'<claim id="(\w+)"[^>]*>([^<]*)<', request.prompt)
            return {
                "verdicts": [
                    {"id": id, **ruling}
                    for id, claim in claims
                    for words, ruling in rulings.items()
                    if words in claim
                ]
            }

        world.reply(reply, when=step_is("judge"), times=None)

    return script


@pytest.fixture
def rewrite(world):
    """Scripts the rewrite of the first claim that failed."""

    def script(text):
        world.reply(
            lambda request: {"rewrites": [{"id": "c1", "text": with_labels(text, request)}]},
            when=step_is("mend"),
        )

    return script


def with_labels(text, request):
    passages = _passages(request)
    return re.sub(
        r"\{(.*?)\}",
        lambda words: next(f"[{id}]" for id, passage in passages if words[1] in passage),
        text,
    )


def _passages(request):
    found = re.findall(r'<passage id="(\w+)"[^>]*>([^<]*)<', request.prompt)
    return [(id, html.unescape(text)) for id, text in found]


def _every_passage(request):
    last = {id: sentences(text)[-1] for id, text in _passages(request)}
    return {"notes": [{"text": text, "passages": [id]} for id, text in last.items()]}
