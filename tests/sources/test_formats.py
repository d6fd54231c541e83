import io
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from zipfile import ZIP_DEFLATED, ZipFile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given, settings
from hypothesis import strategies as st

from footnoted.documents.content import Unreadable
from footnoted.documents.parse import parse
from footnoted.documents.pdf import reflow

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


@pytest.mark.parametrize("by_row", [False, True])
def test_columns_are_read_in_order_however_they_were_drawn(pdf, by_row):
    lines = [f"and line {n:02} of the story runs on for as far as it can" for n in range(15)]
    placed = [(text, 50 + 270 * (n // 8), 700 - 12 * (n % 8), 10) for n, text in enumerate(lines)]
    title = ("A heading that is long enough to stand above both of the columns", 50, 740, 14)
    page = [title, *sorted(placed, key=lambda line: -line[2] * by_row)]
    assert parse(pdf(page)).text.split() == " ".join([title[0], *lines]).split()


def test_a_table_in_a_pdf_keeps_its_rows(pdf):
    cells = [
        (f"{word}{n}", x, 700 - 12 * n, 10) for n in range(8) for word, x in [("a", 50), ("b", 320)]
    ]
    assert parse(pdf(cells)).text.split() == [cell[0] for cell in cells]


def test_a_compound_keeps_its_hyphen_at_a_lines_end(pdf):
    lines = [
        "The long-term plan is that the array gives a long-",
        "term supply of elec- ",
        "tricity.",
    ]
    assert parse(pdf(lines)).text.endswith("a long-term supply of electricity.")


def test_a_papers_first_page_gives_its_metadata(pdf):
    page = [
        ("Tidal Arrays in Narrow", 50, 760, 18),
        ("Channels", 50, 740, 18),
        *[""] * 2,
        "Ann B. Lee1, Jan van Dijk2 and Bo Wu1*",
        "Vestrand University",
        "Abstract",
        "We measure what an array yields in a narrow channel over a year.",
        "Published online 4 May 2019. https://doi.org/10.1234/Tide.5.",
        "References",
        "Another paper. doi:10.1234/other",
    ]
    paper = parse(pdf(page, Title="draft3.docx", Author="admin", CreationDate="D:20230102"))
    assert (paper.title, paper.doi) == ("Tidal Arrays in Narrow Channels", "10.1234/tide.5")
    assert (paper.authors, paper.published.year) == (["Ann B. Lee", "Jan van Dijk", "Bo Wu"], 2019)


def test_a_pdfs_declared_metadata_is_used(pdf):
    info = {"Title": "Tides", "Author": "Lee, Ann; Bo Wu", "Subject": "doi:10.1234/ab"}
    paper = parse(pdf(["Text."], CreationDate="D:20230102120000Z", **info))
    assert (paper.title, paper.authors) == ("Tides", ["Lee, Ann", "Bo Wu"])
    assert (paper.doi, paper.published) == ("10.1234/ab", date(2023, 1, 2))


def test_front_matter_gives_authors_and_doi():
    paper = parse(b"---\nauthors:\n  - Ann Lee\n  - Bo Wu\nyear: 2020\ndoi: 10.1234/ab\n---\nText.")
    assert (paper.authors, paper.published.year, paper.doi) == (
        ["Ann Lee", "Bo Wu"],
        2020,
        "10.1234/ab",
    )


def test_a_word_document_keeps_its_order_and_its_accepted_changes():
    document = docx.Document()
    document.core_properties.author = "Ann Lee, Bo Wu"
    document.add_heading("Tides", 1)
    for row, texts in zip(document.add_table(2, 2).rows, ["ab", "12"], strict=True):
        row.cells[0].text, row.cells[1].text = texts
    paragraph = document.add_paragraph("It costs ")._p
    for change, text in [("del", "100"), ("ins", "178")]:
        paragraph.append(
            parse_xml(f"<w:{change} {nsdecls('w')}><w:r><w:t>{text}</w:t></w:r></w:{change}>")
        )
    document.add_paragraph("潮汐", "List Bullet")
    document.save(saved := io.BytesIO())
    content = parse(saved.getvalue(), "text/plain")
    assert content.text == "# Tides\n\n| a | b |\n| 1 | 2 |\n\nIt costs 178\n\n- 潮汐"
    assert (content.title, content.authors) == ("Tides", ["Ann Lee", "Bo Wu"])


def test_a_word_document_that_swells_is_refused():
    with ZipFile(saved := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", b" " * 41_000_000)
    with pytest.raises(Unreadable, match="too large once unpacked"):
        parse(saved.getvalue())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "saved",
    [
        'site,cost,note\nÅs,"1,5","a\nb"\nBay,2,\n',
        "sep=;\r\nsite;cost;note\r\n;;\r\nÅs;1,5;a b\r\n\r\nBay;2;\r\n",
        "\nsite\tcost\tnote\nÅs\t1,5\ta b\nsite\tcost\tnote\nBay\t2",
    ],
)
def test_each_row_of_a_table_names_its_columns(saved, encoding):
    text = parse(saved.encode(encoding), "text/csv").text
    assert text == "site: Ås; cost: 1,5; note: a b\n\nsite: Bay; cost: 2"


def test_what_stands_above_the_header_stays():
    saved = b"Costs by site,,,\n\nPlace,,Money,\nsite,sea,cost,year\nBay,North,2,2020\n"
    assert parse(saved, "text/csv").text.split("\n\n") == [
        "Costs by site",
        "Place; Money",
        "site: Bay; sea: North; cost: 2; year: 2020",
    ]


def test_an_array_reads_as_its_lines_do():
    assert parse(b'[\n {"a": 1},\n {"a":\n 2}\n]', "application/jsonl").text == "a: 1\n\na: 2"


def test_a_table_is_known_without_its_name_but_prose_is_not_taken_for_one():
    assert parse(b"a,b,c\n1,2,3\n4,5,6").text.startswith("a: 1; b: 2")
    prose = "Tides rise, fall, and turn.\nGulls dive, feed, and rest.\nWe watch, wait, and go."
    assert parse(prose.encode()).text == prose


def test_json_lines_lose_nothing():
    lines = [
        '{"id": 1, "title": "Bay", "text": "One.\\nTwo."}',
        "",
        '{"cost": 1.50, "at": {"sea": "\\u6f6e"}, "tags": ["a", "b"], "open": true, "x": null}',
        '{"cut": ',
        "[" * 5000,
    ]
    assert parse("\r\n".join(lines).encode("utf-16")).text.split("\n\n") == [
        *["## Bay", "id: 1", "One.", "Two."],
        *["cost: 1.50; at sea: 潮; tags: a, b; open: true", '{"cut":', "[" * 5000],
    ]


def test_too_much_text_is_refused():
    with pytest.raises(Unreadable, match="more than 20,000,000 characters"):
        parse(b"tides " * 4_000_000)
