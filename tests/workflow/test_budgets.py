"""A budget holds through every stage and round, and what it cuts short is still a report."""

import json

import pytest

from footnoted.models.request import Shares
from tests.support.research import body_of
from tests.support.surveys import HARBOURS, body, gap, is_body, told

PRICES = json.dumps({"mock": {"input": 2, "output": 8}})


@pytest.fixture
def worker(worker_with, world):
    return worker_with(world.env | {"FOOTNOTED_LLM_PRICES": PRICES})


@pytest.mark.parametrize(
    "limit",
    [
        *({"max_tokens": tokens} for tokens in (1, 3_000, 9_000, 20_000, 36_000)),
        *({"max_cost": cost} for cost in (0.00001, 0.02, 0.09)),
    ],
    ids=str,
)
async def test_a_run_that_would_go_on_for_ever_stops_within_its_budget(surveys, world, limit):
    world.reply(lambda r: body(r).replace(told("Cost"), told("Cost", 9021)), when=is_body)
    for score, harbour in zip([20, 30] * 25, HARBOURS, strict=False):
        surveys.review(score, gap(harbour))
    report = await surveys.run(max_iterations=50, **limit)

    counted = world.stats()["tokens"]
    assert counted.total() == report.usage.total_tokens <= limit.get("max_tokens", 10**9)
    assert (counted["in"] * 2 + counted["out"] * 8) / 1e6 <= limit.get("max_cost", 1)
    assert (report.metadata.outcome, report.metadata.stop_reason) == ("partial", "budget")
    assert "Cost survey" in body_of(report)
    assert report.metadata.verification.claim_details
    assert any("budget" in warning for warning in report.metadata.warnings)


async def test_a_budget_holds_across_continue_as_new(surveys, world):
    for score, harbour in zip([20, 30] * 25, HARBOURS, strict=False):
        surveys.review(score, gap(harbour))
    report = await surveys.run(
        max_iterations=50, max_tokens=45_000, pipeline={"rounds_per_history": 1}
    )

    assert len(report.metadata.iterations) > 1
    assert world.stats()["tokens"].total() == report.usage.total_tokens <= 45_000
    assert report.metadata.stop_reason == "budget"


async def test_a_rewriting_that_cannot_be_paid_for_is_put_down_to_the_budget(surveys):
    surveys.review(40, changes=[{"heading": "", "wish": "Be plainer."}])
    limits = {"shares": Shares(edit=0.001)}
    report = await surveys.run(report_mode=False, max_tokens=100_000, pipeline=limits)

    assert report.metadata.stop_reason == "budget"
    assert told("Cost") in report.result


async def test_a_budget_with_room_changes_nothing(surveys):
    free = await surveys.run()
    limited = await surveys.run(max_tokens=8 * free.usage.total_tokens)

    assert limited.result == free.result
    assert (limited.metadata.outcome, limited.metadata.warnings) == ("complete", [])
