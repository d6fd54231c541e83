"""What a run is likely to cost: the figures, and when a run tells them."""

import json

import pytest

import footnoted
from footnoted import Estimate, EventType, ResearchClient, Settings, UsageError
from footnoted.reasoning import estimate as estimating
from tests.presets.conftest import save  # noqa: F401 (a fixture)
from tests.support.research import TIDAL, job_for

PRICES = {"large": {"input": 2, "output": 10}, "small": {"input": 0.2, "output": 1}}
PRICED = {"FOOTNOTED_LLM_PRICES": json.dumps({"mock": PRICES["large"]})}
FIVE = list("ABCDE")


def settings_with(**changes):
    return Settings(**{"llm_model": "large", "llm_prices": PRICES} | changes)


def estimate(settings=None, **options):
    return footnoted.estimate(TIDAL, settings=settings or settings_with(), **options)


@pytest.mark.parametrize(
    ("options", "least", "most"),
    [
        ({"strategy": "quick", "report_mode": True}, 40_000, 40_000),
        ({"strategy": "standard"}, 175_000, 245_000),
        ({"strategy": "deep"}, 350_000, 470_000),
        ({"rows": [f"Firm {n}" for n in range(10)], "columns": FIVE}, 217_000, 217_000),
    ],
)
def test_the_range_holds_the_measured_runs_near_its_high_end(options, least, most):
    found = estimate(**options)
    assert found.low_tokens < least <= most < found.high_tokens < 1.6 * most


def test_the_figures_follow_the_jobs_numbers():
    usual = estimate().high_tokens
    assert estimate(words=3000).high_tokens > usual > estimate(words=500).high_tokens
    assert estimate(enable_verification=False).high_tokens < usual
    assert estimate(settings_with(reading_tokens=30_000)).high_tokens > usual
    assert estimate(settings_with(llm_context_tokens=8192)).high_tokens < usual
    small, long, wide = (
        estimate(max_rows=rows, columns=columns).high_tokens
        for rows, columns in [(10, ["A"]), (20, ["A"]), (10, FIVE)]
    )
    assert small < min(long, wide)


def test_each_model_has_its_own_price_and_one_unknown_leaves_only_tokens():
    both = settings_with(llm_small_model="small")
    small, mixed, large = (estimate(both, model_tier=tier) for tier in ("small", None, "large"))
    assert small.high_cost < mixed.high_cost < large.high_cost == estimate().high_cost
    unknown = estimate(settings_with(llm_small_model="own:7b"))
    assert (unknown.high_cost, unknown.high_tokens) == (None, large.high_tokens)
    assert "price unknown" in str(unknown)


def test_a_free_model_costs_nothing_under_a_cost_limit():
    free = estimate(settings_with(llm_prices={"large": {"input": 0, "output": 0}}), max_cost=1)
    assert (free.high_cost, free.capped) == (0, False)


def test_a_limit_caps_both_figures_and_is_named():
    whole, capped = estimate(strategy="deep"), estimate(strategy="deep", max_cost=0.754)
    assert (capped.low_cost, capped.high_cost) == (whole.low_cost, 0.754)
    assert capped.high_tokens < whole.high_tokens
    assert str(capped).endswith("to $0.754. The limit of $0.754 may cut the run short.")
    assert "about 12,345 tokens, about $0.0" in str(estimate(strategy="deep", max_tokens=12_345))
    assert str(estimate(max_cost=50)).endswith("That is within the limit of $50.00.")


def test_what_a_submission_would_refuse_is_refused():
    with pytest.raises(UsageError, match="is unknown"):
        estimate(settings_with(llm_model="own:7b"), max_cost=1)


def test_size_and_not_a_presets_name_decides_which_runs_tell(save):  # noqa: F811
    def tells(settings=None, **options):
        return bool(estimating.estimate_events(job_for(**options), settings or settings_with()))

    save("long.yaml", "extends: standard\nwords: 5000")
    assert all(tells(research_strategy=name) for name in ("deep", "academic", "long"))
    assert tells(settings_with(llm_context_tokens=4096), research_strategy="deep", max_tokens=9)
    assert not tells(Settings(), research_strategy="deep")


@pytest.mark.parametrize("strategy", ["quick", "standard"])
def test_a_small_run_tells_nothing_and_looks_up_no_price(monkeypatch, strategy):
    monkeypatch.delattr(estimating, "price_of")
    job = job_for(research_strategy=strategy, report_mode=True, style="academic")
    assert estimating.estimate_events(job, settings_with()) == []


async def told_by(run):
    """The run's events, and the places of the estimates among them."""
    await run.result()
    events = [event async for event in run.events()]
    return events, [n for n, event in enumerate(events) if "estimate" in event.payload]


async def test_a_deep_run_tells_before_it_pays_and_its_cached_answer_does_not(worker_with, world):
    worker_with(world.env | PRICED | {"FOOTNOTED_CACHE_SECONDS": "600"})
    options = {"strategy": "deep", "max_iterations": 1}
    async with ResearchClient.connect() as client:
        events, (place,) = await told_by(await client.submit(TIDAL, **options))
        expected = await client.estimate(TIDAL, **options)
        again = await client.submit(TIDAL, **options)
        assert (await told_by(again))[1] == []
        assert (await again.result()).metadata.cached_from
    assert events[0].type is EventType.WORKFLOW_STARTED
    assert not any("call" in event.payload for event in events[:place])
    assert Estimate(**events[place].payload["estimate"]) == expected
    assert events[place].message == str(expected)


async def test_a_table_tells_once_its_rows_are_found(worker, world, docs):
    world.reply({"each_file": True})
    async with ResearchClient.connect() as client:
        for file in sorted(docs.iterdir())[2:]:
            file.unlink()
        run = await client.table("Tidal power", columns=["Cost"], docs=[str(docs)])
        events, (place,) = await told_by(run)
        assert events[place].payload["estimate"]["rows"] == len((await run.table()).rows) == 2
    assert not any("row" in event.payload for event in events[:place])


def test_the_commands_print_it_and_start_nothing(cli, world):
    env = world.env | PRICED
    asked = cli("ask", TIDAL, "--strategy", "deep", "--estimate", env=env)
    assert (asked.returncode, asked.stderr) == (0, "")
    assert asked.stdout.startswith("Estimate: 120,000 to 620,000 tokens, $")
    table = cli("table", "Tides", "--column", "Cost", "--estimate", "--json", env=env)
    assert (json.loads(table.stdout)["rows"], "--max-rows" in table.stderr) == (25, True)
    keyless = cli("ask", TIDAL, "--estimate")
    assert (keyless.returncode, keyless.stdout, "no model" in keyless.stderr) == (0, "", True)
    assert "No runs yet" in cli("list").stderr
    assert not world.requests


def test_a_run_prints_it_on_stderr_once(cli, worker):
    done = cli("table", "Tidal power", "--row", "Tidal", "--column", "Cost")
    assert done.stderr.count("Estimate for 1 row: ") == 1
    assert "Estimate" not in done.stdout
