"""Rows that research finds, with a model and with none. All documents here are model-written."""

import re

import pytest

from footnoted import ResearchClient
from footnoted.errors import RunFailed, RunPaused
from footnoted.models.columns import MAX_ROWS, Column, TableSpec
from footnoted.models.evidence import Document, Source
from footnoted.tables.row_lists import best_list
from tests.support.research import job_for, step_is

LISTING = step_is("list_rows")


@pytest.fixture
async def client(worker):
    async with ResearchClient.connect() as connected:
        yield connected


@pytest.fixture
async def keyless_client(keyless_worker):
    async with ResearchClient.connect() as connected:
        yield connected


def listing(*subjects, **fields):
    """Script a reply in which each name cites the passage that has the words beside it."""

    def reply(request):
        shown = re.findall(r'<passage id="(p\d+)"[^>]*>(.*?)</passage>', request.prompt, re.S)
        rows = [
            {"name": name, "note": note, "passages": [id for id, text in shown if words in text]}
            for name, words, note in subjects
        ]
        return {"rows": rows, **fields}

    return reply


async def test_a_model_lists_rows_in_turns_and_only_what_a_passage_names_is_kept(client, world):
    first = listing(
        ("Orrin Sound", "Orrin Sound", "tidal array"),
        ("ORRIN  sound", "Orrin Sound", ""),
        ("Sihwa Lake", "Orrin Sound", ""),
        ("Halvard Marine", "Halvard Marine", ""),
        heading="Plant",
        wanted=3,
        queries=["offshore wind Brannock Bank"],
    )
    second = listing(("Brannock Bank", "Brannock Bank", "invented"), withdrawn=["Halvard Marine"])
    world.reply(first, when=LISTING)
    world.reply(second, when=LISTING)
    run = await client.table("Three arrays like Orrin", columns=["Capacity"])
    report = await run.result()

    table = report.metadata.table
    assert [(row.name, row.details) for row in table.rows] == [
        ("Orrin Sound", {"note": "tidal array"}),
        ("Brannock Bank", {}),
    ]
    assert table.row_heading == "Plant"
    assert "> The topic asks for 3 rows, and only 2 could be found." in report.result
    assert [call.step for call in report.metadata.calls].count("list_rows") == 2


async def test_a_list_too_long_for_one_reply_is_read_again_until_the_table_is_full(client, world):
    names = [(name, name, "") for name in ("Orrin Sound", "Halvard Marine", "Ines Kallberg")]
    world.reply(listing(*names[:1], more=True), when=LISTING)
    world.reply(listing(*names[1:]), when=LISTING)
    report = await (await client.table("Orrin Sound", columns=["Cost"], max_rows=2)).result()
    assert [row.name for row in report.metadata.table.rows] == ["Orrin Sound", "Halvard Marine"]
    assert "The list of rows was cut at 2" in report.result


async def test_a_failed_search_pauses_and_an_empty_one_says_what_to_do(client, world):
    world.faults(failing_query=".")
    run = await client.table("潮汐电站", columns=["装机容量"])
    with pytest.raises(RunPaused, match="500"):
        await run.result()

    world.faults(failing_query="", empty_search=True)
    await run.resume()
    report = await run.result()
    assert report.metadata.table.rows == []
    assert "请用 --row 或 --rows 指定。" in report.result


async def test_a_model_may_take_each_file_for_a_row(client, world, tmp_path):
    for name in ("a.md", "b.md"):
        (tmp_path / name).write_text("Seals were counted in the sound.")
    world.reply({"each_file": True, "heading": "Paper"}, when=LISTING)
    run = await client.table("These papers", columns=["Method"], docs=[tmp_path])
    report = await run.result()
    rows = report.metadata.table.rows
    assert [(row.name, row.source) for row in rows] == [
        (name, str(tmp_path / name)) for name in ("a.md", "b.md")
    ]
    assert not any("each file is a row" in text for text in report.metadata.warnings)


async def test_with_no_model_each_file_is_a_row_up_to_the_limit(keyless_client, tmp_path):
    (tmp_path / "a.md").write_text("# Seals\n\nSample size: 48")
    options = {"columns": ["Title", "Sample size"], "docs": [tmp_path]}
    report = await (await keyless_client.table("These papers", **options)).result()
    [row] = report.metadata.table.rows
    assert [cell.value for cell in row.cells.values()] == ["Seals", "48"]
    assert "each file is a row" in report.result

    for n in range(MAX_ROWS):
        (tmp_path / f"{n}.md").write_text("Seals")
    with pytest.raises(RunFailed, match="1,001 files"):
        await (await keyless_client.table("These papers", **options)).result()


STATIONS = """# List of tidal power stations

## Operational

| # | Station | MW |
|-|-|-|
| 1 | [Sihwa Lake](https://a.example) | 254 |
| 2 | **Rance**[1] | 240 |
| 3 | MeyGen | 6 |
| | Total | 500 |

## See also

- Wave power
- Wind power
- Marine energy"""
NAMES = ["Sihwa Lake", "Rance", "MeyGen"]
BULLETS = "- **Sihwa Lake** opened in 2011.\n- Rance (France)\n  - A barrage\n- MeyGen: 6 MW"


def found_in(text, topic, most=25):
    spec = TableSpec(columns=[Column(name="Capacity")], max_rows=most)
    source = Source(url="https://a.example", title=text.partition("\n")[0][2:])
    job = job_for(topic).model_copy(update={"table": spec})
    return best_list(job, [Document(source=source, text=text)])


@pytest.mark.parametrize(
    ("text", "topic", "names"),
    [
        (STATIONS, "The ten largest tidal power stations", NAMES),
        (STATIONS, "The largest nuclear power stations", []),
        (f"# Tides\n\nThese tidal power stations run:\n\n{BULLETS}", "Tidal power stations", NAMES),
        (f"# Tidal power stations\n\n## See also\n\n{BULLETS}", "Tidal power stations", []),
        ("# Rance tidal station\n\n- Size: 1\n- Cost: 2\n- Age: 3", "Tidal stations", []),
        (
            "# 能源\n\n主要的潮汐电站：\n\n- 江厦（浙江）\n- 朗斯\n- 始华湖",
            "十大潮汐电站",
            ["江厦", "朗斯", "始华湖"],
        ),
    ],
)
def test_with_no_model_the_rows_are_those_of_a_list_that_is_plainly_the_topics(text, topic, names):
    assert [row.name for row in found_in(text, topic).rows] == names


def test_a_list_that_is_cut_or_falls_short_says_so():
    found = found_in(STATIONS, "The ten largest tidal power stations", most=2)
    assert (len(found.rows), found.is_cut, found.wanted, found.heading) == (2, True, 10, "Station")
    assert not found_in(STATIONS, "Tidal power stations", most=3).is_cut
