from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from footnoted.sources.formats.content import Unreadable
from footnoted.sources.formats.parse import parse
from footnoted.sources.formats.pdf import reflow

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


def test_a_page_gives_paragraphs_and_metadata():
    first = "潮汐电站利用涨潮和落潮之间的水位差发电，出力可以提前多年准确预测。" * 8
    markup = f"""<html><head><meta charset="gbk"><title>潮汐</title>
    <meta name="citation_doi" content="doi:10.1234/Tide.5">
    <meta property="article:published_time" content="2021-06-07T10:00:00Z"></head>
    <body><nav><a href="/">首页</a></nav><article><p>{first}</p><p>One sentence
    on <b>two</b> lines.</p><table><tr><td>a</td><td>1</td></tr><tr><td>b</td><td>2</td></tr>
    </table></article></body></html>"""
    content = parse(markup.encode("gbk"))
    assert content.text == f"{first}\n\nOne sentence on two lines.\n\n| a | 1 |\n| b | 2 |"
    assert (content.title, content.doi) == ("潮汐", "10.1234/tide.5")
    assert content.published == date(2021, 6, 7)


def test_a_fragment_of_html_is_read():
    assert parse(b"<p>Tides are regular.</p>", "text/html").text == "Tides are regular."


def test_a_pdf_gives_paragraphs_and_pages_whatever_its_type(pdf):
    lines = ["Costs", "The array makes electricity at a price that is compa-", "rable to wind."]
    content = parse(pdf(lines, [], ["The third page."]), "text/html")
    assert content.text == (
        "Costs\n\nThe array makes electricity at a price that is comparable to wind."
        "\n\nThe third page."
    )
    assert content.page_starts == [0, *[content.text.index("The third")] * 2]


def test_chinese_lines_join_without_a_space():
    page = "电站的总装机容量是二十四\r\n兆瓦。\r\n它每年可以为两万户居民供\r\n电。"
    assert reflow(page) == "电站的总装机容量是二十四兆瓦。\n\n它每年可以为两万户居民供电。"


def test_pdfs_can_be_read_from_many_threads(pdf):
    with ThreadPoolExecutor(8) as pool:
        read = pool.map(parse, [pdf(*[[f"Paper {n}."]] * 20) for n in range(40)])
    assert [content.text.count(f"Paper {n}.") for n, content in enumerate(read)] == [20] * 40


def test_what_cannot_be_read_says_why(pdf):
    for data, reason in [
        (pdf([]), "scanned PDF"),
        (b" \n", "empty"),
        (b"PK\x03\x04\0\0", "not text"),
    ]:
        with pytest.raises(Unreadable, match=reason):
            parse(data)
