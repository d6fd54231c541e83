"""Runs as Temporal's own CLI and UI start them, and as they show them."""

import json
import subprocess
import uuid

import pytest
from temporalio.client import WorkflowFailureError

from footnoted import Report, ResearchClient
from tests.support.research import TIDAL, research


async def test_temporals_cli_runs_a_preset_by_name(worker, temporal_program):
    id = f"cli-{uuid.uuid4()}"
    request = json.dumps({"query": TIDAL, "research_strategy": "quick"})
    command = [temporal_program, "workflow", "execute", "--type", "ResearchWorkflow", "-o", "json"]
    options = ["--task-queue", worker.task_queue, "--workflow-id", id, "--input", request]
    done = subprocess.run([*command, *options], capture_output=True, check=True)  # noqa: ASYNC221

    text = json.loads(done.stdout)["result"]["result"]
    assert "## Sources" in text
    async with ResearchClient.connect() as client:
        assert (await (await client.get(id)).result()).result == text


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ([], "query: Field required"),
        ([{"query": " "}], "query: "),
        ([{"query": "a", "max_iterations": 51}], "max_iterations: "),
        ([{"query": "a", "research_strategy": "fast"}], "research_strategy: "),
        ([{"query": "a", "strategie": "deep"}], "strategie: "),
        ([{"query": "a", "docs": ["no/such/folder"]}], "docs: "),
        ([{"key": "a"}], "query: Field required"),
        ([[1]], "input: "),
        (["a", "b"], "one JSON argument"),
    ],
)
async def test_invalid_input_fails_at_once(worker, temporal_client, arguments, named):
    with pytest.raises(WorkflowFailureError) as failure:
        await temporal_client.execute_workflow(
            "ResearchWorkflow", args=arguments, id=str(uuid.uuid4()), task_queue=worker.task_queue
        )
    assert failure.value.cause.type == "InvalidInput"
    assert named in failure.value.cause.message


async def test_research_options_are_read_from_the_context(worker, temporal_client):
    context = {"research_strategy": "quick", "max_iterations": 0, "ticket": 7}
    report = await temporal_client.execute_workflow(
        "ResearchWorkflow",
        {"query": TIDAL, "context": context},
        id=str(uuid.uuid4()),
        task_queue=worker.task_queue,
        result_type=Report,
    )
    assert report.context.items() >= (context | {"max_iterations": 1}).items()
    assert "verify" not in report.metadata.timings
    assert report.metadata.warnings[0].startswith("context.max_iterations has no effect")


async def test_activities_and_children_carry_summaries(worker, temporal_client):
    report = await research(TIDAL + "潮汐电站的成本" * 40)
    history = await temporal_client.get_workflow_handle(report.task_id).fetch_history()

    kinds = (
        "activity_task_scheduled_event_attributes",
        "start_child_workflow_execution_initiated_event_attributes",
    )
    steps = [event for event in history.events if any(map(event.HasField, kinds))]
    assert len(steps) >= 5
    assert all(event.user_metadata.summary.data for event in steps)


async def test_three_megabytes_of_text_stay_out_of_the_history(worker, temporal_client, tmp_path):
    filler = "".join(f"Tidal power at site {n} cost {n % 997} euros.\n\n" for n in range(75_000))
    (tmp_path / "huge.txt").write_text(filler)
    assert len(filler) > 3_000_000
    report = await research(docs=tmp_path / "huge.txt")

    assert report.metadata.outcome == "complete"
    for id in (report.task_id, f"{report.task_id}/t1"):
        history = await temporal_client.get_workflow_handle(id).fetch_history()
        assert sum(event.ByteSize() for event in history.events) < 200_000
