"""`footnoted watch`, and the same tools over MCP."""

import json

from tests.cli.test_mcp import assistant, call
from tests.support.research import TIDAL


def test_a_watch_is_added_run_and_listed_with_no_worker_on_its_queue(
    temporal, cli, tmp_path, monkeypatch
):
    monkeypatch.setenv("FOOTNOTED_TASK_QUEUE", "unserved-watches")
    (tmp_path / "a.md").write_text("Tidal power costs 178 euros per megawatt hour.")
    added = cli("watch", "add", TIDAL, "--docs", ".", "--strategy", "quick", cwd=tmp_path)
    assert "footnoted serve" in added.stderr
    id = added.stdout.strip()

    first = cli("watch", "run", id, "--worker")
    assert (first.returncode, "178 euros" in first.stdout) == (0, True), first.stderr
    (listed,) = json.loads(cli("watch", "list", "--json").stdout)
    assert (listed["id"], listed["every"], listed["last_outcome"]) == (id, "1d", "first")
    refused = cli("watch", "add", TIDAL, "--docs", tmp_path, "--review-plan")
    assert (refused.returncode, "unattended" in refused.stderr) == (2, True)
    assert cli("watch", "remove", id).returncode == 0


async def test_an_assistant_keeps_a_watch(worker, docs):
    async with assistant() as client:
        added = await call(client, "add_watch", question=TIDAL, docs=[str(docs)], strategy="quick")
        watch = {"id": added["id"]}
        run = await call(client, "run_watch", **watch)
        assert (await call(client, "follow_research", **run, wait_seconds=50))["ended"]
        assert (await call(client, "pause_watch", **watch))["state"] == "paused"
        (listed,) = (await call(client, "list_watches"))["watches"]
        assert "178 euros" in (await call(client, "get_report", id=listed["report"]))["report"]
        assert await call(client, "get_watch_changes", **watch) == {"changes": []}
        await call(client, "remove_watch", **watch)
