"""Repeated questions, and the cache behind them."""

import os
import random
import signal
import socket
import time
from contextlib import closing, nullcontext

import pytest
from pydantic import SecretStr

from footnoted import ResearchClient
from footnoted.errors import UsageError
from footnoted.jobs import report_cache
from footnoted.models.event import EventType
from footnoted.settings import Settings
from footnoted.store import Store, open_redis_cache
from footnoted.store.cache import MAX_VALUE_BYTES
from tests.support.research import job_for, research, step_is
from tests.support.services import running_postgres, running_redis

CACHING = {"FOOTNOTED_CACHE_SECONDS": "3600"}


@pytest.fixture
def caching(worker_with, world):
    return worker_with(world.env | CACHING)


@pytest.fixture
def question(request):
    """One that no other test has put to the shared worker."""
    return f"What does tidal power cost? ({request.node.name})"


async def test_a_hit_is_a_whole_run_of_its_own_and_makes_no_call(caching, world, question):
    first = await research(question, context={"n": 1})
    world.reset()
    async with ResearchClient.connect() as client:
        run = await client.submit(f" {question} ", strategy="quick", context={"n": 2})
        hit, events = await run.result(), [event async for event in run.events()]

        assert world.stats()["log"] == []
        assert (hit.task_id, hit.context["n"]) == (run.id, 2)
        assert (hit.result, hit.metadata.citations) == (first.result, first.metadata.citations)
        assert (first.metadata.cached_from, hit.metadata.cached_from) == (None, first.task_id)
        assert (hit.usage.total_tokens, hit.usage.estimated_cost, hit.metadata.calls) == (0, 0, [])
        assert "from the cache" in hit.metadata.warnings[0]
        assert hit.metadata.warnings[0] in [event.message for event in events]
        assert events[-1].type is EventType.STREAM_END

        await client.delete(first.task_id)
        fork = await (await client.fork(run.id)).result()
        assert fork.metadata.citations[0].passages[0].text
        assert {call["kind"] for call in world.stats()["log"]} == {"chat"}

    assert (await research(question)).metadata.cached_from is None


async def test_another_owner_a_follow_up_and_no_cache_get_no_hit(caching, question):
    first = await research(question)
    assert (await research(question, session="s")).metadata.cached_from == first.task_id
    assert (await research(question, session="s")).metadata.cached_from is None
    assert (await research(question, use_cache=False)).metadata.cached_from is None
    async with ResearchClient.connect(owner="ann") as client:
        hers = await (await client.submit(question, strategy="quick")).result()
    assert hers.metadata.cached_from is None


async def test_only_a_complete_run_is_kept(caching, world, question):
    world.reply(when=step_is("write"), status=400, times=99)
    assert (await research(question)).metadata.outcome == "degraded"
    world.reset()
    again = await research(question)
    assert (again.metadata.outcome, again.metadata.cached_from) == ("complete", None)


def test_the_name_changes_with_all_that_affects_the_answer(docs):
    def name(options=None, **settings):
        job = job_for(**{"docs": [str(docs)]} | (options or {}))
        return report_cache.entry_name(job, Settings(**settings))

    options = [
        {"question": "What does wind power cost?"},
        {"research_strategy": "deep"},
        {"language": "ja"},
        {"style": "brief"},
        {"enable_verification": False},
        {"excluded_domains": ["example.org"]},
        {"search": ["searxng"]},
        {"max_tokens": 9000},
    ]
    settings = [{"llm_model": "a"}, {"llm_model": "b"}, {"judge": "rules"}, {"llm_temperature": 1}]
    names = [name(), *map(name, options), *(name(**each) for each in settings)]
    assert name({"context": {"a": 1}, "session_id": "s"}, llm_api_key="k", llm_timeout=5) == name()

    document = next(docs.iterdir())
    for change in (lambda: document.write_text("New."), document.unlink, (docs / "a.md").touch):
        change()
        names.append(name())
    Settings().home.joinpath("credibility.yaml").write_text("domains: {example.org: 0.1}")
    names.append(name())
    assert len(set(names)) == len(names)


@pytest.fixture(
    params=["sqlite", *(pytest.param(n, marks=pytest.mark.full) for n in ("pg", "redis"))]
)
def cache(request):
    running = {"pg": running_postgres, "redis": running_redis}.get(request.param)
    setting = "database_url" if request.param == "pg" else "redis_url"
    with (
        running() if running else nullcontext() as service,
        Store.open(Settings(**{setting: service and service.url})) as store,
    ):
        yield store.cache


def test_the_most_recently_used_entries_stay_until_they_expire(cache):
    rng, expected = random.Random(1), {}  # the entry used longest ago first
    cache.put("page", "0", "of another kind", 60)
    cache.put("report", "0", "hers", 60, "ann")
    for turn in range(200):
        name = str(rng.randrange(9))
        if rng.random() < 0.5:
            cache.put("report", name, f"值\0{turn}", 60, keep=4)
            expected.pop(name, None)
            expected = dict([*expected.items(), (name, f"值\0{turn}")][-4:])
        else:
            assert cache.get("report", name) == expected.get(name)
            if name in expected:
                expected[name] = expected.pop(name)
    assert cache.get("page", "0") == "of another kind"
    assert cache.get("report", "0", "ann") == "hers"

    cache.put("page", "large", "x" * (MAX_VALUE_BYTES + 1), 60)
    cache.put("page", "brief", "x", 0.01)
    time.sleep(0.05)
    assert (cache.get("page", "large"), cache.get("page", "brief")) == (None, None)


def test_a_silent_redis_is_waited_for_once_and_a_bad_address_is_refused():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"redis://:hunter2@127.0.0.1:{silent.getsockname()[1]}"
        with closing(open_redis_cache(SecretStr(url))) as cache:
            for name in "abc":
                cache.put("page", name, "text", 60)
                assert cache.get("page", name) is None
        assert "FOOTNOTED_REDIS_URL" in cache.trouble
        assert "hunter2" not in cache.trouble
        silent.setblocking(False)
        silent.accept()[0].close()
        with pytest.raises(BlockingIOError):
            silent.accept()
    with pytest.raises(UsageError, match="FOOTNOTED_REDIS_URL must be"):
        open_redis_cache(SecretStr("localhost:6379"))


@pytest.mark.full
async def test_redis_gives_hits_and_a_frozen_one_costs_only_the_hit(worker_with, world, question):
    with running_redis() as redis:
        pages = {"FOOTNOTED_PAGE_CACHE_SECONDS": "60", "FOOTNOTED_REDIS_URL": redis.url}
        worker_with(world.env | CACHING | pages)
        first = await research(question)
        assert (await research(question)).metadata.cached_from == first.task_id

        os.kill(redis.process.pid, signal.SIGSTOP)
        missed = await research(question)
    assert (missed.metadata.outcome, missed.metadata.cached_from) == ("complete", None)
    assert any("FOOTNOTED_REDIS_URL" in warning for warning in missed.metadata.warnings)
