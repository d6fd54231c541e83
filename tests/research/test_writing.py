"""From notes to a report in whole runs: the outline, the writers, the edit and a later round."""

import re

import pytest

from tests.research.library import price_list
from tests.research.script import id_of, label_of, note, passages, scores
from tests.support.research import angle, body_of

FACTS = {
    "Fees": "Mooring fees at Vestrand are 14 euros a metre.",
    "Power": "Shore power costs 2 euros a night on top of the mooring fees.",
    "Water": "Fresh water is included in the mooring fees.",
}
LATE = "From May the council adds a levy of 6 euros a week."


def cite(prompt, fact):
    """The fact as a writer cites it, by its passage or by the text or note that cites that."""
    if listed := re.search(rf"{re.escape(fact[:-1])}\.? (\[p\d+\])", prompt):
        return f"{fact[:-1]} {listed[1]}."
    return f"{fact[:-1]} [{label_of(prompt, fact)}]."


def sections_of(report):
    """The text under each heading, and under the title. Its closing note is left out."""
    parts = re.split(r"(?m)^##? (.+)\n", body_of(report).rpartition("\n*")[0])[1:]
    return {heading: text.strip() for heading, text in zip(parts[::2], parts[1::2], strict=True)}


def outline(prompt, headings=("Water", "Fees", "Power")):
    return {
        "thesis": "Staying is cheap for a short boat.",
        "title": "Staying at Vestrand",
        "sections": [{"heading": h, "notes": [id_of(prompt, FACTS[h])]} for h in headings],
        "closing": {"heading": "What to do"},
    }


def body(prompt):
    return "\n\n".join(f"## {h}\n\n{cite(prompt, FACTS[h])}" for h in ("Water", "Fees", "Power"))


def ends(prompt):
    return f"{cite(prompt, FACTS['Fees'])}\n\n## What to do\n\nBook early."


@pytest.fixture
def noted(script):
    """A researcher has noted the three facts, each from a file of its own."""
    script.files(**{name: f"# {name} leaflet\n\n{fact}" for name, fact in FACTS.items()})
    script.files(levy=f"# Council order\n\n{LATE}")
    script.turns("fees", lambda p: {"notes": [note(p, fact) for fact in FACTS.values()]})
    return script


async def test_the_report_follows_the_outline_and_its_ends_are_written_from_the_body(noted):
    noted.reply("outline", outline)
    noted.reply("write", lambda p: f"{body(p)} That is a bargain.", ends)
    report = await noted.run()

    assert sections_of(report) == {
        "Staying at Vestrand": "Mooring fees at Vestrand are 14 euros a metre [1].",
        "Water": "Fresh water is included in the mooring fees [2].",
        "Fees": "Mooring fees at Vestrand are 14 euros a metre [1].",
        "Power": "Shore power costs 2 euros a night on top of the mooring fees [3]. "
        "That is a bargain.",
        "What to do": "Book early.",
    }
    of_body, of_ends = noted.prompts("write")
    assert "Staying is cheap for a short boat." in of_body
    assert "That is a bargain." in of_ends


async def test_a_reply_with_no_headings_is_divided_by_what_it_cites(noted):
    noted.reply("outline", outline)
    noted.reply("write", lambda p: "\n\n".join(cite(p, fact) for fact in FACTS.values()), ends)
    sections = sections_of(await noted.run())

    assert all(sections[heading].startswith(fact[:-1]) for heading, fact in FACTS.items())


async def test_a_note_that_the_outline_forgets_still_reaches_a_writer(noted):
    noted.reply("outline", lambda p: outline(p, ["Water", "Fees"]))
    await noted.run()

    prompt = noted.prompts("write")[0]
    chosen, spare = prompt.split("set aside as side points")
    assert label_of(prompt, FACTS["Power"])
    assert f"- {FACTS['Power']}" in spare
    assert f"- {FACTS['Fees']}" in chosen


@pytest.mark.parametrize(("cited", "listed"), [(6, 6), (5, 7)])
async def test_a_source_that_the_editor_left_out_is_listed_only_if_few_are_cited(
    script, cited, listed
):
    piers = ["Alder", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Larch"]
    facts = {pier: f"Mooring fees at {pier} pier are {n} euros." for n, pier in enumerate(piers, 2)}
    script.files(**{pier: f"# {pier} pier\n\n{fact}" for pier, fact in facts.items()})
    script.turns("fees", lambda p: {"notes": [note(p, fact) for fact in facts.values()]})
    script.reply("outline", {"sections": [{"heading": "Fees", "notes": ["n1"]}]})
    script.reply("write", lambda p: " ".join(cite(p, facts[pier]) for pier in piers[:cited]))
    script.reply("write", "It is cheap.")
    metadata = (await script.run()).metadata

    assert len(metadata.citations) == listed
    assert len(metadata.consulted) == len(piers) - listed


async def test_an_edit_reaches_the_report_with_the_citation_of_what_it_rewords(noted):
    def edit(prompt):
        sentence = re.search(r"\{(e\d+)\}Shore power", prompt)[1]
        return {"edits": [{"id": sentence, "text": "Power is 2 euros a night."}]}

    noted.reply("outline", outline)
    noted.reply("write", body, ends)
    noted.reply("edit", edit)
    report = await noted.run()

    assert re.fullmatch(r"Power is 2 euros a night\W+3\]\.?", sections_of(report)["Power"])
    assert report.metadata.citations[2].title == "Power leaflet"


@pytest.mark.parametrize("heading", ["Fees", "What to do", "The levy"])
async def test_later_evidence_reaches_the_closing_section(noted, heading):
    gap = {"missing": "Any surcharge?", "heading": heading, "queries": ["council levy"]}
    noted.reply("outline", outline)
    noted.reply("review", scores(50) | {"gaps": [gap]})
    noted.reply("orient", lambda p: {"notes": [note(p, LATE)]}, about="Any surcharge?")
    noted.reply("write", body, ends, lambda p: cite(p, LATE))
    noted.reply("write", lambda p: f"{ends(p)} {cite(p, LATE)}")
    report = await noted.run()

    sections = sections_of(report)
    assert len(report.metadata.iterations) == 2
    assert LATE[:-1] in sections.pop("What to do")
    assert sum(LATE[:-1] in text for text in sections.values()) == 1
    assert all(fact[:-1] in sections[name] for name, fact in FACTS.items())


async def test_a_report_about_reasoning_models_keeps_its_closing_tag(script):
    fact = "The mooring fees bot ends its reasoning with </think> and then answers."
    script.files(bot=f"# The bot\n\n{fact.replace('</think>', '`</think>`')}")
    script.turns("fees", lambda p: {"notes": [note(p, "ends its reasoning", fact)]})
    script.reply("write", f"<think>Hm.</think>It reasons first [p1]. {fact[:-1]} [p1].")
    report = await script.run(strategy="quick")

    assert r"It reasons first [1]. The mooring fees bot ends its reasoning with \</think> and" in (
        report.result
    )
    assert "Hm." not in report.result


@pytest.mark.parametrize("context", [None, 4096])
async def test_every_one_of_240_notes_reaches_a_writer(script):
    piers = ["north", "south", "east", "west"]
    script.files(**{pier: price_list(pier, 12) for pier in piers})
    script.plan(*(angle(pier, f"pier {pier}") for pier in piers))
    made = []

    def sixty_notes(prompt):
        labels, first = list(passages(prompt)), len(made)
        made.extend(f"Point {first + n}z." for n in range(60))
        notes = zip(made[first:], labels * 60, strict=False)
        return {"notes": [{"text": text, "passages": [label]} for text, label in notes]}

    for pier in piers:
        script.turns(pier, sixty_notes)
    report = await script.run()

    written_from = "".join(script.prompts("write"))
    assert len(made) == 240
    assert [text for text in made if text not in written_from] == []
    assert report.metadata.outcome == "complete"
    assert not script.world.stats()["errors"]


@pytest.mark.parametrize("strategy", ["quick", "standard"])
@pytest.mark.parametrize("context", [None, 4096])
@pytest.mark.parametrize("columns", [2, 6])
async def test_a_table_of_64_rows_is_shown_with_its_header(script, strategy, columns):
    """The narrow table is a single passage, and the wide one is cut into several."""
    header = "| Berth | Mooring fees |" + " Spare |" * (columns - 2) + "\n" + "|---" * columns + "|"
    rows = [
        f"| Berth {n} | {1000 + 7 * n}.50, 1{n}.25, 2{n}.75, 3{n}.10, 4{n}.95 |"
        + f" 9{n}.20 |" * (columns - 2)
        for n in range(1, 65)
    ]
    script.files(tariff="\n".join(["# Tariff\n", header, *rows]))
    script.plan(angle("fees", "mooring fees berth 57"))
    script.turns("fees", lambda p: {"notes": [note(p, rows[56], "Berth 57 costs 1399.50.")]})
    script.reply("write", lambda p: f"Berth 57 costs 1399.50 [{label_of(p, rows[56])}].")
    report = await script.run("What are the mooring fees of berth 57?", strategy=strategy)

    for prompt in (script.read_by("fees")[0], script.prompts("write")[0]):
        assert prompt.index(header) < prompt.index(rows[56])
    assert all(passages(prompt) for prompt in script.prompts("orient"))
    assert "Berth 57 costs 1399.50 [1]." in report.result
    assert report.metadata.outcome == "complete"
    assert not script.world.stats()["errors"]


async def test_a_chinese_writer_is_told_its_length_in_characters(script):
    script.files(**{f"{n}": f"# 泊位{n}\n\n第{n}号泊位的停泊费是每米{n}元。" for n in range(6)})
    script.plan(angle("fees", "停泊费"))
    script.turns("fees", lambda p: {"notes": [note(p, f"每米{n}元") for n in range(6)]})
    await script.run("各泊位的停泊费是多少？", strategy="quick")

    (prompt,) = script.prompts("write")
    assert re.search(r"\b300\b.*\b480\b", prompt)
