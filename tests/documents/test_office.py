import io
import struct
from datetime import UTC, date, datetime
from zipfile import ZIP_DEFLATED, ZipFile

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given, settings
from hypothesis import strategies as st

from footnoted.documents.content import Unreadable
from footnoted.documents.numbering import Level, advance
from footnoted.documents.office import is_office, marks, read_office
from footnoted.documents.office.binary_word import prepare_binary_word
from footnoted.documents.parse import parse

NAMESPACES = f'{nsdecls("w", "m", "w14", "wp", "pic")} xmlns:v="urn:schemas-microsoft-com:vml"'
OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs, look=""):
    return f"<w:p><w:pPr>{look}</w:pPr>{''.join(runs)}</w:p>"


def item(text, depth, use=71, look=""):
    numbered = f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{use}"/></w:numPr>'
    return paragraph(run(text), look=look + numbered)


def cell(content, look=""):
    blocks = content if content.startswith("<") else paragraph(run(content))
    return f"<w:tc><w:tcPr>{look}</w:tcPr>{blocks}</w:tc>"


def table(*rows):
    return "<w:tbl>" + "".join(f"<w:tr>{''.join(row)}</w:tr>" for row in rows) + "</w:tbl>"


def field(settings, instruction, result=""):
    return (
        f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{settings}</w:ffData></w:fldChar></w:r>'
        f"<w:r><w:instrText>{instruction}</w:instrText></w:r>"
        f'<w:r><w:fldChar w:fldCharType="separate"/></w:r>{run(result)}'
        '<w:r><w:fldChar w:fldCharType="end"/></w:r>'
    )


def control(settings, content):
    return f"<w:sdt><w:sdtPr>{settings}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


def elements(xml):
    return list(parse_xml(f"<w:body {NAMESPACES}>{xml}</w:body>"))


def saved(document, *blocks):
    document.element.body[-1:-1] = elements("".join(blocks))
    document.save(file := io.BytesIO())
    return file.getvalue()


def read(*blocks, document=None):
    return parse(saved(document or docx.Document(), *blocks), "text/plain")


def packed(parts):
    with ZipFile(file := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def with_clauses():
    forms = [("decimal", "Article %1"), ("decimal", "%1.%2"), ("lowerLetter", "(%3)")]
    levels = "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="1"/><w:numFmt w:val="{form}"/>'
        f'<w:lvlText w:val="{pattern}"/></w:lvl>'
        for n, (form, pattern) in enumerate(forms)
    )
    restart = '<w:lvlOverride w:ilvl="1"><w:startOverride w:val="7"/></w:lvlOverride>'
    uses = "".join(
        f'<w:num w:numId="{use}"><w:abstractNumId w:val="77"/>{override}</w:num>'
        for use, override in [(71, ""), (72, ""), (73, restart)]
    )
    document = docx.Document()
    definition = f'<w:abstractNum w:abstractNumId="77">{levels}</w:abstractNum>'
    document.part.numbering_part.element.extend(elements(definition + uses))
    return document


@pytest.mark.parametrize(
    ("look", "expected"),
    [
        ("<w:strike/>", "10~~25~~"),
        ("<w:dstrike/>", "10~~25~~"),
        ('<w:strike w:val="0"/>', "1025"),
        ('<w:rStyle w:val="Gone"/>', "10~~25~~"),
        ("<w:vanish/>", "10"),
        ('<w:rStyle w:val="Secret"/>', "10"),
        ('<w:vertAlign w:val="superscript"/>', "10²⁵"),
        ('<w:vertAlign w:val="subscript"/>', "10₂₅"),
        ('<w:position w:val="8"/>', "10²⁵"),
        ('<w:strike/><w:vertAlign w:val="superscript"/>', "10~~²⁵~~"),
    ],
)
def test_the_look_of_a_run_keeps_its_meaning(look, expected):
    document = docx.Document()
    document.styles.add_style("Gone", 2).font.strike = True
    document.styles.add_style("Secret", 2).font.hidden = True
    text = paragraph(run("10"), run("2", look), run("5", look))
    assert read(text, document=document).text == expected


def test_symbols_and_equations_are_kept():
    symbol = run("m", '<w:rFonts w:ascii="Symbol"/>')
    fraction = (
        "<m:f><m:num><m:r><m:t>a</m:t></m:r></m:num><m:den><m:r><m:t>b</m:t></m:r></m:den></m:f>"
    )
    text = paragraph(
        '<w:r><w:sym w:font="Symbol" w:char="F0A3"/><w:t>5</w:t><w:noBreakHyphen/></w:r>',
        *[run("8 "), symbol, run("g or "), "<m:oMath><m:r><m:t>2.5</m:t></m:r></m:oMath>"],
        *[run(" of "), f"<m:oMath>{fraction}</m:oMath>"],
    )
    assert read(text).text == r"≤5-8 μg or 2.5 of $\frac{a}{b}$"


def test_a_struck_equation_is_struck():
    equation = "<m:oMath><m:r><w:rPr><w:strike/></w:rPr><m:t>2.5</m:t></m:r></m:oMath>"
    content = read(
        paragraph(run("Take "), equation), paragraph(f"<m:oMathPara>{equation}</m:oMathPara>")
    )
    assert content.text == "Take ~~2.5~~\n\n~~2.5~~"


def test_tracked_changes_are_accepted():
    content = read(
        item("Kept", 1),
        item("", 1, look="<w:rPr><w:del/></w:rPr>"),
        item("Next", 1),
        paragraph(run("It costs "), f"<w:del>{run('100')}</w:del>", look="<w:rPr><w:del/></w:rPr>"),
        paragraph(f"<w:ins>{run('178')}</w:ins>"),
        table(map(cell, "ab"), ["<w:trPr><w:del/></w:trPr>", *map(cell, "12")], map(cell, "34")),
        document=with_clauses(),
    )
    assert content.text.split("\n\n") == [
        *["- 1.1 Kept\n- 1.2 Next", "It costs 178"],
        "| a | b |\n| --- | --- |\n| 3 | 4 |",
    ]


def test_clauses_have_their_printed_numbers():
    heading = '<w:pStyle w:val="Heading1"/>'
    content = read(
        *[item("Payment", 0, look=heading), item("Pay.", 1), item("by card", 2)],
        *[paragraph(run("Or else:")), item("in cash", 2, use=72)],
        *[item("Ending", 0, look=heading), item("End.", 1), item("Skip.", 1, use=73)],
        document=with_clauses(),
    )
    assert content.text.split("\n\n") == [
        *["# Article 1 Payment", "- 1.1 Pay.\n   - (a) by card", "Or else:", "- (b) in cash"],
        *["# Article 2 Ending", "- 2.1 End.\n- 2.7 Skip."],
    ]


def test_a_table_keeps_each_figure_under_its_header():
    wide, first, rest = '<w:gridSpan w:val="2"/>', '<w:vMerge w:val="restart"/>', "<w:vMerge/>"
    inner = table(map(cell, ["Quarter", "Sum"]), map(cell, ["Q1", "5"]))
    content = read(
        table(
            [cell("Shop", first), cell("2023", wide)],
            [cell("", rest), cell("Sales"), cell("Profit")],
            [cell("Alder", first), cell(""), cell("35")],
            [cell("", rest), cell(item("one", 2) + item("two", 2)), cell(inner)],
        ),
        paragraph(run("Table 2: In thousands")),
        document=with_clauses(),
    )
    assert content.text.split("\n") == [
        *[
            "Table 2: In thousands",
            "",
            "| Shop | 2023 Sales | 2023 Profit |",
            "| --- | --- | --- |",
        ],
        *["| Alder |  | 35 |", "| Alder | (a) one; (b) two | Quarter: Q1, Sum: 5 |"],
    ]


def test_a_form_shows_its_values():
    ticked = '<w14:checkbox><w14:checked w14:val="1"/></w14:checkbox>'
    choices = '<w:result w:val="1"/><w:listEntry w:val="Red"/><w:listEntry w:val="Blue"/>'
    content = read(
        paragraph(control(ticked, run("x")), run("Insured")),
        paragraph(
            field("<w:checkBox><w:default w:val='0'/></w:checkBox>", "FORMCHECKBOX"), run("Let")
        ),
        paragraph(run("Colour: "), field(f"<w:ddList>{choices}</w:ddList>", "FORMDROPDOWN")),
        paragraph(run("Name: "), control("<w:showingPlcHdr/>", run("Click here"))),
        control('<w:alias w:val="Amount"/><w:text/>', paragraph(run("8450"))),
    )
    assert content.text.split("\n\n") == [
        *["☒ (ticked) Insured", "☐ (not ticked) Let", "Colour: Blue"],
        *["Name: (not filled in)", "Amount: 8450"],
    ]


def test_what_stands_beside_the_text_is_kept():
    document = docx.Document()
    document.styles.add_style("Warning", 1)
    section = document.sections[0]
    section.header.paragraphs[0].text = "DRAFT"
    section.first_page_header.paragraphs[0].text = "Switched off"
    section.footer._element.extend(elements(paragraph(run("Page "), field("", "PAGE", "1"))))
    document.add_comment(document.add_paragraph("Rent is due.").runs, "Is it?", author="Cy")
    document.add_paragraph("Back up first.", "Warning")
    box = f"<w:r><w:pict><w:txbxContent>{paragraph(run('Boxed.'))}</w:txbxContent></w:pict></w:r>"
    link = field("", 'HYPERLINK "https://example.org/a"', "the terms")
    content = read(paragraph(run("See "), box, link), document=document)
    assert content.text.split("\n\n") == [
        *["> Page header: DRAFT", "Rent is due.", "> Comment by Cy: Is it?"],
        *["> Warning: Back up first.", "See [the terms](https://example.org/a)", "Boxed."],
    ]


def test_notes_follow_their_paragraph_in_a_strict_document():
    def part(root, content):
        return f'<w:{root} xmlns:w="http://purl.oclc.org/ooxml/wordprocessingml/main">{content}</w:{root}>'

    raised = run("3", '<w:vertAlign w:val="superscript"/>')
    references = '<w:r><w:footnoteReference w:id="5"/><w:endnoteReference w:id="5"/></w:r>'
    body = paragraph(run("It is 12"), references) + paragraph(run("Next."))
    parts = {"word/document.xml": part("document", f"<w:body>{body}</w:body>")}
    for kind in ("footnote", "endnote"):
        note = f'<w:{kind} w:id="5">{paragraph(run(f"{kind} m"), raised)}</w:{kind}>'
        parts[f"word/{kind}s.xml"] = part(f"{kind}s", note)
    assert parse(packed(parts)).text.split("\n\n") == [
        *["It is 12[^1][^i]", "[^1]: footnote m³", "[^i]: endnote m³", "Next."]
    ]


def test_large_pictures_and_objects_are_named_as_not_read():
    def picture(side):
        size = f'<wp:extent cx="{side * 360000}" cy="{side * 360000}"/>'
        return f"<w:r><w:drawing><wp:inline>{size}<pic:pic/></wp:inline></w:drawing></w:r>"

    content = read(paragraph(run("At most"), "<w:r><w:object/></w:r>", picture(1), picture(9)))
    assert content.text == "At most (embedded object, not read)"
    assert [unread.part for unread in content.unread] == ["1 embedded object", "1 picture"]
    with pytest.raises(Unreadable, match="no text apart from 1 picture"):
        read(paragraph(picture(9)))


def test_the_card_has_what_the_file_declares_and_no_defaults():
    document = docx.Document()
    document.add_heading("Tides", 1)
    blank = read(document=document)
    assert (blank.title, blank.authors, blank.published, blank.properties) == (
        "Tides",
        [],
        None,
        {},
    )
    about = document.core_properties
    about.author, about.identifier = "Ann Lee, Bo Wu", "SP-12"
    about.content_status, about.version = "Draft", "2.1"
    content = read(document=document)
    assert (content.authors, content.published) == (["Ann Lee", "Bo Wu"], None)
    assert (content.identifier, content.status, content.version) == ("SP-12", "Draft", "2.1")
    about.created = about.modified = datetime(2024, 5, 3, tzinfo=UTC)
    assert read(document=document).published == date(2024, 5, 3)
    about.modified = datetime(2026, 1, 1, tzinfo=UTC)
    assert read(document=document).published is None


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: packed({"word/document.xml": b" " * 41_000_000}), "too large once unpacked"),
        (lambda: packed({"word/document.xml": "<a>" * 999}), "too deeply nested"),
        (lambda: packed({"word/document.xml": "<a><b></a>"}), "damaged"),
        (lambda: saved(docx.Document())[:999], "damaged"),
        (lambda: saved(docx.Document()), "no text"),
        (lambda: packed({"notes.txt": "Tides"}), "ZIP archive"),
        (lambda: OLE + "EncryptedPackage".encode("utf-16-le"), "password"),
        (lambda: OLE + bytes(999), "not a kind of document"),
        (
            lambda: saved(docx.Document(), table([cell("a", '<w:gridSpan w:val="9999999"/>')])),
            "more than 1,000,000 cells",
        ),
    ],
)
def test_a_file_that_cannot_be_read_gets_its_reason(make, reason):
    with pytest.raises(Unreadable, match=reason):
        read_office(make())


def test_a_document_is_told_from_other_archives_without_being_read():
    class Counted(io.BytesIO):
        total = 0

        def read(self, size=-1):
            self.total += len(data := super().read(size))
            return data

    with ZipFile(file := Counted(), "w") as archive:
        archive.writestr("film.bin", bytes(3_000_000))
    assert not is_office(file)
    assert file.total < 100_000
    assert is_office(io.BytesIO(saved(docx.Document())))
    header = OLE + bytes(22) + b"\x09" + bytes(481)
    assert is_office(io.BytesIO(header + "WordDocument".encode("utf-16-le")))
    assert not is_office(io.BytesIO(header + "Catalog".encode("utf-16-le")))


def test_a_deletion_in_a_binary_document_is_struck_out():
    deleted, bold = b"\x00\x08\x01", b"\x35\x08\x01"
    page = (
        struct.pack("<2IB", 1024, 1030, 250).ljust(500, b"\0") + b"\x06" + bold + deleted
    ).ljust(511, b"\0")
    before = deleted.ljust(512, b"\0")
    patched = prepare_binary_word(before + page + b"\x01")
    assert patched == before + page.replace(bold + deleted, bold + b"\x37\x08\x01") + b"\x01"


@settings(derandomize=True, max_examples=60)
@given(st.lists(st.integers(0, 3)))
def test_clause_numbers_only_go_up(depths):
    levels = {n: Level("decimal", ".".join(f"%{k + 1}" for k in range(n + 1))) for n in range(4)}
    counts = {}
    numbers = [tuple(map(int, advance(counts, levels, depth).split("."))) for depth in depths]
    assert numbers == sorted(set(numbers))
    assert [len(number) - 1 for number in numbers] == depths


@settings(derandomize=True, max_examples=60)
@given(st.lists(st.tuples(st.text("ab1", min_size=1), st.booleans())))
def test_exactly_the_struck_runs_end_up_struck(runs):
    text = marks.resolved("".join(marks.styled(words, marks.STRUCK * gone) for words, gone in runs))
    assert "".join(text.split("~~")[::2]) == "".join(words for words, gone in runs if not gone)
    assert "~~~~" not in text


def test_columns_that_are_set_with_tabs_make_a_table():
    document = docx.Document()
    for line in ("Item\t2023\t2024", "Grant\t\t310", "Then:", "\t(a)\tPay", "\t(b)\tLeave"):
        document.add_paragraph(line)
    assert read(document=document).text == (
        "| Item | 2023 | 2024 |\n| --- | --- | --- |\n| Grant |  | 310 |"
        "\n\nThen:\n\n(a) Pay\n\n(b) Leave"
    )


def test_a_printed_date_comes_before_the_day_on_which_the_file_was_made():
    document = docx.Document()
    about = document.core_properties
    about.author = "Ada"
    about.created = about.modified = datetime(2025, 1, 9, tzinfo=UTC)
    assert read(paragraph(run("Rent.")), document=document).published == date(2025, 1, 9)
    dated = read(paragraph(run("Published: 3 May 2024")), document=document)
    assert dated.published == date(2024, 5, 3)
