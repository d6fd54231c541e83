"""Whole runs over files whose meaning lies in their structure."""

import re

import pytest

from footnoted.render.html import fragment
from tests.support.research import angle, body_of, plan_of, research, step_is

DEPOTS = "# Depots\n\n## Safety\n\n| Depot | Staff | Accidents |\n|---|---|---|\n" + "".join(
    f"| {'Redwick' if n == 150 else f'Site {n}'} depot | {n + 15} | {n % 137} |\n"
    for n in range(200)
)
LEASE = "# Lease\n\n## Rent\n\nThe monthly rent is {} euros.\n"
NOTE = "---\naccount_manager: {}\n---\nThey supply us.\n"


@pytest.fixture
def folder_of(tmp_path):
    def write(files):
        (folder := tmp_path / "files").mkdir()
        for name, content in files.items():
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return [str(folder)]

    return write


def answer(report):
    return next(part for part in body_of(report).split("\n\n") if "[1]" in part)


@pytest.mark.parametrize(
    ("files", "question", "said", "cited"),
    [
        (
            {"a.md": "The deposit is ~~not~~ refundable. ~~The deposit is kept. It is lost.~~"},
            "Is the deposit refundable?",
            "The deposit is refundable. [1]",
            "a.md",
        ),
        (
            {"a.md": DEPOTS},
            "How many accidents did the Redwick depot have?",
            "Staff: 165; Accidents: 13 [1]",
            "a.md",
        ),
        (
            {"a.md": "Income (in thousands)\n\n|Item|2024|2023|\n|-|-|-|\n|Grants|310||"},
            "What was the income from grants in 2023?",
            "Income (in thousands): Item: Grants; 2024: 310; 2023: — [1]",
            "a.md",
        ),
        (
            {"a.md": "|Item|2024|\n|-|-|\n|Other income, net|7|\n|Net income|310|\n|Net debt|9|"},
            "What was the net income in 2024?",
            "Net income; 2024: 310 [1]",
            "a.md",
        ),
        (
            {"Alder.md": LEASE.format(900), "Birch.md": LEASE.format(1200)},
            "What is the rent of Birch?",
            "Birch › Lease › Rent**: The monthly rent is 1200 euros. [1]",
            "Birch.md",
        ),
        (
            {"Alder.md": NOTE.format("Ben Sample"), "Birch.md": NOTE.format("Tova Example")},
            "Who manages the Birch account?",
            "Tova Example [1]",
            "Birch.md",
        ),
        (
            {"a.md": "1. The seller delivers each Monday.\n2. The buyer pays within 21 days.\n"},
            "What does clause 2 say?",
            "The buyer pays within 21 days. [1]",
            "a.md",
        ),
        (
            {"a.txt": "Die Kündigungsfristen für Lagerverträge betragen vier Monate."},
            "Wie lang ist die Kündigungsfrist beim Lagervertrag?",
            "betragen vier Monate. [1]",
            "a.txt",
        ),
        (
            {"a.md": "WHO is the health agency of the UN.", "b.md": "Nobody knows who left."},
            "What is WHO?",
            "the health agency of the UN. [1]",
            "a.md",
        ),
    ],
)
async def test_a_keyless_answer_keeps_the_documents_meaning(
    keyless_worker, folder_of, files, question, said, cited
):
    report = await research(question, docs=folder_of(files), enable_verification=True)

    assert answer(report).endswith(said)
    assert report.metadata.citations[0].url.endswith(cited)
    assert report.metadata.verification.unsupported_claims == []


async def test_a_citation_names_its_section_and_shows_its_tables_header(keyless_worker, folder_of):
    question = "How many accidents did the Redwick depot have?"
    report = await research(question, docs=folder_of({"a.md": DEPOTS}), enable_verification=True)

    assert report.metadata.verification.claim_details[0].quotes[0].section == ["Safety"]
    assert report.metadata.citations[0].passages[0].section == ["Safety"]
    page = fragment(report)
    assert "<th>Depot</th><th>Staff</th><th>Accidents</th>" in page
    assert "<td><mark>165</mark></td><td><mark>13</mark></td>" in page


async def test_struck_words_are_shown_as_struck(keyless_worker, folder_of):
    docs = folder_of({"a.md": "The deposit is ~~not <b>~~ refundable."})
    report = await research("Is the deposit refundable?", docs=docs, enable_verification=True)

    assert "<mark>The deposit is <s>not &lt;b&gt;</s> refundable.</mark>" in fragment(report)


async def test_a_model_sees_each_passages_file_section_status_and_header(worker, world, folder_of):
    world.reply(plan_of(angle("Redwick accidents"), query_type="simple"), when=step_is("plan"))
    text = f"---\nstatus: Superseded\n---\n{DEPOTS}"
    await research("Accidents at Redwick?", docs=folder_of({"north 2019.md": text}))

    prompt = next(r for r in world.requests if step_is("orient")(r)).prompt
    card, _, passages = prompt.partition('<source id="s1"')[2].partition(">")
    assert all(part in card for part in ('"north 2019.md"', '"Superseded"'))
    assert 'section="Safety"' in passages
    # The row stands in an unbroken run of rows under the table's header.
    above = passages.partition("| Redwick depot |")[0]
    _, header, rows = above.rpartition("| Depot | Staff | Accidents |\n|---|---|---|\n")
    sites = [int(number) for number in re.findall(r"\| Site (\d+) depot", rows)]
    assert header
    assert sites == list(range(150 - len(sites), 150))


async def test_what_was_not_read_is_named_at_the_head(keyless_worker, folder_of):
    files = {"old.md": "The blue van has a mileage of 40,000 km.", "fleet.numbers": b"\0"}
    report = await research("What is the blue van's mileage?", docs=folder_of(files))

    notice, said = (report.result.index(text) for text in ("fleet.numbers (this kind", "40,000"))
    assert notice < said
    assert sum("fleet.numbers" in warning for warning in report.metadata.warnings) == 1


async def test_a_report_says_when_nothing_could_be_read(keyless_worker, folder_of):
    report = await research(docs=folder_of({"lease.pdf": b"%PDF-1.4 cut off"}))

    assert report.metadata.outcome == "no_evidence"
    assert "lease.pdf (the PDF is damaged)" in report.result
    assert "Nothing could be read" in report.result


@pytest.mark.parametrize(
    ("question", "options", "named", "language"),
    [
        ("cena tidal power", {}, "Czech", "cs"),
        ("cena tidal power", {"language": "en"}, "cs", "en"),
        ("cena tidal power", {}, "zh", "en"),
        ("cena tidal power", {}, "nonsense", "en"),
    ],
)
async def test_the_planner_corrects_a_guessed_language(
    worker, world, question, options, named, language
):
    plan = plan_of(angle("tidal power cost"), query_type="simple")
    world.reply(plan | {"language": named}, when=step_is("plan"))
    report = await research(question, **options)

    assert report.metadata.language == language
    prompt = next(r for r in world.requests if step_is("write")(r)).prompt
    assert ("Czech" in prompt) == (language == "cs")
