import pytest

from footnoted.documents.content import Unreadable
from tests.support.office import OOXML, RELATIONS, lines, read, relations, unread

SHEET = f'xmlns="{OOXML}/spreadsheetml/2006/main" xmlns:r="{RELATIONS}"'


def row(*cells, settings=""):
    def cell(value):
        if isinstance(value, tuple):
            return f'<c s="{value[1]}"><v>{value[0]}</v></c>'
        return value if value.startswith("<") else f'<c t="str"><v>{value}</v></c>'

    return f"<row {settings}>{''.join(map(cell, cells))}</row>"


def workbook(*rows, rest="", code="0", calculation="", **parts):
    sheets = '<sheet name="Shops" r:id="worksheet1"/><sheet name="Old" state="hidden"/>'
    formats = '<xf/><xf numFmtId="164"/><xf fontId="1"/>'
    return read(
        {
            "xl/workbook.xml": f"<workbook {SHEET}><sheets>{sheets}</sheets>{calculation}"
            "</workbook>",
            "xl/_rels/workbook.xml.rels": relations(worksheet1="a.xml"),
            "xl/styles.xml": f"<styleSheet {SHEET}><fonts><font/><font><strike/></font></fonts>"
            f"<numFmts><numFmt numFmtId='164' formatCode='{code}'/></numFmts>"
            f"<cellXfs>{formats}</cellXfs></styleSheet>",
            "xl/a.xml": f"<worksheet {SHEET}><sheetData>{''.join(rows)}</sheetData>{rest}"
            "</worksheet>",
            "xl/_rels/a.xml.rels": relations(
                hyperlink="https://example.org/", comments="comments.xml", vmlDrawing="boxes.xml"
            ),
            **{f"xl/{name}.xml": xml for name, xml in parts.items()},
        }
    )


@pytest.mark.parametrize(
    ("code", "stored", "shown"),
    [
        ("0.0%", "0.125", "12.5%"),
        ('"€"#,##0.00', "1200", "€1,200.00"),
        ("#,##0;(#,##0)", "-455", "(455)"),
        ("0;[Red]0", "-5", "-5"),
        ("dd/mm/yyyy", "45352", "2024-03-01"),
        ("mmm yyyy", "45352", "2024-03"),
        ("General", "0.30000000000000004", "0.3"),
    ],
)
def test_a_number_reads_as_it_is_displayed(code, stored, shown):
    content = workbook(row("Item", "Value"), row("Rent", (stored, 1)), code=code)
    assert lines(content) == ["## Sheet: Shops", "| Item | Value |", f"| Rent | {shown} |"]


def test_a_sheet_keeps_its_titles_headers_and_separate_tables():
    content = workbook(
        *[row("Results"), row("Shop", "2023"), row("", "Sales", "Profit")],
        row("Alder", (410, 2), (35, 0)),
        *[row("Staff", settings='r="900000"'), row("Name", "Age"), row("Ann", (40, 0))],
        rest='<mergeCells><mergeCell ref="A1:C1"/><mergeCell ref="B2:C2"/></mergeCells>',
    )
    assert lines(content)[1:] == [
        *["Results", "| Shop | 2023 Sales | 2023 Profit |", "| Alder | ~~410~~ | 35 |"],
        *["Staff", "| Name | Age |", "| Ann | 40 |"],
    ]


def test_what_a_sheet_hides_or_lacks_is_marked_or_named():
    content = workbook(
        row("Shop", "Sales", "Cost"),
        row("Alder", "<c><f>B3*2</f><v/></c>", (7, 0)),
        row("Birch", "<c><f>B9</f><v>0</v></c>", (8, 0)),
        row("Cedar", (4, 0), (9, 0), settings='hidden="1"'),
        rest='<cols><col min="3" max="16384" hidden="1"/></cols>',
        calculation='<calcPr fullCalcOnLoad="1"/>',
    )
    assert lines(content)[2:] == [
        "| Alder | (formula with no stored result: =B3*2) |",
        "| Birch | (formula with no stored result: =B9) |",
        "| Cedar (hidden row) | 4 |",
    ]
    assert unread(content) == [
        *["2 formulas (sheet Shops)", "1 column of sheet Shops (Cost)", "the sheet Old"]
    ]


def test_a_sheet_keeps_its_links_boxes_comments_and_page_header():
    raised = '<r><t>10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>5</t></r>'
    note = '<comment ref="B2"><text><t>A guess</t></text></comment>'
    box = "<Anchor>2,0,1,0,3,0,2,0</Anchor><Checked>1</Checked>"
    content = workbook(
        row("Well", "Germs", "Safe"),
        row("North", f'<c t="inlineStr"><is>{raised}</is></c>'),
        rest='<hyperlinks><hyperlink ref="A2" r:id="hyperlink"/></hyperlinks><headerFooter>'
        "<oddHeader>&amp;C&amp;BDRAFT&amp;RPage &amp;P</oddHeader></headerFooter>",
        comments=f"<comments {SHEET}><commentList>{note}</commentList></comments>",
        boxes=f'<xml><shape><ClientData ObjectType="Checkbox">{box}</ClientData></shape></xml>',
    )
    assert lines(content) == [
        *["> Page header: DRAFT", "## Sheet: Shops", "| Well | Germs | Safe |"],
        "| [North](https://example.org/) | 10⁵ | ☒ (ticked) |",
        "> Comment on B2 (North, 10⁵): A guess",
    ]


def test_a_sheet_of_scattered_cells_is_refused():
    letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    columns = [f"{a}{b}{c}" for a in "ABCD" for b in letters for c in letters]
    with pytest.raises(Unreadable, match="more than 5,000,000 cells"):
        workbook(*(row(f'<c r="{name}1"><v>1</v></c>') for name in columns))
