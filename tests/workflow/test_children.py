"""Sub-tasks: their order, their budgets and their failures."""

import itertools

import pytest

from footnoted import ResearchClient
from tests.support.research import TIDAL, angle, plan_of, research, step_is

FIVE = ["Tidal cost", "Wind cost", "Solar cost", "Tidal turbines", "Tidal barrage"]


async def test_children_start_by_priority_and_within_the_limit(worker, world):
    world.reply(plan_of(*map(angle, FIVE)), when=step_is("plan"))
    async with ResearchClient.connect() as client:
        run = await client.submit(TIDAL, strategy="quick", max_concurrent_agents=2)
        events = [event async for event in run.events()]

    assert [e.message for e in events if e.type == "AGENT_STARTED"] == FIVE
    steps = ((e.type == "AGENT_STARTED") - (e.type == "AGENT_COMPLETED") for e in events)
    assert max(itertools.accumulate(steps)) == 2
    assert world.stats()["repeated"]["page"] == 0


@pytest.mark.parametrize(
    ("complexity", "queries", "cycles"), [("simple", 3, 1), ("medium", 5, 2), ("complex", 8, 3)]
)
async def test_a_child_stays_within_its_budget(worker, world, complexity, queries, cycles):
    asked = (f"tidal cost {n}" for n in range(20))
    plan = plan_of(angle("Cost", *asked, complexity=complexity, scope="Not wind"))
    world.reply(plan, when=step_is("plan"))
    topics = itertools.cycle(["solar", "wind", "Halvard founder", "潮汐电站"])

    def greedy(_):
        topic = next(topics)
        queries = [f"{topic} gap {n}" for n in range(9)]
        return {"notes": [{"text": "Dear.", "passages": ["p1"]}], "queries": queries}

    world.reply(greedy, when=step_is("orient"), times=None)
    report = await research()

    readings = [request for request in world.requests if step_is("orient")(request)]
    assert 1 <= len(readings) <= cycles
    assert all("Scope: Not wind" in request.prompt for request in readings)
    assert len(report.metadata.queries) == world.stats()["calls"]["search"] == queries
    assert sum("gap" in query for query in report.metadata.queries) == cycles - 1


async def test_one_failing_child_leaves_the_others_work_and_is_named(worker, world):
    world.reply(plan_of(*map(angle, FIVE)), when=step_is("plan"))
    failing = step_is("orient", "What about Solar cost")
    world.reply(status=500, body="down", when=failing, times=None)
    report = await research(report_mode=True, max_concurrent_agents=5)

    assert report.metadata.outcome == "partial"
    assert "> This report is incomplete. Research failed for: Solar cost." in report.result
    assert [name for name in FIVE if f"## {name}" not in report.result] == ["Solar cost"]
    assert sum(bool(failing(request)) for request in world.requests) > 1


@pytest.mark.parametrize(
    ("strategy", "passages", "searches_again"),
    [("quick", 4, False), ("quick", 1, True), ("standard", 4, True)],
)
async def test_a_quick_run_chases_a_gap_only_while_evidence_is_thin(
    worker, world, strategy, passages, searches_again
):
    angles = (angle(name, complexity="medium") for name in FIVE[:3])
    world.reply(plan_of(*angles), when=step_is("plan"))
    note = {"text": "Dear.", "passages": [f"p{n + 1}" for n in range(passages)]}
    reading = {"notes": [note], "queries": ["Halvard founder"]}
    world.reply(reading, when=step_is("orient"), times=None)
    report = await research(strategy=strategy, max_iterations=1, enable_verification=False)

    assert ("Halvard founder" in report.metadata.queries) == searches_again
