"""Prepare a PowerPoint presentation for anydoc, whose model does not tell slides apart."""

import re
from collections.abc import Iterator

from lxml import etree

from footnoted.documents import symbols
from footnoted.documents.content import Unreadable
from footnoted.documents.numbering import spelled
from footnoted.documents.office import drawings, marks
from footnoted.documents.office.drawings import A
from footnoted.documents.office.extras import Extras, comment, slide_heading
from footnoted.documents.office.package import (
    RELATION,
    Element,
    Package,
    all_text,
    attribute,
    integer,
    is_true,
    remove,
)

P = "{http://schemas.openxmlformats.org/presentationml/2006/main}"
_SHAPES = (f"{P}sp", f"{P}grpSp", f"{P}graphicFrame", f"{P}pic", f"{P}cxnSp")
_FORMS = {"arabic": "decimal", "alphaLc": "lowerLetter", "alphaUc": "upperLetter"}
_FORMS |= {"romanLc": "lowerRoman", "romanUc": "upperRoman"}
_PUNCTUATION = {"Period": "{}.", "ParenR": "{})", "ParenBoth": "({})", "Plain": "{}"}
_SCHEME = re.compile(f"({'|'.join(_FORMS)})({'|'.join(_PUNCTUATION)})")


def prepare_slides(package: Package, extras: Extras) -> None:
    main = package.part("", "officeDocument") or "ppt/presentation.xml"
    targets = package.related(main)
    authors = {
        author.get("id", ""): author.get("name", "")
        for part in package.related(main, "commentAuthors", "authors").values()
        for author in package.xml(part)
    }
    entries = package.xml(main).findall(f"{P}sldIdLst/{P}sldId")
    if not entries:
        raise Unreadable("it has no slides")
    seen: set[str] = set()
    for number, entry in enumerate(entries, 1):
        part = targets.get(entry.get(f"{RELATION}id", ""), "")
        shapes = package.xml(part).find(f"{P}cSld/{P}spTree")
        if shapes is None or part in seen:
            extras.leave_out(f"slide {number}", "it is missing from the file")
            remove([entry])
            continue
        seen.add(part)
        _prepare_slide(package, part, shapes, number, extras)
        for text in _comments(package, part, authors):
            shapes.append(_shape(extras.aside(text)))
        for template in _templates(package, part, seen):
            for shape in template.iter(f"{P}sp"):
                if shape.find(f".//{P}ph") is None:
                    extras.margin("Slide background", drawings.shape_text(shape))


def _prepare_slide(
    package: Package, part: str, shapes: Element, number: int, extras: Extras
) -> None:
    place, targets = f"slide {number}", package.related(part)
    remove(n for n in shapes.iter(*_SHAPES) if is_true(attribute(n.find(f"*/{P}cNvPr"), "hidden")))
    title = ""
    for shape in list(shapes.iter(f"{P}sp")):
        role = attribute(shape.find(f".//{P}ph"), "type")
        if role in ("title", "ctrTitle") and not title:
            title = drawings.shape_text(shape)
            remove([shape])
        elif role == "ftr":
            extras.margin("Slide footer", drawings.shape_text(shape))
    for frame in list(shapes.iter(f"{P}graphicFrame")):
        is_embedded = frame.find(f".//{P}oleObj") is not None
        if is_embedded:
            extras.skip("embedded object", place)
        if is_embedded or frame.find(".//{*}chart") is not None:
            chart = drawings.read_chart(package, targets, frame, extras, place)
            frame.addnext(_shape(extras.aside(chart)))
            remove([frame])
    for _ in shapes.iter(f"{A}videoFile", f"{A}audioFile"):
        extras.skip("recording", place)
    drawings.note_pictures(shapes, extras, place)
    _mark_text(shapes)
    _mark_text(package.xml(package.once(package.part(part, "notesSlide"))))
    is_hidden = not is_true(package.xml(part).get("show", "1"))
    shapes.insert(0, _shape(extras.aside(slide_heading(number, title, is_hidden))))


def _mark_text(root: Element) -> None:
    for run in root.iter(f"{A}r"):
        if (text := run.find(f"{A}t")) is not None:
            text.text = drawings.run_text(run)
    for paragraph in root.iter(f"{A}p"):
        bullet = attribute(paragraph.find(f"*/{A}buChar"), "char")
        font = attribute(paragraph.find(f"*/{A}buFont"), "typeface")
        text = paragraph.find(f"{A}r/{A}t")
        if text is not None and (tick := symbols.tick(bullet, font)):
            text.text = f"{tick} {text.text or ''}"
    for body in root.iter(f"{P}txBody", f"{A}txBody"):
        _mark_numbers(body)


def _mark_numbers(body: Element) -> None:
    """Write the numbers of a shape's lists. anydoc counts on where a list of a new kind starts."""
    lists: dict[int, tuple[str, int, int]] = {}  # each level's scheme, first number and last number
    for paragraph in body.iterfind(f"{A}p"):
        if (text := paragraph.find(f"{A}r/{A}t")) is None:
            continue
        depth = integer(attribute(paragraph.find(f"{A}pPr"), "lvl"))
        lists = {level: state for level, state in lists.items() if level <= depth}
        previous, bullet = lists.pop(depth, None), paragraph.find(f"{A}pPr/{A}buAutoNum")
        if bullet is None or not (found := _SCHEME.fullmatch(bullet.get("type", ""))):
            continue
        start = integer(bullet.get("startAt"), 1)
        count = previous[2] + 1 if previous and previous[:2] == (found[0], start) else start
        lists[depth] = found[0], start, count
        printed = _PUNCTUATION[found[2]].format(spelled(count, _FORMS[found[1]]))
        text.text = marks.number(printed, depth) + (text.text or "")
        bullet.tag = f"{A}buNone"


def _comments(package: Package, part: str, authors: dict[str, str]) -> Iterator[str]:
    for note in package.xml(package.once(package.part(part, "comments"))).iter("{*}cm", "{*}reply"):
        text = all_text(note.find("{*}text")) or drawings.shape_text(note.find("{*}txBody"))
        yield comment(authors.get(note.get("authorId", ""), ""), text)


def _templates(package: Package, part: str, seen: set[str]) -> Iterator[Element]:
    """Yield the layout and the master whose shapes show behind a slide, if they are new."""
    for kind in ("slideLayout", "slideMaster"):
        if not is_true(package.xml(part).get("showMasterSp", "1")):
            return
        if (part := package.part(part, kind)) in seen:
            return
        seen.add(part)
        yield package.xml(part)


def _shape(mark: str) -> Element:
    element = shape = etree.Element(f"{P}sp")
    for tag in (f"{P}txBody", f"{A}p", f"{A}r", f"{A}t"):
        element = etree.SubElement(element, tag)
    element.text = mark
    return shape
