"""The Word document's layout: its page, fonts and styles, and the numbering of its lists."""

from typing import Any

import docx
from docx.document import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor
from docx.text.paragraph import Paragraph

from footnoted.render.labels import RIGHT_TO_LEFT
from footnoted.render.parsed import one_line

SMALL = 8.5  # points
TEXT_WIDTH = Mm(160)
# A document's title and a link's tooltip are cut to this many characters.
MAX_PROPERTY = 255
_INK, _MUTED, _RULE, _WASH, _ACCENT = "22211E", "68645B", "DCD8CC", "F2EFE6", "1F5C6B"
_SERIF, _SANS, _MONO = "Cambria", "Calibri", "Consolas"
# Each language has a locale, a font for text and a font for headings. Other languages use the
# Chinese entry, since any report may quote Chinese.
EAST_ASIAN = {
    "zh": ("zh-CN", "SimSun", "Microsoft YaHei"),
    "ja": ("ja-JP", "Yu Mincho", "Yu Gothic"),
    "ko": ("ko-KR", "Batang", "Malgun Gothic"),
}
# Each style has a font, a size, a colour, and the space before and after it, in points.
_PARAGRAPHS = {
    "Normal": (_SERIF, 11, _INK, 0, 8),
    "Title": (_SERIF, 24, _INK, 0, 8),
    "Subtitle": (_SERIF, 12, _MUTED, 0, 8),
    "Byline": (_SANS, 9, _MUTED, 0, 16),
    "Heading 1": (_SERIF, 15, _INK, 18, 6),
    "Heading 2": (_SERIF, 12, _INK, 12, 4),
    "Heading 3": (_SERIF, 11, _INK, 10, 4),
    "Quote": (_SERIF, 10.5, _INK, 0, 12),
    "Code": (_MONO, 9, _INK, 0, 8),
    "Table Text": (_SANS, 10, _INK, 3, 3),
    "Table Head": (_SANS, 10, _INK, 3, 3),
    "Wide Table Text": (_SANS, 8, _INK, 2, 2),
    "Wide Table Head": (_SANS, 8, _INK, 2, 2),
    "TOC Heading": (_SANS, 10, _MUTED, 14, 4),
    "toc 1": (_SANS, 10, _ACCENT, 0, 3),
    "toc 2": (_SANS, 10, _ACCENT, 0, 3),
    "After Table": (_SANS, 4, _INK, 0, 4),
    "Facts": (_SANS, SMALL, _MUTED, 0, 4),
    "Empty Section": (_SERIF, 10.5, _MUTED, 0, 8),
    "Colophon": (_SERIF, 9.5, _MUTED, 8, 8),
    "Source": (_SERIF, 10, _INK, 0, 6),
    "Footer": (_SANS, SMALL, _MUTED, 0, 0),
}
# Each style has a font, a size, a colour and a shading.
_CHARACTERS = {
    "Citation": (_SANS, None, _ACCENT, None),
    "Note Mark": (_SANS, None, _MUTED, None),
    "Hyperlink": (_SANS, None, _ACCENT, None),
    "Detail": (_SANS, SMALL, _MUTED, None),
    "Inline Code": (_MONO, None, _INK, None),
    "Flag": (_SANS, 9, "7D5200", None),
    "Flag Contradicted": (_SANS, 9, "A3291F", None),
    "Claim Unconfirmed": (None, None, _INK, "FAF0D2"),
    "Claim Contradicted": (None, None, _INK, "FBE7E2"),
}
_BOLD = ("Title", "Table Head", "Wide Table Head", "TOC Heading", "Flag", "Flag Contradicted")


def element(tag: str, /, *children: Any, **attributes: object) -> Any:
    """Make a WordprocessingML element, for a feature that python-docx has no method for."""
    made = OxmlElement(f"w:{tag}", {qn(f"w:{k}"): str(value) for k, value in attributes.items()})
    made.extend(children)
    return made


class Bookmarks:
    """Adds the places that links lead to. Each needs a number of its own."""

    def __init__(self) -> None:
        self._count = 0

    def add(self, paragraph: Paragraph, name: str) -> None:
        self._count += 1
        paragraph._p.append(element("bookmarkStart", id=self._count, name=name))
        paragraph._p.append(element("bookmarkEnd", id=self._count))


def add_link(
    paragraph: Paragraph, text: str, style: str | None, bookmark: str, tip: str = ""
) -> None:
    tooltip = {"tooltip": one_line(tip)[:MAX_PROPERTY]} if tip else {}
    link = element("hyperlink", anchor=bookmark, **tooltip)
    link.append(paragraph.add_run(text, style)._r)
    paragraph._p.append(link)


def add_field_mark(paragraph: Paragraph, kind: str, instruction: str = "") -> None:
    """Add a field's "begin", "separate" or "end", and after the first of these its instruction."""
    paragraph._p.append(element("r", element("fldChar", fldCharType=kind)))
    if instruction:
        code = element("instrText")
        code.text = instruction
        paragraph._p.append(element("r", code))


def new_document(language: str) -> Document:
    document = docx.Document()
    page = document.sections[0]
    page.page_width, page.page_height = Mm(210), Mm(297)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(25)
    footer = page.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    footer._p.append(element("fldSimple", element("r"), instr="PAGE"))
    for name, (font, size, colour, before, after) in _PARAGRAPHS.items():
        style = _style(document, name, WD_STYLE_TYPE.PARAGRAPH, language, font, size, colour)
        if name != "Normal":
            style.base_style = document.styles["Normal"]
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after = Pt(before), Pt(after)
        spacing.line_spacing = 1.2 if name == "Normal" else 1.05
    for name, (face, points, colour, fill) in _CHARACTERS.items():
        style = _style(document, name, WD_STYLE_TYPE.CHARACTER, language, face, points, colour)
        if fill:
            style.element.rPr.append(element("shd", val="clear", color="auto", fill=fill))
    _refine(document, language)
    return document


def new_list(document: Document, style: str, start: int) -> int:
    """Give a list its own numbering, or it would count on from the last list of its style."""
    numbering = document.part.numbering_part.element
    shared = numbering.num_having_numId(document.styles[style].element.pPr.numPr.numId.val)
    own = numbering.add_num(shared.abstractNumId.val)
    own.add_lvlOverride(0).add_startOverride(start)
    return int(own.numId)


def join_list(paragraph: Paragraph, numbering: int) -> None:
    properties: Any = paragraph._p.get_or_add_pPr()
    properties.get_or_add_numPr().get_or_add_numId().val = numbering


def _style(
    document: Document,
    name: str,
    kind: WD_STYLE_TYPE,
    language: str,
    font: str | None,
    size: float | None,
    colour: str,
) -> Any:
    styles = document.styles
    style: Any = styles[name] if name in styles else styles.add_style(name, kind)
    # The template's formatting names theme fonts, which would override ours, so it is removed.
    style.element._remove_rPr()
    _, text_font, heading_font = EAST_ASIAN.get(language, EAST_ASIAN["zh"])
    bold = name in _BOLD or name.startswith("Heading")
    if font:
        style.font.name = font
        style.element.rPr.rFonts.set(qn("w:eastAsia"), heading_font if bold else text_font)
    style.font.size, style.font.bold = Pt(size) if size else None, bold or None
    style.font.color.rgb = RGBColor.from_string(colour)
    return style


def _refine(document: Document, language: str) -> None:
    styles: Any = document.styles
    locale = EAST_ASIAN.get(language, EAST_ASIAN["zh"])[0]
    latin = "en-US" if language in EAST_ASIAN else language
    styles["Normal"].element.rPr.append(element("lang", val=latin, eastAsia=locale))
    if language in RIGHT_TO_LEFT:
        styles["Normal"].element.pPr.insert(0, element("bidi"))
    styles["Citation"].font.superscript = styles["Note Mark"].font.superscript = True
    for name in ("Quote", "Code"):
        styles[name].element.pPr.insert(0, element("shd", val="clear", color="auto", fill=_WASH))
    for name in ("Table Head", "Wide Table Head", "TOC Heading"):
        styles[name].paragraph_format.keep_with_next = True
    styles["toc 2"].paragraph_format.left_indent = Mm(5)
    source = styles["Source"].paragraph_format
    source.left_indent, source.first_line_indent, source.keep_together = Mm(9), Mm(-9), True
    title = styles["Title"].element.pPr
    title.remove(title.find(qn("w:pBdr")))
    rule = element("bottom", val="single", sz=6, space=8, color=_INK)
    styles["Byline"].element.pPr.insert(0, element("pBdr", rule))
    lines = ("top", 8, _INK), ("bottom", 8, _INK), ("insideH", 4, _RULE)
    borders = (element(side, val="single", sz=width, color=c) for side, width, c in lines)
    table = styles.add_style("Report Table", WD_STYLE_TYPE.TABLE)
    table.base_style = styles["Normal Table"]
    table.element.append(element("tblPr", element("tblBorders", *borders)))
