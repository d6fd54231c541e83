"""What a release stored opens, whole, in today's code."""

import json
import shutil
from pathlib import Path

import pytest

from footnoted import ResearchClient, Settings
from footnoted.render.export import FORMATS, export

RELEASED = Path(__file__).parent / "released"


def holds(today, then):
    """Whether all that was there still is. A later release may add fields."""
    if isinstance(then, dict):
        return all(name in today and holds(today[name], value) for name, value in then.items())
    if isinstance(then, list):
        return len(today) == len(then) and all(map(holds, today, then))
    return today == then


@pytest.mark.parametrize("release", ["0.1.0"])
async def test_a_released_store_opens_whole(release):
    shutil.copy(RELEASED / f"{release}.db", Settings().home / "store.db")
    saved = json.loads((RELEASED / f"{release}.json").read_bytes())
    async with ResearchClient.connect() as client:
        assert await client.count() == len(saved) == 2
        assert (await client.profile.get()).excluded_domains == ["example.org"]
        assert (await client.sessions.get("en")).title == "Tides"
        for then in saved:
            run = await client.get(then["task_id"])
            report = await run.report()
            assert holds(report.model_dump(mode="json"), then)
            assert [event async for event in run.events()][-1].type == "STREAM_END"
            assert client.backend.store.runs.state(run.job.key).findings
            quote = report.metadata.verification.claim_details[0].quotes[0]
            assert quote.text in (await run.passage(quote.passage_id))[1]
            assert all(export(report, format).content for format in FORMATS)
