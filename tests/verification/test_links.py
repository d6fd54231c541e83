import re
from urllib.parse import unquote

import pytest

from footnoted.verification.audit.job import claims_and_passages
from footnoted.verification.audit.links import LinkedText
from footnoted.verification.claims import find_claims
from tests.support.reports import every_kind

A, B = "https://a.example/x", "https://b.example/y_(z)"
TIDES, WIND = "Tides cost 178 euros.", "Wind costs 62 euros."


def cited(markdown):
    linked = LinkedText(markdown, "file:///reports/r.md")
    claims = find_claims(linked.text)
    return [(claim.text, [linked.urls[int(n)] for n in claim.cited]) for claim in claims]


@pytest.mark.parametrize(
    "report",
    [
        f'Tides cost [178 euros]({A}#top "Title"). [Wind]({B}) costs 62 euros.',
        f"Tides cost 178 euros ([Lee, 2023]({A})). {WIND} ([source]({B}))",
        f"{TIDES} [Reuters]({A})\n\nWind costs 62 euros [[2]]({B}).",
        f"Tides cost 178 euros ({A}). Wind costs 62 euros <{B}>.",
        f'Tides cost <a href="{A}">178 euros</a>. {WIND} ![chart](c.png) {B}',
        f"Tides cost [178 euros][Lee]. [Wind] costs 62 euros.\n\n[lee]: {A} 'T'\n[wind]: <{B}>",
        f"{TIDES}[^a] {WIND}[^2]\n\n[^a]: Lee, [Tides]({A}), 2023.\n[^2]: Wind.\n    {B}",
        f"{TIDES} [1] {WIND} [2]\n\n## References\n\n1. Lee. Tides. {A}.\n2. [Wind]({B})",
        f"{TIDES} [1] {WIND} [2]\n\n**Sources:**\n[1] Tides\n{A}\n\n[2] Wind: {B}",
        f"{TIDES}<sup>1</sup> {WIND} [2](#ref-2)\n\n1. Tides {A}\n2. Wind {B}",
        f"{TIDES}【1】 {WIND}\\[2\\]\n\n## 参考文献\n- [1] 潮汐 {A}，2023\n- [2] 风电（{B}）",
        f"# T\n\n> A notice about this report.\n\n{TIDES} [1] (**⚠ unconfirmed**) {WIND} [2]\n\n"
        "*Claims found supported by their sources: 1 of 2.*\n\n## Sources\n"
        f"[1] T ({A}) - a.example, 2023-01-01 - Used inline\n[2] W ({B}) - b.example - Used inline",
    ],
)
def test_every_way_of_citing_gives_the_same_claims(report):
    assert cited(report) == [(TIDES, [A]), (WIND, [B])]


def test_several_numbers_in_one_citation():
    sources = "".join(f"\n[{n}] https://a.example/{n}" for n in range(1, 6))
    [(_, urls)] = cited(f"Tides cost 178 euros [1-3, 5][4].\n{sources}")
    assert [url[-1] for url in urls] == list("12354")


def test_relative_links_start_from_the_report():
    report = "[Tides](../notes/a%20b.md) are up. [Wind](<风 电.md>) costs less. [See](#a) it all."
    assert [urls for _, urls in cited(report)] == [
        ["file:///notes/a%20b.md"],
        ["file:///reports/%E9%A3%8E%20%E7%94%B5.md"],
        [],
    ]


def test_code_cites_nothing_and_a_missing_entry_is_named():
    report = f"Read `a[1]` and `{B}` first [7].\n\n```\n{B}\n```\n\n## Sources\n- {A}\n"
    linked = LinkedText(report, "file:///r.md")
    assert (linked.urls, list(linked.unlinked)) == ([A], ["7"])


def test_a_numbered_list_in_the_body_stays_and_the_text_goes_on_after_the_sources():
    report = f"1. Tides cost [178 euros]({A}).\n\n## Sources\n[2] {B}\n\n## Appendix\n\n{WIND} [2]"
    assert cited(report) == [(TIDES, [A]), (WIND, [B])]


@pytest.mark.parametrize(
    ("text", "address"),
    [
        (f"See [it]({A}?a=1&noteId=2&copy=3).", f"{A}?a=1&noteId=2&copy=3"),
        (f"See {A}?a=1&noteId=2;b", f"{A}?a=1&noteId=2;b"),
        (f'See <a href="{A}?a=1&amp;b=2">it</a>.', f"{A}?a=1&b=2"),
        ("见https://a.example/wiki/PPP模式。", "https://a.example/wiki/PPP模式"),
        ("见（https://a.example/tag/5G网络）。", "https://a.example/tag/5G网络"),
        ("[1] 模式 https://a.example/PPP模式", "https://a.example/PPP模式"),
        ("据https://a.example/report显示，成本下降。", "https://a.example/report"),
        ("据 https://a.example/a.html显示，成本下降。", "https://a.example/a.html"),
        ("据 https://a.example显示，成本下降。", "https://a.example"),
    ],
)
def test_an_address_is_kept_as_it_is_written(text, address):
    linked = LinkedText(text, "file:///r.md")
    [url] = linked.urls
    assert unquote(url) == linked.written[url] == address


@pytest.mark.parametrize(
    ("text", "fence"),
    [
        (f"Text.\n\n```py\nx = 1\n\n{TIDES} {A}\n", "```py x = 1"),
        ("````\nx\n```", "```` x"),
        ("```", "```"),
        ("```py\nx = 1\n```\n\n", ""),
        ("~~~\nx\n~~~~\n\nText.", ""),
    ],
)
def test_a_fence_that_is_never_closed_is_named(text, fence):
    assert LinkedText(text, "file:///r.md").open_fence == fence


@pytest.mark.parametrize("heading", ["## Sources", "### 来源", "**Notes**"])
def test_prose_under_a_heading_like_sources_is_checked(heading):
    report = f"{TIDES} [1]\n\n{heading}\n\n{WIND} [2]\n\n## References\n\n[1] {A}\n[2] {B}"
    assert cited(report)[-1] == (WIND, [B])


def test_our_own_notes_are_not_claims_and_a_section_of_ours_may_be_headed_sources():
    linked = LinkedText(every_kind(("Sources", "Most cost is storage.")).result, "file:///r.md")
    assert "Most cost is storage." in linked.text
    assert not re.search("replaces|⚠|Checked:|Used inline", linked.text)
    assert list(linked.labels.values()) == ["1", "2", "3", "4"]


@pytest.mark.parametrize(
    ("sentence", "is_claim"),
    [
        ("Let me search again.", False),
        ("Now I'll look at the cost data.", False),
        ("让我再搜索一下。", False),
        ("Let me be clear that tides are free.", True),
        ("Let me check: tides are free.", True),
        ("I will read the 400 studies that agree.", True),
        (f"Let me check the ban on rotors. ([source]({A}))", True),
    ],
)
def test_an_assistants_remark_on_its_own_searching_is_no_claim(sentence, is_claim):
    claims, _ = claims_and_passages(LinkedText(sentence, "file:///r.md"), {})
    assert len(claims) == is_claim
