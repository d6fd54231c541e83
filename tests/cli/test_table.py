"""`footnoted table`, and its tools for an assistant."""

import csv
import io
from datetime import UTC, datetime

from footnoted import Event, EventType
from footnoted.cli.progress import Progress
from tests.cli.test_mcp import assistant, call
from tests.support.stations import stations_in

SITES = "Nr;Site;Sea\n1;Orrin Sound;North\n2;Brannock Bank;North\n3;orrin sound;North\n"
CAPACITY = "Capacity:number:in megawatts"


def test_a_csv_of_rows_becomes_a_csv_of_values(cli, keyless_worker, tmp_path):
    (rows := tmp_path / "sites.csv").write_text(SITES)
    out = tmp_path / "out.csv"

    done = cli(
        *("table", "Power stations", "--rows", rows, "--row", "Tessaly", "--column", CAPACITY),
        *("--docs", stations_in(tmp_path), "-o", out, "--id", "sites-table"),
    )

    assert done.returncode == 0, done.stderr
    table = csv.DictReader(io.StringIO(out.read_text(encoding="utf-8-sig")))
    assert [(row["Site"], row["Capacity"]) for row in table] == [
        ("Tessaly", "300"),
        ("Orrin Sound", "18"),
        ("Brannock Bank", "896"),
    ]
    assert "names are in 'Site'" in done.stderr
    assert done.stderr.count("given more than once: 'Orrin Sound'") == 1
    assert "[3/3] " in done.stderr
    again = cli("resume", "sites-table")
    assert (again.returncode, "896" in again.stdout, "[3/3] " in again.stderr) == (0, True, True)


def test_a_mistake_is_told_before_anything_starts(cli):
    done = cli("table", "Power stations", "--row", "Tessaly", "--column", "Capacity:nubmer")

    assert done.returncode == 2
    assert "Did you mean number?" in done.stderr
    assert "Starting" not in done.stderr


def test_the_panel_stays_short_for_a_thousand_rows():
    progress = Progress()
    progress.rows = 1000

    def add(kind, number, message="", **payload):
        about = {"workflow_id": "t", "seq": 1, "timestamp": datetime.now(UTC), "message": message}
        return progress.add(Event(**about, type=kind, agent_id=f"row-{number}", payload=payload))

    for number in range(1, 1001):
        row = {"row": number, "name": f"Firm {number}"}
        assert add(EventType.AGENT_STARTED, number, **row) is None
        assert add(EventType.TOOL_INVOKED, number, queries=["revenue"]) is None
        if number <= 980:
            told = f"Firm {number}: 1 of 2 cells"
            line = add(EventType.AGENT_COMPLETED, number, told, **row, findings=1)
            assert line == f"  [{number}/1000] {told}"

    assert [row.name for row in progress.shown()] == [f"Firm {n}" for n in range(978, 989)]
    assert progress.totals().startswith("980 of 1,000 rows")


async def test_an_assistant_starts_a_table_and_reads_it_in_pages(keyless_worker, tmp_path):
    schema = {"properties": {"capacity": {"type": "number", "description": "in megawatts"}}}
    rows = ["Orrin Sound", "Brannock Bank", "Tessaly"]
    async with assistant() as client:
        asked = {"topic": "Power stations", "columns": schema, "docs": [str(stations_in(tmp_path))]}
        run = await call(client, "start_table", **asked, rows=rows)
        state, events = {"ended": False, "last": 0}, []
        while not state["ended"]:
            state = await call(client, "follow_research", **run, after=state["last"])
            events += state["events"]
        first = await call(client, "get_table", **run, limit=2)
        last = await call(client, "get_table", **run, offset=first["next"], quotes=True)

    assert (state["rows"]["total"], state["rows"]["done"]) == (3, 3)
    assert [told for told in events if "Tessaly" in told] == ["Tessaly: 1 of 1 cells"]
    assert [row["cells"]["capacity"]["value"] for row in first["rows"]] == [18, 896]
    assert "quotes" not in first["rows"][0]["cells"]["capacity"]
    assert "300 megawatts" in str(last["rows"][0]["cells"]["capacity"]["quotes"])
    assert last["next"] is None
