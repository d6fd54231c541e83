"""Model-written tables with their passages, for the tests of what a table looks like."""

import io
import zipfile
from collections.abc import Sequence
from datetime import UTC, datetime

from lxml import etree

from footnoted.jobs.presets import resolve
from footnoted.models.columns import Column, TableSpec
from footnoted.models.evidence import Document, Passage, Source
from footnoted.models.report import Report, Status
from footnoted.models.request import Job, ResearchRequest
from footnoted.models.state import RunState
from footnoted.models.table import Cell, CellValue, Table, TableRow
from footnoted.models.verdicts import CitedOperand, CitedWorking, SourcedQuote
from footnoted.render.table.result import assemble_table
from footnoted.settings import Settings

NOW = datetime(2026, 3, 1, tzinfo=UTC)


class Maker:
    """Makes cells, and keeps the passages that they quote."""

    def __init__(self) -> None:
        self.documents: list[Document] = []
        self.passages: list[Passage] = []

    def quote(self, text: str, url: str, title: str = "", page: int | None = None) -> SourcedQuote:
        source = Source(url=url, title=title, domain="example.org")
        whole = f"From the year’s accounts. {text} The auditors had no remarks."
        self.documents.append(Document(source=source, text=f"{whole}\n\n{url}"))
        snapshot = self.documents[-1].snapshot
        passage = Passage(
            snapshot=snapshot, start=0, end=len(whole), text=whole, page=page, source=source
        )
        self.passages.append(passage)
        return SourcedQuote(text=text, passage_id=passage.id, url=url, title=title, page=page)

    def report(
        self, table: Table, topic: str = "Tide makers", language: str = "en", **state
    ) -> Report:
        job = job_for(table.columns, topic, language)
        whole = RunState(job=job, started=NOW, **state)
        return assemble_table(running(job), whole, table, self.passages)


def job_for(columns: Sequence[Column], topic: str = "Tide makers", language: str = "en") -> Job:
    request = ResearchRequest(query="Tide makers", language=language)
    job = resolve(request, Settings(), id="tides", key="tides-key")
    return job.model_copy(update={"query": topic, "table": TableSpec(columns=list(columns))})


def running(job: Job, status: Status = Status.RUNNING) -> Report:
    times = {"created_at": NOW, "updated_at": NOW}
    return Report(task_id=job.id, workflow_id=job.id, status=status, query=job.query, **times)


def cell(value: CellValue, *quotes: SourcedQuote, **rest) -> Cell:
    checked = {"verdict": "supported", "confidence": 0.9, "judge": "llm"}
    return Cell(value=value, quotes=list(quotes), **checked | rest)


def companies(make: Maker) -> Table:
    """Return a table with most types of column, verdicts and causes of an empty cell."""
    columns = [
        Column(name="Revenue", type="number", description="In the last full year"),
        Column(name="Margin", type="number"),
        Column(name="Head of finance"),
        Column(name="Founded", type="date"),
        Column(name="Listed", type="boolean"),
        Column(name="Sites", type="list"),
    ]
    alder = {"url": "https://example.org/alder.pdf", "title": "Alder Marine: annual report"}
    birch = {"url": "https://example.org/birch", "title": "白桦潮汐 2025 年报"}
    revenue = make.quote("Revenue was $1,200 million.", page=12, **alder)
    loss = make.quote("The operating loss was $54 million.", page=13, **alder)
    figures = [("54", loss), ("1,200", revenue)]
    operands = [CitedOperand(written=w, origin="source", quote=q) for w, q in figures]
    step = CitedWorking(
        expression="-54 / 1200 * 100", value=-4.5, result="-4.5%", operands=operands
    )
    rival = make.quote("Birch took $95 million.", "https://example.org/news", "Tidal News")
    first = [
        cell(1.2e9, revenue, text="$1,200 million", unit="USD"),
        cell(-4.5, revenue, loss, text="-4.5%", unit="%", kind="calculation", working=[step]),
        cell("Ines Okafor", make.quote("Ines Okafor is chief financial officer.", **alder)),
        cell("1887-05-02", make.quote("It was founded on 2 May 1887.", **alder)),
        cell(True, make.quote("Its shares are listed in Oslo.", **alder), text="yes"),
        cell(["Orkney", "Brest"], make.quote("It has sites in Orkney and Brest.", **alder)),
    ]
    second = [
        cell(
            9e7,
            make.quote("营收为 9000 万美元。", **birch),
            text="$90 million",
            unit="USD",
            conflicting=[rival],
        ),
        Cell(empty="not_found", reason="The report gives no profit."),
        cell(
            "王芳",
            make.quote("王芳任董事会秘书。", **birch),
            verdict="unconfirmed",
            reason="The quote names another post.",
        ),
        cell("2011-09-30", make.quote("公司成立于 2011 年 9 月 30 日。", **birch)),
        cell(
            False,
            text="no",
            verdict="contradicted",
            conflicting=[make.quote("公司已上市。", **birch)],
        ),
        Cell(empty="not_applicable"),
    ]
    names = [column.name for column in columns]
    failed = dict.fromkeys(names, Cell(empty="failed"))
    rows = [
        TableRow(
            number=1,
            name="Alder Marine",
            details={"Country": "Norway"},
            status="done",
            cells=dict(zip(names, first, strict=True)),
            queries=["Alder revenue"],
        ),
        TableRow(number=2, name="Cedar Power", status="failed", cells=failed, error="No file."),
        TableRow(
            number=3, name="白桦潮汐", status="done", cells=dict(zip(names, second, strict=True))
        ),
    ]
    return Table(row_heading="Company", columns=columns, rows=rows)


def read_sheet(workbook: bytes, number: int) -> dict[str, str | float | bool]:
    """Return a sheet's values by address, with the types that the file gives them."""
    with zipfile.ZipFile(io.BytesIO(workbook)) as files:
        shared = etree.fromstring(files.read("xl/sharedStrings.xml"))
        sheet = etree.fromstring(files.read(f"xl/worksheets/sheet{number}.xml"))
    strings = ["".join(each.itertext()) for each in shared]
    read = {"s": lambda v: strings[int(v)], "b": lambda v: v == "1", None: float}
    return {c.get("r"): read[c.get("t")](c[0].text) for c in sheet.iterfind(".//{*}c") if len(c)}
