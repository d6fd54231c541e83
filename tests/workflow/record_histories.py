"""Saves a release's histories and stores: `scripts/test tests/workflow/record_histories.py`.

Only cases with no saved file are recorded. A released history is never recorded again: gate the
change that breaks it with `workflow.patched`. Each case asserts that its run took the path that it
is named after. None reads a folder, since the folder's path would end up in the history.

The files of these cases begin with the name of the patch that they were recorded under. The others
are release 1's, which only that release's code can make.
"""

import asyncio
import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from footnoted import ResearchClient, ResearchRequest, Settings, __version__
from footnoted.models.names import PatchName
from footnoted.models.request import Pipeline
from footnoted.store import Store
from footnoted.temporal.connection import connect
from footnoted.temporal.replay.histories import fetch_workflow
from footnoted.verification.audit.job import audit_job
from tests.support.processes import keepers, kill, servers, wait_until_nothing_runs
from tests.support.research import TIDAL, angle, job_for, plan_of, research, review_of, step_is
from tests.support.site import running_site
from tests.support.stored_runs import page, store_report
from tests.support.waiting import wait_until
from tests.tables.test_found_rows import listing
from tests.watches.test_checks import COST, checked
from tests.workflow.test_steering import until
from tests.workflow.test_table_runs import hanging
from tests.workflow.test_table_runs import start as start_table

HISTORIES = Path(__file__).parent / "histories"
UNFINISHED = Path(__file__).parent / "unfinished" / __version__
STORE = Path(__file__).parent.parent / "store" / "released" / f"{__version__}.db"

TWO = plan_of(angle("Tidal cost"), angle("Wind cost"), query_type="simple")
THREE = plan_of(
    angle("Tidal cost"), angle("Wind cost"), angle("Solar cost"), closing="Side by side"
)


@pytest.fixture
def name(request):
    """The case's name, which is the run's id and the stem of its files."""
    chosen = request.node.name.removeprefix("test_").replace("[", "_").rstrip("]")
    chosen = f"{PatchName.ANALYST}_{chosen.removeprefix('preset_')}"
    if (HISTORIES / f"{chosen}.json").exists():
        pytest.skip("saved already")
    return chosen


async def save(name, saved_as):
    """Write one file for the run, and one for each child.

    If the run continued as new, the links before its last are NAME~1.json, NAME~2.json and so on.
    """
    async with connect(Settings()) as service:
        histories = await fetch_workflow(service.client, name)
    links = [history for history in histories if history.workflow_id == name]
    for history in histories:
        if history.workflow_id.partition("/")[0] != name:
            continue  # A check's research is a run like any other.
        stem = history.workflow_id.replace(name, saved_as).replace("/", ".")
        if history in links[:-1]:
            stem += f"~{links.index(history) + 1}"
        text = json.dumps(history.to_json_dict(), separators=(",", ":"))
        text = re.sub(r'"\d+@[^"]+"', '"worker"', text)
        text = re.sub(r'"stackTrace":"(?:[^"\\]|\\.)*"', '"stackTrace":""', text)
        (HISTORIES / f"{stem}.json").write_text(text + "\n")


async def save_when_closed(name, saved_as=None):
    async with connect(Settings()) as service:
        handle = service.client.get_workflow_handle(name)
        await asyncio.gather(handle.result(), return_exceptions=True)
    await save(name, saved_as or name)


def copy_database(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(source)) as database:
        database.execute("VACUUM INTO ?", [str(target)])


def gap(missing, heading=""):
    return {"missing": missing, "heading": heading, "queries": [missing]}


def note_one_passage(world):
    """Each reading notes a single passage, which leaves the others for later rounds."""
    reading = {"notes": [{"text": "A point.", "passages": ["p1"]}]}
    world.reply(reading, when=step_is("orient"), times=None)


def asked(world, step, pattern=""):
    return sum(bool(step_is(step, pattern)(request)) for request in world.requests)


@pytest.mark.parametrize("strategy", ["quick", "standard"])
async def test_preset(name, worker, world, strategy):
    world.reply(THREE, when=step_is("plan"))
    world.options(reword=1)  # so that the judge is asked
    world.faults(invent=True)  # and a claim is rewritten
    report = await research(strategy=strategy, id=name, search="searxng")
    assert report.metadata.outcome == "complete"
    assert bool(asked(world, "take_stock") and asked(world, "mend")) == (strategy != "quick")
    await save_when_closed(name)


async def test_revised(name, worker, world):
    """One review asks for research, and the next for rewriting. Each round continues as new."""
    world.reply(TWO, when=step_is("plan"))
    note_one_passage(world)
    world.reply({"gaps": [gap("Flow battery")]}, when=step_is("take_stock"))
    world.reply(review_of(40, gap("Solar park", "Solar")), when=step_is("review"))
    plainer = {"heading": "Tidal cost", "wish": "Be plainer."}
    world.reply(review_of(60, changes=[plainer]), when=step_is("review"))
    world.reply(review_of(95), when=step_is("review"))
    edit = {"edits": [{"id": "e1", "text": "Tidal power is dear."}]}
    world.reply(edit, when=step_is("edit", "Be plainer."))
    job = job_for(max_tokens=400_000)
    changes = {"id": name, "key": f"{name}.a", "pipeline": Pipeline(rounds_per_history=1)}
    async with ResearchClient.connect() as client:
        report = await (await client.launch(job.model_copy(update=changes))).result()
    assert [task.round for task in report.metadata.plan.subtasks] == [1, 1, 2, 3]
    assert asked(world, "edit", "Be plainer.") == 1
    await save_when_closed(name)
    assert (HISTORIES / f"{name}~2.json").exists()


async def test_keyless(name, keyless_worker):
    report = await research(strategy="standard", id=name)
    assert report.model_used == "extractive"
    await save_when_closed(name)


async def test_paused_by_fault(name, worker, world):
    """A reading is a child's step, so its fault reaches the run as a signal."""
    world.reply(TWO, when=step_is("plan"))
    world.reply(status=401, body="Incorrect API key", when=step_is("orient"))
    async with ResearchClient.connect() as client:
        run = await client.submit(TIDAL, strategy="quick", id=name)
        assert (await until(run, "WORKFLOW_PAUSED")).payload["fault"]
        await run.resume()
        assert (await run.result()).metadata.outcome == "complete"
    await save_when_closed(name)


async def test_plan_review(name, worker, world):
    world.reply(plan_of(angle("Tidal cost")), when=step_is("plan"))
    world.reply(plan_of(angle("Wind cost")), when=step_is("plan", "Wind instead"))
    options = {"strategy": "quick", "review_plan": True, "max_tokens": 50_000}
    async with ResearchClient.connect() as client:
        run = await client.submit(TIDAL, id=name, **options)
        await until(run, "RESEARCH_PLAN_READY")
        await run.give_feedback("Wind instead")
        await run.approve()
        assert (await run.result()).metadata.queries == ["Wind cost"]
    await save_when_closed(name)


async def test_brief(name, worker, world):
    """A given page, a plan edited by hand, and a text that is edited to its length."""
    world.reply(plan_of(angle("Tidal cost")), when=step_is("plan"))
    world.reply({"edits": [{"id": "e1", "text": ""}]}, when=step_is("edit"))
    world.reply("It costs much [p1]. It varies [p1].", when=step_is("write"))
    options = {"strategy": "quick", "review_plan": True, "instructions": "Be plain.", "words": 200}
    async with ResearchClient.connect() as client:
        run = await client.submit(
            TIDAL, id=name, sources=[f"{world.url}/page/tidal-overview"], **options
        )
        await until(run, "RESEARCH_PLAN_READY")
        await run.edit_plan([{"id": "t1"}, {"name": "Wildlife"}])
        await run.approve()
        assert "a length of 200 words" in (await run.result()).result
    await save_when_closed(name)


@pytest.mark.parametrize("step", ["write", "verify"])
async def test_fork(name, worker, world, step):
    world.reply(TWO, when=step_is("plan"))
    world.reply("It is dear [p1].", when=step_is("write"), times=None)
    first = await research(report_mode=True)
    world.reply({"texts": ["潮汐", "潮汐成本", "风电成本"]}, when=step_is("translate"))
    options = {"language": "zh"} if step == "write" else {}
    async with ResearchClient.connect() as client:
        run = await client.fork(first.task_id, step, new_id=name, max_tokens=60_000, **options)
        report = await run.result()
    assert "## 其他证据" in report.result if step == "write" else report.metadata.verification
    await save_when_closed(name)


async def test_audit(name, worker, world, tmp_path):
    """It has 17 claims, and the first call is refused."""
    link = f"([source]({world.page_url('tidal-cost')}))"
    claims = [f"Tidal power cost {100 + n} euros at the site. {link}" for n in range(16)]
    claims += [f"Wave farms employ thousands of people. ([source]({world.page_url('gone')})) [7]"]
    (file := tmp_path / "report.md").write_text("\n\n".join(claims))
    request = ResearchRequest(query="Audit of report.md", max_tokens=50_000)
    job = audit_job(file, request, Settings(), name)
    nowhere = job.audit.model_copy(update={"url": "file:///report.md"})
    world.reply(status=401, body="Incorrect API key", when=step_is("judge"))
    async with ResearchClient.connect() as client:
        run = await client.launch(job.model_copy(update={"audit": nowhere}))
        await until(run, "WORKFLOW_PAUSED")
        await run.resume()
        report = await run.result()
    assert report.metadata.verification.total_claims == 17
    await save_when_closed(name)


async def test_follow_up(name, worker, world):
    world.reply(plan_of(angle("Cost", "tidal cost")), when=step_is("plan"))
    await research(session=name)
    again, new = angle("Trend", "tidal cost"), angle("Wind", "offshore wind cost")
    world.reply(plan_of(again, new, query_type="simple"), when=step_is("plan"))
    report = await research("Is that falling, and is wind cheaper?", session=name, id=name)
    assert report.metadata.queries == ["offshore wind cost"]
    await save_when_closed(name)


@pytest.mark.parametrize("tokens", [1_500, 14_000])
async def test_spent_budget(name, worker, world, tokens):
    world.reply(THREE, when=step_is("plan"))
    world.options(reword=1)
    report = await research(id=name, strategy="standard", max_tokens=tokens)
    assert (report.metadata.outcome, report.metadata.stop_reason) == ("partial", "budget")
    await save_when_closed(name)


async def test_failed_child(name, worker, world, temporal_client):
    """One child's model refuses it, and another child is terminated."""
    world.reply(THREE, when=step_is("plan"))
    world.reply(status=400, body="no", when=step_is("orient", "What about Solar"), times=None)
    hang = world.reply(hang=True, when=step_is("orient", "What about Wind"))
    async with ResearchClient.connect() as client:
        run = await client.submit(TIDAL, strategy="quick", report_mode=True, id=name)
        await asyncio.to_thread(wait_until, lambda: hang.times == 0, "the reading that hangs")
        await temporal_client.get_workflow_handle(f"{name}/t2").terminate(reason="Terminated.")
        assert "Research failed for: Wind cost; Solar cost." in (await run.result()).result
    await save_when_closed(name)


async def test_model_down(name, worker, world):
    world.reply(status=400, body="no", times=None)
    report = await research(id=name, strategy="standard", on_fault="finish")
    assert report.metadata.outcome == "degraded"
    await save_when_closed(name)


async def test_table(name, worker, world, temporal_client):
    """One row is terminated, the table is paused, and it continues as new after two rows."""
    rows = [f"Orrin Sound {letter * 2}" for letter in "ABC"]
    stuck = world.reply(hang=True, when=rows[1])
    async with ResearchClient.connect() as client:
        run = await start_table(client, rows, id=name, rows_per_history=2, max_tokens=500_000)
        await hanging(stuck)
        await run.pause("Lunch")
        await temporal_client.get_workflow_handle(f"{name}/row-2").terminate("Terminated.")
        await run.resume()
        table = (await run.result()).metadata.table
    assert [row.status for row in table.rows] == ["done", "failed", "done"]
    await save_when_closed(name)
    assert (HISTORIES / f"{name}~1.json").exists()


async def test_found_rows(name, worker, world):
    world.reply(listing(("Orrin Sound", "Orrin Sound", "")), when=step_is("list_rows"))
    async with ResearchClient.connect() as client:
        run = await client.table("Arrays like Orrin", columns=["Capacity"], id=name)
        assert [row.name for row in (await run.result()).metadata.table.rows] == ["Orrin Sound"]
    await save_when_closed(name)


async def test_diff(name, worker, world):
    texts = {"slate": "The roof is made of slate.", "tin": "Tin covers the roof."}
    with Store.open(Settings()) as store:
        for id, text in texts.items():
            store_report(store, id, [page(text)], [text])
    async with ResearchClient.connect() as client:
        await (await client.diff(*texts, id=name)).result()
    assert asked(world, "compare")
    await save_when_closed(name)


async def test_watch(name, worker):
    """The Schedule makes the first check. A person asks for two more, and one finds a change."""
    async with running_site() as site, ResearchClient.connect() as client:
        url = site.page("/cost", COST)
        await client.watches.add(TIDAL, id="tides", strategy="quick", sources=[url])
        await checked(client, "tides")
        [first] = [run.job for run in await client.list() if run.job.kind == "check"]
        checks = {f"{name}_first": first.id}
        site.page("/cost", COST.replace("178", "150"))
        for stem, outcome in ((name, "changed"), (f"{name}_unchanged", "unchanged")):
            result = await (await client.watches.run("tides")).result()
            assert result.metadata.check.outcome == outcome
            checks[stem] = result.task_id
        for stem, id in checks.items():
            await save_when_closed(id, stem)
        await client.watches.remove("tides")


@pytest.mark.skipif(UNFINISHED.exists(), reason="saved already")
def test_unfinished(start, world, embedded_home):
    """A command is killed when one child has ended and the other waits for the model."""
    name = "unfinished"
    world.reply(TWO, when=step_is("plan"))
    stuck = world.reply(hang=True, when=step_is("orient", "What about Wind"))
    note_one_passage(world)  # and ask for nothing more
    command = start("ask", TIDAL, "--id", name, env=world.env)
    assert any("Tidal cost" in line and "finding" in line for line in command.stderr)
    wait_until(lambda: not stuck.times, "the reading that hangs")

    async def child_is_closed():
        async with connect(Settings()) as service:
            await service.client.get_workflow_handle(f"{name}/t1").result()
            await asyncio.sleep(1)  # for the parent to take its result in

    asyncio.run(child_is_closed())
    process = psutil.Process(command.pid)
    kill([process, *process.children(recursive=True), *servers(embedded_home)])
    kill(keepers(embedded_home))
    for database in ("store.db", "temporal/temporal.db"):
        copy_database(embedded_home / database, UNFINISHED / database)
    wait_until_nothing_runs(embedded_home)


@pytest.mark.skipif(STORE.exists(), reason="saved already")
async def test_store(worker_with, world):
    worker = worker_with(world.env | {"FOOTNOTED_CACHE_SECONDS": "60"})
    async with ResearchClient.connect() as client:
        await client.profile.update({"excluded_domains": ["example.org"]})
        for id, question in {"en": TIDAL, "zh": "潮汐发电的成本是多少？"}.items():
            await research(question, id=id, session=id, enable_verification=True)
        await client.sessions.rename("en", "Tides")
        upload = await client.uploads.add(COST.encode(), "cost.txt")
        await research(id="given", sources=[upload.source], words=200, enable_verification=True)
        await (await client.table("Tidal power", rows=["Orrin Sound"], columns=["Cost"])).result()
        await (await client.diff("en", "given")).result()
        await client.watches.add(TIDAL, id="tides", strategy="quick")
        await checked(client, "tides")
        await client.watches.pause("tides")
        reports = [await (await client.get(run.job.id)).report() for run in await client.list()]
    copy_database(worker.settings.home / "store.db", STORE)
    saved = ",\n".join(report.model_dump_json() for report in reports)
    STORE.with_suffix(".json").write_text(f"[{saved}]\n", "utf-8")
