"""A run whose workflow code raises an exception, or that Temporal ends, as its readers see it."""

import asyncio
import json
import os
import shutil
from datetime import timedelta

import pytest

from footnoted import FootnotedError, ResearchClient, paths
from footnoted.temporal import executions
from footnoted.temporal.replay.histories import load, start_of
from footnoted.temporal.replay.timeline import timeline
from tests.support.gateway import running_gateway
from tests.support.research import TIDAL

ERROR = "AttributeError: 'RunContext' object has no attribute 'angels'"


@pytest.fixture
def broken(tmp_path, monkeypatch):
    """A copy of the worker, whose workflow raises an exception when it comes to write."""
    app = tmp_path / "app"
    shutil.copytree(paths.APP / "workflows", app / "workflows")
    shutil.copy(paths.APP / "worker.py", app)
    file, line = app / "workflows/runtime/context.py", "        self.current_stage = name\n"
    file.write_text(
        file.read_text().replace(line, f"{line}        name == 'write' and self.angels\n")
    )
    monkeypatch.setenv("PYTHONPATH", str(paths.APP))
    monkeypatch.setattr(executions, "TASK_TIMEOUT", timedelta(seconds=2))
    return app


async def test_a_stuck_run_is_told_everywhere_and_goes_on_once_mended(temporal, broken, docs, cli):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(paths, "APP", broken)
        async with ResearchClient.connect(worker=True) as client:
            run = await client.submit(TIDAL, docs=docs, strategy="quick")
            with pytest.raises(FootnotedError, match=f"{ERROR}\n.*footnoted resume"):
                await run.result()

    assert ERROR in cli("show", run.id).stdout
    assert cli("list").stdout.split("\t")[1] == "stuck"
    with running_gateway(os.environ) as gateway, gateway.api() as api:
        assert ERROR in api.get(f"/tasks/{run.id}").json()["metadata"]["step"]
        assert ERROR in api.get("/tasks").json()["tasks"][0]["step"]

    async with ResearchClient.connect(worker=True) as client:
        assert "## Sources" in (await (await client.resume(run.id)).result()).result


async def test_list_tells_of_a_run_that_was_terminated(temporal_client, cli):
    async with ResearchClient.connect() as client:
        run = await client.submit(TIDAL)
    await temporal_client.get_workflow_handle(run.id).terminate(reason="Too dear")

    [listed] = json.loads((await asyncio.to_thread(cli, "list", "--json")).stdout)
    assert listed["state"] == "failed"
    assert "Terminated in Temporal: Too dear" in cli("show", run.id).stdout


def test_a_run_that_a_parent_started_late_keeps_its_children_in_the_timeline():
    saved = paths.APP / "tests/workflow/histories"
    histories = [*load(saved / "quick.json"), *load(saved / "quick.t1.json")]
    expected = timeline(histories)
    start_of(histories[0]).parent_initiated_event_id = 500
    start_of(histories[0]).parent_workflow_execution.run_id = "the-parent"

    assert timeline(histories) == expected
    assert len(expected) == 1
