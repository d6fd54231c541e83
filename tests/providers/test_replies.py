"""Replies as providers really send them."""

import pytest

from footnoted.llm.faults import ModelFault, Unusable
from footnoted.llm.replies import unwrapped

JSON = '{"queries": ["x"]}'


def delta(finish=None, **fields):
    return {"choices": [{"delta": fields, "finish_reason": finish}]}


def whole(finish="stop", usage=None, **message):
    return {"choices": [{"message": message, "finish_reason": finish}], "usage": usage}


@pytest.mark.parametrize(
    "text",
    [
        f"<think>try {{a}}</think>\n```json\n{JSON}\n```",
        f'Maybe {{"queries": ["no"]}}.</think>{JSON}',
        f'<THINKING>{{"queries": ["no"]}}</THINKING>\r\n```JSON\r\n{JSON}\r\n```',
        f"Sure [1], with {{braces}}:\n```\n{JSON}\n```\nTell me if {{more}} is needed.",
        f'{{"result": {JSON}}}',
        f"[{JSON}]",
        "\ufeffHere: {'queries': ['x',],}",
    ],
)
async def test_wrapped_json_is_recovered_without_asking_again(model, world, text):
    world.reply(text)
    assert await model.queries() == ["x"]
    assert len(model.calls) == 1


@pytest.mark.parametrize(
    "answer",
    [
        "R1 reasons first. It ends with </think> and then answers.",
        "R1 reasons first.\n\nIt ends with `</think>`.\n\nThen it answers.",
        "模型先推理，以</think>结束，再作答。",
        "A reply looks so:\n\n```\n<think>\nHm.\n</think>\nYes.\n```\n\nStrip it.",
        "It reasons first.\n\n~~~\nHm.\n</think>\nYes.\n~~~",
        "It reasons first.\n\n    Hm.\n    </think>\n    Yes.",
        "模型先推理[p1]。</think>标记推理结束[p1]。",
        "It prints this [p1]:\n\n</think>\n\nThen it answers [p1].",
        "It writes <think>Hm.</think> First.",
        '{"notes": ["It stops.</think>Then it answers."]}',
        "```\nls\n```\n\nThat lists files.",
    ],
)
@pytest.mark.parametrize("reasoning", ["", "<think>hm</think>", "Let me see.\n</think>\n\n"])
def test_only_reasoning_is_dropped(reasoning, answer):
    assert unwrapped(reasoning + answer) == answer


def test_reasoning_that_was_opened_may_end_on_a_citation():
    assert unwrapped("<think>It is in [p1].</think>Yes [p1].") == "Yes [p1]."


def test_reasoning_that_was_cut_off_leaves_nothing():
    assert unwrapped("<think>The tag is `</think>`, so") == ""


@pytest.mark.parametrize("text", ["I can't.", "", '{"queries": 3}', "[" * 9000, '{"a":' * 2000])
async def test_a_bad_reply_is_asked_for_again_once(model, world, text):
    world.reply(text)
    world.reply(JSON, when="could not be used")
    assert await model.queries() == ["x"]

    world.reply(text, times=None)
    with pytest.raises(Unusable):
        await model.queries()
    assert len(model.calls) == 4


async def test_a_cut_text_is_asked_for_again_once_and_then_said_to_be_cut(model, world):
    world.reply("Tides are", finish_reason="length")
    world.reply("Tides are dear.", when="be briefer")
    assert await model.prose() == ("Tides are dear.", False)

    world.reply("Tides are", finish_reason="length", times=None)
    assert await model.prose() == ("Tides are", True)
    assert [request.body["max_tokens"] for request in world.requests] == [4096] * 4


async def test_json_that_is_cut_twice_is_used_in_part(model, world):
    world.reply('{"queries": ["x", ', finish_reason="length", times=None)
    assert await model.queries() == ["x"]
    assert (len(model.calls), [caveat.kind for caveat in model.caveats]) == (2, ["cut"])


async def test_the_cap_grows_for_a_model_that_spends_it_on_reasoning(model, world):
    usage = {"prompt_tokens": 9, "completion_tokens": 4096}
    thinking = whole("length", usage, content=None, reasoning_content=JSON)
    world.reply(body=thinking)
    world.reply('{"queries": ["y"]}')
    assert await model.queries() == ["y"]
    assert model.calls[0].output_tokens == 4096

    world.reply(body=thinking, times=None)
    with pytest.raises(Unusable, match="went on reasoning"):
        await model.queries()
    assert [request.body["max_tokens"] for request in world.requests] == [4096] + [16384] * 3


async def test_thinking_that_only_the_total_shows_is_counted(model, world):
    usage = {"prompt_tokens": 66, "completion_tokens": 6, "total_tokens": 100}
    world.reply(body=whole(usage=usage, content=[{"type": "text", "text": "Noon."}]))
    assert await model.prose() == ("Noon.", False)
    assert (model.calls[0].input_tokens, model.calls[0].output_tokens) == (66, 34)


async def test_a_stream_may_have_comments_nulls_and_no_usage(model, stream):
    stream(
        ": PROCESSING", delta(content=None, reasoning="Hm."), delta(content="Yes."), "data:[DONE]"
    )
    assert await model.prose() == ("Yes.", False)
    assert model.calls[0].input_tokens > 0 < model.calls[0].output_tokens


@pytest.mark.parametrize("end", [{"error": {"code": 502, "message": "Gone"}}, "", 'data: {"cho'])
async def test_a_stream_that_breaks_is_billed_and_asked_for_again(model, world, stream, end):
    stream(delta(content="Tides are"), end)
    world.reply("Tides are dear.")
    assert await model.prose() == ("Tides are dear.", False)
    assert len(model.calls) == 2


@pytest.mark.parametrize("body", ["<html>Log in</html>", "", {"error": "Busy"}, {"choices": 3}, {}])
async def test_a_200_with_no_completion_is_a_passing_fault(model, world, body):
    world.reply(body=body)
    with pytest.raises(ModelFault) as fault:
        await model.prose()
    assert fault.value.transient
    assert not model.calls


async def test_a_server_that_ignores_the_cap_is_hung_up_on(model_with, stream):
    model = model_with(llm_max_output_tokens=256)
    stream(*[delta(content="a ")] * 900, delta("stop"), times=None)
    text, cut = await model.prose()
    assert (len(text.split()), cut) == (257, True)
