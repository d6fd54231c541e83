import json

import pytest

from tests.support.research import step_is
from tests.support.waiting import wait_until

COST = "Electricity from tidal power at Orrin Sound cost 178 euros per megawatt-hour in 2023."
WIND = "The Brannock Bank offshore wind farm has 46 turbines."
LOST = "Wave farms employ nine thousand people."


@pytest.fixture
def report(world, tmp_path):
    path = tmp_path / "report.md"
    text = (
        f"# Energy\n\n{COST} ([source]({world.page_url('tidal-cost')}))\n\n{WIND}[^w]\n\n"
        f"{LOST} [3]\n\n[^w]: {world.page_url('wind-overview')}\n\n"
        f"## Sources\n3. {world.page_url('gone')}\n"
    )
    path.write_text(text, encoding="utf-16", newline="\r\n")
    return path


async def test_dead_links_and_a_verdict_for_each_claim(worker, world, cli, report, temporal_client):
    done = cli("audit", report.name, "--json", "--strict", "--id", "audit-1", cwd=report.parent)
    assert done.returncode == 4, done.stderr
    result = json.loads(done.stdout)
    assert result["metadata"]["skipped"] == [{"url": world.page_url("gone"), "reason": "HTTP 404"}]
    claims = result["metadata"]["verification"]["claim_details"]
    assert [(claim["claim"], claim["verdict"] == "supported") for claim in claims] == [
        (COST, True),
        (WIND, False),
        (LOST, False),
    ]
    assert claims[0]["quotes"][0]["text"] == COST
    assert [result["result"][claim["start"] : claim["end"]] for claim in claims] == [
        claim["claim"] for claim in claims
    ]
    shown, dead = cli("show", "audit-1").stdout, f"[3] {world.page_url('gone')}"
    assert f"\n- {dead}: HTTP 404\n" in shown
    assert f"\n- It cites {dead}, which could not be read: HTTP 404\n" in shown
    assert result["metadata"]["citations"][0]["label"] == "4"  # above the report's own numbers
    history = await temporal_client.get_workflow_handle("audit-1").fetch_history()
    recorded = b"".join(event.SerializeToString() for event in history.events)
    assert b"178 euros" in recorded
    assert b"once a gigawatt has been built" not in recorded


def test_rules_finish_an_audit_whose_budget_is_spent(worker, world, cli, report):
    done = cli("audit", report, "--max-tokens", 100)
    assert done.returncode == 0, done.stderr
    assert "Claims: 1 supported" in done.stdout
    assert "> Some claims were checked by a weaker judge." in done.stdout
    assert not world.requests


def test_a_killed_audit_goes_on_and_fetches_nothing_twice(temporal, world, cli, start, report):
    world.reply(when=step_is("judge"), hang=True)
    running = start("audit", report, "--id", "audit-2", "--worker", env=world.env)
    wait_until(lambda: world.requests, "the judge's call")
    running.kill()
    assert world.stats()["calls"]["page"]
    fetched = world.stats()["calls"]["page"]
    done = cli("resume", "audit-2", env=world.env)
    assert done.returncode == 0, done.stderr
    assert f"{COST}\n- For: “{COST}” [" in done.stdout
    assert world.stats()["calls"]["page"] == fetched


def test_our_own_report_on_local_files_passes(keyless_worker, cli, docs, tmp_path):
    path = tmp_path / "ours.md"
    assert cli("ask", "What does tidal power cost?", "--docs", docs, "-o", path).returncode == 0
    (docs.parent / "id_rsa").write_text("Tides are secret.")
    done = cli("audit", path, "--strict")
    assert done.returncode == 0, done.stdout
    assert "0 unconfirmed, 0 contradicted" in done.stdout

    path.write_text(f"{COST} [1](docs/tidal-cost.md) Tides are secret. [2](id_rsa) [3](no.md)")
    printed = cli("audit", path).stdout
    assert "Claims: 1 supported, 1 unconfirmed" in printed
    assert "id_rsa: not a document" in printed
    assert "no.md: no such file" in printed


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "No such file"),
        ("", "it is empty"),
        ("Tides are regular.", "links no source"),
        ("```py\nx = 1\n\nTides are regular. [1](a.md)", "“```py x = 1” is never closed"),
        ("Tides are regular. [1](a.md) " * 801, "over 800 claims"),
        ("x" * 300_001, "larger than 300 kB"),
    ],
    ids=["missing", "empty", "unlinked", "open fence", "many claims", "large"],
)
def test_a_report_that_cannot_be_audited_is_refused(cli, tmp_path, content, message):
    path = tmp_path / "report.md"
    if content is not None:
        path.write_text(content)
    done = cli("audit", path)
    assert done.returncode == 2
    assert message in done.stderr
