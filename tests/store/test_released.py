"""What a release stored opens, whole, in today's code."""

import json
import shutil
from pathlib import Path

import pytest

from footnoted import ResearchClient, Settings
from footnoted.models.research import Notebook
from footnoted.render.export import FORMATS, export

RELEASED = Path(__file__).parent / "released"


def holds(today, then):
    """Whether all that was there still is. A later release may add fields."""
    if isinstance(then, dict):
        return all(name in today and holds(today[name], value) for name, value in then.items())
    if isinstance(then, list):
        return len(today) == len(then) and all(map(holds, today, then))
    return today == then


def restored(release):
    """Put a release's store in the test's home, and return the results that it was saved with."""
    shutil.copy(RELEASED / f"{release}.db", Settings().home / "store.db")
    return json.loads((RELEASED / f"{release}.json").read_bytes())


@pytest.mark.parametrize(("release", "runs"), [("0.1.0", 2), ("0.2.0", 7)])
async def test_a_released_store_opens_whole(release, runs):
    saved = restored(release)
    async with ResearchClient.connect() as client:
        assert await client.count() == len(saved) == runs
        assert (await client.profile.get()).excluded_domains == ["example.org"]
        assert (await client.sessions.get("en")).title == "Tides"
        for then in saved:
            run = await client.get(then["task_id"])
            report = await run.report()
            assert holds(report.model_dump(mode="json"), then)
            assert [event async for event in run.events()][-1].type == "STREAM_END"
            if run.job.id not in ("en", "zh", "given"):
                continue
            state = client.backend.store.runs.state(run.job.key)
            notebooks = client.backend.store.artifacts.many(run.job.key, state.notebooks, Notebook)
            assert state.findings or any(notebook.notes for notebook in notebooks)
            quote = report.metadata.verification.claim_details[0].quotes[0]
            assert quote.text in (await run.passage(quote.passage_id))[1]
            assert all(export(report, format).content for format in FORMATS)


async def test_a_released_store_keeps_its_table_upload_and_watch():
    [table] = (then for then in restored("0.2.0") if then["metadata"].get("table"))
    async with ResearchClient.connect() as client:
        rows = (await (await client.get(table["task_id"])).table()).rows
        assert [(row.name, row.status) for row in rows] == [("Orrin Sound", "done")]
        assert [upload.name for upload in await client.uploads.list()] == ["cost.txt"]
        assert (await client.watches.get("tides")).checks == 1
