"""Faults of the search and the model: those that pass, those that last, and what ends a pause."""

import asyncio
import random

import pytest

from footnoted import ResearchClient, RunFailed, RunPaused
from footnoted.models.control import RunStatus
from footnoted.outages import FIRST_PATIENCE, Outage, patience
from tests.support.research import TIDAL, angle, plan_of, research, step_is


@pytest.fixture
async def client(worker):
    async with ResearchClient.connect() as client:
        yield client


@pytest.fixture
async def patient_client(worker_with, world):
    worker_with(world.env | {"FOOTNOTED_FAULT_PATIENCE": "600"})
    async with ResearchClient.connect() as client:
        yield client


async def pause_of(run):
    with pytest.raises(RunPaused) as paused:
        await run.result()
    return str(paused.value)


async def waits_of(run):
    spans = [span for top in await run.timeline() for _, span in top.walk()]
    return [wait for span in spans for wait in span.waits]


@pytest.mark.parametrize(
    ("kind", "service"), [("chat", "the model mock"), ("search", "the search")]
)
async def test_an_outage_is_waited_out_in_plain_view(patient_client, world, kind, service):
    world.faults(down=kind)
    run = await patient_client.submit(TIDAL, strategy="quick")
    async for event in run.events():
        if event.payload.get("waiting_for") == service:
            assert "503" in event.message
            world.faults(down="")
    report = await run.result()

    assert report.metadata.outcome == "complete"
    assert not report.metadata.lost_calls
    assert any("503" in wait.cause for wait in await waits_of(run))


@pytest.mark.parametrize("status", [429, 529])
async def test_a_wait_lasts_as_long_as_the_provider_asks(patient_client, world, status):
    world.reply(status=status, headers={"Retry-After": "2"}, when=step_is("write"))
    run = await patient_client.submit(TIDAL, strategy="quick")

    assert (await run.result()).metadata.outcome == "complete"
    assert [wait.seconds for wait in await waits_of(run)] == [2]


@pytest.mark.parametrize(
    ("faults", "cause"),
    [
        ({"down": "search"}, "503"),
        ({"unauthorized": True, "kinds": "search"}, "FOOTNOTED_SEARXNG_URL"),
        ({"failing_query": "(?i)tidal"}, "500"),
    ],
)
async def test_a_run_that_can_not_search_pauses_and_goes_on(client, world, faults, cause):
    world.reply(plan_of(angle("Tidal cost"), angle("Tidal turbines")), when=step_is("plan"))
    world.faults(**faults)
    run = await client.submit(TIDAL, strategy="quick")
    assert cause in await pause_of(run)

    world.faults(down="", unauthorized=False, failing_query="")
    await run.resume()
    report = await run.result()
    assert report.metadata.outcome == "complete"
    assert [call.step for call in report.metadata.calls].count("plan") == 1


async def test_searches_that_work_and_find_nothing_are_no_evidence(worker, world):
    world.faults(empty_search=True)
    assert (await research()).metadata.outcome == "no_evidence"


async def test_one_sub_task_whose_searches_fail_makes_the_report_partial(patient_client, world):
    world.reply(plan_of(angle("Tidal cost"), angle("Wind cost")), when=step_is("plan"))
    world.faults(failing_query="Wind")
    report = await (await patient_client.submit(TIDAL, strategy="quick")).result()

    assert report.metadata.outcome == "partial"
    assert any("Wind cost" in text and "500" in text for text in report.metadata.warnings)


async def test_an_unattended_run_with_nothing_gathered_fails_with_the_cause(worker, world):
    world.faults(down="search")
    with pytest.raises(RunFailed, match=r"Nothing was gathered.*503"):
        await research(on_fault="finish")


@pytest.mark.parametrize("in_advance", [True, False])
async def test_a_run_finishes_with_what_it_has(client, world, in_advance):
    world.reply(plan_of(angle("Tidal cost"), angle("Wind cost")), when=step_is("plan"))
    world.faults(down="search", after=2)  # the question's own search, and one sub-task's
    choice = {"on_fault": "finish"} if in_advance else {}
    run = await client.submit(TIDAL, max_concurrent_agents=1, **choice)
    if not in_advance:
        await pause_of(run)
        await run.resume(finish=True)
    report = await run.result()

    assert (report.metadata.outcome, report.model_used) == ("partial", "mock")
    assert "Research failed for: " in report.result
    assert ("ended early" in report.result) != in_advance
    assert report.metadata.citations


async def test_finishing_ends_a_wait_that_has_begun(patient_client, world):
    world.reply(status=503, when=step_is("write"), times=None)
    run = await patient_client.submit(TIDAL, strategy="quick", on_fault="pause")
    async with asyncio.timeout(120):
        async for event in run.events():
            if "waiting_for" in event.payload:
                await run.resume(finish=True)
    assert (await run.result()).metadata.outcome == "degraded"


async def test_on_request_a_model_that_stays_down_pauses_the_run(client, world, temporal_client):
    down = world.reply(status=503, when=step_is("write"), times=None)
    run = await client.submit(TIDAL, strategy="quick", on_fault="pause")
    assert "503" in await pause_of(run)

    handle = temporal_client.get_workflow_handle(run.id)
    status = await handle.query("status", result_type=RunStatus)
    assert (status.status, status.step) == ("TASK_STATUS_PAUSED", "write")
    assert "503" in status.pause_reason
    plan = await handle.query("plan")
    details = (await handle.query("__temporal_workflow_metadata")).current_details
    assert "**Paused**: write" in details
    assert "503" in details
    assert details.count("\n- ") == len(plan["subtasks"])

    down.times = 0
    await run.resume()
    assert (await run.result()).metadata.outcome == "complete"
    assert (await handle.query("status"))["status"] == "TASK_STATUS_COMPLETED"


@pytest.mark.parametrize("status", [400, 410, 451])
async def test_an_unknown_refusal_pauses_until_the_model_has_answered(client, world, status):
    body = {"error": {"message": "This model was retired, and is not sold in your region."}}
    world.reply(status=status, body=body)
    world.reply(status=status, body=body, when=step_is("write"))
    run = await client.submit(TIDAL, strategy="quick")
    reason = await pause_of(run)
    assert "retired" in reason
    assert "FOOTNOTED_LLM_MODEL" in reason

    await run.resume()
    assert (await run.result()).metadata.outcome == "degraded"


async def test_a_spending_cap_that_looks_like_a_rate_limit_pauses(worker_with, world):
    worker_with(
        world.env | {"FOOTNOTED_FAULT_PATIENCE": "600", "FOOTNOTED_LLM_ALLOWED_MODELS": "x"}
    )
    world.reply(status=429, headers={"Retry-After": "300"}, times=None)
    with pytest.raises(RunPaused, match="accepted no call"):
        await asyncio.wait_for(research(model="x"), 120)


@pytest.mark.parametrize("seed", range(20))
def test_waits_fill_the_patience_and_never_pass_it(monkeypatch, seed):
    rng, now, outage = random.Random(seed), [1000.0], Outage()
    monkeypatch.setattr("footnoted.outages.time.monotonic", lambda: now[0])
    most = patience(rng.uniform(1, 600), has_answered=seed % 2)
    while (wait := outage.next_wait(most)) is not None and wait > 1e-9:
        now[0] += wait

    assert now[0] - 1000 == pytest.approx(most)
    assert seed % 2 or most <= FIRST_PATIENCE
    now[0] += 1
    assert outage.next_wait(most) is None  # A later step does not wait all over again.
    outage.end()
    assert outage.next_wait(most, asked=most / 2) == most / 2
