"""A new run on a finished run's evidence."""

import json
import shutil

import pytest

from footnoted import ResearchClient
from footnoted.errors import Conflict, UsageError
from footnoted.paths import APP
from tests.support.research import TIDAL, body_of, research, step_is
from tests.support.surveys import FROM_STOCK, HARBOURS, PLANNED, Surveys, gap, told


def passages(report):
    return {p["id"] for source in report["metadata"]["citations"] for p in source["passages"]}


async def test_a_fork_writes_again_with_other_options_and_no_search(cli, worker, world):
    first = await research()
    world.reset()
    world.reply("潮汐发电很贵。[p1]", when=step_is("write"))
    options = ("--from", "write", "--language", "Chinese", "--style", "brief", "--id", "forked")
    done = cli("fork", first.task_id, *options, "--json")

    assert done.returncode == 0, done.stderr
    fork = json.loads(done.stdout)
    assert (fork["task_id"], fork["metadata"]["language"]) == ("forked", "zh")
    assert "潮汐发电很贵。" in fork["result"]
    assert passages(fork) == passages(first.model_dump())
    assert {call["kind"] for call in world.stats()["log"]} == {"chat"}
    assert not [r for r in world.requests if r.schema in ("plan", "orient")]
    assert all("Chinese" in r.prompt for r in filter(step_is("write"), world.requests))
    assert fork["usage"]["total_tokens"] == world.stats()["tokens"].total()


async def test_a_fork_from_verify_checks_the_same_text_and_outlives_the_first(worker, world):
    first = await research(enable_verification=False)
    world.reset()
    async with ResearchClient.connect() as client:
        run = await client.fork(first.task_id, "verify")
        checked = await run.result()
        assert checked.metadata.verification.claim_details
        assert checked.result.splitlines()[0] == first.result.splitlines()[0]
        assert not any(map(step_is("write"), world.requests))

        await client.delete(first.task_id)
        again = await (await client.fork(run.id)).result()
    assert again.metadata.outcome == "complete"
    assert {call["kind"] for call in world.stats()["log"]} == {"chat"}


async def test_a_fork_of_a_long_report_writes_from_all_its_notes(worker, world, tmp_path):
    surveys = Surveys(tmp_path / "surveys", world)
    surveys.review(60, gap(HARBOURS[0]))
    first = await surveys.run()
    world.reset()
    surveys.script()
    async with ResearchClient.connect() as client:
        checked = await (await client.fork(first.task_id, "verify")).result()
        assert surveys.steps() == ["judge", "review"]
        assert checked.result == first.result

        world.reset()
        surveys.script()
        written = await (await client.fork(first.task_id, "write")).result()
    assert surveys.steps() == ["outline", "body", "ends", "edit", "judge", "review"]
    assert all(told(name) in written.result for name in (*PLANNED, FROM_STOCK, HARBOURS[0]))


@pytest.fixture(scope="module")
def released_home(tmp_path_factory):
    home = tmp_path_factory.mktemp("released")
    shutil.copy(APP / "tests" / "store" / "released" / "0.1.0.db", home / "store.db")
    return home


@pytest.mark.parametrize(
    ("step", "options"), [("write", {}), ("write", {"report_mode": True}), ("verify", {})]
)
async def test_a_run_of_release_1_can_be_forked(worker_with, world, released_home, step, options):
    worker_with(world.env | {"FOOTNOTED_HOME": str(released_home)})
    async with ResearchClient.connect() as client:
        old = await (await client.get("en")).report()
        fork = await (await client.fork("en", step, **options)).result()

    assert fork.metadata.outcome == "complete"
    assert passages(fork.model_dump()) == passages(old.model_dump())
    checked = fork.metadata.verification
    assert checked.supported_claims == checked.total_claims > 0
    assert {call["kind"] for call in world.stats()["log"]} <= {"chat"}
    assert any(map(step_is("write"), world.requests)) == (step == "write")
    assert step == "write" or body_of(fork).startswith(old.result.splitlines()[0])


async def test_what_a_fork_cannot_do_is_refused_before_it_starts(worker, world):
    world.faults(empty_search=True)
    empty = await research()
    async with ResearchClient.connect() as client:
        before = await client.count()
        with pytest.raises(Conflict, match="found no evidence"):
            await client.fork(empty.task_id)
        with pytest.raises(UsageError, match="write or verify"):
            await client.fork(empty.task_id, "plan")
        with pytest.raises(UsageError, match="since: a fork searches nothing"):
            await client.fork(empty.task_id, since="2024-01-01")
        with pytest.raises(UsageError, match="Fork from write"):
            await client.fork(empty.task_id, "verify", language="ja")
        assert await client.count() == before


def test_a_command_with_its_own_worker_forks_with_any_model(cli, embedded_home, world, docs):
    assert cli("ask", TIDAL, "--docs", docs, "--strategy", "quick", "--id", "a").returncode == 0
    shutil.rmtree(docs)
    done = cli("fork", "a", "--model", "another", "--json", env=world.env)

    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["model_used"] == "another"
    assert {request.body["model"] for request in world.requests} == {"another"}
