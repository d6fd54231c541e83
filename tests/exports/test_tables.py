"""What a research table looks like in each format."""

import csv
import io
import zipfile
from datetime import date

import pytest
from lxml import etree, html
from rich.console import Console

from footnoted.cli.output import exit_status
from footnoted.cli.table_output import print_table
from footnoted.documents.parse import parse as read_document
from footnoted.errors import UsageError
from footnoted.evidence import works
from footnoted.models.caveat import Caveat
from footnoted.models.columns import Column
from footnoted.models.evidence import Skipped
from footnoted.models.report import Report, Status
from footnoted.models.table import Cell, Table, TableRow
from footnoted.models.usage import Call
from footnoted.render.export import export
from footnoted.render.notebook import bundle
from footnoted.render.table.cells import phrasebook
from footnoted.render.table.result import MAX_WARNINGS, unfinished_table
from tests.support.reports import english
from tests.support.sample_tables import Maker, cell, companies, job_for, read_sheet, running

CALL = Call(step="fill", model="strong", provider="acme", input_tokens=90, output_tokens=10)


@pytest.fixture
def make():
    return Maker()


@pytest.fixture
def report(make):
    return make.report(companies(make), calls=[CALL, CALL])


def one_column(cells, type="text", name="Value"):
    rows = [
        TableRow(number=n, name=f"Row {n}", status="done", cells={name: each})
        for n, each in enumerate(cells, 1)
    ]
    return Table(columns=[Column(name=name, type=type)], rows=rows)


def records(report, encoding="utf-8-sig"):
    text = export(report, "csv").content.decode(encoding)
    return list(csv.DictReader(io.StringIO(text, newline="")))


def test_the_result(report):
    metadata = report.metadata
    assert (report.status, metadata.outcome) == (Status.COMPLETED, "partial")
    assert (report.model_used, report.usage.total_tokens) == ("strong", 200)
    assert metadata.queries == ["Alder revenue"]
    assert metadata.warnings == ["The row “Cedar Power” failed: No file."]
    alder, _, birch = metadata.table.rows
    assert [o.quote.citation for o in alder.cells["Margin"].working[0].operands] == [1, 1]
    for quote in (*birch.cells["Revenue"].quotes, *birch.cells["Revenue"].conflicting):
        source = metadata.citations[quote.citation - 1]
        assert source.url == quote.url
        assert any(quote.text in passage.text for passage in source.passages)
    for line in (
        "# Tide makers",
        "Rows: 3. Cells with a value: 10 of 18. Supported by their sources: 8 of 10.",
        "> This table is incomplete. Research failed for: Cedar Power.",
        "| Cedar Power | — | — | — | — | — | — |",
        "- Alder Marine · Margin: -54 / 1200 × 100 = -4.5% [1]",
        "- 白桦潮汐 · Revenue: “营收为 9000 万美元。” [2] ⟷ “Birch took $95 million.” [3]",
        "- All columns · research failed: Cedar Power (No file)",
        "[3] Tidal News (https://example.org/news) - example.org - Used inline",
    ):
        assert line in report.result.splitlines()
    assert "| 王芳 [2] (**⚠ unconfirmed**) |" in report.result
    assert "No language model" not in report.result
    assert (
        Report.model_validate_json(export(report, "json").content).model_dump()
        == report.model_dump()
    )
    assert export(report, "ris").content.count(b"TY  - ") == 3
    assert len(html.fromstring(bundle(report)["text/html"]).findall(".//tbody/tr")) == 3


@pytest.mark.parametrize(
    ("second", "caveat", "outcome", "said"),
    [
        ("not_found", "other", "complete", "No language model was used"),
        ("budget", "other", "partial", "The budget ran out, so this table"),
        ("finished_early", "other", "partial", "ended early, so"),
        ("not_found", "degraded", "degraded", "stayed unavailable"),
    ],
)
def test_outcomes(make, second, caveat, outcome, said):
    cells = [cell("a", make.quote("It is a.", "https://example.org/")), Cell(empty=second)]
    report = make.report(one_column(cells), caveats=[Caveat(text="Noted.", kind=caveat)])
    assert (report.metadata.outcome, report.model_used) == (outcome, "extractive")
    assert said in report.result.partition("| ")[0]


def test_a_table_that_a_fault_left_empty_is_incomplete_and_exits_as_empty(make):
    report = make.report(one_column([Cell(empty="failed")]))
    assert (report.metadata.outcome, exit_status(report)) == ("partial", 3)


def test_a_bound_stays_with_its_number(make):
    quote = make.quote("It has more than 90,000 staff.", "https://example.org/")
    report = make.report(one_column([cell(90_000, quote, bound="over")], "integer"))
    [record] = records(report)
    assert (record["Value"], record["Value: bound"]) == ("90000", "over")
    with zipfile.ZipFile(io.BytesIO(export(report, "xlsx").content)) as book:
        assert "&quot;≥&quot;#,##0" in book.read("xl/styles.xml").decode()


@pytest.mark.parametrize("cells", [[], [Cell(empty="not_found")]])
def test_a_table_with_no_values_has_no_evidence_and_still_exports(make, cells):
    report = make.report(one_column(cells), queries=["tide makers"])
    assert report.metadata.outcome == "no_evidence"
    assert (
        ("No rows were found" in report.result) == ("- tide makers" in report.result) != bool(cells)
    )
    assert len(records(report)) == len(cells)
    assert read_sheet(export(report, "xlsx").content, 1)["B1"] == "Value"
    assert html.fromstring(export(report, "html").content).findtext(".//h1") == "Tide makers"


def test_an_unfinished_table_says_so_in_every_format(make):
    table = companies(make)
    table = table.model_copy(update={"rows": [table.rows[0], TableRow(number=2, name="Elm")]})
    job = job_for(table.columns)
    report = unfinished_table(running(job, Status.PAUSED), job, table, make.passages)
    said = "This table is incomplete: the run is paused. Rows finished: 1 of 2."
    assert (report.status, report.metadata.outcome) == (Status.PAUSED, None)
    assert said in report.result
    assert said in export(report, "html").content.decode()
    book = read_document(export(report, "xlsx").content, url="a.xlsx").text
    assert said in book
    assert "Table (incomplete)" in book
    assert [row["Revenue: verdict"] for row in records(report)] == ["supported", "unfinished"]


def test_a_long_table_has_short_notes_and_numbers_of_four_digits(make):
    quoted = [cell(n, make.quote(f"It is {n}.", f"https://example.org/{n}")) for n in range(1001)]
    table = one_column([*quoted, *[Cell(empty="not_found", reason="Not given.")] * 100], "integer")
    unread = [Caveat(text=f"Unread {n}.", kind="unread", subject=f"file {n}") for n in range(99)]
    skipped = [Skipped(url=f"https://example.org/x{n}", reason="gone") for n in range(99)]
    report = make.report(table, caveats=unread, skipped=skipped)
    assert "| Row 1001 | 1000 [1001] |" in report.result
    assert "Row 1009, and 92 more\n" in report.result
    assert "file 7; and 91 more." in report.result
    assert (len(report.metadata.warnings), len(report.metadata.skipped)) == (MAX_WARNINGS + 1, 99)
    assert ">[1001]</sup>" in bundle(report)["text/html"]


def test_pages_of_one_template_are_not_all_compared_with_each_other(monkeypatch):
    template = [
        f"The firm’s {word} grew by {{0}} in the year." for word in ("sales", "debts", "staff")
    ]
    sketches = [works.sketch(" ".join(template).format(n * 7919)) for n in range(600)]
    compared, alike = [], works._alike
    monkeypatch.setattr(works, "_alike", lambda *pair: compared.append(1) or alike(*pair))
    assert (599, 600) in set(works.copies([*sketches, sketches[-1]]))
    assert len(compared) < 600 * 60


def test_csv(report):
    assert export(report, "csv").content.startswith(b"\xef\xbb\xbfCompany,Revenue,Margin,")
    alder, cedar, birch = records(report)
    assert list(alder.items())[:8] == [
        ("Company", "Alder Marine"),
        ("Revenue", "1200000000"),
        ("Margin", "-4.5"),
        ("Head of finance", "Ines Okafor"),
        ("Founded", "1887-05-02"),
        ("Listed", "true"),
        ("Sites", "Orkney; Brest"),
        ("Country", "Norway"),
    ]
    assert [alder[f"Revenue: {part}"] for part in ("unit", "quote", "source", "page")] == [
        *("USD", "Revenue was $1,200 million.", "https://example.org/alder.pdf", "12")
    ]
    assert "/ 1200 × 100" in alder["Margin: note"]
    assert [cedar[f"Margin{part}"] for part in ("", ": verdict", ": note")] == [
        "",
        "failed",
        "No file.",
    ]
    assert (birch["Head of finance"], birch["Head of finance: verdict"]) == ("王芳", "unconfirmed")


@pytest.mark.parametrize("heading", ["", 'Firm, "as filed"'])
def test_a_column_keeps_its_name_whatever_else_wants_it(make, heading):
    names = ["Name", "A", "A: quote"]
    cells = {name: cell(f"value of {name}") for name in names}
    row = TableRow(number=1, name="Elm", details={"a": "detail"}, status="done", cells=cells)
    table = Table(row_heading=heading, columns=[Column(name=name) for name in names], rows=[row])
    (record,) = records(make.report(table), "utf-8")  # This reader keeps the byte order mark.
    assert [record[name] for name in names] == [f"value of {name}" for name in names]
    assert (next(iter(record.values())), record["a (2)"]) == ("Elm", "detail")


def test_the_workbook(report):
    content = export(report, "xlsx").content
    values, evidence = read_sheet(content, 1), read_sheet(content, 2)
    day = (date(2011, 9, 30) - date(1899, 12, 30)).days
    assert [values[at] for at in ("B2", "C2", "E2", "E4", "F2")] == [
        1.2e9,
        -4.5,
        "1887-05-02",
        day,
        True,
    ]
    assert "B3" not in values
    assert [evidence[f"{column}2"] for column in "EFGH"] == [
        *("supported", "Revenue was $1,200 million.", 12, "[1] Alder Marine: annual report")
    ]
    sheet = etree.fromstring(zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml"))
    assert sheet.find(".//{*}pane").get("state") == "frozen"
    assert sheet.find("{*}autoFilter").get("ref") == "A1:H4"
    styles = {c.get("r"): c.get("s") for c in sheet.iterfind(".//{*}c")}
    assert styles["D4"] != styles["D2"] == styles["A2"]
    text = read_document(content, url="a.xlsx").text
    assert "| Alder Marine | 1,200,000,000 USD | -4.5 % |" in text
    assert "| 2011-09-30 | ~~FALSE~~ |" in text


def test_the_workbook_keeps_within_excels_limits(make):
    far = make.quote("It is far.", "https://example.org/" + "a" * 3000)
    cells = [cell("😀" * 20_000, far), cell(10**15 + 1), cell(10**15 - 1), cell("2024-03")]
    content = export(make.report(one_column(cells, "date")), "xlsx").content
    values = read_sheet(content, 1)
    assert (len(values["B2"].encode("utf-16-le")) // 2, values["B2"][-2:]) == (32_767, "😀…")
    assert [values[f"B{n}"] for n in (3, 4, 5)] == ["1000000000000001", 10**15 - 1, "2024-03"]
    assert read_sheet(content, 2)["I2"] == far.url


def test_a_format_that_does_not_fit_is_refused(report):
    with pytest.raises(UsageError, match=r"a table can't be written as \.docx\. Use \.csv, \.xlsx"):
        export(report, "docx")
    with pytest.raises(UsageError, match=r"only a table can be written as \.xlsx\. Use \.md"):
        export(english(), "xlsx")


def test_chinese(make):
    assert phrasebook()["zh"].keys() == phrasebook()["en"].keys()
    report = make.report(companies(make), "潮汐发电企业", "zh")
    assert "> 本表不完整，以下各行的调研失败：Cedar Power。" in report.result
    assert "王芳 [2] (**⚠ 未经证实**)" in report.result
    book = export(report, "xlsx")
    assert (book.filename, read_sheet(book.content, 2)["E2"]) == ("潮汐发电企业.xlsx", "有来源支持")


@pytest.mark.parametrize(("width", "is_grid"), [(150, True), (60, False)])
def test_a_terminal_cuts_nothing_off(report, width, is_grid):
    console = Console(file=io.StringIO(), width=width)
    print_table(console, report.metadata.table, "en")
    lines = console.file.getvalue().splitlines()
    assert any("Alder Marine" in line and "Brest" in line for line in lines) == is_grid
    for text in ("$1,200 million [1]", "王芳 [2] (⚠ unconfirmed)", "Head of finance"):
        assert any(text in line for line in lines)
