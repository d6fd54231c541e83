"""Work that a run does side by side to end sooner, and the prompts that a cache can serve."""

import asyncio
import os.path

import pytest

from footnoted import ResearchClient
from tests.support.research import TIDAL, angle, plan_of, research, review_of, sections_of, step_is
from tests.support.surveys import ADVICE, claims, is_body, is_ends, told
from tests.workflow.test_steering import until
from tests.workflow.test_table_runs import hanging

# The last angle is so long that the others are whole well before the reply ends.
SLOW_PLAN = plan_of(angle("Tidal cost"), angle("Wind cost"), angle("Solar", scope="more " * 400))


def searches_during_the_plan(world):
    log = world.stats()["log"]
    plan = next(call for call in log if call["kind"] == "chat")
    early = (call for call in log if call["start"] < plan["start"] + plan["seconds"])
    return [call["path"] for call in early if call["kind"] == "search"]


async def test_an_angle_is_searched_once_and_while_the_rest_are_planned(worker, world):
    world.options(rate=300)
    world.reply(SLOW_PLAN, when=step_is("plan"))

    report = await research()

    early = " ".join(searches_during_the_plan(world))
    assert ("Tidal" in early, "Wind" in early) == (True, True)
    assert report.metadata.queries == ["Tidal cost", "Wind cost", "Solar"]
    stats = world.stats()
    assert (stats["calls"]["search"], stats["repeated"]["page"]) == (3, 0)


async def test_nothing_is_searched_ahead_of_a_plan_review(worker, world):
    world.options(rate=300)
    world.reply(SLOW_PLAN, when=step_is("plan"))

    async with ResearchClient.connect() as client:
        run = await client.submit(TIDAL, strategy="quick", review_plan=True)
        await until(run, "RESEARCH_PLAN_READY")
        await run.cancel()

    assert world.stats()["calls"] == {"chat": 1}


async def test_a_draft_is_reviewed_while_its_claims_are_judged(surveys, world):
    world.reply(hang=True, when=step_is("judge"))
    review = world.reply(review_of(90), when=step_is("review"))
    running = asyncio.create_task(surveys.run())

    await hanging(review)  # It has been asked for, though the judge has not answered.

    async with ResearchClient.connect() as client:
        await client.cancel((await client.list())[0].job.id)
    [ending] = await asyncio.gather(running, return_exceptions=True)
    assert "ancel" in str(ending)


@pytest.mark.parametrize("budget", [{}, {"max_tokens": 900_000}])
async def test_a_drafts_score_has_the_models_opinion_and_the_checks_accuracy(surveys, budget):
    surveys.review(88)

    [iteration] = (await surveys.run(**budget)).metadata.iterations

    assert (iteration.scores.depth, iteration.scores.accuracy) == (88, 100)
    assert len(surveys.asked("review")) == 1


async def test_prompts_begin_with_what_they_share(surveys):
    def shared(*requests):
        return os.path.commonprefix([request.prompt for request in requests])  # noqa: RUF071

    await surveys.run()

    body, ends = (next(filter(kind, surveys.asked("write"))) for kind in (is_body, is_ends))
    assert "Say each thing once." in shared(body, ends)
    assert "- why:" in shared(*surveys.asked("orient"))
    assert "Wildlife survey has" in shared(*surveys.asked("take_stock"), *surveys.asked("outline"))


async def test_the_benchmarks_mock_takes_every_step_and_is_served_from_its_cache(worker, world):
    world.options(analyst=1, prefix_cache=1, empty="wanted unclear")

    report = await research(strategy="standard")

    steps = [call.step for call in report.metadata.calls]
    assert (report.metadata.outcome, steps.count("edit")) == ("complete", 2)
    assert steps.count("orient") > 5
    assert 0 < world.stats()["tokens"]["cached"] == report.usage.cached_tokens


async def test_ends_that_still_hold_after_a_change_are_kept_and_not_judged_again(surveys, world):
    surveys.review(90, changes=[{"heading": "Wildlife", "wish": "Be plainer."}])
    surveys.edit({"Last winter the Wildlife": "The Wildlife"})
    kept = world.reply("UNCHANGED", when=step_is("write", "one word UNCHANGED"))

    report = await surveys.run()

    assert not kept.times
    assert "In short," in sections_of(report)[""]
    assert ADVICE in sections_of(report)["Advice"]
    assert "UNCHANGED" not in report.result
    assert claims(surveys.asked("judge")[-1]) == [
        told("Wildlife").replace("Last winter t", "T") + "."
    ]
