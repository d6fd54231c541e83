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
        (b"PK\x03\x04\0\0", "not text"),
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
