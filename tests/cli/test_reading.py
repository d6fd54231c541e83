"""The live view and `show` tell what is being read, and why."""

import json

import pytest

from footnoted.cli.panel import panel
from footnoted.cli.progress import Progress
from footnoted.models.report import Status
from footnoted.render.reading import in_brief
from footnoted.settings import Settings
from footnoted.store import Store
from tests.support.reading import OUTLINING, RESEARCHING, add, start


@pytest.fixture
def store(monkeypatch, dead_url):
    monkeypatch.setenv("TEMPORAL_ADDRESS", dead_url.removeprefix("http://"))
    with Store.open(Settings()) as opened:
        start(opened, "run")
        add(opened, "run", RESEARCHING)
        yield opened


def test_the_log_tells_each_reading_and_the_outline(store):
    add(store, "run", OUTLINING)
    assert list(filter(None, map(Progress().add, store.events.after("run")))) == [
        "  First search: reading Backup guide (Scope)",
        "Planned 2 sub-tasks: Retention; Cost",
        "  Retention: searching: retention — How long are they kept?",
        "  Retention: reading Backup guide (Expiry, Limits)",
        "  Retention: reading <b>Prices</b> (whole) — The limit depends on the tier.",
        "  Retention: searching: tiers — Is there a third tier?",
        "  Retention: found nothing new to read",
        "  Retention: 3 findings in 2 sources",
        "Taking stock",
        "Added 1 sub-task: Restores",
        "Outlining",
        "Outline: Tiers; Advice",
    ]


def test_a_long_reading_names_what_fits_and_counts_the_rest():
    assert in_brief(["a" * 60, "b" * 60, "c" * 60, "d"]) == f"{'a' * 60}; {'b' * 60}, and 2 more"
    assert in_brief(["a" * 500, "b"]) == f"{'a' * 140}…, and 1 more"


def test_the_panel_gives_the_reason_a_line_of_its_own(store, capsys):
    with panel(Progress()) as show:
        for event in store.events.after("run"):
            show(event)
    drawn = capsys.readouterr().err
    assert "reading <b>Prices</b> (whole)\n    The limit depends on the tier." in drawn


def test_show_tells_what_each_researcher_is_reading_now(cli, store):
    assert cli("show", "run").stdout.endswith(
        "Researchers\n  Retention: reading <b>Prices</b> (whole)\n"
        "    Why: The limit depends on the tier.\n  Cost: waiting\n"
    )


def test_all_the_reading_can_be_seen_when_the_run_has_ended(cli, store):
    done = {"status": Status.COMPLETED, "result": "Use the cold tier."}
    store.runs.finish("run", store.runs.report("run").model_copy(update=done))
    assert cli("show", "run", "--reading").stdout == (
        "First search\n    Searched: How should we back up?\n    Read: Backup guide (Scope)\n\n"
        "Retention\n  Why: How long are they kept?\n    Searched: retention\n"
        "    Read: Backup guide (Expiry, Limits)\n  Why: The limit depends on the tier.\n"
        "    Read: <b>Prices</b> (whole)\n\nCost\n"
    )
    _, first, _ = json.loads(cli("show", "run", "--reading", "--json").stdout)
    assert first["steps"][1]["reading"][0]["sections"] == ["Expiry", "Limits"]
    assert cli("show", "run", "--reading", "-o", "a.md").returncode == 2
