"""Saves a release's histories and store file: `pytest tests/workflow/record_histories.py`.

Only cases with no saved file are recorded. A released history is never recorded again: gate the
change that breaks it with `workflow.patched`.
"""

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from footnoted import ResearchClient, __version__
from tests.support.research import TIDAL, research

HISTORIES = Path(__file__).parent / "histories"
STORE = Path(__file__).parent.parent / "store" / "released" / f"{__version__}.db"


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


@pytest.mark.skipif(STORE.exists(), reason="saved already")
async def test_record_the_store(worker_with, world):
    worker = worker_with(world.env | {"FOOTNOTED_CACHE_SECONDS": "60"})
    async with ResearchClient.connect() as client:
        await client.profile.update({"excluded_domains": ["example.org"]})
        for id, question in {"en": TIDAL, "zh": "潮汐发电的成本是多少？"}.items():
            await research(question, id=id, session=id, enable_verification=True)
        await client.sessions.rename("en", "Tides")
        reports = [await (await client.get(id)).report() for id in ("en", "zh")]
    with closing(sqlite3.connect(worker.settings.home / "store.db")) as database:
        database.execute("VACUUM INTO ?", [str(STORE)])
    saved = ",\n".join(report.model_dump_json() for report in reports)
    STORE.with_suffix(".json").write_text(f"[{saved}]\n", "utf-8")
