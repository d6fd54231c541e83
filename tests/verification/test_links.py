import pytest

from footnoted.verification.audit.links import LinkedText
from footnoted.verification.claims import find_claims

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
