"""Input that came from the provider's cache is counted, and costs its own price."""

import json
import os

import httpx
import pytest

from footnoted import ResearchClient, Settings, UsageError
from footnoted.llm.faults import OverBudget
from footnoted.models.usage import Allowance, Call, Usage, summed
from tests.support.gateway import finished, running_gateway, submit
from tests.support.research import angle, plan_of, step_is

RATE = {"input": 2, "output": 10}
CHEAPER = {"mock": RATE | {"cached": 0.5}}


def body(content="Hi.", **counts):
    choice = {"message": {"content": content}, "finish_reason": "stop"}
    return {
        "choices": [choice],
        "usage": {"prompt_tokens": 1000, "completion_tokens": 100} | counts,
    }


@pytest.mark.parametrize(
    ("counts", "prices", "cached", "cost"),
    [
        ({"prompt_tokens_details": {"cached_tokens": 800}}, CHEAPER, 800, 0.0018),
        ({"prompt_cache_hit_tokens": 800}, CHEAPER, 800, 0.0018),
        ({"prompt_cache_hit_tokens": 800}, {"mock": RATE}, 800, 0.003),
        ({"prompt_cache_hit_tokens": 800}, {"mock": RATE | {"cached": 0}}, 800, 0.0014),
        ({"prompt_cache_hit_tokens": 800}, {}, 800, None),
        ({"prompt_tokens_details": None}, CHEAPER, 0, 0.003),
        ({"prompt_cache_hit_tokens": 5000}, CHEAPER, 1000, 0.0015),
        ({"prompt_cache_hit_tokens": -1}, CHEAPER, 0, 0.003),
    ],
)
async def test_a_call_has_its_cached_tokens_at_their_price(
    model_with, world, counts, prices, cached, cost
):
    world.reply(body=body(**counts))
    model = model_with(llm_prices=prices)
    await model.prose()
    (call,) = model.calls
    assert (call.input_tokens, call.cached_tokens) == (1000, cached)
    assert call.cost == pytest.approx(cost)


async def test_a_budget_does_not_count_on_the_cache(model_with, world):
    model = model_with(llm_prices={"mock": {"input": 100, "cached": 0, "output": 0}})
    prompt = "Say hello. " * 500
    with pytest.raises(OverBudget):
        await model.ask(
            lambda turn: turn.prose("Be exact.", lambda _: prompt), Allowance(cost=0.01)
        )
    assert not world.requests


@pytest.mark.parametrize("cached", [-1, 3, "cheap"])
def test_a_cached_price_that_could_break_a_budget_is_refused(monkeypatch, cached):
    monkeypatch.setenv("FOOTNOTED_LLM_PRICES", json.dumps({"mock": RATE | {"cached": cached}}))
    with pytest.raises(UsageError, match="FOOTNOTED_LLM_PRICES"):
        Settings.load()


def test_sums_keep_cached_tokens_and_take_calls_that_were_stored_without():
    old = Call.model_validate({"step": "plan", "model": "m", "input_tokens": 10})
    new = Call(step="plan", model="m", input_tokens=10, cached_tokens=4)
    used = Usage.of([summed([old, new]), new])
    assert (used.cached_tokens, used.total_tokens) == (8, 30)


def test_a_runs_cached_tokens_are_shown_wherever_its_usage_is(worker, world, cli):
    plan = json.dumps(plan_of(angle("tidal power cost")))
    world.reply(body=body(plan, prompt_cache_hit_tokens=768), when=step_is("plan"))
    with running_gateway(os.environ) as gateway, gateway.api() as api:
        report = finished(api, task := submit(api))
        listed = api.get("/tasks").json()["tasks"][0]
        metrics = httpx.get(f"{gateway.url}/metrics").text
    assert report["usage"]["cached_tokens"] == listed["total_token_usage"]["cached_tokens"] == 768
    assert report["metadata"]["model_breakdown"][0]["cached_tokens"] == 768
    assert 'footnoted_cached_tokens_total{model="mock"}' in metrics
    assert cli("show", task).stderr.splitlines()[-1].split()[3] == "768"
    assert "tokens (768 cached)" in cli("resume", task).stderr


async def test_a_table_sums_the_cached_tokens_of_its_rows(worker, world):
    world.reply(body=body("{}", prompt_cache_hit_tokens=300), times=2)
    async with ResearchClient.connect() as client:
        run = await client.table("Tidal power", rows=["Tidal", "Wind"], columns=["Cost"])
        assert (await run.result()).usage.cached_tokens == 600
