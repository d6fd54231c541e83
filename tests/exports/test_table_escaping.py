"""Whatever text a table holds stays text, in every format."""

import csv
import io
import re
import unicodedata
import zipfile

from hypothesis import example, given, settings
from hypothesis import strategies as st
from lxml import html

from footnoted.documents.parse import parse as read_document
from footnoted.models.columns import Column
from footnoted.models.table import Cell, Table, TableRow
from footnoted.render.export import export
from footnoted.render.parsed import one_line, parse, printable, words_of
from tests.support.sample_tables import Maker, cell, read_sheet

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=40)
PIECES = [
    *"=+-@＝＋－＠﹦\t\r\n \u3000\xa0\u200b\ufeff\x00\x1b\u202e\x85;,\"'|\\`*_#>{}1a潮😀",
    *(
        "SUM(A1)",
        "<r>",
        "</r>",
        "<f>1</f>",
        "<script>",
        "&amp;",
        "[1]",
        "](x)",
        "\n\n| ",
        "\n## Sources\n",
    ),
]
texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join)
numbers = st.integers(-(10**14), 10**14) | st.floats(-1e30, 1e30)


def everywhere(text, number=1):
    """Return a report that has the text in every place where outside text can be."""
    make = Maker()
    quote = make.quote(text, "https://example.org/a", text)
    cells = {
        text: cell(text, quote, verdict="unconfirmed", reason=text, conflicting=[quote]),
        "Figure": cell(number, quote, unit=text),
        "Items": cell([text, text], quote),
        "None": Cell(empty="not_found", reason=text),
    }
    types = {"Figure": "number", "Items": "list"}
    columns = [Column(name=name, type=types.get(name, "text"), description=text) for name in cells]
    rows = [
        TableRow(number=1, name=text, details={f"{text}.": text}, status="done", cells=cells),
        TableRow(number=2, name=text, status="failed", error=text),
    ]
    return make.report(Table(row_heading=f"{text}!", columns=columns, rows=rows), text)


@seeded
@given(texts, numbers)
@example("a;=1+1", -1e-7)
@example("\u200b ＝1", -5)
@example("a\n@x", 1e22)
def test_csv_has_no_formula_and_numbers_come_back(text, number):
    content = export(everywhere(text, number), "csv").content.decode("utf-8-sig")
    header, first, second = csv.reader(io.StringIO(content, newline=""))
    assert len(set(header)) == len(first) == len(second)
    assert re.fullmatch(r"-?\d+(\.\d+)?", first[2])
    assert float(first[2]) == number
    visible = re.compile(r"[\s'\x85]")
    assert visible.sub("", first[1]) == visible.sub("", printable(text))
    for field in (*header, *first, *second):
        start = unicodedata.normalize("NFKC", field).lstrip(" \u200b\ufeff")
        assert not start.startswith(tuple("=+-@\t\r")) or re.fullmatch(r"-[\d.]+", field)
    # This is how Excel splits the file where the decimal mark is a comma.
    for line in content.splitlines():
        assert not any(part.lstrip('"').startswith(tuple("=+-@")) for part in line.split(";")[1:])


@seeded
@given(texts, numbers)
@example("=1+1", -5)
@example("<r><f>1</f></r>", 0.1)
def test_a_workbook_has_no_formula_and_values_come_back(text, number):
    content = export(everywhere(text, number), "xlsx").content
    with zipfile.ZipFile(io.BytesIO(content)) as files:
        assert not any(re.search(rb"<f[ >/]", files.read(name)) for name in files.namelist())
    values = read_sheet(content, 1)
    assert values.get("A2", "") == values.get("B2", "") == printable(text)
    assert f"{values['C2']:.12e}" == f"{number:.12e}"
    assert "Figure" in read_document(content, url="a.xlsx").text


@seeded
@given(texts)
def test_markdown_and_html_keep_their_shape(text):
    report = everywhere(text)
    blocks = parse(report).blocks
    assert [block.type for block in blocks].count("td_open") == 10
    first = next(at for at, block in enumerate(blocks) if block.type == "td_open")
    assert words_of(blocks[first + 1].meta["spans"]) == one_line(one_line(text))
    page = html.fromstring(export(report, "html").content.decode())
    assert [len(page.findall(f".//{tag}")) for tag in ("script", "f", "r", "table")] == [1, 0, 0, 1]
    assert page.find(".//tbody//td//span[@role]").text_content() == one_line(text)
