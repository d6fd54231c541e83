import asyncio
import secrets
from contextlib import aclosing

import psutil
import pytest
from temporalio.client import WorkflowExecutionStatus

import footnoted
from footnoted import (
    Conflict,
    EventType,
    FootnotedError,
    NotFound,
    ResearchClient,
    ResearchRequest,
    RunFailed,
    RunPaused,
    Settings,
    Status,
)
from footnoted.jobs.presets import resolve

QUESTION = "What does tidal power cost?"


@pytest.fixture
def name():
    return f"run-{secrets.token_hex(4)}"


@pytest.fixture
async def client(keyless_worker):
    async with ResearchClient.connect() as client:
        yield client


@pytest.fixture
async def unserved(temporal, name):
    """A client of a task queue that no worker polls."""
    async with ResearchClient.connect(Settings(task_queue=name)) as client:
        yield client


def own_workers(queue):
    children = psutil.Process().children()
    return [child for child in children if f"--task-queue={queue}" in child.cmdline()]


def record_only(client, name):
    """What a client leaves if it dies between writing the store and calling Temporal."""
    settings = client.backend.settings
    request = ResearchRequest(query=QUESTION, research_strategy="quick")
    job = resolve(request, settings, id=name, key=f"{name}.recorded")
    client.backend.store.runs.create(job, settings.task_queue)
    return job.key


def test_every_public_name_loads():
    assert [getattr(footnoted, name).__name__ for name in footnoted.__all__] == footnoted.__all__


async def test_readers_get_every_event_and_then_the_report(client):
    run = await client.submit(QUESTION, strategy="quick")

    async def read(after=0):
        return [event async for event in run.events(after)]

    logs = await asyncio.gather(*(read() for _ in range(50)))
    log, report = logs[0], await run.result()
    assert all(other == log for other in logs)
    assert [event.seq for event in log] == list(range(1, len(log) + 1))
    assert (log[0].type, log[-1].type) == (EventType.WORKFLOW_STARTED, EventType.STREAM_END)
    assert await read(after=5) == log[5:]
    assert "178 euros" in report.result
    assert await (await client.get(run.id)).report() == report


def test_the_blocking_call(keyless_worker, docs):
    assert "178 euros" in footnoted.research(QUESTION, strategy="quick", docs=docs).result


async def test_the_blocking_call_beside_a_running_loop(keyless_worker):
    assert "178 euros" in footnoted.research(QUESTION, strategy="quick").result


async def test_many_runs_share_one_worker_that_ends_with_its_client(temporal_client, docs):
    async with ResearchClient.connect(worker=True) as client:
        asked = (client.submit(QUESTION, strategy="quick", docs=docs) for _ in range(8))
        runs = await asyncio.gather(*asked)
        reports = await asyncio.gather(*(run.result() for run in runs))
        (worker,) = own_workers(runs[0].task_queue)
    assert not worker.is_running()
    assert len({report.task_id for report in reports if "178 euros" in report.result}) == 8
    for run in runs:
        workflow = await temporal_client.get_workflow_handle(run.id).describe()
        assert workflow.status is WorkflowExecutionStatus.COMPLETED


async def test_a_reader_learns_that_its_worker_died_and_can_resume(temporal, docs):
    async with ResearchClient.connect(worker=True) as client:
        run = await client.submit(QUESTION, strategy="quick", docs=docs)
        own_workers(run.task_queue)[0].kill()
        with pytest.raises(FootnotedError, match=rf"(?s)killed.*footnoted resume {run.id}"):
            await run.result()
        assert "No worker" in (await run.report()).metadata.step
        await run.resume()
        assert "178 euros" in (await run.result()).result


async def test_an_id_can_be_used_again_once_its_run_has_ended(client, name):
    first = await (await client.submit(QUESTION, id=name, strategy="quick")).result()
    again = await client.submit("青屿潮汐电站的总装机容量是多少？", id=name, strategy="quick")
    second = await again.result()
    assert (first.metadata.language, second.metadata.language) == ("en", "zh")
    assert await (await client.get(name)).result() == second
    assert await client.delete(name) == 2
    with pytest.raises(NotFound):
        await client.get(name)


async def test_of_simultaneous_submissions_of_one_id_one_starts(unserved, name):
    asked = (unserved.submit(QUESTION, id=name) for _ in range(4))
    results = await asyncio.gather(*asked, return_exceptions=True)
    assert sorted(type(result).__name__ for result in results) == ["Conflict"] * 3 + ["Run"]
    assert [run.status for run in await unserved.list()] == [Status.QUEUED]


async def test_another_owner_reaches_nothing(unserved):
    run = await unserved.submit(QUESTION)
    other = unserved.for_owner("bob")
    for action in (other.get, other.resume, other.cancel, other.delete):
        for id in (run.id, run.job.key):
            with pytest.raises(NotFound):
                await action(id)
    with pytest.raises(Conflict):
        await other.submit(QUESTION, id=run.id)
    assert (await other.list(), await other.count()) == ([], 0)
    assert (await run.report()).status is Status.QUEUED


async def test_waiting_says_that_no_worker_is_alive(unserved, name):
    run = await unserved.submit(QUESTION)
    async with aclosing(run.events()) as events:
        warning = await anext(events)
    assert f"No worker is alive on the task queue {name}" in warning.message
    assert (await run.report()).metadata.step == warning.message


async def test_cancel_needs_no_worker(unserved, temporal_client):
    run = await unserved.submit(QUESTION)
    await unserved.cancel(run.id)
    await unserved.cancel(run.id)
    with pytest.raises(RunFailed, match="cancelled"):
        await run.result()
    assert [event.type async for event in run.events()] == ["WORKFLOW_CANCELLED", "STREAM_END"]
    assert (await temporal_client.get_workflow_handle(run.id).describe()).close_time


async def test_status_names_the_step_and_cancel_stops_it(worker, world):
    world.reply(hang=True, times=None)
    async with ResearchClient.connect() as client:
        run = await client.submit(QUESTION)
        async for event in run.events():
            if event.type is EventType.PROGRESS:
                assert (await run.report()).metadata.step == event.payload["step"]
                await run.cancel()
        assert (await run.report()).status is Status.CANCELLED


async def test_a_terminated_run_ends_for_its_reader(unserved, temporal_client):
    run = await unserved.submit(QUESTION)
    await temporal_client.get_workflow_handle(run.id).terminate(reason="by the operator")
    with pytest.raises(RunFailed, match=r"Terminated.*by the operator"):
        await run.result()
    assert [event.type async for event in run.events()][-1] is EventType.STREAM_END
    with pytest.raises(Conflict):
        await run.cancel()


async def test_a_lost_start_is_made_again_even_under_an_id_used_before(client, name):
    await (await client.submit("Where is Vestrand?", id=name, strategy="quick")).result()
    await (await client.backend.temporal()).service.client.get_workflow_handle(name).result()
    record_only(client, name)
    assert "178 euros" in (await (await client.get(name)).result()).result


async def test_a_run_from_another_server_is_reported_and_not_given_up(unserved, name):
    unserved.backend.store.runs.update(record_only(unserved, name), status=Status.RUNNING)
    with pytest.raises(RunFailed, match="TEMPORAL_ADDRESS"):
        await unserved.resume(name)
    assert (await unserved.list())[0].status is Status.RUNNING


async def test_a_pause_ends_the_wait_and_resume_sends_the_signal(unserved, temporal_client):
    run = await unserved.submit(QUESTION)
    unserved.backend.store.runs.update(run.job.key, status=Status.PAUSED, step="bad key")
    assert [event async for event in run.events()] == []
    with pytest.raises(RunPaused, match=rf"(?s)bad key.*footnoted resume {run.id}"):
        await run.result()
    await run.resume()
    assert (await run.report()).status is Status.RUNNING
    history = await temporal_client.get_workflow_handle(run.id).fetch_history()
    assert history.events[-1].workflow_execution_signaled_event_attributes.signal_name == "resume"


async def test_deleting_a_run_releases_its_reader(unserved):
    run = await unserved.submit(QUESTION)
    waiting = asyncio.create_task(run.result())
    await unserved.delete(run.id)
    with pytest.raises((NotFound, RunFailed)):
        await waiting
    assert await unserved.list() == []
