"""Rows filled in by a real worker, with a scripted model. The documents are model-written."""

import html
import re

import pytest

from footnoted import ResearchClient

ALDER = """# Alder Works

Alder Works makes hand tools. Its finances are led by Mira Voss.

## Results

(in thousands of US dollars)

| | 2023 | 2022 |
| --- | --- | --- |
| Revenue | $48,213 | $41,377 |
| Operating result | (2,410) | 1,205 |
| Research | 3,118 | 2,764 |
"""
FILLER = "".join(f"\n## Yard {n}\n\n{'Each site keeps timber dry. ' * 40}\n" for n in range(90))
REVENUE, RESULT = "| Revenue | $48,213 | $41,377 |", "| Operating result | (2,410) | 1,205 |"
RESEARCH = "| Research | 3,118 | 2,764 |"


@pytest.fixture
async def client(worker):
    async with ResearchClient.connect() as connected:
        yield connected


def found(value, *quotes, **more):
    return {"status": "found", "value": value, "quotes": quotes, **more}


def fills(request):
    return "<column id=" in request.prompt


def asked(request):
    named = re.findall(r'<column id="(c\d+)"[^>]* name="([^"]*)"', request.prompt)
    return {html.unescape(name): id for id, name in named}


def answer_with(world, answers, when=fills, **more):
    """Script the model. A column's answers are given one for each time that it is asked."""

    def reply(request):
        return {id: answers[name].pop(0) for name, id in asked(request).items()} | more

    world.reply(reply, when=when, times=None)


def judge_with(world, rule):
    """Script the judge. `rule` gives a claim's quote, its verdict and any details."""

    def reply(request):
        claims = re.findall(r'<claim id="(c\d+)"[^>]*>([^<]*)<', request.prompt)
        ruled = [(id, *rule(claim)) for id, claim in claims]
        return {
            "verdicts": [{"id": id, "quotes": [q], "verdict": v} for id, q, v, _ in ruled],
            "details": [{"id": id, **details} for id, _, _, details in ruled],
        }

    world.reply(reply, when="<claim id=", times=None)


def file_row(folder, name, text):
    (path := folder / f"{name}.md").write_text(text, encoding="utf-8")
    return {"name": name, "source": str(path)}


async def test_a_row_is_filled_checked_and_mended_from_its_own_document(client, world, tmp_path):
    far = "\n## People\n\nThe workforce numbered 312 at the close of the year.\n"
    answers = {
        "Revenue (USD millions)": [found(48.2, REVENUE, unit="USD millions")],
        "Margin": [found("-5.00", RESULT, REVENUE, unit="%", expression="-2410 / 48213 * 100")],
        "Head of finance": [found("Mira Voss", "Its finances are led by Mira Voss.")],
        "Research": [found(n, RESEARCH, unit="USD") for n in ("2764000", "3118000")],
        "Staff": [
            {"status": "not_found", "find": ["workforce"]},
            found("312", "The workforce numbered 312"),
        ],
        "Debt": [found("900000", "| Debt | 900 |"), found("900000", REVENUE, unit="USD")],
        "Ships": [{"status": "not_applicable", "note": "It makes tools."}],
    }
    columns = [{"name": n, "type": "text" if "Head" in n else "number"} for n in answers]
    answer_with(world, answers)

    def rule(claim):
        if "2,764,000" in claim:
            return RESEARCH, "contradicted", {"problem": "That is the figure for 2022."}
        quotes = {"Head": "led by Mira Voss", "Research": RESEARCH, "Staff": "numbered 312"}
        return next((q for word, q in quotes.items() if word in claim), REVENUE), "supported", {}

    judge_with(world, rule)
    rows = [file_row(tmp_path, "Alder", ALDER + FILLER + far)]
    run = await client.table("Makers", rows=rows, columns=columns, instructions="Group accounts.")
    report = await run.result()

    [row] = report.metadata.table.rows
    assert {n: (c.value, c.unit, c.verdict or c.empty) for n, c in row.cells.items()} == {
        "Revenue (USD millions)": (48.2, "million USD", "supported"),
        "Margin": (-5, "%", "supported"),
        "Head of finance": ("Mira Voss", "", "supported"),
        "Research": (3118000, "USD", "supported"),
        "Staff": (312, "", "supported"),
        "Debt": (None, "", "unquoted"),
        "Ships": (None, "", "not_applicable"),
    }
    assert row.cells["Ships"].reason == "It makes tools."
    margin = row.cells["Margin"]
    assert margin.kind == "calculation"
    assert [o.quote.text for o in margin.working[0].operands if o.quote] == [RESULT, REVENUE]
    assert [quote.text for quote in row.cells["Research"].quotes] == [RESEARCH]

    assert [call.step for call in report.metadata.calls] == ["fill", "judge"] * 2
    first, second = filter(fills, world.requests)
    assert "Group accounts." in first.prompt
    assert "numbered 312" not in first.prompt
    assert list(asked(second)) == ["Research", "Staff", "Debt"]
    assert "That is the figure for 2022." in second.prompt
    assert (row.queries, [c for c in world.stats()["log"] if c["kind"] == "search"]) == ([], [])


async def test_an_answer_in_another_unit_than_the_columns_is_asked_again(client, world, tmp_path):
    quote = "Alder has a capacity of 1.2 GW."
    answers = [found("1.2", quote, unit="GW"), found("1200", quote, unit="MW")]
    answer_with(world, {"Capacity": answers})
    judge_with(world, lambda claim: (quote, "supported", {}))
    rows, columns = [file_row(tmp_path, "Alder", quote)], ["Capacity:number:in megawatts"]
    run = await client.table("Makers", rows=rows, columns=columns)

    cell = (await run.result()).metadata.table.rows[0].cells["Capacity"]
    assert (cell.value, cell.unit, cell.verdict) == (1200, "MW", "supported")


async def test_a_rows_page_is_asked_for_again_after_a_servers_error(client, world):
    world.faults(rate_500=0.5, kinds="page", seed=1)  # This seed refuses only the first request.
    rows = [f"{world.url}/page/tidal-overview"]
    run = await client.table("Arrays", rows=rows, columns=["Operator"])

    [row] = (await run.result()).metadata.table.rows
    assert (row.status, world.stats()["errors"]) == ("done", {"500": 1})


async def test_a_wrong_cell_is_not_supported_though_the_judge_agrees(client, world, tmp_path):
    answers = {
        "Revenue in 2023": [found("41377000", REVENUE, unit="USD")] * 2,
        "Operating result": [found("2410000", RESULT, unit="USD")] * 2,
    }
    columns = [{"name": name, "type": "number"} for name in answers]
    answer_with(world, answers)
    judge_with(world, lambda claim: (REVENUE if "Rev" in claim else RESULT, "supported", {}))
    run = await client.table("Makers", rows=[file_row(tmp_path, "Alder", ALDER)], columns=columns)

    for cell in (await run.result()).metadata.table.rows[0].cells.values():
        assert cell.value
        assert cell.verdict in ("contradicted", "unconfirmed")
    assert any("____" in request.prompt for request in world.requests)


async def test_searched_rows_keep_to_their_subject_and_show_a_conflict(client, world, tmp_path):
    (folder := tmp_path / "docs").mkdir()
    ours, theirs = "Alder Works has 312 employees.", "Alder Works has 290 employees."
    peer = "Birch Tools has 877 employees."
    for name, text in {"alder": ours, "news": theirs, "birch": peer}.items():
        file_row(folder, name, f"# About {name}\n\n{text}\n")
    answer_with(world, {"employees": [found("312", ours, conflicts=[theirs])]}, when="<row>Alder")
    answer_with(world, {"employees": [found("877", peer)] * 2}, when="<row>Cedar")
    columns = [{"name": "employees", "type": "integer"}]
    run = await client.table("Makers", rows=["Alder", "Cedar"], columns=columns, docs=[str(folder)])

    alder, cedar = (row.cells["employees"] for row in (await run.result()).metadata.table.rows)
    assert (alder.value, alder.verdict) == (312, "supported")
    assert [[q.text for q in side] for side in (alder.quotes, alder.conflicting)] == [
        [ours],
        [theirs],
    ]
    assert not any("877" in r.prompt for r in world.requests if "<row>Alder" in r.prompt)
    assert cedar.verdict == "unconfirmed"
    assert "never names Cedar" in cedar.reason


async def test_a_failure_ends_only_its_row_and_keeps_checked_cells(client, world, tmp_path):
    answers = {
        "产品": [found("hand tools", "Alder Works makes hand tools.")],
        "人数": [found("9", "编造的引文")],
    }
    world.reply({"nothing": 1}, when="last_try=", times=None)
    answer_with(world, answers, when="<row>Alder")
    world.faults(failing_query="Brannock")
    (tmp_path / "broken.pdf").write_bytes(b"%PDF-1.4 and no more")
    broken = {"name": "Broken", "source": str(tmp_path / "broken.pdf")}
    rows = [file_row(tmp_path, "Alder", ALDER), broken, "Brannock Bank", "Orrin Sound"]
    run = await client.table(
        "潮汐发电 tidal power", rows=rows, columns=list(answers), language="zh"
    )

    alder, broken, unsearched, fine = (await run.result()).metadata.table.rows
    assert [row.status for row in (alder, broken, unsearched, fine)] == [*["failed"] * 3, "done"]
    assert [c.verdict or c.empty for c in alder.cells.values()] == ["supported", "failed"]
    assert "could not be used" in alder.error
    for row, words in ((broken, "无法读取该行的文档"), (unsearched, "相关的搜索失败了")):
        assert words in row.error
        assert {cell.empty for cell in row.cells.values()} == {"failed"}
    assert all(cell.quotes and cell.verdict for cell in fine.cells.values())


async def test_a_small_context_fills_every_type_in_several_calls(worker_with, world):
    worker_with(world.env | {"FOOTNOTED_LLM_CONTEXT_TOKENS": "4096"})
    world.faults(context=4096)
    types = ["text", "number", "integer", "boolean", "date", "list"]
    columns = [{"name": f"turbines {type}", "type": type} for type in types]
    async with ResearchClient.connect() as client:
        run = await client.table("Tidal power", rows=["Orrin Sound"], columns=columns)
        report = await run.result()

        cells = report.metadata.table.rows[0].cells.values()
        assert [type(cell.value) for cell in cells] == [str, int, int, bool, str, list]
        assert all(cell.verdict and cell.quotes for cell in cells)
        for quote in (quote for cell in cells for quote in cell.quotes):
            assert quote.text in (await run.passage(quote.passage_id))[0].text
    assert [call.step for call in report.metadata.calls][:4] == [*["fill"] * 3, "judge"]


async def test_a_cell_gets_a_local_verdict_if_the_models_is_unusable(client, world, tmp_path):
    answer_with(world, {"Revenue": [found("48213000", REVENUE, unit="USD")]})
    world.reply({"verdicts": []}, when="<claim id=", times=None)
    rows, columns = [file_row(tmp_path, "Alder", ALDER)], [{"name": "Revenue", "type": "number"}]
    report = await (await client.table("Makers", rows=rows, columns=columns)).result()

    cell = report.metadata.table.rows[0].cells["Revenue"]
    assert (cell.value, cell.verdict, cell.judge) == (48213000, "supported", "rules")
    assert "Some claims were checked by a weaker judge." in report.metadata.warnings
