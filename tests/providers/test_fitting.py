"""Fitting prompts to a context, a content filter and an allowance."""

import random
from contextlib import suppress

import pytest

from footnoted.errors import UsageError
from footnoted.llm.choice import check_job, model_for
from footnoted.llm.faults import OverBudget, Unusable
from footnoted.llm.prices import price_of
from footnoted.models.usage import Allowance, Usage
from footnoted.settings import Settings
from tests.support.research import job_for, passage_of

ENGLISH = "The turbines of this array were lifted out of the water for their yearly service. "
CHINESE = "青屿潮汐电站的八台机组每年都要吊出水面进行一次全面检修。"


def pages(count, sentence=ENGLISH, length=12):
    return [passage_of(f"Page {n}. {sentence * length}", url(n)) for n in range(count)]


def url(number):
    return f"https://example.org/{number}"


@pytest.mark.parametrize(
    ("status", "body"),
    [
        (400, {"error": "The prompt is greater than the context length"}),
        (429, {"error": {"code": "rate_limit_exceeded", "message": "Request too large for m"}}),
    ],
)
async def test_on_overflow_the_prompt_shrinks_and_the_loss_is_told(model, world, status, body):
    world.reply(status=status, body=body, when=lambda r: len(r.prompt) > 4 * 8000, times=None)
    read = await model.read(pages(30, length=45))
    assert read == [url(n) for n in range(len(read))]
    assert 4 <= len(read) <= 8
    assert len(model.calls) == 1
    assert "evidence was left out" in model.caveats[0].text


async def test_a_context_that_the_server_states_is_remembered(model, world):
    world.faults(context=4096)
    assert await model.read(pages(30)) == await model.read(pages(30))
    assert world.stats()["errors"]["400"] == 1


async def test_an_overflow_that_never_ends_names_the_setting(model, world):
    world.reply(status=400, body="context length", times=None)
    with pytest.raises(Unusable, match="FOOTNOTED_LLM_CONTEXT_TOKENS"):
        await model.read(pages(30))


@pytest.mark.parametrize("sentence", [ENGLISH, CHINESE])
async def test_a_context_of_4096_holds_the_prompt_and_its_reply(model_with, world, sentence):
    model = model_with(llm_context_tokens=4096)
    world.faults(bytes_per_token=4 if sentence.isascii() else 2.1)
    assert len(await model.read(pages(30, sentence))) >= 4
    assert model.calls[0].input_tokens + world.requests[0].body["max_tokens"] <= 4096


@pytest.mark.parametrize("count", [17, 60])
async def test_what_ollama_drops_in_silence_is_taken_as_overflow(model, world, count):
    world.faults(ollama=True, context=4096)
    read = await model.read(pages(count))
    assert await model.read(pages(count)) == read
    assert (len(model.calls), world.stats()["errors"]["truncated"]) == (3, 1)
    assert Usage.of(model.calls).total_tokens == world.stats()["tokens"].total()


async def test_a_count_that_is_a_round_number_by_chance_shrinks_nothing(model, world):
    read = await model.read(pages(30))
    usage = {"prompt_tokens": 2047, "completion_tokens": 1}
    world.reply(body={"choices": [{"message": {"content": "A."}}], "usage": usage})
    await model.read(pages(8, "Sales were 21,194 and 4,009, or 1.47 times. ", 16))
    assert await model.read(pages(30)) == read
    assert len(model.calls) == 3


async def test_a_count_that_is_always_far_too_low_ends_in_a_warning(model, world):
    usage = {"prompt_tokens": 10, "completion_tokens": 1}
    world.reply(body={"choices": [{"message": {"content": "A."}}], "usage": usage}, times=None)
    assert await model.read(pages(60))
    assert len(model.calls) < 9


@pytest.mark.parametrize("offenders", [[0], [2], [5], [1, 4]])
async def test_moderation_drops_only_the_offending_sources(model, world, offenders):
    world.faults(forbidden="|".join(f"Page {n}" for n in offenders))
    assert await model.read(pages(6)) == [url(n) for n in range(6) if n not in offenders]
    assert len(model.calls) <= len(offenders) + 1
    assert {caveat.text.split()[2] for caveat in model.caveats} == {f"{url(n)}:" for n in offenders}


async def test_so_does_a_filter_that_stops_the_reply(model, world):
    world.reply("Half a", finish_reason="content_filter", when="Page 1", times=None)
    assert await model.read(pages(4)) == [url(0), url(2), url(3)]


async def test_a_question_that_moderation_refuses_is_given_up(model, world):
    world.faults(forbidden="Sum up")
    with pytest.raises(Unusable, match="content filter"):
        await model.read(pages(3))
    assert not model.calls


async def test_no_reply_can_overdraw_an_allowance(model_with, world):
    """The model writes up to its cap, and counts up to 40% more than the estimate."""
    model, rng, made = (
        model_with(llm_prices={"mock": {"input": 1, "output": 4}}),
        random.Random(1),
        0,
    )
    world.reply("Tidesandtidesandtidesandtidesandtides " * 500, times=None)
    for _ in range(30):
        world.faults(bytes_per_token=rng.uniform(2.6, 4))
        model.calls.clear(), model.client.traits.clear()
        size = rng.randrange(300, 9000)
        allowance = rng.choice([Allowance(tokens=size), Allowance(cost=size * 2e-6)])
        with suppress(OverBudget):
            made += bool(await model.read(pages(rng.randrange(1, 30)), allowance))
        assert not allowance.less(model.calls).overdrawn
    assert 20 < made < 30


async def test_a_tight_allowance_takes_less_evidence_and_says_so(model):
    assert 2 < len(await model.read(pages(30), Allowance(tokens=3000))) < 8
    assert [caveat.kind for caveat in model.caveats] == ["budget"]


async def test_a_cut_reply_is_kept_when_another_is_not_affordable(model, world):
    world.reply("Tides are dear. " * 900)
    assert await model.read(pages(1), Allowance(tokens=2000))
    assert len(model.calls) == 1


OPENAI = "https://api.openai.com/v1"  # never called: it only chooses the price list


def test_prices_come_from_the_list_or_the_setting():
    settings = Settings(llm_base_url=OPENAI, llm_prices={"mine": {"input": 1, "output": 4}})
    assert price_of("mine", settings)(1000, 500, 0) == pytest.approx(0.003)
    listed = price_of("gpt-6-luna", settings)
    assert 0 < listed(1000, 500, 1000) < listed(1000, 500, 0) < 0.1
    assert price_of("mock", settings) is price_of("deepseek-r1:8b", settings) is None


def test_a_cost_limit_needs_every_price_that_the_run_will_pay():
    settings = Settings(llm_base_url=OPENAI, llm_model="gpt-6-luna", llm_small_model="mock")
    check_job(job_for(max_tokens=1000), settings)
    check_job(job_for(max_cost=1, model_tier="large"), settings)
    with pytest.raises(UsageError, match=r'"mock" is unknown.*FOOTNOTED_LLM_PRICES'):
        check_job(job_for(max_cost=1), settings)


@pytest.mark.parametrize(
    ("options", "routine", "writer"),
    [
        ({}, "small", "large"),
        ({"model_tier": "medium"}, "small", "large"),
        ({"model_tier": "small"}, "small", "small"),
        ({"model_tier": "large"}, "large", "large"),
        ({"model": "other", "model_tier": "small"}, "other", "other"),
    ],
)
def test_which_model_takes_a_step(options, routine, writer):
    settings = Settings(llm_model="large", llm_small_model="small", llm_allowed_models="other")
    check_job(job := job_for(**options), settings)
    assert [model_for(job, settings, writes=w) for w in (False, True)] == [routine, writer]
    with pytest.raises(UsageError, match="FOOTNOTED_LLM_ALLOWED_MODELS"):
        check_job(job_for(model="dear"), settings)
