"""A table as a run: its children, its budget, its faults, and how it is steered and removed."""

import asyncio
import json
import uuid

import pytest
from temporalio.client import WorkflowFailureError
from temporalio.service import RPCError

from activities.archive import MAX_RESULT_BYTES, within_payload
from footnoted import Report, ResearchClient
from footnoted.errors import RunFailed, RunPaused
from footnoted.models.event import EventType
from footnoted.tables.job import table_job, table_request
from footnoted.temporal.replay.histories import fetch_workflow
from footnoted.workflow import Column, Row, TableRequest, TableWorkflow

ROWS = [f"Orrin Sound {letter}{letter}" for letter in "ABCDEFG"]


@pytest.fixture
async def client(worker):
    async with ResearchClient.connect() as connected:
        yield connected


async def start(client, rows, *, id=None, rows_per_history=100, **options):
    """No option sets `rows_per_history`, so the run is recorded here as the client would."""
    backend, id = client.backend, id or f"table-{uuid.uuid4().hex[:8]}"
    request = table_request("Tidal power", {"rows": rows, "columns": ["Cost"], **options})
    job, attached = table_job(backend.store, request, backend.settings, id=id, key=id)
    spec = job.table.model_copy(update={"rows_per_history": rows_per_history})
    backend.store.runs.create(job.model_copy(update={"table": spec}), backend.task_queue, attached)
    run = await client.get(id)
    await run.reconcile()
    return run


async def hanging(reply):
    async with asyncio.timeout(90):
        while reply.times:  # noqa: ASYNC110
            await asyncio.sleep(0.05)


async def until(run, type, agent_id=None):
    async for event in run.events(through_pause=True):
        if (event.type, event.agent_id) == (type, agent_id):
            return event
    raise AssertionError(f"The run ended without {type}")


def left_out(table):
    """Why each row was not researched, or None if it was."""
    causes = (row.cells["Cost"].empty for row in table.rows)
    return [why if why in ("budget", "finished_early", "failed") else None for why in causes]


def paid(world):
    return sum(call["tokens"] for call in world.stats()["log"] if call.get("tokens"))


async def test_a_table_outlasts_a_failed_row_a_pause_and_its_own_history(
    client, world, temporal_client, cli
):
    stuck = world.reply(hang=True, when=ROWS[1])
    options = {"max_tokens": 1_000_000, "sources": [world.page_url("tidal-overview")]}
    run = await start(client, ROWS[:5], rows_per_history=2, **options)
    await hanging(stuck)
    await until(run, "AGENT_COMPLETED", "row-1")
    await run.pause("Lunch")
    await temporal_client.get_workflow_handle(f"{run.id}/row-2").terminate("Gone wrong")
    await until(run, "AGENT_COMPLETED", "row-2")
    assert [row.status for row in (await run.table()).rows] == ["done", "failed", *["waiting"] * 3]

    await run.resume()
    report = await run.result()
    table = report.metadata.table
    assert left_out(table) == [None, "failed", None, None, None]
    assert table.rows[1].error
    assert report.usage.total_tokens == paid(world)
    assert len(report.metadata.calls) == len(world.requests) - 1
    readings = await run.past_events([EventType.TOOL_OBSERVATION])
    assert [event.payload.get("why") for event in readings].count("the given sources") == 1
    assert len(report.metadata.lost_calls) == 1
    estimate, *stages = await run.past_events([EventType.PROGRESS])
    assert estimate.payload["estimate"]["rows"] == 5
    progress = [event.payload["progress"] for event in stages]
    assert progress == sorted(progress)
    assert len(set(progress)) >= 4

    await temporal_client.get_workflow_handle(run.id).result()
    histories = await fetch_workflow(temporal_client, run.id)
    names = sorted(history.workflow_id.removeprefix(run.id) for history in histories)
    assert names == [""] * 3 + [f"/row-{number}" for number in range(1, 6)]
    replayed = json.loads(cli("replay", run.id, "--prompts", "--json").stdout)
    assert (replayed["replayed"], replayed["divergences"], replayed["errors"]) == (8, [], [])
    assert sum(span["input_tokens"] for span in replayed["timeline"]) == report.usage.input_tokens
    assert ROWS[4] in replayed["steps"][-1]["attempts"][0]["prompt"]

    await client.delete(run.id)
    for history in histories:
        handle = temporal_client.get_workflow_handle(history.workflow_id, run_id=history.run_id)
        with pytest.raises(RPCError):
            await handle.describe()


async def test_the_budget_pays_for_whole_rows_in_order(client, world):
    one = await (await start(client, ROWS[:1])).result()
    world.reset()
    limit = one.usage.total_tokens * 4
    report = await (await start(client, ROWS, rows_per_history=2, max_tokens=limit)).result()

    causes = left_out(report.metadata.table)
    whole = causes.index("budget")
    assert whole >= 2
    assert causes == [None] * whole + ["budget"] * (len(ROWS) - whole)
    assert report.usage.total_tokens == paid(world) <= limit
    assert report.metadata.stop_reason == "budget"


async def test_a_fault_of_every_row_pauses_the_table_and_costs_no_row(client, world):
    world.faults(down="search")
    run = await start(client, ROWS[:3], max_concurrent_agents=2)
    for cause, following in [
        ("searxng", {"unauthorized": True}),
        ("refused the key", {"down": "chat"}),
        ("503", {}),
    ]:
        with pytest.raises(RunPaused, match=f"(?i){cause}"):
            await run.result()
        assert [row.status for row in (await run.table()).rows] == [*["running"] * 2, "waiting"]
        world.faults(**{"down": "", "unauthorized": False} | following)
        await run.resume()

    report = await run.result()
    assert left_out(report.metadata.table) == [None] * 3
    assert all(any(name in asked.prompt for asked in world.requests) for name in ROWS[:3])


async def test_a_prompt_that_the_model_refuses_costs_only_its_row(client, world):
    world.reply(status=400, times=None, when="|".join([ROWS[0], *ROWS[2:4]]))
    run = await start(client, ROWS[:5], max_concurrent_agents=1)
    with pytest.raises(RunPaused, match="at 2 rows in succession"):
        await run.result()
    await run.resume()
    report = await run.result()

    assert left_out(report.metadata.table) == ["failed", None, "failed", "failed", None]
    assert "HTTP 400" in report.metadata.table.rows[0].error
    assert report.usage.total_tokens == paid(world)


async def test_a_fault_ends_the_table_early_if_that_was_chosen(client, world):
    world.faults(unauthorized=True)
    run = await start(client, ROWS, max_concurrent_agents=2, on_fault="finish")
    report = await run.result()

    assert left_out(report.metadata.table)[2:] == ["finished_early"] * 5
    assert any("A fault ended the table early" in text for text in report.metadata.warnings)
    assert len(await run.past_events([EventType.AGENT_STARTED])) == 2


async def test_finishing_begins_no_further_row(client, world):
    world.options(search_latency=1)
    run = await start(client, ROWS, max_concurrent_agents=1)
    await until(run, "AGENT_STARTED", "row-1")
    await run.pause()
    await run.resume(finish=True)
    report = await run.result()

    assert left_out(report.metadata.table)[2:] == ["finished_early"] * 5
    assert all(row.status == "done" for row in report.metadata.table.rows)
    assert report.metadata.stop_reason == "finished_early"


async def test_a_cancelled_table_keeps_its_finished_rows(client, world):
    stuck = world.reply(hang=True, when=ROWS[1])
    run = await start(client, ROWS[:3], max_concurrent_agents=1)
    await hanging(stuck)
    first = (await run.table()).rows[0]
    await run.cancel()

    with pytest.raises(RunFailed, match="cancelled"):
        await run.result()
    table = await run.table()
    assert (table.rows[0], first.status) == (first, "done")
    assert [row.status for row in table.rows[1:]] == ["waiting"] * 2
    assert ROWS[0] in (await run.report_so_far()).result


@pytest.mark.parametrize(
    "given",
    [
        {"topic": "Tidal power", "rows": ["Orrin Sound"], "columns": ["Cost"]},
        TableRequest(query="Tides", rows=[Row(name="Orrin Sound")], columns=[Column(name="Cost")]),
    ],
)
async def test_temporal_starts_a_table_from_plain_input(client, worker, temporal_client, given):
    id = str(uuid.uuid4())
    report = await temporal_client.execute_workflow(
        TableWorkflow.run, given, id=id, task_queue=worker.task_queue, result_type=Report
    )
    assert left_out(report.metadata.table) == [None]
    assert await (await client.get(id)).table() == report.metadata.table

    large = within_payload(report.model_copy(update={"result": "表" * MAX_RESULT_BYTES}))
    assert len(large.model_dump_json().encode()) < MAX_RESULT_BYTES


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ([], "topic: "),
        ([{"topic": 7, "columns": ["a"]}], "topic: "),
        ([{"topic": "a", "query": "b", "columns": ["a"]}], "topic: "),
        (["a"], "columns"),
        ([{"topic": "a", "columns": [{"name": "a", "type": "colour"}]}], "columns"),
        ([{"topic": "a", "columns": ["a"], "rows": 7}], "rows"),
        ([{"topic": "a", "columns": ["a"], "rows": list(map(str, range(1001)))}], "rows"),
        ([{"topic": "a", "columns": ["a"], "colums": ["b"]}], "colums"),
        ([{"topic": "a", "columns": ["a"], "max_tokens": -1}], "max_tokens: "),
        ([[1]], "input: "),
        (["a", "b"], "one JSON argument"),
    ],
)
async def test_invalid_input_fails_at_once(worker, temporal_client, arguments, named):
    with pytest.raises(WorkflowFailureError) as failure:
        await temporal_client.execute_workflow(
            "TableWorkflow", args=arguments, id=str(uuid.uuid4()), task_queue=worker.task_queue
        )
    assert failure.value.cause.type == "InvalidInput"
    assert named in failure.value.cause.message
