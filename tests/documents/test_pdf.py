import re
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from footnoted.documents.parse import parse
from footnoted.documents.pdf import read_pdf
from footnoted.documents.pdf.prose import join_lines
from tests.support.pdfs import Entry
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


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["Annual review", "4 June 2021"], date(2021, 6, 4)),
        (["Date: 04.06.2021"], date(2021, 6, 4)),
        (["Received 2 May 2018; Published 3 March 2019"], date(2019, 3, 3)),
        (["OSLO, Norway (July 20, 2020) -- The firm reports."], date(2020, 7, 20)),
        (["Copyright 2015-2019 Example Ltd"], date(2019, 1, 1)),
        (["The survey was published in 1998, and the volume rose in 2001."], None),
        (["The lease runs until", "31 December 2030"], date(2023, 1, 2)),
        (["4 June 2011", "5 July 2012"], None),
        (["The plan for 2023 is on time."], date(2023, 1, 2)),
    ],
)
def test_a_date_is_one_that_the_document_gives_itself(lines, expected):
    assert parse(pdf(lines, CreationDate="D:20230102")).published == expected


def test_a_generators_default_date_is_no_date():
    assert parse(pdf(["Text."], CreationDate="D:20000101000000")).published is None


BODY = "The rent is due on the first day of each month, at the office of the landlord."


def with_body(*headings):
    placed = []
    for n, (text, size, font) in enumerate(headings):
        placed += [(text, 50, 750 - 60 * n, size, font), (BODY, 50, 725 - 60 * n, 10)]
    return placed


def headings_of(data):
    return [line for line in parse(data).text.splitlines() if line.startswith("#")]


def test_headings_are_ranked_by_their_type_and_numbering():
    page = with_body(
        ("Lease", 20, "F"),
        ("1 Rent", 13, "bold"),
        ("1.1 Amount", 13, "bold"),
        ("Late payment", 10, "bold"),
        ("This bold line is a whole sentence.", 10, "bold"),
        ("References", 13, "bold"),
    )
    assert headings_of(pdf(page)) == [
        "# Lease",
        "## 1 Rent",
        "### 1.1 Amount",
        "#### Late payment",
        "## References",
    ]


def test_the_items_of_a_filing_hold_the_headings_in_the_same_type():
    names = ["PART II", "Item 7. Discussion", "Overview", "Item 8. Statements"]
    levels = [h.split()[0] for h in headings_of(pdf(with_body(*[(n, 10, "bold") for n in names])))]
    assert levels == ["#", "##", "###", "##"]


def test_bookmarks_make_headings_of_plain_lines():
    child = "<</Title(Deposit)/Dest[5 0 R/Fit]>>"
    catalog = f"/Outlines<</First<</Title(Money)/Dest[5 0 R/Fit]/First{child}>>>>"
    page = with_body(("Money", 10, "F"), ("Deposit", 10, "F"))
    assert headings_of(pdf(page, catalog=catalog)) == ["# Money", "## Deposit"]


def test_lists_keep_their_numbers_and_code_its_indentation():
    page = [
        (BODY, 50, 720, 10),
        ("1. Open the valve.", 50, 700, 10),
        ("(a) Slowly.", 70, 688, 10),
        ("2. Close it.", 50, 676, 10),
        ("if open:", 50, 650, 10, "mono"),
        ("close()", 74, 638, 10, "mono"),
    ]
    assert parse(pdf(page)).text.removeprefix(BODY) == (
        "\n\n1. Open the valve.\n   - (a) Slowly.\n2. Close it.\n\n```\nif open:\n    close()\n```"
    )


def test_a_running_header_is_kept_once_and_page_numbers_not_at_all():
    pages = [
        [
            ("DRAFT - superseded", 50, 770, 10),
            (f"Results for {2020 + n}", 50, 740, 10),
            (f"Sales were {7 * n} tonnes.", 50, 700, 10),
            (f"Page {n + 1} of 4", 280, 30, 10),
        ]
        for n in range(4)
    ]
    content = parse(pdf(*pages))
    assert (content.text.count("DRAFT"), content.text.count("Page")) == (1, 0)
    assert [content.text[n : n + 16] for n in content.page_starts[1:]] == [
        f"Results for {year}" for year in (2021, 2022, 2023)
    ]


def test_the_numbers_down_a_transcripts_margin_are_dropped():
    lines = [f"and so the witness went on, for the {n}th time" for n in range(20)]
    page = [
        cell
        for n, line in enumerate(lines)
        for cell in [(str(n + 1), 40, 700 - 24 * n, 10), (line, 90, 700 - 24 * n, 10)]
    ]
    assert parse(pdf(page)).text == " ".join(lines)


words = st.sampled_from(["Sales", "the rent", "2023", "1,200", "(4)", "$", "%", "-", "1.", BODY])
placed = st.tuples(words, st.integers(0, 8), st.integers(0, 25), st.sampled_from([7, 10, 14]))


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(placed, min_size=1, max_size=40, unique_by=lambda cell: cell[1:3]))
def test_no_layout_loses_a_word(cells):
    page = [(text, 20 + 25 * x, 700 - 7 * y, size) for text, x, y, size in cells]
    text = parse(pdf([Entry("/MediaBox[0 0 900 792]"), ("Report", 20, 760, 10), *page])).text
    assert all(word in text for cell in cells for word in re.findall(r"[A-Za-z]+", cell[0]))


def test_a_paragraph_goes_on_past_the_note_at_the_foot_of_its_column():
    lines = [f"and line {n:02} of the story runs on for as far as it can" for n in range(12)]
    page = [(text, 50 + 270 * (n // 6), 700 - 12 * (n % 6), 10) for n, text in enumerate(lines)]
    page.insert(6, ("A note in small type.", 50, 600, 7))
    assert parse(pdf(page)).text == " ".join(lines) + "\n\nA note in small type."


@pytest.mark.parametrize(
    "author", ["EDGAR Online, a division of X", "Lens - lens.io", "Office User"]
)
def test_a_regulator_is_no_title_and_a_generator_no_author(author):
    cover = [("SECURITIES AND EXCHANGE COMMISSION", 50, 700, 18), *["An annual report."] * 3]
    content = read_pdf(pdf(cover, Author=author, Creator="EDGAR PDF Generator"))
    assert (content.title, content.authors) == ("", [])


def test_the_day_on_which_a_browser_printed_a_page_is_no_date():
    assert parse(pdf(["Text."], CreationDate="D:20230102", Creator="Chromium")).published is None
