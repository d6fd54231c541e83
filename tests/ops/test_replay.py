"""`replay` on real runs, and on a small workflow whose code changes."""

import asyncio
import base64
import json
import re
import shutil
import subprocess
import uuid
from collections.abc import Sequence
from importlib.util import module_from_spec, spec_from_file_location

import pytest
from temporalio import activity
from temporalio.common import RawValue
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from footnoted.errors import UsageError
from footnoted.models.names import WorkflowName
from footnoted.paths import APP
from footnoted.temporal.replay.histories import fetch_workflow, load, save
from footnoted.temporal.replay.timeline import timeline
from tests.support.research import TIDAL, research, step_is
from workflows.sandbox import WORKFLOWS

SAVED = APP / "tests" / "workflow" / "histories" / "quick.json"
CODE = """
from datetime import timedelta
from temporalio import workflow
from temporalio.worker.workflow_sandbox import SandboxedWorkflowRunner as runner

async def step(name):
    minute = timedelta(minutes=1)
    await workflow.execute_activity(name, start_to_close_timeout=minute, summary=name.title())

@workflow.defn
class AuditWorkflow:
    @workflow.run
    async def run(self):
        await step("plan")
        {change}
        await step("write")

WORKFLOWS = [AuditWorkflow]
"""
UNGATED = 'await step("critique")'
GATED = f'if workflow.patched("critique"): {UNGATED}'


@pytest.fixture
def checkout(tmp_path):
    """Gives a folder whose only workflow is the one above, with a change."""

    def make(change):
        folder = tmp_path / uuid.uuid4().hex / "workflows"
        folder.mkdir(parents=True)
        shutil.copy(APP / "workflows" / "replayer.py", folder)
        (folder / "__init__.py").touch()
        (folder / "sandbox.py").write_text(CODE.format(change=change))
        return folder.parent

    return make


@pytest.fixture
def record(temporal_client):
    """Runs a checkout's workflow, and gives the file of its history."""

    @activity.defn(dynamic=True)
    async def anything(arguments: Sequence[RawValue]):
        pass

    async def run(code, *, stuck=False):
        spec = spec_from_file_location("changing", code / "workflows" / "sandbox.py")
        spec.loader.exec_module(module := module_from_spec(spec))
        async with Worker(
            temporal_client,
            task_queue=code.name,
            workflows=module.WORKFLOWS,
            activities=[anything],
            workflow_runner=UnsandboxedWorkflowRunner(),
            build_id="test",
        ):
            handle = await temporal_client.start_workflow(
                "AuditWorkflow", id=code.name, task_queue=code.name
            )
            async for event in handle.fetch_history_events(wait_new_event=True):
                if stuck and event.HasField("workflow_task_failed_event_attributes"):
                    break
        save(await fetch_workflow(temporal_client, code.name), code / "history.json")
        if stuck:
            await handle.terminate()
        return code / "history.json"

    return run


async def test_a_gated_change_is_accepted_and_an_ungated_one_caught(cli, checkout, record):
    gated = checkout(GATED)
    before, after = await record(checkout("pass")), await record(gated)

    accepted = cli("replay", before, after, "--code", gated)
    assert accepted.returncode == 0, accepted.stdout + accepted.stderr
    assert accepted.stdout.count("critique · Critique") == 1
    assert "Replayed 2 workflows: no divergence" in accepted.stdout

    caught = cli("replay", before, "--code", checkout(UNGATED))
    [write] = [step for step in timeline(load(before))[0].children if step.name == "write"]
    assert caught.returncode == 1
    assert (
        f"diverges at event {write.event_id} (ActivityTaskScheduled), at the step write (Write)"
    ) in caught.stdout
    assert "'critique'" in caught.stdout


async def test_a_breakpoint_stops_once_and_an_exception_is_no_divergence(cli, checkout, record):
    history = await record(checkout("pass"))
    code = checkout("answer = 6 * 7; breakpoint(); raise KeyError(answer + 1)")
    done = cli("replay", history, "--code", code, input="p answer\ncontinue\n")

    assert done.returncode == 1
    assert done.stdout.count("(Pdb) 42") == 1
    assert done.stdout.count("(Pdb)") == 2
    assert "raises an error at event" in done.stdout
    assert "after the step plan (Plan).\n  KeyError: 43" in done.stdout
    assert "diverge" not in done.stdout
    assert "KeyError: 43" in done.stderr


async def test_the_error_of_a_stuck_run_is_found_until_the_code_is_mended(cli, checkout, record):
    broken = checkout("self.angels")
    history = await record(broken, stuck=True)

    found = cli("replay", history, "--code", broken, "--json")
    told = json.loads(found.stdout)
    assert (found.returncode, told["divergences"]) == (1, [])
    assert [error["reason"] for error in told["errors"]] == [
        "AttributeError: 'AuditWorkflow' object has no attribute 'angels'"
    ]

    mended = cli("replay", history, "--code", checkout("pass"))
    assert mended.returncode == 0
    assert "failed with AttributeError" in mended.stderr
    assert "self.angels" in mended.stderr


async def test_a_run_gives_its_attempts_tokens_and_the_prompts_as_sent(
    cli, worker, world, tmp_path
):
    world.reply(when=step_is("plan"), status=500)
    world.reply("Tidal power is dear. [p1]", when=step_is("write"))
    report, file = await research(), tmp_path / "run.json"

    done = cli("replay", report.task_id, "--prompts", "--json", "--save", file)
    assert done.returncode == 0, done.stderr
    told = json.loads(done.stdout)
    [run] = told["timeline"]
    [plan] = [step for step in run["children"] if step["name"] == "plan"]
    assert told["replayed"] == 1 + report.metadata.agent_count
    assert run["input_tokens"] + run["output_tokens"] == report.usage.total_tokens
    assert (plan["attempts"], plan["status"]) == (1, "completed")
    assert ["500" in wait["cause"] for wait in plan["waits"]] == [True]
    attempts = [attempt for step in told["steps"] for attempt in step["attempts"]]
    # The request that was refused is sent again within the same attempt.
    sent = [request.body["messages"][-1]["content"] for request in world.requests][1:]
    assert sorted(attempt["prompt"] for attempt in attempts) == sorted(sent)
    assert "Tidal power is dear. [p1]" in [attempt["reply"] for attempt in attempts]

    elsewhere = {"TEMPORAL_ADDRESS": "127.0.0.1:0", "FOOTNOTED_HOME": str(tmp_path / "other")}
    world.reset()
    offline = cli("replay", file, "--prompts", env=elsewhere)
    assert offline.returncode == 0, offline.stderr
    assert f"Replayed {told['replayed']} workflows: no divergence" in offline.stdout
    assert "This store has no prompt" in offline.stdout
    assert re.search(r"plan · .*waited \d+ s: .*500", offline.stdout)
    assert world.stats()["log"] == []


async def test_a_chain_is_followed_and_temporals_own_download_is_read(
    cli, keyless_worker, temporal_client, temporal_program, tmp_path
):
    typed = {"query": TIDAL, "research_strategy": "quick"}  # resolved, then continued as new
    await temporal_client.execute_workflow(
        "ResearchWorkflow", typed, id="typed", task_queue=keyless_worker.task_queue
    )
    told = json.loads(cli("replay", "typed", "--json").stdout)
    assert [link["status"] for link in told["timeline"]] == ["continued", "completed"]
    assert told["divergences"] == []

    show = [temporal_program, "workflow", "show", "-w", "typed", "-o", "json"]
    shown = await asyncio.to_thread(subprocess.check_output, show, encoding="utf-8")
    (file := tmp_path / "shown").write_text(shown, encoding="utf-16")  # as PowerShell's > does
    done = cli("replay", file)
    assert "Replayed 1 workflow: no divergence" in done.stdout
    assert "typed/t1" in done.stderr


def test_all_checks_every_retained_history(cli, embedded_home, docs, checkout):
    assert sorted(WorkflowName) == sorted(workflow.__name__ for workflow in WORKFLOWS)
    asked = cli("ask", TIDAL, "--docs", docs, "--strategy", "quick", "--id", "kept", "--json")
    count = 1 + json.loads(asked.stdout)["metadata"]["agent_count"]

    assert f"Replayed {count} workflows: no divergence" in cli("replay", "--all").stdout
    changed = cli("replay", "--all", "--json", "--code", checkout("pass"))
    assert changed.returncode == 1
    errors = json.loads(changed.stdout)["errors"]
    assert ["is not registered" in error["reason"] for error in errors] == [True] * count


def bare(history):
    start = history["events"][0]["workflowExecutionStartedEventAttributes"]
    start["input"]["payloads"] = [{"query": TIDAL}]
    return json.dumps(history)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda history: json.dumps(history)[:500], "not a workflow's history"),
        (lambda history: "[" * 100_000, "not a workflow's history"),
        (lambda history: "7", "no events"),
        (lambda history: json.dumps(history["events"][1:]), "does not begin"),
        (lambda history: json.dumps(history["events"][::2]), "missing"),
        (bare, "how they are encoded"),
    ],
)
def test_a_file_that_is_no_history_is_refused_with_the_cause(spoil, cause, tmp_path):
    (file := tmp_path / "bad.json").write_text(spoil(json.loads(SAVED.read_bytes())))
    with pytest.raises(UsageError, match=cause):
        load(file)


def test_the_human_readable_download_of_temporals_ui_reads_like_the_encoded_one(tmp_path):
    def readable(found):
        if "encoding" not in found.get("metadata", ()):
            return found
        encoding = base64.b64decode(found["metadata"]["encoding"]).decode()
        data = json.loads(base64.b64decode(found.get("data", "")) or "null")
        return {"metadata": {"encoding": encoding}, "data": data}

    text = json.dumps(json.loads(SAVED.read_bytes(), object_hook=readable))
    (file := tmp_path / SAVED.name).write_text(text)
    assert "json/plain" in text
    assert timeline(load(file)) == timeline(load(SAVED))
