import json
import subprocess
import sys

import pytest

from footnoted.cli.panel import panel
from footnoted.cli.progress import Progress
from footnoted.jobs.presets import resolve
from footnoted.models.event import Event
from footnoted.models.report import Status
from footnoted.models.request import ResearchRequest
from footnoted.settings import Settings
from footnoted.store import Store

MARKUP = "[bold]潮汐[/nothing] :smile:"
HOSTILE = f"{MARKUP} \x1b]0;title\x07\x9b2J\u202e\tand\nmore"


def acts_on_a_terminal(text):
    return bool(set(text) & set("\x1b\x07\x9b\u202e"))


@pytest.fixture
def stored(monkeypatch, dead_url):
    """Two finished runs, and no Temporal server."""
    monkeypatch.setenv("TEMPORAL_ADDRESS", dead_url.removeprefix("http://"))
    with Store.open(Settings()) as store:
        for id in ("good", "bad"):
            job = resolve(ResearchRequest(query=HOSTILE), Settings(), id=id, key=id)
            store.runs.create(job, "queue")
        done = {"status": Status.COMPLETED, "result": HOSTILE}
        store.runs.finish("good", store.runs.report("good").model_copy(update=done))
        store.runs.end("bad", Status.FAILED, HOSTILE)


def test_list_needs_no_server_and_keeps_each_run_on_a_line(cli, stored):
    listed = cli("list").stdout
    rows = [line.split("\t") for line in listed.splitlines()]
    assert [(row[0], row[1], len(row)) for row in rows] == [
        ("bad", "failed", 5),
        ("good", "completed", 5),
    ]
    assert MARKUP in listed
    as_json = cli("list", "--json", "--status", "failed").stdout
    assert [(run["task_id"], run["query"]) for run in json.loads(as_json)] == [("bad", HOSTILE)]
    assert not acts_on_a_terminal(listed + as_json)


@pytest.mark.parametrize(("id", "status"), [("good", 0), ("bad", 1)])
def test_show_needs_no_server_and_prints_text_as_text(cli, stored, id, status):
    shown = cli("show", id, env={"PYTHONIOENCODING": "ascii"})
    assert shown.returncode == status
    assert MARKUP in shown.stdout
    assert not acts_on_a_terminal(shown.stdout)


def test_a_deleted_run_leaves_the_store_even_with_no_server(cli, stored):
    deleted = cli("delete", "good")
    assert (deleted.returncode, "Temporal can't be reached" in deleted.stderr) == (1, True)
    shown = cli("show", "good")
    assert (shown.returncode, shown.stderr) == (2, "Error: There is no run good.\n")


def test_the_live_panel_shows_text_as_text(capsys):
    happenings = [
        ("AGENT_STARTED", {"name": HOSTILE}),
        ("TOOL_OBSERVATION", {"sources": [{"url": "a"}, {"url": "b"}]}),
        ("TOOL_INVOKED", {"queries": [HOSTILE]}),
        ("WARNING", {}),
    ]
    with panel(Progress()) as show:
        for seq, (type, payload) in enumerate(happenings, 1):
            fields = {"workflow_id": "id", "timestamp": 0, "message": HOSTILE, "agent_id": "1"}
            show(Event(seq=seq, type=type, payload=payload, **fields))
    drawn = capsys.readouterr().err
    assert f"▸ {MARKUP}" in drawn
    assert f"Warning: {MARKUP}" in drawn
    assert "2 sources read" in drawn
    assert not acts_on_a_terminal(drawn)


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "footnoted", "--help"]
    helped = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in helped.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"pydantic", "sqlalchemy", "temporalio", "rich", "httpx"}
