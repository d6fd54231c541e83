from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from footnoted.documents.parse import parse
from footnoted.documents.pdf.prose import join_lines
from tests.support.pdfs import make_pdf as pdf


def test_a_pdf_gives_paragraphs_and_pages_whatever_its_type():
    lines = ["Costs", "The array makes electricity at a price that is compa-", "rable to wind."]
    content = parse(pdf(lines, [], ["The third page."]), "text/html")
    assert content.text == (
        "Costs\n\nThe array makes electricity at a price that is comparable to wind."
        "\n\nThe third page."
    )
    assert content.page_starts == [0, *[content.text.index("The third")] * 2]


def test_chinese_lines_join_without_a_space():
    assert join_lines(["电站的总装机容量是二十四", "兆瓦。"]) == "电站的总装机容量是二十四兆瓦。"


def test_pdfs_can_be_read_from_many_threads():
    with ThreadPoolExecutor(8) as pool:
        read = pool.map(parse, [pdf(*[[f"Paper {n}."]] * 20) for n in range(40)])
    assert [content.text.count(f"Paper {n}.") for n, content in enumerate(read)] == [20] * 40


@pytest.mark.parametrize("by_row", [False, True])
def test_columns_are_read_in_order_however_they_were_drawn(by_row):
    lines = [f"and line {n:02} of the story runs on for as far as it can" for n in range(15)]
    placed = [(text, 50 + 270 * (n // 8), 700 - 12 * (n % 8), 10) for n, text in enumerate(lines)]
    title = ("A heading that is long enough to stand above both of the columns", 50, 740, 14)
    page = [title, *sorted(placed, key=lambda line: -line[2] * by_row)]
    assert parse(pdf(page)).text.split() == " ".join(["#", title[0], *lines]).split()


def test_a_table_in_a_pdf_keeps_its_rows():
    cells = [
        (f"{word}{n}", x, 700 - 12 * n, 10) for n in range(8) for word, x in [("a", 50), ("b", 320)]
    ]
    assert parse(pdf(cells)).text.splitlines()[2:] == [f"| a{n} | b{n} |" for n in range(8)]


def test_a_compound_keeps_its_hyphen_at_a_lines_end():
    lines = [
        "The long-term plan is that the array gives a long-",
        "term supply of elec- ",
        "tricity.",
    ]
    assert parse(pdf(lines)).text.endswith("a long-term supply of electricity.")


def test_a_papers_first_page_gives_its_metadata():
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


def test_a_pdfs_declared_metadata_is_used():
    info = {"Title": "Tides", "Author": "Lee, Ann; Bo Wu", "Subject": "doi:10.1234/ab"}
    paper = parse(pdf(["Text."], CreationDate="D:20230102120000Z", **info))
    assert (paper.title, paper.authors) == ("Tides", ["Lee, Ann", "Bo Wu"])
    assert (paper.doi, paper.published) == ("10.1234/ab", date(2023, 1, 2))
