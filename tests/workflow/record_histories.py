"""Saves the histories that `test_replay.py` replays: `pytest tests/workflow/record_histories.py`.

Only cases with no saved file are recorded. A released history is never recorded again: gate the
change that breaks it with `workflow.patched`.
"""

import json
import re
from pathlib import Path

import pytest

from tests.support.research import research

HISTORIES = Path(__file__).parent / "histories"


async def save(client, report, name):
    """One file for the run, and one for each child."""
    pending = [client.get_workflow_handle(report.task_id)]
    while pending:
        history = await (handle := pending.pop()).fetch_history()
        for event in history.events:
            if event.HasField("child_workflow_execution_started_event_attributes"):
                child = event.child_workflow_execution_started_event_attributes.workflow_execution
                pending.append(client.get_workflow_handle(child.workflow_id, run_id=child.run_id))
        text = json.dumps(history.to_json_dict(), separators=(",", ":"))
        nameless = re.sub(r'"\d+@[^"]+"', '"worker"', text)
        suffix = handle.id.removeprefix(report.task_id).replace("/", ".")
        (HISTORIES / f"{name}{suffix}.json").write_text(nameless + "\n")


@pytest.mark.parametrize("strategy", ["quick", "standard", "deep", "academic"])
async def test_record_a_preset(worker, world, temporal_client, strategy):
    if (HISTORIES / f"{strategy}.json").exists():
        pytest.skip("saved already")
    world.options(reword=1)  # so that the judge is asked
    world.faults(invent=True)  # and a claim is rewritten
    report = await research(strategy=strategy, id=strategy, search="searxng")
    assert report.metadata.outcome == "complete"
    await temporal_client.get_workflow_handle(report.task_id).result()
    await save(temporal_client, report, strategy)
