"""`footnoted.workflow`, as a team's own workflows, Schedules and clients use it."""

import asyncio
import subprocess
import sys
import uuid
from datetime import timedelta

import pytest
from temporalio import workflow
from temporalio.client import (
    Client,
    Schedule,
    ScheduleActionStartWorkflow,
    ScheduleIntervalSpec,
    ScheduleSpec,
    WorkflowFailureError,
)
from temporalio.contrib.pydantic import pydantic_data_converter
from temporalio.worker import Worker

from footnoted import ResearchClient
from footnoted.models.caveat import FINISHED_EARLY
from footnoted.paths import APP
from footnoted.workflow import PlanDecision, Report, ResearchRequest, ResearchWorkflow, Status
from tests.support.parent import Briefing
from tests.support.research import TIDAL
from workflows import research

QUICK = ResearchRequest(query=TIDAL, research_strategy="quick", on_fault="finish")


@pytest.fixture
async def theirs(temporal):
    """A team's own client, which knows nothing of footnoted's settings."""
    return await Client.connect(temporal, data_converter=pydantic_data_converter)


async def eventually(ask):
    async with asyncio.timeout(90):
        while not (answer := await ask()):  # noqa: ASYNC110
            await asyncio.sleep(0.1)
    return answer


async def test_a_parent_in_the_default_sandbox_gets_its_childs_report(worker, theirs, cli):
    async with Worker(theirs, task_queue="briefings", workflows=[Briefing], build_id="test"):
        report = await theirs.execute_workflow(
            Briefing.run, args=[TIDAL, worker.task_queue], id="p2", task_queue="briefings"
        )

    assert (report.task_id, report.status) == ("p2/research", Status.COMPLETED)
    assert "## Sources" in report.result
    async with ResearchClient.connect() as client:
        assert (await (await client.get("p2/research")).result()).result == report.result
    assert "no divergence" in cli("replay", "p2/research").stdout


async def test_each_run_of_a_schedule_is_a_run_of_its_own(worker, theirs):
    id = f"weekly-{uuid.uuid4()}"
    action = ScheduleActionStartWorkflow(
        ResearchWorkflow.run, QUICK, id=id, task_queue=worker.task_queue
    )
    spec = ScheduleSpec(intervals=[ScheduleIntervalSpec(timedelta(seconds=1))])
    schedule = await theirs.create_schedule(id, Schedule(action, spec))

    async def two_started():
        return (await schedule.describe()).info.num_actions >= 2

    await eventually(two_started)
    await schedule.pause()
    ids = [each.action.workflow_id for each in (await schedule.describe()).info.recent_actions]
    await schedule.delete()

    assert len(set(ids)) >= 2
    async with ResearchClient.connect() as client:
        for each in ids:
            report = await theirs.get_workflow_handle(each, result_type=Report).result()
            run = await client.get(each)
            assert (await run.result()).result == report.result
            assert (report.metadata.outcome, run.job.on_fault) == ("complete", "finish")


async def test_a_run_is_watched_and_steered_through_the_interface(worker, theirs):
    request = ResearchRequest(query=TIDAL, review_plan=True)
    handle = await theirs.start_workflow(
        ResearchWorkflow.run, request, id=str(uuid.uuid4()), task_queue=worker.task_queue
    )
    plan = await eventually(lambda: handle.query(ResearchWorkflow.plan))

    await handle.signal(ResearchWorkflow.pause, "Lunch")
    paused = await handle.query(ResearchWorkflow.status)
    about = await handle.query("__temporal_workflow_metadata")
    assert (paused.status, paused.round, paused.pause_reason) == (Status.PAUSED, 1, "Lunch")
    assert "Lunch" in about.current_details

    await handle.signal(ResearchWorkflow.resume)
    assert (await handle.query(ResearchWorkflow.status)).status is Status.RUNNING
    await handle.signal(ResearchWorkflow.finish)
    review = await handle.execute_update(ResearchWorkflow.review_plan, PlanDecision())
    assert (review.status, review.plan) == ("approved", plan)
    assert FINISHED_EARLY.text in (await handle.result()).metadata.warnings
    assert (await handle.query(ResearchWorkflow.status)).status is Status.COMPLETED


async def test_the_interface_says_so_if_it_is_run_in_place_of_the_workflow(theirs):
    async with Worker(theirs, task_queue="mine", workflows=[ResearchWorkflow], build_id="test"):
        with pytest.raises(WorkflowFailureError) as failure:
            await theirs.execute_workflow(ResearchWorkflow.run, QUICK, id="mine", task_queue="mine")
    assert "Take it off your worker" in failure.value.cause.message


def test_the_interface_has_the_workflows_handlers_but_for_those_of_its_children():
    def handlers(cls):
        found = workflow._Definition.must_from_class(cls)
        each = (found.signals | found.queries | found.updates).items()
        return found.name, {n: (h.arg_types, getattr(h, "ret_type", None)) for n, h in each}

    name, real = handlers(research.ResearchWorkflow)
    del real["fault"]
    assert handlers(ResearchWorkflow) == (name, real)


def test_importing_it_loads_only_types():
    code = "import sys, footnoted.workflow; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=APP, text=True).split()
    ours = {name.split(".")[1] for name in loaded if name.startswith("footnoted.")}
    assert ours == {"models", "workflow"}
