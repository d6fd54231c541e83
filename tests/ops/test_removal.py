"""What `delete` and `prune` leave of a real run."""

import asyncio
import json
import os
import uuid
import zlib
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import quote

import pytest
from sqlalchemy import MetaData
from temporalio.service import RPCError, RPCStatusCode

from footnoted import ResearchClient
from footnoted.errors import NotFound, Unavailable
from footnoted.settings import Settings
from footnoted.store import Store
from footnoted.temporal.replay.histories import fetch_workflow
from tests.support.gateway import running_gateway
from tests.support.research import TIDAL, research
from tests.support.services import running_postgres, running_redis

# The mock world's pages have this name, and so does any report on them.
IN_PAGES = b"orrin sound"
IN_QUESTION = b"zugzwang"
QUESTION = "What does tidal power cost at Orrin Sound, in a zugzwang?"


@pytest.fixture(scope="module")
def own_home(tmp_path_factory):
    """`prune` would remove other tests' runs from a shared worker's home."""
    return tmp_path_factory.mktemp("removal")


@pytest.fixture
async def client(request, worker_with, world, own_home):
    """A client of a worker with the cache on, whose store is left empty for the next test."""
    variables = {"FOOTNOTED_HOME": str(own_home), "FOOTNOTED_CACHE_SECONDS": "3600"}
    with ExitStack() as services:
        if getattr(request, "param", None) == "cluster":
            variables["FOOTNOTED_DATABASE_URL"] = services.enter_context(running_postgres()).url
            variables["FOOTNOTED_REDIS_URL"] = services.enter_context(running_redis()).url
        worker_with(world.env | variables)
        async with ResearchClient.connect() as client:
            yield client
            for record in await client.list(limit=None):
                client.backend.store.runs.delete(record.job.key, started=False)


@pytest.fixture
def name():
    return f"doomed-{uuid.uuid4().hex[:8]}"


def has_sentinel(value):
    data = value if isinstance(value, bytes) else str(value).encode()
    with suppress(zlib.error):
        data = zlib.decompress(data)
    return IN_PAGES in data.lower() or IN_QUESTION in data.lower()


def places():
    """Every table, file and Redis that holds a sentinel."""
    settings, found = Settings(), set()
    with Store.open(settings) as store, store.database.read() as connection:
        (tables := MetaData()).reflect(connection)
        for name, table in tables.tables.items():
            if any(
                has_sentinel(cell) for row in connection.execute(table.select()) for cell in row
            ):
                found.add(name)
    if settings.redis_url:
        from redis import Redis

        with Redis.from_url(settings.redis_url.get_secret_value()) as redis:
            if any(has_sentinel(redis.get(key)) for key in redis.scan_iter(_type="string")):
                found.add("redis")
    return found


async def files_with_sentinel(home):
    # Closing a file would drop this process's SQLite locks on it, so another process reads them.
    pattern = f"{IN_PAGES.decode()}|{IN_QUESTION.decode()}"
    command = ["grep", "-rliaE", pattern, "."]
    grep = await asyncio.create_subprocess_exec(*command, cwd=home, stdout=asyncio.subprocess.PIPE)
    return {Path(line).parts[0] for line in (await grep.communicate())[0].decode().splitlines()}


async def executions(temporal_client, id):
    return [(h.workflow_id, h.run_id) for h in await fetch_workflow(temporal_client, id)]


async def returned(temporal_client, known):
    found = []
    for id, run_id in known:
        try:
            await temporal_client.get_workflow_handle(id, run_id=run_id).describe()
        except RPCError as error:
            if error.status is not RPCStatusCode.NOT_FOUND:
                raise
            if not (await temporal_client.count_workflows(f"RunId = '{run_id}'")).count:
                continue
        found.append((id, run_id))
    return found


async def from_temporal(temporal_client, id):
    asked = {"query": QUESTION, "research_strategy": "quick", "use_cache": False}
    queue = Settings().task_queue
    await temporal_client.execute_workflow("ResearchWorkflow", asked, id=id, task_queue=queue)
    return await executions(temporal_client, id)


@pytest.mark.parametrize(
    ("client", "command"),
    [
        ("local", "delete"),
        ("local", "prune"),
        pytest.param("cluster", "delete", marks=pytest.mark.full),
    ],
    indirect=["client"],
)
async def test_nothing_of_a_deleted_run_is_left(
    client, command, cli, name, own_home, temporal_client
):
    report = await research(QUESTION, id=name, session=name, enable_verification=True)
    await client.sessions.rename(name, "A zugzwang")
    known, settings = await executions(temporal_client, name), client.backend.settings
    assert has_sentinel(report.result.partition("\n")[2])
    assert any(id != name for id, _ in known)
    held = {"runs", "events", "snapshots", "transcripts", "artifacts", "sessions"}
    assert places() >= held | {"redis" if settings.redis_url else "cache"}
    assert settings.database_url or await files_with_sentinel(own_home)

    done = cli(command, name if command == "delete" else "--older-than=0")

    assert done.returncode == 0, done.stderr
    assert places() == set()
    assert settings.database_url or await files_with_sentinel(own_home) == set()
    assert await returned(temporal_client, known) == []


@pytest.mark.parametrize(
    "client", ["local", pytest.param("cluster", marks=pytest.mark.full)], indirect=True
)
async def test_an_upload_goes_with_the_last_of_its_runs(client, cli, name, own_home):
    text = b"Tidal power costs 412 crowns a megawatt-hour in a zugzwang.\n"
    upload = await client.uploads.add(text * 200, "zugzwang.txt")
    await research(id=name, sources=[upload.source])
    hit = await research(id=f"{name}-hit", sources=[upload.source])
    await (await client.fork(name, new_id=f"{name}-fork")).result()
    assert hit.metadata.cached_from == name
    assert places() >= {"uploads", "snapshots"}

    await client.delete(name)
    assert (await client.uploads.get(upload.id)).runs == [f"{name}-hit", f"{name}-fork"]
    assert cli("prune", "--older-than=0").returncode == 0

    assert places() == set()
    assert Settings().database_url or await files_with_sentinel(own_home) == set()


@pytest.mark.parametrize("how", ["deleted", "expired"])
async def test_nothing_is_left_of_an_upload_that_no_run_used(client, cli, own_home, how):
    settings = Settings(upload_seconds=1e-6 if how == "expired" else 3600)
    upload = client.backend.store.uploads.add("local", "a.txt", IN_QUESTION * 2000, settings)
    assert await files_with_sentinel(own_home)
    if how == "deleted":
        await client.uploads.delete(upload.id)
    else:
        assert cli("prune", "--older-than=90").returncode == 0
    assert await files_with_sentinel(own_home) == set()


async def test_the_embedded_server_and_the_index_lose_the_run_too(cli, docs, embedded_home):
    asked = cli("ask", QUESTION, "--docs", docs, "--id=doomed", "--strategy=quick")
    assert asked.returncode == 0, asked.stderr
    assert await files_with_sentinel(embedded_home) >= {"store.db", "temporal", "indexes"}

    done = cli("delete", "doomed")

    assert (done.returncode, done.stderr) == (0, f"Deleted doomed\nDeleted the index of {docs}\n")
    assert await files_with_sentinel(embedded_home) == set()


async def test_an_index_stays_while_a_run_uses_it_unless_it_is_named(client, cli, docs, own_home):
    first, _ = [await research(TIDAL + more, docs=docs) for more in ("", " And why?")]
    assert f"Other runs use the index of {docs}" in cli("delete", first.task_id).stderr
    assert cli("delete-index", str(docs)[:-1]).stderr == "Deleted 0 indexes.\n"
    assert list(own_home.glob("indexes/*.sqlite"))
    assert cli("delete-index", docs.parent).stderr == "Deleted 1 index.\n"
    assert not list(own_home.glob("indexes/*.sqlite*"))


async def test_runs_that_hold_parts_of_it_are_named_and_can_go_too(client, cli, name):
    await research("Who founded Halvard Marine?", id=f"{name}-before", session=f"{name}-other")
    await research(QUESTION, id=name, session=name)
    hit = await research(QUESTION, id=f"{name}-hit")
    await research(QUESTION, id=f"{name}-anew", use_cache=False)
    await research("And its wildlife?", id=f"{name}-next", session=name)
    await (await client.fork(f"{name}-next", new_id=f"{name}-fork")).result()
    assert hit.metadata.cached_from == name
    expected = [f"{name}-{kind}" for kind in ("hit", "next", "fork")]
    assert [run.job.id for run in await client.dependents(name)] == expected
    assert await client.dependents(f"{name}-hit") == []

    assert f"cache hits: {', '.join(expected)}. " in cli("delete", name).stderr
    assert await client.delete(f"{name}-next", with_dependents=True) == 2

    left = [run.job.id.removeprefix(name) for run in await client.list()]
    assert left == ["-anew", "-hit", "-before"]
    assert (await client.sessions.count(), (await client.get(hit.task_id)).id) == (1, hit.task_id)


async def test_a_deletion_that_temporal_missed_is_finished_later_and_spares_the_next_run(
    client, cli, name, temporal_client, dead_url
):
    old = await from_temporal(temporal_client, name)

    down = cli("delete", name, env={"TEMPORAL_ADDRESS": dead_url.removeprefix("http://")})

    told, problem = down.stderr.splitlines()
    assert (down.returncode, told) == (1, f"Deleted {name} from the store")
    assert "Temporal can't be reached" in problem
    assert problem.endswith(f"footnoted delete {name}")
    assert places() == set()
    assert await returned(temporal_client, old) == old

    new = await from_temporal(temporal_client, name)
    assert cli("prune", "--older-than=1").returncode == 0
    assert await returned(temporal_client, old + new) == new
    assert (await (await client.get(name)).result()).result


@pytest.mark.full
@pytest.mark.parametrize("client", ["cluster"], indirect=True)
async def test_a_deletion_that_redis_missed_is_finished_later(client, name, dead_url):
    await research(QUESTION, id=name)
    async with ResearchClient.connect(Settings(redis_url=f"redis{dead_url[4:]}")) as cut_off:
        with pytest.raises(Unavailable, match=r"not finished\. Redis failed"):
            await cut_off.delete(name)
    assert places() == {"redis"}
    assert await client.delete(name) == 0
    assert places() == set()
    with pytest.raises(NotFound):
        await client.delete(name)


async def test_an_id_from_temporal_works_in_every_command(client, cli, temporal_client, tmp_path):
    id = "p2/研究 \"a\" 'b' \\ 50%2F"
    known = await from_temporal(temporal_client, id)
    assert cli("list").stdout.split("\t")[0] == id
    assert json.loads(cli("show", id, "--json").stdout)["task_id"] == id
    for command, *more in (["export", "-o", tmp_path / "a.md"], ["resume"], ["replay"], ["fork"]):
        done = cli(command, id, *more)
        assert done.returncode == 0, done.stderr
    assert cli("delete", id, "--with-dependents").returncode == 0
    assert (await client.list(), await returned(temporal_client, known)) == ([], [])


async def test_http_names_dependents_and_deletes_them_if_asked(client, name):
    await research(QUESTION, id=name)
    for new, old in ((f"{name}.a", name), (f"{name}.b", f"{name}.a")):
        await (await client.fork(old, new_id=new)).result()
    with running_gateway(os.environ) as gateway, gateway.api() as api:
        listed = api.get(f"/tasks/{name}/dependents").json()["tasks"]
        assert [task["task_id"] for task in listed] == [f"{name}.a", f"{name}.b"]
        assert api.delete(f"/tasks/{name}").headers["X-Dependent-Tasks"] == f"{name}.a, {name}.b"
        assert api.delete(f"/tasks/{name}.a?with_dependents=true").status_code == 204
        assert api.delete(f"/tasks/{name}.b").status_code == 404
    assert places() == set()


async def test_an_id_from_temporal_works_over_http(client, temporal_client):
    id = 'p2/研究 "50%2F"'
    known, encoded = await from_temporal(temporal_client, id), quote(id, safe="")
    with running_gateway(os.environ) as gateway, gateway.api() as api:
        found = api.get(f"/tasks/{encoded}")
        assert (found.json()["task_id"], found.headers["X-Workflow-ID"]) == (id, encoded)
        saved = api.get(f"/tasks/{encoded}/export").headers["Content-Disposition"]
        assert saved.startswith("attachment; filename=")
        assert "event: done" in api.get("/stream/sse", params={"workflow_id": id}).text
        assert api.get("/tasks/a%00b").status_code == 404
        assert api.delete(f"/tasks/{encoded}").status_code == 204
    assert await returned(temporal_client, known) == []
