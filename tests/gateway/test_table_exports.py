"""A stored table, whole or not, through the commands and the routes that show a run."""

import json
from pathlib import Path

from footnoted.models.columns import Row
from footnoted.models.report import Status
from footnoted.settings import Settings
from footnoted.store import Store
from footnoted.store.runs import Attached
from tests.support.sample_tables import Maker, companies, job_for, read_sheet


def store_cancelled_table(id):
    """Store a table of three rows that was cancelled after its first."""
    table = companies(make := Maker())
    job = job_for(table.columns).model_copy(update={"id": id, "key": f"{id}.a"})
    rows = [Row(name=row.name) for row in table.rows]
    with Store.open(Settings()) as store:
        store.runs.create(job, "queue", attached=Attached(rows=rows))
        store.evidence.add(job.key, make.documents)
        store.tables.put(job.key, table.rows[0])
        store.runs.end(job.key, Status.CANCELLED, "Stopped.")


def test_commands(cli):
    store_cancelled_table("half")
    shown = cli("show", "half")
    assert "incomplete: the run was cancelled. Rows finished: 1 of 3." in shown.stdout
    assert "| Alder Marine | $1,200 million [1] |" in shown.stdout
    assert (shown.returncode, "Stopped." in shown.stdout) == (1, True)
    refused = cli("export", "half", "-o", "a.csv", "-o", "a.docx")
    assert (refused.returncode, Path("a.csv").exists()) == (2, False)
    saved = cli("export", "half", "-o", "a.csv")
    assert (saved.returncode, "the table is incomplete" in saved.stderr) == (0, True)
    assert "\nAlder Marine,1200000000,-4.5," in Path("a.csv").read_text(encoding="utf-8")
    assert "\t[table] Tide makers" in cli("list").stdout
    asked = cli("ask", "Tides?", "--docs", ".", "-o", "a.xlsx")
    assert (asked.returncode, "only a table can be written" in asked.stderr) == (2, True)
    assert [run["kind"] for run in json.loads(cli("list", "--json").stdout)] == ["table"]


def test_routes(api):
    store_cancelled_table("half-over-http")
    book = api.get("/tasks/half-over-http/export?format=xlsx")
    assert read_sheet(book.content, 1)["B2"] == 1.2e9
    assert 'filename="Tide makers.xlsx"' in book.headers["content-disposition"]
    assert api.get("/tasks/half-over-http/export?format=docx").status_code == 400
    article = api.get("/tasks/half-over-http/article").json()
    assert "<mark>Revenue was $1,200 million.</mark>" in article["html"]
    assert (article["follow_up"], article["rewrite"]) == (None, None)
