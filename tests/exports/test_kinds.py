"""Each kind of sentence, and a long report, in the reading view and in Word."""

import re

import pytest

from footnoted.models.verdicts import SourceConflict
from footnoted.models.verification import Search
from tests.exports.test_formats import SCRIPT, texts, view_of, word_of
from tests.support.reports import (
    HOSTILE,
    claim,
    english,
    every_kind,
    long_sections,
    passage,
    report_of,
    step,
)

TIDE = passage("Tides rise. Wind falls.", "https://a.example", "A")


def card_of(report, words):
    """The text of the card that opens from the report's sentence with these words."""
    view = view_of(report)
    [name] = view.xpath("//*[@data-opens][contains(., $words)]/@data-opens", words=words)
    return " ".join(texts(view, f"//*[@data-card='{name}']")[0].split())


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        ("Larch keeps", ["Supported", "Snapshots are kept for 6 weeks."]),
        ("Your cluster", ["35 TB × 6 = 210 TB", "35 TB from the question", "6 from source [1]"]),
        ("That costs", ["another calculation, 35 TB × 6 = 210 TB", "a fee of 30 euros"]),
        ("I did not find", ["not found", "“restore price fee”", "Sources searched: 4"]),
        ("Use the cold", ["The writer’s judgement", "Premise [2] Larch prices"]),
        ("A snapshot is", ["Background", "not from the sources"]),
        ("Leave compaction", ["judgement · contradicted", "Warns against it", "Do not turn on"]),
        ("are kept for 6", ["Supported", "Replaced by a newer source [3]"]),
        ("17", ["Contradicted", "Warm — Euros per TB: 17"]),
        ("5 minutes", ["Supported", "Warm — Restore time: 5 minutes"]),
    ],
)
def test_a_card_shows_what_its_sentence_rests_on(words, shown):
    card = card_of(every_kind(), words)
    assert [part for part in shown if part not in card] == []
    assert "No passage was found" not in card


def test_only_what_failed_is_marked():
    view = view_of(every_kind())
    marked = texts(view, "//*[@data-kind][@data-opens][@class!='claim supported']/*[@role]")
    assert [text[:12] for text in marked] == ["Cold storage", "17contradict", "Leave compac"]


def test_a_citation_in_a_cell_of_its_own_opens_its_rows_quote():
    cell = claim("Falls", [(0, "Wind falls.")], says="Tides — Trend: Falls")
    parts = ["| Source | What | Trend |\n|---|---|---|\n| {0} | Tides rise | ", cell, " |"]
    parts[0] = parts[0].replace("{0}", f"[@{TIDE.id}]")
    view = view_of(report_of("Why?", "", [TIDE], [("", *parts)]))
    assert texts(view, "//*[@data-card='cite-0']//mark") == ["Wind falls."]
    assert not texts(view, "//*[@data-card='cite-0']/*[@class='verdict']")


def test_a_chinese_report_has_no_english_label():
    working = [step("2*3", 6, "", ("2", "question"), ("3", "constant"))]
    parts = [
        claim("共六个。", kind="calculation", working=working, verdict="supported"),
        claim("未找到。", kind="absence", search=Search(words="价格", sources=2)),
        claim("宜等待。", kind="judgement", search=Search(words="等", sources=2)),
        claim("即副本。", kind="background", verdict="supported"),
    ]
    sections = [("", *parts), ("甲", "潮汐。" * 900), ("乙", "风电。" * 900)]
    report = report_of("潮汐发电的成本是多少？", "潮汐", [], sections)
    word = word_of(report)
    for text in (
        view_of(report).text_content(),
        " ".join(part.text for part in (*word.paragraphs, *word.comments)),
    ):
        assert "目录" in text
        assert "2 × 3 = 6" in text
        assert set(re.findall("[a-z]+", text)) <= {"footnoted", "task"}


def test_markup_in_a_working_or_a_search_stays_text():
    working = [step(HOSTILE, 1, HOSTILE, (HOSTILE, "question"))]
    sentence = claim(
        "One.", kind="calculation", working=working, search=Search(words=HOSTILE, sources=1)
    )
    report = report_of("Why?", "", [], [("", sentence), (HOSTILE, "Tide. " * 2000), ("B", "C")])
    view = view_of(report)
    assert not view.xpath("//script | //img")
    assert SCRIPT in texts(view, "//*[@class='working']/p")[0]
    assert SCRIPT in texts(view, "//nav//a")[0]
    assert SCRIPT in word_of(report).paragraphs[-1].text


def test_a_conflict_that_release_1_stored_from_both_sides_is_shown_once():
    report = english()
    [one] = conflicts = report.metadata.verification.conflicts
    conflicts.append(
        SourceConflict(
            claim="The other side.",
            source1=one.source2,
            source1_text=one.source2_text,
            source2=one.source1,
            source2_text=one.source1_text,
        )
    )
    assert len(view_of(report).xpath("//*[@class='conflict']")) == 1
    assert "The other side." not in [paragraph.text for paragraph in word_of(report).paragraphs]


def test_a_replaced_source_is_shown_as_that():
    report = every_kind()
    stances = texts(view_of(report), "//*[@class='conflict']//*[@class='stance']")
    assert stances == ["In force", "Replaced by a newer source"]
    cells = word_of(report).tables[-1].rows[0].cells
    assert [cell.text.split("\n")[0] for cell in cells] == stances


def test_only_a_long_report_has_contents_and_they_lead_to_its_headings():
    assert not view_of(every_kind()).xpath("//nav")
    report = every_kind(*long_sections(), ("Sources", "Of cost."))
    view, word = view_of(report), word_of(report)
    entries = texts(view, "//nav//a")
    assert entries[:2] == ["Cold storage is 90% cheaper (unconfirmed)", "Setting it up"]
    assert entries[-3:] == ["Sources", "Where one source replaces another", "Sources"]
    assert view.xpath("//nav//@href") == [f"#{id}" for id in view.xpath("//h2/@id | //h3/@id")]
    listed = [p.hyperlinks[0] for p in word.paragraphs if p.style.name.startswith("toc")]
    assert [link.text for link in listed] == entries
    assert set(word.element.xpath("//@w:anchor")) <= set(word.element.xpath("//@w:name"))
    assert word.element.xpath("//@w:fldCharType") == ["begin", "separate", "end"]


def test_word_has_a_note_for_each_kind_and_a_comment_only_for_what_failed():
    word = word_of(every_kind())
    said = [paragraph.text for paragraph in word.paragraphs]
    assert said[3] == (
        "Use the cold tier.† Snapshots are kept for 6 weeks[1]. Your cluster needs 210 TB[1].N1 "
        "That costs 870 euros a month.N2 A snapshot is a copy of the data at one moment.‡ "
        "I did not find a price for restoring.N3"
    )
    assert (
        "N1\tCalculation, recomputed\n35 TB × 6 = 210 TB\n35 TB — from the question\n"
        "6 — from source [1] “Snapshots are kept for 6 weeks.”"
    ) in said
    assert [comment.text.split("\n")[0] for comment in word.comments] == [
        "unconfirmed",
        "contradicted by the sources",
        "the writer’s judgement · contradicted by the sources",
    ]
    assert '[backup]\ntier = "cold"  # **not:**warm' in said


def test_a_note_in_word_gives_a_row_once_and_without_its_bars():
    row = "| Cold | 4 | | 12 |"
    table = passage(f"| Tier | A | B | C |\n|-|-|-|-|\n{row}", "https://a.example", "A")
    working = [step("12 / 4", 3, "3", ("12", (0, row)), ("4", (0, row)))]
    part = claim(
        "It is 3.", (), (), "Code agrees.", kind="calculation", working=working, verdict="supported"
    )
    word = word_of(report_of("How many?", "", [table], [("", part)]))
    note = "N1\tCalculation, recomputed\n12 / 4 = 3\n12; 4 — from source [1] “Cold · 4 · 12”"
    assert note in [paragraph.text for paragraph in word.paragraphs]


def test_in_word_a_long_question_follows_the_answer():
    question = "Tell me how we should back up. " * 10 + "Be brief."
    word = word_of(every_kind().model_copy(update={"query": question}))
    said = [paragraph.text for paragraph in word.paragraphs]
    assert said[2].startswith("Use the cold tier.")
    assert said[said.index("The question") + 1] == question


def test_an_address_is_printed_in_its_own_script_and_linked_as_it_is():
    url = "https://a.example/%E6%B0%91%E6%B3%95%2F%20/%E2%80%AE/%FF"
    shown = "https://a.example/民法%2F%20/%E2%80%AE/%FF"
    report = report_of("Why?", "", [passage("Tides rise.", url, "A")], [("", "Tides rise. {0}")])
    view = view_of(report)
    assert texts(view, "//*[@class='address']") == [shown]
    assert view.xpath("//*[@class='sources']//a/@href") == [url]
    assert word_of(report).paragraphs[-1].text.endswith(shown)


def test_an_excerpt_leaves_out_the_heading_that_opens_its_passage():
    source = passage("## Tides\n\nIt is so. Tides rise.", "https://a.example", "A")
    report = report_of("Why?", "", [source], [("", claim("They rise. {0}", [(0, "Tides rise.")]))])
    shown = texts(view_of(report), "//*[@data-card='claim-0']//blockquote")
    assert shown == ["It is so. Tides rise."]
