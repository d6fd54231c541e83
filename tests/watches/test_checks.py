"""A watch's checks, on a real worker whose model is the mock world's."""

import asyncio
import uuid
from datetime import timedelta

import pytest
from temporalio.service import RPCError, RPCStatusCode

from footnoted import Conflict, NotFound, ResearchClient, RunFailed, RunPaused, Status, UsageError
from footnoted.client.checks import claim
from footnoted.client.queues import new_private
from footnoted.client.removal import prune
from footnoted.errors import TooMany
from footnoted.models.diff import RunName
from footnoted.store.schema import now
from footnoted.store.watches import WatchRecord
from footnoted.temporal.replay.histories import fetch
from footnoted.watches.jobs import job_of_check
from tests.support.research import TIDAL, job_for, step_is

COST = "Tidal stream power costs 178 euros per megawatt hour in Scotland."
RANCE = "The tidal power barrage at La Rance cost 620 million francs to build."
FUNDY = "In the Bay of Fundy, tidal power will cost 530 dollars per megawatt hour."


def note(text, footer="Last updated: 2026-12-01. 1,204 views.", aside=""):
    return f"# Notes\n\n## Prices\n\n{text}\n\n## Canteen\n\n{aside}\n\n{footer}\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "cost.md").write_text(note(COST))
    (tmp_path / "rance.md").write_text(f"# Barrages\n\n{RANCE}\n")
    return tmp_path


async def until(condition):
    async with asyncio.timeout(120):
        while not (value := await condition()):  # noqa: ASYNC110 (the store sends no news)
            await asyncio.sleep(0.05)
    return value


async def checked(client, id, times=1):
    """The watch, once it has made so many checks."""

    async def is_done():
        watch = await client.watches.get(id)
        return watch if watch.checks >= times and not watch.checking else None

    return await until(is_done)


async def check(client, id):
    return await (await client.watches.run(id)).result()


def record_of(client, id):
    return client.backend.store.watches.named(client.owner, id)


async def test_a_watch_tells_each_change_once_and_spends_nothing_between(
    client, world, folder, site
):
    hook = site.serve("/hook") + "?token=hush"
    options = {"docs": folder, "strategy": "quick", "max_tokens": 200_000, "webhook": hook}
    added = await client.watches.add(TIDAL, id="tides", **options)
    first = await checked(client, "tides")
    assert (added.state, first.last_outcome, first.changes) == ("active", "first", 0)
    assert first.next_check_at == added.created_at + timedelta(days=1)
    assert "178 euros" in (await (await client.get(first.report)).report()).result

    world.reset()
    (folder / "cost.md").write_text(
        "\n\n" + note(COST, "Last updated: 2027-01-05. 9,999 views.", "Stew is served at one.")
    )
    (folder / "bread.md").write_text("# Bread\n\nRye bread needs a long rise.\n")
    quiet = [await check(client, "tides") for _ in range(2)]
    assert [report.metadata.check.outcome for report in quiet] == ["unchanged"] * 2
    assert "Nothing changed" in quiet[1].result
    assert not world.requests
    with pytest.raises(NotFound):
        await client.get(quiet[0].task_id)

    (folder / "cost.md").write_text(note(COST.replace("178", "150")))
    (folder / "fundy.md").write_text(f"# Canada\n\n{FUNDY}\n")
    (folder / "rance.md").unlink()
    run = await client.watches.run("tides")
    changed = await run.result()
    found, diff = changed.metadata.check, changed.metadata.diff
    research = await client.get(found.report)
    assert (found.outcome, found.previous_report) == ("changed", first.report)
    assert "150 euros" in changed.result
    assert "530 dollars" in changed.result
    assert {"vanished", "changed"} == {source.kind for source in diff.sources}
    assert not list(filter(step_is("plan"), world.requests))
    assert any(FUNDY in request.prompt for request in filter(step_is("orient"), world.requests))
    assert research.job.max_tokens < 200_000
    assert changed.usage.total_tokens >= (await research.report()).usage.total_tokens > 0
    assert [each.task_id for each in await client.watches.changes("tides")] == [run.id]
    assert await client.profile.history() == []

    world.reset()
    assert (await check(client, "tides")).metadata.check.outcome == "unchanged"
    assert not world.requests

    async def messages():
        return [await request.json() for request in site.requests]

    (message,) = await until(messages)
    assert (message["type"], message["data"]["task_id"]) == ("watch.changed", run.id)
    temporal, record = await client.backend.temporal(), client.backend.store.runs.get(run.job.key)
    schedule = await temporal.service.client.get_schedule_handle(added.schedule_id).describe()
    histories = await fetch(temporal, record)
    assert "hush" not in f"{schedule.raw_description}{histories}{await client.watches.list()}"

    await client.watches.remove("tides")
    assert await client.watches.list() == []
    assert "150 euros" in (await research.report()).result


async def test_research_in_an_outage_is_no_baseline_and_loses_no_change(client, world, folder):
    report = await (await client.submit(TIDAL, docs=folder, strategy="quick")).result()
    with pytest.raises(UsageError, match="words: a watch that is made from a run"):
        await client.watches.add(from_run=report.task_id, words=300)
    world.reset()
    await client.watches.add(from_run=report.task_id, id="w")
    assert (await checked(client, "w")).last_outcome == "unchanged"
    assert not world.requests

    (folder / "fundy.md").write_text(f"# Canada\n\n{FUNDY}\n")
    world.reply(status=500, times=None)
    with pytest.raises(RunFailed, match="fell short"):
        await check(client, "w")
    watch = await client.watches.get("w")
    assert (watch.last_outcome, watch.report) == ("failed", report.task_id)

    world.reset()
    changed = await check(client, "w")
    assert "530 dollars" in changed.result

    store = client.backend.store
    for run in await client.list():
        store.runs.delete(run.job.key, started=False)
    world.reset()
    again = await check(client, "w")
    assert (again.metadata.check.outcome, "had been deleted" in again.result) == ("first", True)
    assert not list(filter(step_is("plan"), world.requests))


async def test_on_the_web_only_news_counts_and_a_failed_search_is_told(worker_with, site):
    worker_with({"FOOTNOTED_SEARXNG_URL": site.url, "FOOTNOTED_ALLOW_PRIVATE_URLS": "true"})
    cited = site.page("/cost", COST)
    others = [
        site.page(f"/{n}", f"At pier {n} the mooring of a tidal power raft has a cost too.")
        for n in range(9)
    ]
    site.finds([cited, *others])
    async with ResearchClient.connect(owner=uuid.uuid4().hex) as client:
        await client.watches.add(TIDAL, id="w", strategy="quick")
        assert (await checked(client, "w")).last_outcome == "first"

        site.finds(others[::-1])
        site.serve("/cost", status=503)
        quiet = await check(client, "w")
        assert quiet.metadata.check.outcome == "unchanged"
        assert [source.url for source in quiet.metadata.diff.unseen] == [cited]

        site.serve("/search", status=403)
        with pytest.raises(RunFailed, match="No search back end answered"):
            await check(client, "w")

        site.finds([*others, site.page("/fundy", FUNDY)])
        site.serve("/cost", status=404)
        changed = await check(client, "w")
        gone = [source.url for source in changed.metadata.diff.sources if source.is_gone]
        assert gone == [cited]
        lost = [c.old.claim for c in changed.metadata.diff.changes if c.cause == "source_gone"]
        assert COST in lost[0]
        assert "530 dollars" in changed.result
        assert (await check(client, "w")).metadata.check.outcome == "unchanged"
        await client.watches.remove("w")


async def test_a_rewording_is_no_change_but_an_addition_is(keyless_worker, folder):
    reworded = "In Scotland, a megawatt hour of tidal stream power is priced at 178 euros."
    added = "A tidal lagoon would cost more."
    async with ResearchClient.connect(owner=uuid.uuid4().hex) as client:
        await client.watches.add(TIDAL, id="w", docs=folder, strategy="quick")
        await checked(client, "w")

        (folder / "cost.md").write_text(note(reworded))
        assert (await check(client, "w")).metadata.check.outcome == "unchanged"
        (folder / "cost.md").write_text(note(f"{COST} {added}"))
        (told,) = (await check(client, "w")).metadata.check.summary
        assert added in told
        await client.watches.remove("w")


async def test_a_given_file_that_is_deleted_is_a_change_once(client, folder):
    given = folder / "cost.md"
    await client.watches.add(TIDAL, id="w", docs=folder, sources=[given], strategy="quick")
    await checked(client, "w")

    given.unlink()
    assert [s.cause for s in (await check(client, "w")).metadata.diff.sources] == ["deleted"]
    assert (await check(client, "w")).metadata.check.outcome == "unchanged"


async def test_checks_never_overlap_and_removal_stops_one(client, world, folder):
    world.reply(hang=True, when=step_is("plan"))
    await client.watches.add(TIDAL, id="w", docs=folder)
    runs = await asyncio.gather(*(client.watches.run("w") for _ in range(3)))
    assert len({run.id for run in runs}) == 1

    async def is_planning():
        return world.requests

    await until(is_planning)
    with pytest.raises(Conflict, match="already"):
        await client.watches.add(TIDAL, id="w", docs=folder)
    await client.watches.remove("w")
    assert [run.status for run in await client.list()] == [Status.CANCELLED] * 2


async def test_a_fault_of_the_research_pauses_its_check_too(client, world, folder):
    world.reply(status=401, times=None)
    await client.watches.add(TIDAL, id="w", docs=folder, strategy="quick", on_fault="pause")
    run = await client.watches.run("w")
    with pytest.raises(RunPaused):
        await run.result()
    assert (await client.watches.get("w")).check_state == "paused"
    world.reset()
    again = await client.watches.run("w")
    assert (again.id, (await again.result()).metadata.check.outcome) == (run.id, "first")


async def test_prune_keeps_a_watchs_report():
    async with ResearchClient.connect() as client:
        store, job = client.backend.store, job_for()
        store.runs.create(job, "queue")
        store.runs.end(job.key, Status.FAILED, "It is old.")
        times = {"created_at": now(), "state_since": now()}
        report = RunName(id=job.id, key=job.key)
        store.watches.add(WatchRecord(job=job, every=60, task_queue="q", report=report, **times), 1)
        assert len(store.runs.ended_before(timedelta(0))) == 1
        assert not (await prune(client.backend, timedelta(0), with_dependents=False)).deleted
        other = job.model_copy(update={"id": "other", "key": "other.a"})
        with pytest.raises(TooMany):
            store.watches.add(WatchRecord(job=other, every=60, task_queue="q", **times), 1)


async def test_the_schedule_and_the_store_stay_in_step(client, worker, folder):
    report = await (await client.submit(TIDAL, docs=folder, strategy="quick")).result()
    added = await client.watches.add(from_run=report.task_id, id="w")
    await checked(client, "w")
    temporal, store = await client.backend.temporal(), client.backend.store
    schedule = temporal.service.client.get_schedule_handle(added.schedule_id)

    await schedule.pause()
    assert (await client.watches.get("w")).state == "paused"
    # This is what a killed `watch run` leaves: a check on a queue that nobody serves.
    job = job_of_check(record_of(client, "w"), id := uuid.uuid4().hex, f"{id}.a")
    await temporal.start(claim(store, record_of(client, "w"), job, new_private()))

    assert (await client.watches.get("w")).check_state == "interrupted"

    async def is_taken_over():
        await schedule.trigger()
        return store.runs.get(job.key).status is Status.CANCELLED

    await until(is_taken_over)
    await checked(client, "w", 2)

    by_hand = await temporal.service.client.execute_workflow(
        "WatchWorkflow", {"watch": job.watch.key}, id=uuid.uuid4().hex, task_queue=worker.task_queue
    )
    assert by_hand["metadata"]["check"]["outcome"] == "unchanged"

    await schedule.delete()
    assert (await client.watches.get("w")).state == "unscheduled"
    assert (await client.watches.resume("w")).state == "active"
    assert not (await schedule.describe()).schedule.state.paused

    store.watches.remove(record_of(client, "w").job.key)

    async def has_removed_itself():
        try:
            await schedule.trigger()
        except RPCError as error:
            return error.status is RPCStatusCode.NOT_FOUND

    await until(has_removed_itself)
