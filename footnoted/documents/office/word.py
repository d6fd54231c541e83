"""Prepare a Word document for anydoc, by writing into its text what anydoc would lose."""

import re
from itertools import chain

from lxml import etree

from footnoted.documents import symbols
from footnoted.documents.office import drawings, marks
from footnoted.documents.office.extras import PAGE_FIELD, Extras, comment
from footnoted.documents.office.package import (
    RELATION,
    Element,
    Package,
    attribute,
    integer,
    is_true,
    local_name,
    remove,
)
from footnoted.documents.office.render import check_model_cells
from footnoted.documents.office.word_styles import Lists, Styles, W, is_on, settings, value

_DELETED = (f"{W}del", f"{W}moveFrom", f"{W}cellDel")
_FORMER_SETTINGS = [f"{W}{kind}PrChange" for kind in ("r", "p", "tr", "tc", "tbl", "sect")]
_CONTROLS = ("checkbox", "dropDownList", "comboBox", "date", "text")


def prepare_word(package: Package, extras: Extras) -> None:
    main = package.part("", "officeDocument") or "word/document.xml"
    styles = Styles(package.xml(package.part(main, "styles") or "word/styles.xml"))
    lists = Lists(package.xml(package.part(main, "numbering") or "word/numbering.xml"), styles)
    comments = {
        note.get(f"{W}id", ""): comment(note.get(f"{W}author", ""), _text(note))
        for note in _cleaned(package.xml(package.part(main, "comments")), styles)
    }
    notes = [package.part(main, kind) or f"word/{kind}.xml" for kind in ("footnotes", "endnotes")]
    for part in dict.fromkeys((main, *notes)):
        root = _cleaned(package.xml(part), styles)
        spans = root.iter(f"{W}gridSpan", f"{W}gridBefore", f"{W}gridAfter")
        check_model_cells(sum(abs(integer(span.get(f"{W}val"))) for span in spans))
        for reference in list(root.iter(f"{W}commentReference")):
            _write(reference, extras.aside(comments.pop(reference.get(f"{W}id", ""), "")))
        _read_drawings(package, part, extras)
        for paragraph in list(root.iter(f"{W}p")):
            _mark_paragraph(paragraph, styles, lists)
        for tab in root.findall(f".//{W}p/{W}r/{W}tab"):
            _write(tab, marks.TAB)
    for name, label in _margins(package, main).items():
        root = package.xml(name)
        _mark_page_numbers(root)
        extras.margin(label, _text(_cleaned(root, styles)))
        for watermark in root.iter("{*}textpath"):
            extras.margin("Watermark", watermark.get("string", ""))


def _cleaned(root: Element, styles: Styles) -> Element:
    etree.strip_elements(root, *_FORMER_SETTINGS, f"{W}rt")
    _accept_changes(root)
    for control in list(root.iter(f"{W}sdt")):
        _fill_control(control)
    # anydoc does not look for a table's rows inside a content control.
    etree.strip_elements(root, f"{W}sdtPr", f"{W}sdtEndPr", f"{W}customXmlPr")
    etree.strip_tags(root, f"{W}sdt", f"{W}sdtContent", f"{W}customXml")
    for field in list(root.iter(f"{W}ffData")):
        _fill_field(field)
    for ruby in list(root.iter(f"{W}ruby")):
        _write(ruby, _text(ruby))
    for paragraph in list(root.iter(f"{W}p")):
        _mark_runs(paragraph, styles)
    _mark_equations(root)
    _join_paragraphs(root)
    return root


def _accept_changes(root: Element) -> None:
    deleted = []
    for change in root.iter(*_DELETED):
        parent = change.getparent()
        if parent is not None and parent.tag in (f"{W}trPr", f"{W}tcPr"):
            deleted.append(next(parent.iterancestors(), change))
        elif parent is not None and parent.tag != f"{W}rPr":
            deleted.append(change)
    remove(reversed(deleted))


def _join_paragraphs(root: Element) -> None:
    """Join to the next paragraph each one whose end is deleted, and drop the hidden ones."""
    carried: dict[Element, list[Element]] = {}
    for paragraph in list(root.iter(f"{W}p")):
        end = settings(paragraph.find(f"{W}pPr/{W}rPr"))
        earlier, following = carried.pop(paragraph, []), paragraph.getnext()
        is_deleted = "del" in end or "moveFrom" in end
        if is_deleted and following is not None and following.tag == f"{W}p":
            earlier.extend(child for child in paragraph if child.tag != f"{W}pPr")
            carried[following] = earlier
            next(paragraph.iterancestors()).remove(paragraph)
            continue
        for child in reversed(earlier):
            paragraph.insert(0, child)
        if (is_deleted or is_on(end.get("vanish"))) and paragraph.find(f".//{W}r") is None:
            remove([paragraph])


def _fill_control(control: Element) -> None:
    """Write a content control's state, and not the prompt that an empty one shows."""
    about = settings(control.find(f"{W}sdtPr"))
    texts = list(control.iterfind(f"{W}sdtContent//{W}t"))
    if not texts:
        return
    if "checkbox" in about:
        state = control.find(f"{W}sdtPr/{{*}}checkbox/{{*}}checked")
        shown = marks.box(state is not None and all(map(is_true, state.values())))
    else:
        shown = marks.NOT_FILLED_IN if is_on(about.get("showingPlcHdr")) else ""
    if shown:
        for text in texts:
            text.text = ""
        texts[0].text = shown
    if "alias" in about and "dataBinding" not in about and _stands_alone(control, about):
        texts[0].text = f"{about['alias']}: {texts[0].text or ''}"


def _stands_alone(control: Element, about: dict[str, str]) -> bool:
    """Tell whether a form's control has no label printed beside it, and so needs its own name."""
    beside = chain(control.itersiblings(preceding=True), control.itersiblings())
    is_inline = next(control.iterancestors()).tag == f"{W}p"
    return (
        any(kind in about for kind in _CONTROLS)
        and next(control.iterancestors(f"{W}tr"), None) is None
        and not (is_inline and any(n.tag in (f"{W}r", f"{W}sdt") for n in beside))
    )


def _fill_field(field: Element) -> None:
    """Write the state of an old form field, which is stored in its settings and not as text."""
    box, choices = field.find(f"{W}checkBox"), field.find(f"{W}ddList")
    if box is not None:
        state = settings(box)
        shown = marks.box(is_on(state.get("checked", state.get("default"))))
    elif choices is not None:
        entries = [entry.get(f"{W}val", "") for entry in choices.iterfind(f"{W}listEntry")]
        index = integer(value(choices, "result", value(choices, "default")))
        shown = entries[index] if 0 <= index < len(entries) else ""
    else:
        return
    start = next(field.iterancestors())
    start.addprevious(text := etree.Element(f"{W}t"))
    text.text = shown


def _mark_runs(paragraph: Element, styles: Styles) -> None:
    inherited = styles.get(value(paragraph.find(f"{W}pPr"), "pStyle"))
    baseline = None
    for run in list(paragraph.iter(f"{W}r")):
        if next(run.iterancestors(f"{W}p"), None) is not paragraph:
            continue
        direct = settings(run.find(f"{W}rPr"))
        look = inherited | styles.get(direct.get("rStyle", "")) | direct
        if is_on(look.get("vanish")):
            # The rest of a field would be lost if its start or its end were removed.
            if run.find(f"{W}fldChar") is None and run.find(f"{W}commentReference") is None:
                remove([run])
            continue
        position = integer(look.get("position"))
        baseline = position if baseline is None else baseline
        for child in run.iterchildren(f"{W}t", f"{W}sym", f"{W}noBreakHyphen"):
            text = _shown(child, look.get("font", ""))
            shift = position - baseline if position and len(text) < 6 else 0
            _write(child, marks.styled(text, _style(look, shift)))


def _mark_equations(root: Element) -> None:
    """Strike out the equations that are struck in any part, since LaTeX could not show which."""
    for equation in list(root.iter("{*}oMath")):
        lines = equation.iter(f"{W}strike", f"{W}dstrike")
        if any(is_on(line.get(f"{W}val", "1")) for line in lines):
            parent = next(equation.iterancestors())
            if local_name(parent) == "oMathPara":
                parent.tag = f"{W}ins"  # anydoc reads through this, as part of the line.
            equation.addprevious(_run(marks.style_start(marks.STRUCK)))
            equation.addnext(_run(marks.STYLE_END))


def _run(text: str) -> Element:
    run = etree.Element(f"{W}r")
    etree.SubElement(run, f"{W}t").text = text
    return run


def _shown(child: Element, font: str) -> str:
    if child.tag == f"{W}t":
        return symbols.shown(child.text or "", font)
    if child.tag == f"{W}noBreakHyphen":
        return "-"
    code = re.fullmatch("(?!00[01]|d[89a-f]|fff)[0-9a-f]{4}", child.get(f"{W}char", "").lower())
    return symbols.shown(chr(int(code[0], 16)), child.get(f"{W}font", "")) if code else ""


def _style(look: dict[str, str], shift: int) -> int:
    """Return a run's style. `shift` is how far it is raised by hand, in half points."""
    struck = marks.STRUCK if is_on(look.get("strike")) or is_on(look.get("dstrike")) else 0
    if look.get("vertAlign") == "superscript" or shift >= 5:
        return struck | marks.RAISED
    return struck | (marks.LOWERED if look.get("vertAlign") == "subscript" or shift <= -4 else 0)


def _mark_paragraph(paragraph: Element, styles: Styles, lists: Lists) -> None:
    properties = paragraph.find(f"{W}pPr")
    if properties is not None:
        direct = settings(properties)
        mark = marks.label(styles.name(direct.get("pStyle", "")))
        if item := lists.advance(direct):
            mark = marks.number(*item) if item[0] else mark
            remove(properties.iterfind(f"{W}numPr"))
            etree.SubElement(
                etree.SubElement(properties, f"{W}numPr"), f"{W}numId", {f"{W}val": "0"}
            )
        if mark:
            paragraph.insert(0, _run(mark))
    # anydoc would cut the sentence in two at the point where a text box is anchored.
    for drawing in paragraph.findall(f"{W}r/*"):
        if len(drawing) and drawing.find(f".//{W}txbxContent") is not None:
            etree.SubElement(paragraph, f"{W}r").append(drawing)


def _read_drawings(package: Package, part: str, extras: Extras) -> None:
    root, targets = package.xml(part), package.related(part)
    for embedded in list(root.iter(f"{W}object", f"{W}altChunk", f"{W}subDoc")):
        _write(embedded, extras.embedded())
    for drawing in list(root.iter(f"{W}drawing")):
        if is_true(attribute(drawing.find("*/{*}docPr"), "hidden")):
            remove([drawing])
        elif chart := drawings.read_chart(package, targets, drawing, extras):
            _write(drawing, extras.aside(chart))
    drawings.note_pictures(root, extras)


def _margins(package: Package, main: str) -> dict[str, str]:
    """Label the header and footer parts that are printed. Word keeps those switched off, too."""
    targets = package.related(main)
    has_even = settings(package.xml(package.part(main, "settings"))).get("evenAndOddHeaders")
    found = {}
    for section in package.xml(main).iter(f"{W}sectPr"):
        printed = {"first": settings(section).get("titlePg"), "even": has_even}
        for kind in ("header", "footer"):
            for reference in section.iterfind(f"{W}{kind}Reference"):
                if is_on(printed.get(reference.get(f"{W}type", ""), "1")):
                    found[targets.get(reference.get(f"{RELATION}id", ""), "")] = f"Page {kind}"
    return found


def _mark_page_numbers(root: Element) -> None:
    is_page = False
    for element in list(root.iter(f"{W}instrText", f"{W}fldChar", f"{W}fldSimple", f"{W}t")):
        if element.tag == f"{W}fldSimple":
            if PAGE_FIELD.match(element.get(f"{W}instr", "")):
                _write(element, marks.PAGE)
        elif element.tag == f"{W}instrText" and PAGE_FIELD.match(element.text or ""):
            is_page = True
            _write(element, marks.PAGE)
        elif element.get(f"{W}fldCharType") == "end":
            is_page = False
        elif is_page:
            element.text = ""


def _write(element: Element, text: str) -> None:
    """Turn a part of a run into text."""
    element.clear()
    element.tag, element.text = f"{W}t", text


def _text(root: Element) -> str:
    parts = root.iter("{*}t", f"{W}p", f"{W}tab", f"{W}ptab", f"{W}br")
    return "".join(
        part.text or "" if str(part.tag).endswith("}t") else " " for part in parts
    ).strip()
