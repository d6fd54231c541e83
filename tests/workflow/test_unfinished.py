"""A run that an earlier release left unfinished is finished by today's code."""

import json
import shutil
from pathlib import Path

import pytest

from footnoted import ResearchClient
from footnoted.models.draft import Gap
from footnoted.store import Store
from tests.support.history import executions
from tests.support.research import step_is
from workflows.legacy.rules.rounds import with_gaps

UNFINISHED = Path(__file__).parent / "unfinished"
RELEASED_STORE = Path(__file__).parents[1] / "store" / "released" / "0.1.0.db"


@pytest.mark.parametrize(
    ("release", "own_steps"), [("0.1.0", set()), ("0.2.0", {"take_stock", "outline", "edit"})]
)
def test_a_released_home_resumes_and_pays_for_nothing_twice(
    release, own_steps, cli, world, embedded_home
):
    """The command was killed after it had read for "Tidal cost", while it read for "Wind cost"."""
    shutil.copytree(UNFINISHED / release, embedded_home, dirs_exist_ok=True)
    before = json.loads(cli("show", "unfinished", "--json").stdout)
    assert before["status"] == "TASK_STATUS_RUNNING"
    assert [call["step"] for call in before["metadata"]["calls"]] == ["plan", "orient"]

    world.options(reword=1)  # This makes the run ask the judge.
    world.faults(invent=True)  # This makes it rewrite a claim.
    done = cli("resume", "unfinished", "--json", env=world.env)

    assert done.returncode == 0, done.stderr
    metadata = json.loads(done.stdout)["metadata"]
    assert metadata["outcome"] == "complete"
    assert metadata["calls"][:2] == before["metadata"]["calls"]
    assert len(metadata["calls"]) == 2 + len(world.requests)
    assert {call["step"] for call in metadata["calls"][2:]} == own_steps | {
        "orient",
        "write",
        "judge",
        "mend",
        "review",
    }
    assert step_is("orient", "What about Wind cost")(world.requests[0])
    assert max(task["round"] for task in metadata["plan"]["subtasks"]) > 1
    # The pages that the release stored came from a server that is gone.
    stored = [c for c in metadata["citations"] if not c["url"].startswith(f"{world.url}/")]
    assert any("178 euros" in passage["text"] for c in stored for passage in c["passages"])
    assert "no divergence" in cli("replay", "unfinished").stdout


async def test_a_run_of_release_1_that_continues_as_new_keeps_its_stages(
    worker_with, world, temporal_client, tmp_path
):
    """Its new history lacks nothing that a new run's has, so only its state tells them apart."""
    shutil.copy(RELEASED_STORE, tmp_path / "store.db")
    worker = worker_with(world.env | {"FOOTNOTED_HOME": str(tmp_path)})
    with Store.open(worker.settings) as store:
        old = store.runs.state(store.runs.named("en")[0].job.key)
        job = old.job.model_copy(update={"id": "again", "key": "again.a", "max_iterations": 2})
        store.runs.create(job, worker.task_queue)
        store.evidence.copy(old.job.key, job.key)
    plan = with_gaps(old.plan, [Gap(missing="Bread", queries=["sourdough"])], 2, job)
    going_on = {"job": job, "plan": plan, "latest": old.sections, "stop_reason": None}

    await temporal_client.execute_workflow(
        "ResearchWorkflow", old.model_copy(update=going_on), id=job.id, task_queue=worker.task_queue
    )

    async with ResearchClient.connect() as client:
        report = await (await client.get(job.id)).report()
    assert (report.metadata.outcome, len(report.metadata.iterations)) == ("complete", 2)
    steps = {a.name for each in await executions(temporal_client, job.id) for a in each.activities}
    assert {"observe", "orient", "write", "find_claims", "review"} <= steps
    assert not {"read", "outline", "write_part", "start_check"} & steps
