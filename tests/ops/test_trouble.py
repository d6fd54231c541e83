"""Workflows that Temporal calls running though their code keeps failing, and those that it ends."""

import asyncio
import uuid
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta

import pytest
from temporalio import workflow
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from footnoted import Settings, Status
from footnoted.temporal.connection import connect
from footnoted.temporal.executions import Executions

# A failing task is tried again after its timeout.
QUICKLY = {"task_timeout": timedelta(seconds=1)}
CODEC = "tests.support.encryption:Codec"


@workflow.defn
class Fragile:
    mended = False

    @workflow.run
    async def run(self, depth: int) -> None:
        if depth:
            await workflow.execute_child_workflow(Fragile.run, depth - 1, **QUICKLY)
        elif not Fragile.mended:
            raise AttributeError("'Plan' object has no attribute 'angels'")
        await workflow.wait_condition(lambda: False)


@asynccontextmanager
async def fragile(depth=0, codec=None, workers_codec=None, **options):
    name = str(uuid.uuid4())
    async with (
        connect(Settings(payload_codec=codec)) as service,
        connect(Settings(payload_codec=workers_codec)) as workers,
        Worker(
            workers.client,
            task_queue=name,
            workflows=[Fragile],
            workflow_runner=UnsandboxedWorkflowRunner(),
            build_id="test",
        ),
    ):
        start = service.client.start_workflow
        handle = await start(Fragile.run, depth, id=name, task_queue=name, **QUICKLY, **options)
        yield Executions(service), handle


async def until(ask, handle, *, wanted=True):
    async with asyncio.timeout(90):
        while bool(answer := await ask(await handle.describe())) != wanted:  # noqa: ASYNC110
            await asyncio.sleep(0.1)
    return answer


@pytest.mark.parametrize(("depth", "codec"), [(0, None), (1, CODEC)])
async def test_an_exception_is_told_until_the_code_is_mended(temporal, monkeypatch, depth, codec):
    before = datetime.now(UTC)
    async with fragile(depth, codec, codec) as (executions, handle):
        told = await until(executions.trouble, handle)
        found = await handle.describe()

        assert told == "AttributeError: 'Plan' object has no attribute 'angels'"
        assert await executions.ending(found) is None
        assert await executions.trouble(found, since=before) == told
        assert await executions.trouble(found, since=datetime.now(UTC)) is None

        monkeypatch.setattr(Fragile, "mended", True)
        await until(executions.trouble, handle, wanted=False)
        assert await executions.ending(await handle.describe()) is None
        await handle.terminate()


@pytest.mark.parametrize("workers_codec", [None, "tests.support.encryption:with_another_key"])
async def test_a_worker_that_cannot_decode_the_run_is_told(temporal, workers_codec):
    async with fragile(0, CODEC, workers_codec) as (executions, handle):
        assert "FOOTNOTED_PAYLOAD_CODEC" in await until(executions.trouble, handle)
        await handle.terminate()


@pytest.mark.parametrize(
    ("how", "ending"),
    [
        ("terminate", (Status.FAILED, "Terminated in Temporal: Too dear")),
        ("cancel", (Status.CANCELLED, "Cancelled in Temporal.")),
        (None, (Status.TIMEOUT, "The workflow timed out in Temporal.")),
    ],
)
async def test_an_ending_from_temporal_is_told_as_what_it_is(temporal, monkeypatch, how, ending):
    monkeypatch.setattr(Fragile, "mended", True)
    limit = None if how else timedelta(seconds=1)
    async with fragile(0, CODEC, CODEC, execution_timeout=limit) as (executions, handle):
        if how:
            await getattr(handle, how)(reason="Too dear")
        assert await until(executions.ending, handle) == ending
        assert await executions.trouble(await handle.describe()) is None
