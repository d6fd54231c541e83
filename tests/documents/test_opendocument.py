from datetime import date

import pytest

from footnoted.documents.content import Unreadable
from tests.support.office import lines, read, unread

ODF = " ".join(
    f'xmlns:{name.removesuffix("ing")}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "text", "style", "table", "drawing", "form", "presentation", "meta")
)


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


def test_a_locked_file_says_so():
    with pytest.raises(Unreadable, match="password"):
        opendocument("text", "", **{"META-INF/manifest": "<encryption-data/>"})


def test_tabs_make_a_table():
    rows = ["| Item | 2023 | 2024 |", "| ~~Grant~~ |  | ~~310~~ |"]
    body = '<text:p>Item\t2023\t2024</text:p><text:p text:style-name="s">Grant\t\t310</text:p>'
    struck = style("s", 'style:text-line-through-style="solid"', "paragraph")
    assert lines(opendocument("text", body.replace("\t", "<text:tab/>"), struck)) == rows


def test_a_symbol_font_that_is_declared_twice_is_still_known():
    body = '<text:p>5 <text:span text:style-name="s">m</text:span>g</text:p>'
    assert opendocument("text", body, style("s", 'style:font-name="Symbol1"')).text == "5 μg"


def test_a_date_property_may_be_written_in_words():
    meta = "<office:meta><user-defined name='date'>3 May 2024</user-defined></office:meta>"
    assert opendocument("text", "<text:p>A</text:p>", meta=meta).published == date(2024, 5, 3)
