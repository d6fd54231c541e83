from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from footnoted.documents.content import Unreadable
from footnoted.documents.parse import parse
from tests.support.pdfs import make_pdf as pdf

CHINESE = "# 青屿潮汐电站\n\n电站的总装机容量是二十四兆瓦，每年可以为两万户居民供电。"
WESTERN = "# Prices\n\nThe café’s price rose to £5 — “a lot”,\nsaid **Zoë**.  Twice."


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [(CHINESE, name) for name in ("utf-8", "utf-8-sig", "utf-16", "gbk")] + [(WESTERN, "cp1252")],
)
def test_a_file_reads_the_same_however_it_was_saved(text, encoding, newline):
    saved = f"---\ndate: 2024-03-05\n---\n{text}\n".replace("\n", newline).encode(encoding)
    content = parse(saved, "text/plain")
    assert (content.text, content.published) == (text, date(2024, 3, 5))


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("# C# and [`tides`](a.md) ##\n\nText.", "C# and tides"),
        ("Tides\n=====\n\nText.", "Tides"),
        ("---\ntitle: 'Tides: a guide'\n---\nText.\n\n## Install", "Tides: a guide"),
        ("---\ntitle: Other\n---\n\n# Tides", "Tides"),
        ("```sh\n# a comment\n```\n\n# Tides", "Tides"),
        ("Notes on tides\n\nText.", "Notes on tides"),
        ("- Start Date: 2017-08-02\n\n## Summary\n\nText.\n\n## Motivation\n\nMore.", ""),
        ("Just a sentence.\n\nAnd another.", ""),
    ],
)
def test_titles(text, title):
    assert parse(text.encode()).title == title


def test_a_quoted_meta_tag_does_not_set_the_encoding():
    text = '旧网页用 `<meta charset="gbk">` 声明编码。'
    assert parse(text.encode(), "text/plain").text == text


def test_prose_between_rules_is_not_front_matter():
    text = "---\nTides are regular.\n---\nSo is the moon."
    assert parse(text.encode()).text == text


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["---\n", "a: b\n", "# T", "\n", "  ", "潮汐", "*x*", "```"])))
def test_text_is_verbatim(pieces):
    text = "".join(pieces) + "end"
    kept = parse(text.encode(), "text/plain").text
    assert text.endswith(kept)
    assert text.lstrip().startswith("---") or kept == text.strip()


def test_what_cannot_be_read_says_why():
    for data, reason in [
        (pdf([]), "scanned PDF"),
        (b" \n", "empty"),
        (b"\x7fELF\x02\0\0\0", "not text"),
    ]:
        with pytest.raises(Unreadable, match=reason):
            parse(data)


def test_front_matter_gives_authors_and_doi():
    paper = parse(b"---\nauthors:\n  - Ann Lee\n  - Bo Wu\nyear: 2020\ndoi: 10.1234/ab\n---\nText.")
    assert (paper.authors, paper.published.year, paper.doi) == (
        ["Ann Lee", "Bo Wu"],
        2020,
        "10.1234/ab",
    )


def test_too_much_text_is_refused():
    with pytest.raises(Unreadable, match="more than 20,000,000 characters"):
        parse(b"tides " * 4_000_000)


@pytest.mark.parametrize(
    "matter",
    [
        "---\nowner: Tova Example\ntags:\n  - a\n  - b\nversion: 1.10\n---",
        '+++\nowner = "Tova Example"\ntags = ["a", "b"]\nversion = "1.10"\n+++',
        "---\n# typed by hand\nowner: 'Tova Example\ntags: a; b\nversion: 1.10\n---",
    ],
)
def test_front_matter_goes_to_the_card(matter):
    content = parse(f"{matter}\nThey supply glass.".encode())
    assert content.properties == {"owner": "Tova Example", "tags": "a; b", "version": "1.10"}
    assert (content.text, content.version) == ("They supply glass.", "1.10")


def test_front_matter_stays_in_the_text_if_it_is_all_there_is_or_too_long_for_the_card():
    assert parse(b"---\nowner: Ben\n---\n").text == "owner: Ben"
    summary = "tides " * 100 + "end"
    assert summary in parse(f"---\nsummary: {summary}\n---\nText.".encode()).text


def test_aliases_in_front_matter_are_not_expanded():
    lines = ["a0: &a0 [x, x]", *(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]" for n in range(35))]
    content = parse("\n".join(["---", *lines, "---", "Text."]).encode())
    assert content.properties["a35"] == "&a35 [*a34, *a34]"


def test_markdown_is_read_as_it_is_rendered():
    written = (
        "It is <del>not</del> safe at 10<sup>5</sup>.<!-- ask Ben --> \x1b[32mWrite `<s>a</s>`.\n\n"
        "```mermaid\ngraph TD\n```\n\n```html\n<!-- kept -->\n```\n\n"
        "<table><tr><th>Plan</th><th>Price</th></tr><tr><td>Team</td><td>4</td></tr></table>"
    )
    assert [part for part in parse(written.encode(), "text/plain").text.split("\n\n") if part] == [
        "It is ~~not~~ safe at 10⁵. Write `<s>a</s>`.",
        "```html\n<!-- kept -->\n```",
        "| Plan | Price |\n| --- | --- |\n| Team | 4 |",
    ]


def test_a_tick_box_says_whether_it_is_ticked():
    written = "- [ ] Empty\n- [x] Insured\n\nFlooded: ☐ yes ☒ no. Type `- [ ] a`."
    assert parse(written.encode()).text == (
        "- ☐ (not ticked) Empty\n- ☒ (ticked) Insured\n\n"
        "Flooded: ☐ (not ticked) yes ☒ (ticked) no. Type `- [ ] a`."
    )


def test_a_list_typed_as_ones_is_counted():
    written = "1. Sell.\n   1. Now.\n   1. Here.\n1. Pay.\n\nThen:\n\n1. Go.\n2. Stop.\n1. Again."
    assert parse(written.encode()).text == (
        "1. Sell.\n   1. Now.\n   2. Here.\n2. Pay.\n\nThen:\n\n1. Go.\n2. Stop.\n1. Again."
    )
