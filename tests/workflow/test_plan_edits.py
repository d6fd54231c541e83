"""A plan that is edited directly or in words, in whole runs."""

import pytest
from temporalio.client import WorkflowUpdateFailedError

from footnoted import ResearchClient
from footnoted.errors import Conflict, FootnotedError, UsageError
from footnoted.workflow import PlanDecision, ResearchWorkflow, SubTaskEdit
from tests.support.research import TIDAL, angle, plan_of, sections_of, step_is
from tests.workflow.test_steering import until


async def waiting(client, question=TIDAL, **options):
    run = await client.submit(question, **{"strategy": "quick", "review_plan": True, **options})
    await until(run, "RESEARCH_PLAN_READY")
    return run


def names(review):
    return [task.name for task in review.plan.subtasks]


async def test_with_no_model_an_edited_plan_is_what_is_researched(keyless_worker):
    async with ResearchClient.connect() as client:
        run = await waiting(
            client, "How does tidal power work?", strategy="standard", max_iterations=1
        )
        await run.edit_plan(
            [
                {"id": "t2", "name": "Maintenance"},
                {"id": "t1"},
                {"name": "Solar power"},
                {"id": "t5", "objective": "Effects on seals"},
            ]
        )
        await run.approve(2)
        report = await run.result()

    sections = sections_of(report)
    assert list(sections)[1:5] == ["Maintenance", "Overview", "Solar power", "Outlook"]
    assert "once every five years" in sections["Maintenance"]
    assert "Tessaly" in sections["Solar power"]
    assert "no collision" in sections["Outlook"]


async def test_with_no_model_unclear_words_are_refused_and_the_run_waits(keyless_worker):
    async with ResearchClient.connect() as client:
        run = await waiting(client, "Compare tidal power, wind power and solar power")
        before = await run.plan_review()
        with pytest.raises(UsageError, match=r"not understood.*edit it directly"):
            await run.give_feedback("Don't forget about tidal power")

        assert await run.plan_review() == before
        assert (await run.report()).status.name == "RUNNING"
        steps = [step for span in await run.timeline() for _, step in span.walk()]
        assert [step.attempts for step in steps if step.summary == "Revise the plan"] == [1]
        after = await run.give_feedback("Drop wind power", before.version)
        assert (names(after), after.version) == (["Tidal power", "Solar power"], 2)
        await run.cancel()


async def test_edits_ask_no_model_and_use_up_no_round(worker, world, temporal_client):
    async with ResearchClient.connect() as client:
        run = await waiting(client)
        for number in range(11):
            review = await run.edit_plan([{"name": f"Topic {number}"}], number + 1)
        assert (review.round, review.version, len(world.requests)) == (1, 12, 1)
        assert await run.edit_plan([{"id": "t1"}]) == review
        with pytest.raises(Conflict, match="has changed"):
            await run.edit_plan([{"id": "t1"}], 11)
        with pytest.raises(UsageError, match="title"):
            await run.edit_plan([{"title": "Cost"}])

        handle = temporal_client.get_workflow_handle(run.id)
        for wrong, reason in (
            (PlanDecision(subtasks=[]), "at least one"),
            (PlanDecision(subtasks=[SubTaskEdit(id="t7")]), "no sub-task 't7'"),
            (PlanDecision(subtasks=[SubTaskEdit(id="t1")], feedback="Shorter"), "not both"),
        ):
            with pytest.raises(WorkflowUpdateFailedError) as refused:
                await handle.execute_update(ResearchWorkflow.review_plan, wrong)
            assert reason in refused.value.cause.message
        assert (await run.give_feedback("Add wind")).round == 2
        await run.cancel()


async def test_a_model_adds_to_a_full_plan_and_its_failure_loses_nothing(worker, world):
    full = [angle(name) for name in ("Cost", "Wildlife", "Storage", "Upkeep", "Output")]
    world.reply(plan_of(*full), when=step_is("plan"))
    world.reply("I can't help with that.", when=step_is("plan", "Gibberish"), times=None)
    world.reply(plan_of(*full, angle("Noise"), query_type="simple"), when=step_is("plan"))
    async with ResearchClient.connect() as client:
        run = await waiting(client)
        with pytest.raises(FootnotedError, match=r"could not be changed.*edit it directly"):
            await run.give_feedback("Gibberish")
        review = await run.give_feedback("What about the noise?", 1)
        assert names(review) == [*(one["name"] for one in full), "Noise"]
        await run.cancel()


def test_a_plan_is_edited_at_the_terminal(worker, world, cli):
    world.reply(plan_of(angle("Bread"), angle("Tea"), query_type="simple"), when=step_is("plan"))
    world.reply(status=400, body="No.", when=step_is("plan", "Shorter"), times=None)
    typed = "/add Seals\n/remove 7\nShorter\n/remove 1\n/rename 1 Maintenance\n/move 2 1\n\n"
    done = cli("ask", TIDAL, "--strategy=quick", "--review-plan", input=typed)

    assert done.returncode == 0, done.stderr
    for said in ("/rename N NAME", "from 1 to 3", "could not be changed"):
        assert said in done.stderr
    assert "1. Seals: tidal power seals\n   - tidal power seals\n2. Maintenance" in done.stderr
    assert any(step_is("orient", "tidal power maintenance")(r) for r in world.requests)
