"""What a row searches for, and which passages it is shown. The report is model-written."""

from footnoted.jobs.presets import resolve
from footnoted.llm.token_counts import estimate_tokens
from footnoted.models.columns import Column, Row, TableSpec
from footnoted.models.evidence import Document, Source
from footnoted.models.request import ResearchRequest
from footnoted.models.row_steps import OpenCell, RowDraft
from footnoted.settings import Settings
from footnoted.tables.reading import choose_passages, queries_for, usable

TALK = "\n\n".join(
    f"## Outlook {n}\n\n" + "Stock matters, and we watch stock and turnover closely. " * 18
    for n in range(150)
)
REPORT = f"""# Alder Works

Takings rose to 48,213 from 41,377, while the cost of goods reached 30,952.

{TALK}

## Accounts

| | 2023 | 2022 |
| --- | --- | --- |
| Takings | 48,213 | 41,377 |
| Cost of goods | 30,952 | 27,481 |

## Notes

All amounts below are in thousands of euros.

## Holdings

| | 2023 |
| --- | --- |
| Land | 912 |
| Stock | 5,141 |
"""


def document(name, text, **more):
    return Document(source=Source(url=f"file:///{name}.md", title=name, **more), text=text)


def job_with(columns):
    job = resolve(ResearchRequest(query="Makers of tools"), Settings(), id="t", key="t")
    return job.model_copy(update={"table": TableSpec(columns=columns)})


def read(columns, context):
    draft = RowDraft(turn=1, open={column.name: OpenCell() for column in columns})
    row = Row(name="Alder", source="/alder.md")
    return choose_passages(job_with(columns), row, draft, [document("Alder", REPORT)], context)


def test_each_column_gets_its_table_and_unit_from_a_long_document():
    columns = [Column(name="Revenue"), Column(name="Turnover", description="sales / average stock")]
    text = "\n".join(passage.text for passage in read(columns, 120_000)[1])
    for wanted in ("| Takings | 48,213", "| Stock | 5,141", "in thousands of euros", "- Title: "):
        assert wanted in text
    assert len(text) < len(REPORT) / 2


def test_many_columns_share_out_calls_that_fit_the_context():
    columns = [Column(name=f"Stock {n}") for n in range(30)]
    for context, calls in ((120_000, 3), (4096, 15)):
        draft, shown = read(columns, context)
        sizes = {passage.id: estimate_tokens(passage.text) for passage in shown}
        assert [name for each in draft.readings for name in each.columns] == list(draft.open)
        assert (len(draft.open), len(draft.readings)) == (30, calls)
        assert all(sum(map(sizes.get, r.passage_ids)) < context * 0.6 for r in draft.readings)


def test_searches_are_few_and_name_the_row():
    job = job_with([Column(name=f"Measure number {n}") for n in range(30)])
    row = Row(name="Alder Works", details={"Country": "Estonia"})
    queries = queries_for(job, row, RowDraft())
    assert len(queries) == 3
    assert all(query.startswith("Alder Works Estonia ") and len(query) < 130 for query in queries)
    assert queries_for(job, Row(name="Alder", source="/alder.md"), RowDraft()) == []


def test_documents_about_others_and_retracted_papers_are_left_out():
    own, peer = document("a", "Alder sold 5."), document("b", "Birch Inc. sold 9.")
    retracted = document("c", "Alder sold 7.", retracted=True)
    assert usable(Row(name="Alder, Inc."), [], [peer, own, retracted]) == [own]
    assert usable(Row(name="Alder, Inc."), [peer], [own]) == [peer, own]
    assert usable(Row(name="桤木"), [], [peer, own]) == [peer, own]
