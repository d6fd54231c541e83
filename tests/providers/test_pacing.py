"""The limiter, rate limits that workers share, and silence."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from footnoted.llm.faults import ModelFault, SettingsFault
from footnoted.settings import Settings
from footnoted.store import Store
from tests.support.services import running_postgres
from tests.support.waiting import wait_until


@pytest.fixture(scope="module")
def postgres():
    with running_postgres() as server:
        yield server.url


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.full)])
def stores(request):
    """Two workers' connections to one store."""
    url = request.getfixturevalue("postgres") if request.param == "postgres" else None
    with (
        Store.open(Settings(database_url=url)) as one,
        Store.open(Settings(database_url=url)) as two,
    ):
        yield [one, two]


async def until(condition):
    await asyncio.to_thread(wait_until, condition, "the calls")


async def together(model, count):
    await asyncio.gather(*(model.prose() for _ in range(count)))


async def test_it_starts_at_eight_and_grows_to_the_setting(model_with, world):
    model = model_with(llm_concurrency=10)
    hanging = world.reply(hang=True, times=None)
    calls = asyncio.create_task(together(model, 12))
    await until(lambda: len(world.requests) >= 8)
    await asyncio.sleep(0.2)
    assert len(world.requests) == 8
    calls.cancel()

    hanging.times = 0
    await together(model, 60)
    assert model.client.limiter.width == 10


async def test_429s_are_waited_out_and_shrink_it_once_a_round(model, world):
    world.reply(status=429, headers={"Retry-After": "0.3"}, times=8)
    await together(model, 8)
    starts = [entry["start"] for entry in world.stats()["log"]]
    assert (len(model.calls), len(starts)) == (8, 16)
    assert starts[8] - starts[0] >= 0.3
    assert 4 <= model.client.limiter.width < 7


async def test_a_rate_limit_of_hours_pauses_the_run_and_holds_back_no_other(model, world):
    world.reply(status=429, headers={"Retry-After": "7200"})
    with pytest.raises(SettingsFault, match="120 minutes"):
        await model.prose()
    await model.prose()


async def test_silence_is_a_passing_fault_and_shrinks_it(model_with, world):
    model = model_with(llm_timeout=0.2)
    world.reply(hang=True)
    with pytest.raises(ModelFault, match="FOOTNOTED_LLM_TIMEOUT") as fault:
        await model.prose()
    assert (fault.value.transient, model.client.limiter.width) == (True, 4)


async def test_waiting_ones_turn_at_ollama_is_not_silence(model_with, world):
    model = model_with(llm_timeout=2)
    world.faults(ollama=True)
    world.options(ttft=0.4)
    await together(model, 8)
    assert len(model.calls) == len(world.requests) == 8


async def test_a_retry_after_holds_for_another_worker(model_with, world, stores):
    first, second = (model_with(store.limits) for store in stores)
    world.reply(status=429, headers={"Retry-After": "1"})
    refused = asyncio.create_task(first.prose())
    await until(lambda: stores[1].limits.closed_until(first.client.endpoint.name))
    await asyncio.gather(second.prose(), refused)
    starts = [entry["start"] for entry in world.stats()["log"]]
    assert starts[1] - starts[0] >= 1


async def test_workers_share_the_requests_of_a_minute(model_with, world, stores):
    models = [model_with(store.limits, llm_rpm=5) for store in stores]
    calls = [asyncio.create_task(model.prose()) for model in models * 4]
    await until(lambda: sum(call.done() for call in calls) >= 5)
    await asyncio.sleep(0.3)
    assert len(world.requests) == 5
    for call in calls:
        call.cancel()


def test_no_race_takes_more_than_the_limit_and_a_minute_frees_it(stores, monkeypatch):
    with ThreadPoolExecutor(8) as threads:
        waits = list(threads.map(lambda store: store.limits.take("p", 25), stores * 20))
    assert waits.count(0) == 25
    assert stores[0].limits.take("another", 25) == 0
    monkeypatch.setattr(time, "time", lambda: max(waits))
    assert stores[0].limits.take("p", 25) == 0
