"""The quote check, behind a judge that agrees to everything and quotes the nearest sentence."""

import random
import re
from datetime import date
from importlib.resources import files

import pytest
import yaml

from footnoted.evidence.passages import split
from footnoted.models.evidence import Document, Source
from footnoted.models.verification import Judgement, Search
from footnoted.verification.judges.base import Case
from footnoted.verification.judges.quote_check import check_quotes
from footnoted.verification.judges.quotes import nearest, verbatim
from footnoted.verification.judges.rules import by_rules

ACCOUNTS = """## Results

The group's results were as follows ($ in millions, except per share amounts):

| | Year ended June 30, 2022 | Year ended June 30, 2023 |
|---|---|---|
| Net sales | $9,410 | $10,250 |
| Operating income | 2,117 | 2,018 |
| Net result | 340 | (212) |
| Dividends paid | (701) | (723) |
| Earnings per share | $1.41 | $1.25 |"""
QUARTERS = """| ($m) | Three months ended July 29, 2023 | Three months ended July 30, 2022 \
| Six months ended July 29, 2023 |
|---|---|---|---|
| Revenue | 412 | 455 | 807 |"""
FARM = "The wind farm has twelve turbines, which run 20 hours a day."
LISTS = "Refunds were $41 million, $57 million, and $66 million in 2019, 2020, and 2021."
LEASE = "第十二条 租期不得超过六个月。承租人每月支付租金的百分之三十，担保人每月支付百分之十。"
KEYWORDS = "Headers follow RFC 822. An implementation must reject a header with no name."


def page(text, **card):
    source = Source(url=f"file:///{card.get('title', '')}/{len(text)}", **card)
    return split(Document(source=source, text=text))


def agreed(claim, passages, against=(), *, given="", context="", **fields):
    judgement = Judgement(
        verdict="supported",
        confidence=0.9,
        judge="llm",
        supporting=[nearest(claim, passages)[0].quote],
        conflicting=[sentence.quote for sentence in nearest(claim, against)[:1]],
        **fields,
    )
    return check_quotes(Case(claim, [*passages, *against], given, context), judgement)


@pytest.mark.parametrize(
    ("evidence", "claim", "true", "wrong"),
    [
        (ACCOUNTS, "Operating income was {} in 2023.", "$2,018m", "$2,117m"),
        (ACCOUNTS, "Operating income was {} in FY2023.", "$2.02 billion", "$2.02 million"),
        (ACCOUNTS, "Operating income came to {} in 2023.", "2,018", "10,250"),
        (ACCOUNTS, "Operating income was $2,117m in {}.", "FY2022", "FY2019"),
        (ACCOUNTS, "Operating income — FY23: {}", "$2,018m", "$2,081m"),
        (ACCOUNTS, "Net sales — 2023 ($bn): {}", "10.25", "10,250"),
        (ACCOUNTS, "In 2023 sales rose {} to $10.25 billion.", "9%", "19%"),
        (ACCOUNTS, "In 2023 sales were up from {}.", "$9.41 billion", "$9.14 billion"),
        (ACCOUNTS, "The group paid {} in dividends in 2023.", "$723m", "$701m"),
        (ACCOUNTS, "The net result for 2023 was {}.", "a loss of 212", "212"),
        (ACCOUNTS, "Net result — 2023: {}", "(212)", "212"),
        (ACCOUNTS, "Earnings per share were {} in 2023.", "$1.25", "$1.41"),
        (ACCOUNTS, "2023年净销售额为{}。", "102.5亿美元", "94.1亿美元"),
        (QUARTERS, "Revenue in the second quarter of fiscal 2024 was {}.", "$412m", "$807m"),
        (QUARTERS, "Revenue in Q2 of fiscal 2023 was {}.", "$455m", "$807m"),
        (FARM, "The farm has {} turbines.", "12", "20"),
        (LISTS, "In 2020 refunds cost {}.", "$57 million", "$66 million"),
        (LEASE, "依第12条，租期最长{}。", "6个月", "3个月"),
        (LEASE, "担保人按月付{}。", "10%", "30%"),
        ("Die Miete beträgt 1.250,50 €.", "Die Miete ist {} €.", "1250,50", "1250,05"),
        ("The fee is ~~900~~ 950 euros.", "The fee comes to {} euros.", "950", "900"),
        ("The result was (212).", "The result was {}.", "-212", "212"),
        (
            "| Site | Turbines |\n|---|---|\n| Orrin | 12 |\n| Skarn | 20 |",
            "Orrin has {} turbines.",
            "12 turbines and Skarn 20",
            "20 turbines and Skarn 12",
        ),
    ],
)
def test_a_figure_must_belong_to_its_thing_period_and_scale(evidence, claim, true, wrong):
    judged = agreed(claim.format(true), page(evidence))
    assert judged.verdict == "supported", judged.reason
    assert agreed(claim.format(wrong), page(evidence)).verdict != "supported"


def test_each_cell_of_a_random_table_backs_only_its_own_claim():
    rng = random.Random(0)
    items, years = ["Wages", "Rent", "Freight", "Insurance"], [2021, 2022, 2023]
    for _ in range(10):
        numbers = iter(rng.sample(range(101, 999), 12))
        cells = {(item, year): next(numbers) for item in items for year in years}
        rows = [[item, *(cells[item, year] for year in years)] for item in items]
        lines = [["$ millions", *years], ["---"] * 4, *rows]
        table = page("\n".join(f"| {' | '.join(map(str, line))} |" for line in lines))
        for form in ("{} — {}: ${}m", "{0} came to ${2} million in {1}."):
            own, other = rng.sample(sorted(cells), 2)
            assert agreed(form.format(*own, cells[own]), table).verdict == "supported"
            assert agreed(form.format(*own, cells[other]), table).verdict != "supported"


@pytest.mark.parametrize(
    "name",
    [
        *("RFC 2119", "PEP 8", "Note 14", "Form 10-K", "Item 7", "v1.74", "SHA-256", "FY2023"),
        *("Rust 1.74", "the 2021 edition", "第六百八十条", "第680条", "法释〔2020〕17号"),
    ],
)
def test_identifiers_and_versions_are_names(name):
    claim = f"Under {name}, an implementation must reject a nameless header."
    assert agreed(claim, page(KEYWORDS)).verdict == "supported"


def test_a_copied_sentence_may_not_change_an_identifier():
    said = "The lab released GPT-{} to the public."
    judged = [agreed(said.format(number), page(said.format(4))) for number in (4, 3)]
    assert [judgement.verdict for judgement in judged] == ["supported", "contradicted"]


def test_a_vaguer_date_elsewhere_is_no_rival():
    text = "The couple married in Oslo in 2012. Their wedding was in December 2012."
    assert agreed("The couple married in Oslo in December 2012.", page(text)).verdict == "supported"


def test_only_a_model_can_vouch_for_the_writers_own_count():
    claim, text = "The farm has three kinds of turbine.", "The farm has several kinds of turbine."
    assert agreed(claim, page(text)).verdict == "supported"
    assert by_rules(Case(claim, page(text))).verdict == "unconfirmed"


def test_the_rules_look_for_an_identifier_on_the_card():
    claim = "Under RFC 2119 an implementation must reject a header with no name."
    assert by_rules(Case(claim, page(KEYWORDS, identifier="RFC 2119"))).verdict == "supported"
    assert (
        by_rules(Case(claim, page(KEYWORDS))).reason == "The source does not say this of RFC 2119."
    )


def test_a_card_or_a_heading_gives_the_date():
    claim, text = "In 2021 the farm had twelve turbines.", f"# Farm\n\n## In 2021\n\n{FARM}"
    assert agreed(claim, page(FARM)).verdict != "supported"
    assert agreed(claim, page(FARM, published=date(2021, 5, 4))).verdict == "supported"
    assert agreed(claim, page(text)).verdict == "supported"


@pytest.mark.parametrize(
    ("claim", "evidence", "stands"),
    [
        ("可以用这条语句回收表的空间。", "VACUUM FULL orders;", True),
        ("应当关闭同步提交，以提高写入速度。", "synchronous_commit = off", True),
        ("The farm won a national prize.", FARM, False),
    ],
)
def test_a_quote_must_bear_on_the_claim_unless_it_is_code(claim, evidence, stands):
    assert (agreed(claim, page(evidence)).verdict == "supported") is stands


def test_a_given_figure_needs_no_source_but_cannot_replace_one():
    limit, given = page("The storage limit of a cluster is 20 TB."), "Will our 35 TB cluster fit?"
    compared = "A cluster of 35 TB is too large for the storage limit of 20 TB."
    assert agreed(compared, limit).verdict != "supported"
    assert agreed(compared, limit, given=given).verdict == "supported"
    replaced = agreed("The storage limit is 35 TB.", limit, given=given)
    assert replaced.reason == "The source has 20 TB, not 35 TB."


def test_a_lead_in_names_the_period_of_a_cell():
    claim, table = "Operating income — Amount: $2,018m", page(ACCOUNTS)
    judged = [agreed(claim, table, context=f"Results for {year}:") for year in (2023, 2022)]
    assert [judgement.verdict for judgement in judged] == ["supported", "contradicted"]


def test_the_row_that_has_the_figure_is_quoted():
    judged = agreed("Profit from trading, before the net result, was $2,018m.", page(ACCOUNTS))
    assert any("2,018" in quote.text for quote in judged.supporting)


def test_an_overruled_judgement_keeps_its_kind():
    fields = {"kind": "absence", "search": Search(words="farm", sources=3), "supersedes": True}
    judged = agreed("The farm has 20 turbines.", page(FARM), **fields)
    assert judged.verdict == "contradicted"
    assert {name: getattr(judged, name) for name in fields} == fields


def test_pages_with_different_titles_can_disagree():
    claim = "The Skarn Bridge cost 420 million euros."
    ours = page(claim, title="Skarn Bridge opens")
    theirs = page("The audit is out. The Skarn Bridge cost 610 million euros.", title="The audit")
    for judged in (by_rules(Case(claim, ours + theirs)), agreed(claim, ours + theirs)):
        assert ["610" in quote.text for quote in judged.conflicting] == [True]
        assert not judged.supersedes


@pytest.mark.parametrize("where", ["title", "file_name", "heading"])
def test_reports_for_different_years_do_not_disagree(where):
    def report(year, amount):
        card = {"title": "Annual report", "published": date(year + 1, 3, 1)}
        text = f"## Year {year}\n\n" * (where == "heading") + f"Revenue was {amount} million euros."
        return page(text, **card | ({} if where == "heading" else {where: f"Report {year}"}))

    claim, new, old = "Revenue was 58 million euros.", report(2023, 58), report(2022, 51)
    for judged in (by_rules(Case(claim, new + old)), agreed(claim, new, old)):
        assert (judged.verdict, judged.conflicting) == ("supported", [])
    assert agreed("Revenue was 51 million euros in 2023.", old + new).verdict != "supported"


@pytest.mark.parametrize(
    ("new", "old", "supersedes"),
    [
        ({"title": "Fees"}, {"title": "Old fees", "status": "Superseded by Fees"}, True),
        ({"version": "1.10"}, {"version": "1.9"}, True),
        ({"version": "1.9"}, {"version": "1.10"}, False),
        ({"published": date(2020, 1, 1)}, {"published": date(2015, 1, 1)}, True),
        ({"published": date(2020, 1, 1)}, {"title": "Blog", "published": date(2015, 1, 1)}, False),
    ],
)
def test_a_source_that_replaces_another_says_so(new, old, supersedes):
    claim = "The filing fee is 90 euros."
    ours = page(claim, **{"title": "Fees"} | new)
    theirs = page("The filing fee is 70 euros.", **{"title": "Fees"} | old)
    for judged in (by_rules(Case(claim, ours + theirs)), agreed(claim, ours, theirs)):
        assert (len(judged.conflicting), judged.supersedes) == (1, supersedes)


@pytest.mark.parametrize(
    ("heading", "status", "holds"),
    [
        ("Fees", "Superseded by RFC 9", False),
        ("Fees", "Draft", False),
        ("Fees", "已废止", False),
        ("Rejected alternatives", None, False),
        ("Fees (withdrawn)", None, False),
        ("Rejected claims", None, True),
        ("Fees", "Final; supersedes the draft", True),
    ],
)
def test_a_lapsed_source_does_not_show_what_holds_today(heading, status, holds):
    claim = "The filing fee is 70 euros."
    passages = page(f"## {heading}\n\n{claim}", status=status)
    assert (by_rules(Case(claim, passages)).verdict == "supported") is holds
    assert bool(verbatim(claim, passages[0])) is holds
    assert by_rules(Case("The filing fee was 70 euros.", passages)).verdict == "supported"


def test_a_chinese_claim_gets_a_chinese_reason():
    assert agreed("租期最长3个月。", page(LEASE)).reason.startswith("来源中")
    assert (
        by_rules(Case("第十二条 租期不得超过六个月。", page(LEASE))).reason
        == "来源中有相同的表述。"
    )
    text = files("footnoted.text.reasons").joinpath("rules.yaml").read_text("utf-8")
    for wordings in yaml.safe_load(text).values():
        english, chinese = (set(re.findall(r"\{.*?\}", wordings[key])) for key in ("en", "zh"))
        assert english == chinese
