import asyncio
import json
import os
import re
import subprocess
import sys

import pytest
from google.protobuf.duration_pb2 import Duration
from temporalio.api.operatorservice.v1 import ListSearchAttributesRequest
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest, RegisterNamespaceRequest

from footnoted import ResearchClient
from footnoted.errors import RunFailed, UsageError
from footnoted.paths import APP
from tests.support.research import TIDAL, research
from tests.support.services import running_postgres
from tests.support.waiting import wait_until


async def until(condition, what):
    return await asyncio.to_thread(wait_until, condition, what)


async def test_a_worker_that_is_told_to_stop_finishes_its_call_and_takes_no_other(workers, world):
    (first,) = workers()
    world.options(ttft=2)
    async with ResearchClient.connect() as client:
        run = await client.submit(TIDAL, strategy="quick")
        await until(lambda: world.requests, "a call")
        first.terminate()
        _, log = await asyncio.to_thread(first.communicate)
        calls = [entry for entry in world.stats()["log"] if entry["kind"] == "chat"]
        assert (first.returncode, [call["answered"] for call in calls]) == (0, [True])
        world.options(ttft=0)
        workers()
        assert (await run.result()).metadata.outcome == "complete"

    callers = [request.caller for request in world.requests]
    assert callers.count(calls[0]["caller"]) == 1
    assert re.search(rf"Finishing the steps in hand.*\n.* run={run.id} \w+ took", log)


async def test_a_worker_with_another_store_is_named_before_anything_is_spent(
    worker, world, monkeypatch, tmp_path
):
    monkeypatch.setenv("FOOTNOTED_HOME", str(tmp_path))
    with pytest.raises(RunFailed, match=r"different stores.*FOOTNOTED_DATABASE_URL"):
        await research()
    assert not world.stats()["log"]


async def test_a_folder_that_the_worker_lacks_is_named_before_anything_is_spent(
    workers, world, docs
):
    async with ResearchClient.connect() as client:
        run = await client.submit(TIDAL, strategy="quick", docs=docs)
        docs.rename(docs.with_name("on another machine"))
        workers()
        with pytest.raises(RunFailed, match=f"can't read {docs}.*FOOTNOTED_DOCS"):
            await run.result()
    assert not world.stats()["log"]


async def test_a_namespace_is_never_made_or_altered_and_needs_no_search_attribute(
    workers, temporal_client, monkeypatch
):
    service, name = temporal_client.workflow_service, "theirs"
    monkeypatch.setenv("TEMPORAL_NAMESPACE", name)
    with pytest.raises(UsageError, match=r"no namespace theirs.*TEMPORAL_NAMESPACE"):
        await research()
    day = Duration(seconds=86400)
    await service.register_namespace(
        RegisterNamespaceRequest(namespace=name, workflow_execution_retention_period=day)
    )
    before = await service.describe_namespace(DescribeNamespaceRequest(namespace=name))

    workers()
    assert (await research()).metadata.outcome == "complete"

    after = await service.describe_namespace(DescribeNamespaceRequest(namespace=name))
    assert after.config == before.config
    listing = ListSearchAttributesRequest(namespace=name)
    assert not (
        await temporal_client.operator_service.list_search_attributes(listing)
    ).custom_attributes


@pytest.mark.full
async def test_a_providers_limit_holds_across_workers(workers, world, monkeypatch):
    """Each worker has a queue and work of its own, so both are sure to ask for calls."""
    world.faults(rpm=5)
    with running_postgres() as postgres:
        monkeypatch.setenv("FOOTNOTED_DATABASE_URL", postgres.url)
        for queue in ("one", "two"):
            monkeypatch.setenv("FOOTNOTED_TASK_QUEUE", f"limited-{queue}")
            workers(FOOTNOTED_LLM_RPM="5", FOOTNOTED_HOME=queue)
        runs = []
        for queue in ("one", "two"):
            monkeypatch.setenv("FOOTNOTED_TASK_QUEUE", f"limited-{queue}")
            async with ResearchClient.connect() as client:
                runs += [(await client.submit(TIDAL)).id for _ in range(3)]
        await until(lambda: len(world.requests) >= 5, "the minute's calls")
        await asyncio.sleep(3)  # in which either would make its sixth

    assert (len(world.requests), world.stats()["errors"]) == (5, {})


@pytest.mark.full
def test_runs_and_streams_outlive_a_worker_and_a_gateway(temporal_program, monkeypatch):
    monkeypatch.setenv("PATH", str(temporal_program.parent), prepend=os.pathsep)
    command = [sys.executable, APP / "bench" / "cluster.py", "--runs=6", "--timeout=200"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")

    assert done.stdout, done.stderr
    figures = json.loads(done.stdout)
    assert (figures["violations"], figures["outcomes"]) == ([], {"complete": 6})
    assert figures["streams_resumed"] > 0
