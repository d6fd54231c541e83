"""The result's Markdown and its `verification`, for every kind of sentence."""

import random
import re

import pytest
from lxml import html
from markdown_it import MarkdownIt

from footnoted.render.portable import Portable
from tests.support.reports import chinese, claim, english, every_kind, passage, report_of

TIDE = passage("Tides rise. It cost 420 million in all.", "https://a.example", "A")
RIVAL = passage("It cost 610 million in all. Tides fall.", "https://b.example", "B")


def on_github(markdown):
    return html.fromstring(f"<div>{MarkdownIt().enable('table').render(markdown)}</div>")


def short(*parts, **options):
    return report_of("Why?", "", [TIDE, RIVAL], [("", *parts)], **options)


def test_claims_are_counted_apart_from_the_writers_own_sentences():
    report = every_kind()
    checked = report.metadata.verification
    assert {detail.kind for detail in checked.claim_details} == {"fact", "calculation", "absence"}
    assert [detail.kind for detail in checked.commentary] == [
        "judgement",
        "background",
        "judgement",
    ]
    assert (checked.supported_claims, checked.total_claims) == (8, 10)
    assert checked.unsupported_claims == ["Cold storage is 90% cheaper", "Warm — Euros per TB: 17"]
    assert (
        "*Claims found supported by their sources: 8 of 10. Checked: facts (7); calculations, "
        "recomputed (2); absences, searched for (1). The writer’s own sentences: judgement (2); "
        "background (1).*"
    ) in report.result


def test_headings_cells_and_advice_are_marked_where_they_fail():
    report = every_kind()
    shown = [report.result[s.start : s.end] for s in report.metadata.verification.sentences]
    assert report.result.startswith(f"# {shown[0]}\n")
    assert shown[0] == "Larch keeps snapshots for six weeks"
    assert [text for text in shown if "⚠" in text] == [
        "Cold storage is 90% cheaper (**⚠ unconfirmed**)",
        "17 (**⚠ contradicted by the sources**)",
        "Leave compaction on at all times. (**⚠ contradicted by the sources**)",
    ]


def test_a_title_that_is_not_shown_is_not_counted():
    report = report_of("Why?", "", [TIDE], [(claim("Tides fall"), "Text.")])
    assert report.metadata.verification.total_claims == 0
    assert "Tides fall" not in report.result


@pytest.mark.parametrize("checked", [True, False])
def test_no_reader_sees_a_calculations_marker(checked):
    text = every_kind(("Twice 3 [@=1+2]", "Six [@=2*3] [@=6]."), checked=checked).result
    assert "needs 210 TB [1]. That costs 870 euros a month. " in text
    assert "## Twice 3\n\nSix.\n" in text


def test_a_source_that_only_gives_a_figure_is_listed():
    metadata = every_kind().metadata
    [cost] = metadata.verification.claim_details[3].working
    assert [operand.origin for operand in cost.operands] == ["report", "source", "source"]
    fees = metadata.citations[cost.operands[2].quote.citation - 1]
    assert (fees.title, fees.used_inline, len(fees.passages)) == ("Larch fees", False, 1)


def test_a_conflict_is_listed_once_whichever_side_a_claim_takes():
    report = short(
        claim("It cost 420 {0}.", [(0, "It cost 420 million")], [(1, "610 million")]),
        claim("It cost 610 {1}.", [(1, "It cost 610 million in all.")], [(0, "420 million")]),
        claim("Tides rise {0}.", [(0, "Tides rise.")], [(1, "Tides fall.")]),
    )
    conflicts = report.metadata.verification.conflicts
    assert [conflict.claim for conflict in conflicts] == ["It cost 420.", "Tides rise."]
    assert report.result.count("⟷") == 2


def test_a_replaced_source_and_a_warning_are_no_disagreement():
    report = every_kind()
    assert [conflict.superseded for conflict in report.metadata.verification.conflicts] == [True]
    assert "kept for 6 weeks.” [1] replaces “Snapshots are kept for 4 weeks.” [3]" in report.result
    assert "disagree" not in report.result
    advice = claim("Wait.", [(0, "Tides rise.")], [(1, "Tides fall.")], kind="judgement")
    assert not short(advice).metadata.verification.conflicts


def test_each_source_is_a_line_and_a_paragraph_with_its_status():
    text = every_kind().result
    assert (
        "\n## Sources\n[1] Larch backup guide (version 3.2; status: Current) "
        "(https://docs.example/3/backups) - docs.example, 2025-09-01 - Used inline\n"
    ) in text
    listed = on_github(text).xpath("//h2[.='Sources']/following-sibling::p")
    assert [line.text[:3] for line in listed] == ["[1]", "[2]", "[3]", "[4]"]


def test_only_the_list_of_sources_is_found_by_its_heading():
    text = every_kind(("Sources", "Of cost."), ("Sources of `risk_level` <b>", "Few.")).result
    assert len(re.findall("^## Sources", text, re.MULTILINE)) == 1
    headings = [heading.text_content() for heading in on_github(text).xpath("//h2")]
    assert headings[1:3] == ["Sources", "Sources of risk_level <b>"]


@pytest.mark.parametrize(
    ("draft", "shown", "bold"),
    [
        ("**结论：**2023年", "结论：2023年", ["结论"]),
        ("占**50%**的是**“潮汐”**电站", "占50% 的是 “潮汐” 电站", ["50%", "“潮汐”"]),
        ("用**`a`**吧", "用 a 吧", ["a"]),
        ("`**a:**b` stays", "**a:**b stays", []),
        (r"Two rose {0}\: a and b", "Two rose [1]: a and b", []),
        (r"Up {0}\(a.example)", "Up [1] (a.example)", []),
        (r"{0}\: a.example", "[1]: a.example", []),
    ],
)
def test_github_shows_what_was_meant(draft, shown, bold):
    report = short(claim(draft, [(0, "Tides")]), "\n\n", claim("Next {0}.", [(0, "Tides")]))
    first = on_github(report.result).xpath("//p")[0]
    assert first.text_content() == shown
    assert [found.text_content() for found in first.xpath("strong")] == bold
    assert "\\" not in report.result or draft.startswith("{0}")
    last = report.metadata.verification.claim_details[1]
    assert report.result[last.start : last.end] == "Next [1]."


def test_bold_text_always_renders_and_offsets_follow_their_characters():
    rng, pieces = random.Random(2), ["潮", "a", "：", "“", "”", "%", "。", "7", "[1]"]
    for _ in range(300):
        words = ["".join(rng.choices(pieces, k=rng.randint(1, 3))) for _ in range(5)]
        text = "{}**{}**{}**{}**{}Z".format(*words)
        portable = Portable(text)
        assert "*" not in on_github(portable.text).text_content(), text
        assert portable.text[portable.moved(len(text) - 1)] == "Z"


def test_a_report_of_facts_alone_keeps_its_short_count():
    assert "*Claims found supported by their sources: 6 of 9. Only an" in english().result
    assert "*经核查，6 条论断中有 4 条得到来源支持。*" in chinese().result
