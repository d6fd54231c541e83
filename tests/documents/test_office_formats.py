import io
from datetime import date
from zipfile import ZipFile

import pytest

from footnoted.documents.content import Unreadable
from footnoted.documents.office import read_office

OOXML = "http://schemas.openxmlformats.org"
RELATIONS = f"{OOXML}/officeDocument/2006/relationships"
SHEET = f'xmlns="{OOXML}/spreadsheetml/2006/main" xmlns:r="{RELATIONS}"'
SLIDE = (
    f'xmlns:p="{OOXML}/presentationml/2006/main" xmlns:a="{OOXML}/drawingml/2006/main" '
    f'xmlns:c="{OOXML}/drawingml/2006/chart" xmlns:r="{RELATIONS}"'
)
ODF = " ".join(
    f'xmlns:{name.removesuffix("ing")}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "text", "style", "table", "drawing", "form", "presentation", "meta")
)


def read(parts):
    with ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return read_office(file.getvalue())


def lines(content):
    return [line for line in content.text.split("\n") if line and "---" not in line]


def unread(content):
    return [part.part for part in content.unread]


def relations(**targets):
    links = "".join(
        f'<Relationship Id="{name}" Type="{RELATIONS}/{name.rstrip("12")}" Target="{target}"'
        + (' TargetMode="External"/>' if ":" in target else "/>")
        for name, target in targets.items()
    )
    return f'<Relationships xmlns="{OOXML}/package/2006/relationships">{links}</Relationships>'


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


def test_slides_have_numbers_notes_and_chart_data():
    def shape(runs, role="body"):
        text = "".join(f"<a:r><a:rPr {look}/><a:t>{words}</a:t></a:r>" for words, look in runs)
        return f'<p:sp><p:ph type="{role}"/><p:txBody><a:p>{text}</a:p></p:txBody></p:sp>'

    def slide(shapes, settings=""):
        return f"<p:sld {SLIDE} {settings}><p:cSld><p:spTree>{shapes}</p:spTree></p:cSld></p:sld>"

    def points(**values):
        return "".join(f'<c:pt idx="{n[1]}"><c:v>{v}</c:v></c:pt>' for n, v in values.items())

    body = shape([("not ", 'strike="dblStrike"'), ("10", ""), ("5", 'baseline="30000"')])
    series = (
        f"<c:tx><c:v>2023</c:v></c:tx><c:cat>{points(p0='North', p1='South')}</c:cat>"
        f"<c:val><c:formatCode>0%</c:formatCode>{points(p1=0.3)}</c:val>"
    )
    chart = (
        '<p:graphicFrame><a:graphicData><c:chart r:id="chart"/></a:graphicData></p:graphicFrame>'
    )
    order = '<p:sldId r:id="slide2"/><p:sldId r:id="slide1"/>'
    content = read(
        {
            "ppt/presentation.xml": f"<p:presentation {SLIDE}><p:sldIdLst>{order}</p:sldIdLst>"
            "</p:presentation>",
            "ppt/_rels/presentation.xml.rels": relations(slide1="a.xml", slide2="b.xml"),
            "ppt/b.xml": slide(body + shape([("Wells", "")], "title")),
            "ppt/_rels/b.xml.rels": relations(notesSlide="notes.xml"),
            "ppt/notes.xml": slide(shape([("Speak up.", "")])),
            "ppt/a.xml": slide(chart + "<p:pic/>", 'show="0"'),
            "ppt/_rels/a.xml.rels": relations(chart="chart.xml"),
            "ppt/chart.xml": f"<c:chartSpace {SLIDE}><c:ser>{series}</c:ser></c:chartSpace>",
            "docProps/core.xml": "<core><title>PowerPoint Presentation</title></core>",
        }
    )
    assert lines(content) == [
        *["## Slide 1: Wells", "~~not~~ 10⁵", "> Speaker notes: Speak up.", "## Slide 2 (hidden)"],
        *["Chart", "|  | 2023 |", "| North |  |", "| South | 30% |"],
    ]
    assert (content.title, unread(content)) == ("Wells", ["1 picture (slide 2)"])


def opendocument(kind, body, looks="", **parts):
    content = (
        f"<office:document-content {ODF}><office:automatic-styles>{looks}</office:automatic-styles>"
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>"
    )
    others = {f"{name}.xml": f"<a {ODF}>{xml}</a>" for name, xml in parts.items()}
    mimetype = f"application/vnd.oasis.opendocument.{kind}"
    return read({"mimetype": mimetype, "content.xml": content, **others})


def style(name, setting, family="text"):
    return (
        f'<style:style style:name="{name}" style:family="{family}">'
        f"<style:text-properties {setting}/></style:style>"
    )


def test_opendocument_text_keeps_its_meaning():
    note = "<text:note><text:note-body><text:p>Or so.</text:p></text:note-body></text:note>"
    content = opendocument(
        "text",
        '<office:forms><form:form><form:checkbox form:id="c" form:label="Let"/></form:form>'
        "</office:forms><text:tracked-changes><text:p>Deleted</text:p></text:tracked-changes>"
        '<text:p>It is <text:span text:style-name="gone">not</text:span> 10<text:span '
        f'text:style-name="up">5</text:span><text:span text:style-name="hid">0</text:span>{note}'
        "<office:annotation><text:p>Sure?</text:p></office:annotation></text:p>"
        '<text:p><draw:control draw:control="c"/></text:p>'
        "<draw:custom-shape><text:p>Boxed.</text:p></draw:custom-shape>",
        style("gone", 'style:text-line-through-type="double"')
        + style("up", 'style:text-position="super 58%"')
        + style("hid", 'text:display="none"'),
        styles='<style:master-page style:name="Standard"><style:footer><text:p>DRAFT<text:tab/>'
        "<text:page-number>1</text:page-number></text:p></style:footer></style:master-page>",
        meta='<office:meta><meta:user-defined meta:name="Status">Final</meta:user-defined>'
        "</office:meta>",
    )
    assert lines(content) == [
        *["> Page footer: DRAFT", "It is ~~not~~ 10⁵[^1]", "[^1]: Or so.", "> Comment: Sure?"],
        *["☐ (not ticked) Let", "Boxed."],
    ]
    assert content.status == "Final"


def test_an_opendocument_list_goes_on_after_a_paragraph():
    def items(*contents, settings=""):
        inner = "".join(f"<text:list-item>{content}</text:list-item>" for content in contents)
        return f'<text:list text:style-name="L" {settings}>{inner}</text:list>'

    levels = "".join(
        f'<text:list-level-style-number text:level="{n}" style:num-format="1" '
        f'text:display-levels="{n}"/>'
        for n in (1, 2)
    )
    a, b, c, d = (f"<text:p>{letter}</text:p>" for letter in "ABCD")
    body = items(a + items(b)) + c + items(items(d), a, settings='text:continue-numbering="true"')
    content = opendocument(
        "text", body, f'<text:list-style style:name="L">{levels}</text:list-style>'
    )
    assert lines(content) == ["- 1 A", "   - 1.1 B", "C", "- 1.2 D", "- 2 A"]


def test_opendocument_sheets_and_slides_are_named_and_marked():
    def cells(*texts, look="", settings=""):
        inner = (f"<table:table-cell {look}><text:p>{n}</text:p></table:table-cell>" for n in texts)
        return f"<table:table-row {settings}>{''.join(inner)}</table:table-row>"

    rows = cells("Van", "Km") + cells("Red", 5, look='table:style-name="gone"')
    rows += cells("Blue", 8, settings='table:visibility="collapse"')
    sheets = opendocument(
        "spreadsheet",
        f'<table:table table:name="Vans">{rows}</table:table>'
        f'<table:table table:name="Old" table:style-name="hid">{rows}</table:table>',
        style("gone", 'style:text-line-through-style="solid"', "table-cell")
        + style("hid", 'table:display="false"', "table"),
    )
    assert lines(sheets) == [
        *["## Sheet: Vans", "| Van | Km |", "| ~~Red~~ | ~~5~~ |", "| Blue (hidden row) | 8 |"]
    ]
    assert unread(sheets) == ["the sheet Old"]
    title = "<draw:text-box><text:p>Fleet</text:p></draw:text-box>"
    slides = opendocument(
        "presentation",
        f'<draw:page draw:style-name="hid"><draw:frame presentation:class="title">{title}'
        "</draw:frame></draw:page>",
        style("hid", 'presentation:visibility="hidden"', "drawing-page"),
    )
    assert slides.text == "## Slide 1 (hidden): Fleet"


def rtf(body):
    fonts = r"{\fonttbl{\f0 Arial;}{\f1\fcharset2 Symbol;}{\f2\fcharset204 Arial;}}"
    styles = r"{\stylesheet{\s1 heading 1;}{\*\cs9\strike Gone;}}"
    return read_office(rf"{{\rtf1\ansi\ansicpg1252{fonts}{styles}{body}}}".encode())


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"10{\super 5} H\sub 2\nosupersub O", ["10⁵ H₂O"]),
        (r"is {\striked1 n\'f6t} {\cs9 so} {\v secret }{\deleted 3}6", ["is ~~nöt~~ ~~so~~ 6"]),
        (r'A} {\field{\*\fldinst SYMBOL 163 \\f "Symbol"}{\fldrslt}}5', ["A ≤5"]),
        (r"{\header{\sp{\sn gtextUNICODE}{\sv DRAFT}}}A", ["> Page header: DRAFT", "A"]),
        (r"Зило {\strike 潮😀}", ["Зило ~~潮😀~~"]),
        (r"5 {\f1 m}g {\strike\u8364?}", ["5 μg ~~€~~"]),
        (r"\pard\s1{\listtext 4.\tab}\ls1 Rent\par\pard Due", ["# 4. Rent", "Due"]),
        (r"{\listtext 2.1\tab}\ls1 A\par{\listtext\f1 \'b7\tab}\ilvl1 B", ["- 2.1 A", "   - B"]),
        (r"12{\super\chftn{\footnote\chftn Or so.}}\par B", ["12[^1]", "[^1]: Or so.", "B"]),
        (r"{\header\f2 \'c4\'e0 \chpgn\par}A", ["> Page header: Да", "A"]),
        (r"A{\*\atnauthor Cy}{\*\annotation Why?} B\par", ["A B", "> Comment by Cy: Why?"]),
        (r"A{\shp{\*\shpinst{\shptxt Boxed.\par}}{\shprslt Boxed.}} B", ["A B", "Boxed."]),
        (
            r"{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres25\ffdefres1}}}"
            r"{\fldrslt}}Let",
            ["☒ (ticked) Let"],
        ),
        (
            r'{\field{\*\fldinst HYPERLINK "https://example.org/"}{\fldrslt m{\super 2}}}',
            ["[m²](https://example.org/)"],
        ),
        (
            r"\trowd\cellx900\cellx1800\intbl Van\cell Km\cell\row\intbl\cell"
            r"{\listtext a)\tab}5\par{\listtext b)\tab}6\cell\row",
            ["| Van | Km |", "|  | a) 5; b) 6 |"],
        ),
    ],
)
def test_rtf_keeps_its_meaning(body, expected):
    assert lines(rtf(body)) == expected


def test_rtf_has_a_card_and_names_what_was_not_read():
    about = (
        r"{\info{\upr{\title ?}{\*\ud{\title \u28526?}}}{\author Ann Lee}{\creatim\yr2024\mo5\dy3}}"
    )
    content = rtf(about + r"A{\pict\picwgoal5000\pichgoal5000\bin2 }}}{")
    assert (content.title, content.authors) == ("潮", ["Ann Lee"])
    assert (content.text, content.published) == ("A", date(2024, 5, 3))
    assert unread(content) == ["1 picture", "the end of the file"]
    with pytest.raises(Unreadable, match="too deeply nested"):
        rtf("{" * 999)


def book(**parts):
    def page(body):
        head = '<head><title/><link rel="stylesheet" href="a.css"/></head>'
        return f"<html>{head}<body>{body}</body></html>"

    names = ("two", "one", "lost", "notes")
    items = "".join(f'<item id="{name}" href="{name}.xhtml"/>' for name in names)
    spine = "".join(f'<itemref idref="{name}"/>' for name in names)
    about = "<title>Tides</title><creator>Ann Lee</creator><date>2020-02-03</date>"
    reference = '<a epub:type="noteref" href="notes.xhtml#n">1</a>'
    return read(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="b/b.opf"/></container>',
            "b/b.opf": f"<package><metadata>{about}</metadata><manifest>{items}</manifest>"
            f"<spine>{spine}</spine></package>",
            "b/two.xhtml": page(
                f'<h1>Ebb</h1><p>It is <span class="x">not</span> 12{reference}</p>'
            ),
            "b/one.xhtml": page("<h1>Flood</h1><p>10<sup>5</sup>&nbsp;m</p>"),
            "b/notes.xhtml": page('<aside id="n"><p>Or so.</p></aside>'),
            "b/a.css": ".x { text-decoration: line-through }",
            **{f"META-INF/{name}.xml": xml for name, xml in parts.items()},
        }
    )


def test_a_book_is_read_in_order_with_its_styles_and_notes():
    content = book()
    assert lines(content) == ["# Ebb", "It is ~~not~~ 12[^1]", "[^1]: Or so.", "# Flood", "10⁵ m"]
    assert (content.title, content.authors) == ("Tides", ["Ann Lee"])
    assert (content.published, unread(content)) == (date(2020, 2, 3), ["the chapter lost.xhtml"])


def test_a_locked_file_says_so():
    with pytest.raises(Unreadable, match="DRM"):
        book(encryption='<a><CipherReference URI="b/one.xhtml"/></a>')
    with pytest.raises(Unreadable, match="password"):
        opendocument("text", "", **{"META-INF/manifest": "<encryption-data/>"})


def test_tabs_make_a_table_in_rtf_and_opendocument():
    rows = ["| Item | 2023 | 2024 |", "| ~~Grant~~ |  | ~~310~~ |"]
    assert lines(rtf(r"Item\tab 2023\tab 2024\par\strike Grant\tab\tab 310\par")) == rows
    body = '<text:p>Item\t2023\t2024</text:p><text:p text:style-name="s">Grant\t\t310</text:p>'
    struck = style("s", 'style:text-line-through-style="solid"', "paragraph")
    assert lines(opendocument("text", body.replace("\t", "<text:tab/>"), struck)) == rows


def test_a_symbol_font_that_is_declared_twice_is_still_known():
    body = '<text:p>5 <text:span text:style-name="s">m</text:span>g</text:p>'
    assert opendocument("text", body, style("s", 'style:font-name="Symbol1"')).text == "5 μg"


def test_a_date_property_may_be_written_in_words():
    meta = "<office:meta><user-defined name='date'>3 May 2024</user-defined></office:meta>"
    assert opendocument("text", "<text:p>A</text:p>", meta=meta).published == date(2024, 5, 3)


def test_a_new_kind_of_list_on_a_slide_starts_again():
    items = "".join(
        f'<a:p><a:pPr><a:buAutoNum type="{kind}"/></a:pPr><a:r><a:t>Go</a:t></a:r></a:p>'
        for kind in ("arabicPeriod", "arabicPeriod", "alphaUcParenBoth")
    )
    shapes = f"<p:spTree><p:sp><p:txBody>{items}</p:txBody></p:sp></p:spTree>"
    content = read(
        {
            "ppt/presentation.xml": f"<p:presentation {SLIDE}><p:sldIdLst>"
            '<p:sldId r:id="slide1"/></p:sldIdLst></p:presentation>',
            "ppt/_rels/presentation.xml.rels": relations(slide1="a.xml"),
            "ppt/a.xml": f"<p:sld {SLIDE}><p:cSld>{shapes}</p:cSld></p:sld>",
        }
    )
    assert lines(content)[1:] == ["1. Go", "2. Go", "- (A) Go"]
