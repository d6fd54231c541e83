"""Pausing a run, and reviewing its plan."""

import asyncio

import pytest

from footnoted import ResearchClient
from footnoted.errors import Conflict, RunFailed
from tests.support.research import TIDAL, angle, plan_of, step_is


async def until(run, type):
    async for event in run.events(through_pause=True):
        if event.type == type:
            return event
    raise AssertionError(f"The run ended without {type}")


async def test_a_pause_holds_the_children_too(worker, world):
    world.reply(plan_of(angle("Tidal cost"), angle("Wind cost")), when=step_is("plan"))
    world.options(search_latency=1)
    async with ResearchClient.connect() as client:
        run = await client.submit(TIDAL, strategy="quick")
        await until(run, "TOOL_INVOKED")
        await run.pause("Lunch")
        await until(run, "TOOL_OBSERVATION")  # what was in flight finishes
        await asyncio.sleep(0.5)
        paused = await run.report()
        assert (paused.status.name, paused.metadata.step) == ("PAUSED", "Lunch")
        assert [request.schema for request in world.requests] == ["plan"]

        await run.resume()
        assert (await run.result()).metadata.outcome == "complete"


async def test_nothing_is_searched_before_the_plan_is_approved(worker, world):
    world.reply(plan_of(angle("Tidal cost")), when=step_is("plan"))
    world.reply(plan_of(angle("Wind cost")), when=step_is("plan", "(?s)Tidal cost.*Wind instead"))
    async with ResearchClient.connect() as client:
        run = await client.submit(TIDAL, strategy="quick", review_plan=True)
        assert "Tidal cost" in (await until(run, "RESEARCH_PLAN_READY")).message
        await run.give_feedback("Wind instead", 1)
        with pytest.raises(Conflict, match="changed"):
            await run.approve(1)
        assert not world.stats()["calls"]["search"]

        await run.approve(2)
        assert (await run.result()).metadata.queries == ["Wind cost"]


async def test_a_review_that_nobody_answers_times_out(worker):
    async with ResearchClient.connect() as client:
        run = await client.submit(TIDAL, strategy="quick", review_plan=True, review_timeout=0.2)
        with pytest.raises(RunFailed, match="review timed out"):
            await run.result()
        assert (await run.report()).status.name == "TIMEOUT"


def test_a_review_at_the_terminal_outlives_its_command(worker, world, cli):
    world.reply(plan_of(angle("Tidal cost")), when=step_is("plan"))
    world.reply(plan_of(angle("Wind cost")), when=step_is("plan", "Wind instead"))
    asked = ["ask", TIDAL, "--strategy=quick", "--review-plan", "--id=reviewed"]
    left = cli(*asked, input="Wind instead\n")
    assert (left.returncode, left.stdout) == (1, "")
    assert left.stderr.index("Tidal cost") < left.stderr.index("Wind cost")
    assert "footnoted resume reviewed" in left.stderr

    done = cli("resume", "reviewed", input="\n")
    assert done.returncode == 0, done.stderr
    assert "offshore wind" in done.stdout
    assert "Tokens in" in cli("show", "reviewed").stderr
