"""Prepare an OpenDocument text, spreadsheet or presentation for anydoc."""

import re
from collections.abc import Iterator

from lxml import etree

from footnoted.documents import grid, markup, sheets
from footnoted.documents.content import Unreadable, one_line
from footnoted.documents.office import drawings, marks
from footnoted.documents.office.card import is_descriptive
from footnoted.documents.office.extras import Extras, comment, slide_heading
from footnoted.documents.office.number_formats import signed
from footnoted.documents.office.odf_styles import (
    DRAW,
    FORM,
    OFFICE,
    PARAGRAPHS,
    PRESENTATION,
    STYLE,
    TABLE,
    TEXT,
    Lists,
    Look,
    Styles,
    attributes,
    marked,
)
from footnoted.documents.office.package import (
    PASSWORD,
    Element,
    Package,
    all_text,
    integer,
    is_true,
    local_name,
    remove,
    resolve,
)
from footnoted.documents.office.render import check_model_cells

_CELLS = (f"{TABLE}table-cell", f"{TABLE}covered-table-cell")
_SHAPES = [DRAW + n for n in ("custom-shape", "rect", "ellipse", "polygon", "caption", "line")]
_SPACES = (f"{TEXT}s", f"{TEXT}tab", f"{TEXT}line-break")
_CONDITIONAL = (f"{TEXT}section", f"{TEXT}hidden-text", f"{TEXT}hidden-paragraph")
_PAGE_FIELDS = (f"{TEXT}page-number", f"{TEXT}page-count")
# A spreadsheet's margins have these by default, and they are filled in only for printing.
_PRINT_FIELDS = [TEXT + name for name in ("sheet-name", "file-name", "date", "time", "title")]
_SET_APART = (f"{TEXT}note", f"{DRAW}frame", f"{OFFICE}annotation")
_OBJECTS = (f"{DRAW}object", f"{DRAW}object-ole", f"{DRAW}plugin")
_MAX_COLUMNS = 16_384


def odf_properties(package: Package) -> Iterator[tuple[str, str]]:
    # In OpenDocument, "creator" and "date" are who saved the file last, and when.
    renamed = {"creator": "", "date": "modified"}
    found = package.xml("meta.xml").findall(f"{OFFICE}meta/*")
    if not any(local_name(element) == "initial-creator" for element in found):
        del renamed["creator"]
    for element in found:
        name = renamed.get(local_name(element), local_name(element))
        if name == "user-defined":
            yield (
                attributes(element).get("name", ""),
                all_text(element),
            )
        elif is_descriptive(name):
            yield name, all_text(element)


def prepare_odf(package: Package, extras: Extras) -> None:
    if package.xml("META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
        raise Unreadable(PASSWORD)
    shared, content = package.xml("styles.xml"), package.xml("content.xml")
    styles = Styles(shared, content)
    for body in content.iterfind(f"{OFFICE}body/*"):
        _remove_unseen(body)
        _fill_fields(body)
        for sheet in body.findall(f"{TABLE}table") if body.tag == f"{OFFICE}spreadsheet" else ():
            _prepare_sheet(sheet, styles, extras)
        check_model_cells(sum(map(_cell_count, body.iter(f"{TABLE}table-row"))))
        for tab in list(body.iter(f"{TEXT}tab")):
            _write(tab, marks.TAB)
        _mark_styles(body, styles, {})
        for note in list(body.iter("{*}annotation")):
            _put(note, extras.aside(_comment(note)))
        for number, page in enumerate(body.iterfind(f"{DRAW}page"), 1):
            _prepare_slide(page, number, styles, extras)
        for paragraph, mark in list(Lists(styles, shared, content).numbers(body)):
            paragraph.text = mark + (paragraph.text or "")
        etree.strip_tags(body, f"{TEXT}list", f"{TEXT}list-item", f"{TEXT}list-header")
        _read_drawings(package, body, extras)
        _read_margins(shared, content, extras)
        if body.tag == f"{OFFICE}spreadsheet":
            etree.SubElement(body, f"{TABLE}table")  # anydoc names a sheet only if there are two.
    remove(shared.iter(f"{TEXT}outline-style"))


def _cell_count(row: Element) -> int:
    """Count the cells that a row's repeats stand for, up to the last one that holds anything."""
    count = used = 0
    for cell in row:
        count += max(1, integer(cell.get(f"{TABLE}number-columns-repeated")))
        used = count if len(cell) or f"{OFFICE}value-type" in cell.attrib else used
    return max(used, 1) * max(1, integer(row.get(f"{TABLE}number-rows-repeated")))


def _comment(note: Element) -> str:
    author, text, near = note.findtext("{*}creator", ""), _text(note), []
    cell = next(note.iterancestors())
    if cell.tag in _CELLS:
        first = next(cell.iterancestors()).find(f"*/{TEXT}p")
        near = [marks.resolved(all_text(n))[:60] for n in (first, cell.find(f"{TEXT}p"))]
    return comment(author, text, ", ".join(dict.fromkeys(filter(None, near))))


def _remove_unseen(body: Element) -> None:
    unseen = (f"{TEXT}tracked-changes", f"{TEXT}ruby-text", f"{TEXT}number")
    etree.strip_elements(body, *unseen, with_tail=False)
    for element in list(body.iter(*_CONDITIONAL)):
        if is_true(element.get(f"{TEXT}is-hidden")) or element.get(f"{TEXT}display") == "none":
            if element.tag == f"{TEXT}hidden-text":
                _write(element)
            elif element.tag == f"{TEXT}section":
                remove([element])
            else:
                remove([next(element.iterancestors(*PARAGRAPHS), element)])


def _fill_fields(body: Element) -> None:
    """Write the values of form controls where the controls stand."""
    controls = {
        attributes(control).get("id"): control for control in body.iterfind(f".//{FORM}form/*")
    }
    for place in list(body.iter(f"{DRAW}control")):
        control = controls.pop(place.get(f"{DRAW}control"), None)
        _put(place, "" if control is None else f" {_control_value(control)} ")
    for field in list(body.iter("{*}fieldmark")):
        given = [attributes(parameter) for parameter in field]
        values = {parameter.get("name"): parameter.get("value", "") for parameter in given}
        entries = [n.get("value", "") for n in given if n.get("name") == "Dropdown_ListEntry"]
        if attributes(field).get("type", "").endswith("CHECKBOX"):
            _write(field, marks.box(is_true(values.get("Checkbox_Checked"))))
        elif entries:
            _write(field, entries[integer(values.get("Dropdown_Selected")) % len(entries)])
    for control in list(body.iter(f"{TEXT}placeholder", "{*}content-control")):
        own = attributes(control)
        if is_true(own.get("checkbox")):
            _write(control, marks.box(is_true(own.get("checked"))))
        elif "placeholder-type" in own or is_true(own.get("showing-place-holder")):
            _write(control, marks.NOT_FILLED_IN)


def _control_value(control: Element) -> str:
    own = attributes(control)
    if control.tag in (f"{FORM}checkbox", f"{FORM}radio"):
        state = own.get("current-state", own.get("state", own.get("current-selected")))
        return f"{marks.box(state in ('checked', 'true'))} {own.get('label', '')}"
    chosen = (n for n in map(attributes, control) if is_true(n.get("current-selected")))
    labels = ", ".join(option.get("label", "") for option in chosen)
    return labels or own.get("current-value") or own.get("value") or own.get("label", "")


def _prepare_sheet(sheet: Element, styles: Styles, extras: Extras) -> None:
    name = sheet.get(f"{TABLE}name", "")
    if styles.get("table", sheet.get(f"{TABLE}style-name")).get("display") == "false":
        extras.hidden_sheet(name)
        remove([sheet])
        return
    columns: list[Look] = []
    for column in sheet.iter(f"{TABLE}table-column"):
        count = integer(column.get(f"{TABLE}number-columns-repeated"), 1)
        columns += [attributes(column)] * min(count, _MAX_COLUMNS - len(columns))
    hidden: dict[int, str] = {}
    for row in sheet.iter(f"{TABLE}table-row"):
        position = 0
        for cell in row.iterchildren(*_CELLS):
            own = columns[position] if 0 <= position < len(columns) else {}
            if len(cell) or cell.get(f"{TABLE}formula"):
                if own.get("visibility", "visible") == "visible":
                    _prepare_cell(cell, own | attributes(row), f"sheet {name}", extras)
                elif cell.get(f"{TABLE}number-columns-repeated") is None:
                    hidden.setdefault(position, one_line(marks.resolved(_text(cell))))
                    del cell[:]
                    cell.attrib.pop(f"{OFFICE}value-type", None)
            position += integer(cell.get(f"{TABLE}number-columns-repeated"), 1)
        first = row.find(f"*/{TEXT}p")
        if first is None and not any(f"{OFFICE}value-type" in cell.attrib for cell in row):
            row.set(f"{TABLE}number-rows-repeated", "1")  # A gap of any size is one blank row.
        elif first is not None and row.get(f"{TABLE}visibility", "visible") != "visible":
            etree.SubElement(first, f"{TEXT}span").text = f" {sheets.HIDDEN_ROW}"
    extras.hidden_columns(list(hidden.values()), f"sheet {name}")
    if (shapes := sheet.find(f"{TABLE}shapes")) is not None:
        shapes.tag = f"{TABLE}table-cell"
        etree.SubElement(sheet, f"{TABLE}table-row").append(shapes)


def _prepare_cell(cell: Element, around: Look, place: str, extras: Extras) -> None:
    own, shown = attributes(cell), cell.find(f"{TEXT}p")
    cell.set(f"{TABLE}style-name", own.get("style-name", around.get("default-cell-style-name", "")))
    if shown is None and "formula" in own and "value-type" not in own:
        cell.append(_paragraph(extras.formula(own["formula"].partition("=")[2][:200], place)))
    elif shown is not None and shown.text and not len(shown):
        shown.text = signed(shown.text, own.get("value", ""))


def _mark_styles(element: Element, styles: Styles, look: Look) -> None:
    own, opening = element.get(f"{TEXT}style-name"), ""
    if element.tag == f"{TABLE}table-cell":
        look = styles.get("table-cell", element.get(f"{TABLE}style-name"))
    elif element.tag in _SET_APART:
        look = {"display": look.get("display", "")}
    elif element.tag in PARAGRAPHS:
        look = look | styles.get("paragraph", own)
        opening = marks.label(look["names"])
        if "Title" in (own, *look["names"].split("|")) and element.tag == f"{TEXT}p":
            element.tag = f"{TEXT}h"
            element.set(f"{TEXT}is-list-header", "true")
    elif element.tag in (f"{TEXT}span", f"{TEXT}a"):
        look = look | styles.get("text", own)
    elif element.tag in _SPACES:
        element.text = " "  # anydoc ignores this, but it parts the words for `_text`.
    element.text = opening + marked(element.text or "", look)
    for child in element:
        _mark_styles(child, styles, look)
        child.tail = marked(child.tail or "", look)


def _prepare_slide(page: Element, number: int, styles: Styles, extras: Extras) -> None:
    title = page.find(f"{DRAW}frame[@{PRESENTATION}class='title']")
    look = styles.get("drawing-page", page.get(f"{DRAW}style-name"))
    words = "" if title is None else marks.resolved(_text(title))
    heading = slide_heading(number, words, look.get("visibility") == "hidden")
    remove([] if title is None else [title])
    for field in page.findall(f"{PRESENTATION}notes//{TEXT}page-number"):
        _write(field)
    page.insert(0, _frame(extras.aside(heading)))
    page.set("place", f"slide {number}")


def _read_drawings(package: Package, body: Element, extras: Extras) -> None:
    for frame in list(body.iter(f"{DRAW}frame", *_SHAPES)):
        own = attributes(frame)
        place = next(frame.iterancestors(f"{DRAW}page"), body).get("place", "")
        inner = next(frame.iterchildren(*_OBJECTS), None)
        if inner is not None:
            name = resolve("", f"{attributes(inner).get('href')}/content.xml")
            if local_name(package.xml(name)) == "math" or inner.find("{*}math") is not None:
                continue
            chart = _chart(package.xml(package.once(name)))
            _put(frame, extras.aside(chart) if chart else extras.embedded(place))
        elif frame.find(f"{DRAW}image") is not None and frame.find(f"{TABLE}table") is None:
            width, height = (drawings.centimetres(own.get(n, "")) for n in ("width", "height"))
            extras.picture(width, height, place)
        elif body.tag == f"{OFFICE}spreadsheet":
            _put(frame, extras.aside(markup.paragraph(marks.resolved(_text(frame)))))
        elif frame.tag != f"{DRAW}frame":
            frame.tag = f"{DRAW}frame"
            paragraphs = frame.findall(f"{TEXT}*")
            etree.SubElement(frame, f"{DRAW}text-box").extend(paragraphs)
    # anydoc looks for a frame only inside a paragraph.
    for frame in body.findall(f"{DRAW}*") if body.tag == f"{OFFICE}text" else ():
        frame.addprevious(paragraph := _paragraph(""))
        paragraph.append(frame)


def _chart(root: Element) -> str:
    rows = [
        [cell.findtext(f"{TEXT}p", "").replace("NaN", "") for cell in row]
        for row in root.iterfind(f".//{{*}}chart/{TABLE}table//{TABLE}table-row")
    ]
    grid.check_cells(len(rows) * max(map(len, rows), default=0))
    title = "; ".join(_text(title) for title in root.iterfind("*/*/{*}chart//{*}title"))
    return drawings.chart_table(title, rows) if rows else ""


def _read_margins(shared: Element, content: Element, extras: Extras) -> None:
    styles = Styles(shared)
    named = [*content.iter(f"{STYLE}style"), *shared.iter(f"{STYLE}style")]
    used = {"Standard", "Default", *(style.get(f"{STYLE}master-page-name") for style in named)}
    pages = shared.findall(f".//{STYLE}master-page")
    used |= {n.get(f"{STYLE}next-style-name") for n in pages if n.get(f"{STYLE}name") in used}
    is_sheet = content.find(f"*/{OFFICE}spreadsheet") is not None
    for margin in (part for page in pages if page.get(f"{STYLE}name") in used for part in page):
        kind = re.match("header|footer", local_name(margin))
        if kind and margin.get(f"{STYLE}display") != "false":
            for field in list(margin.iter(*_PAGE_FIELDS, *(_PRINT_FIELDS if is_sheet else ()))):
                _write(field, marks.PAGE if field.tag in _PAGE_FIELDS else "")
            _mark_styles(margin, styles, {})
            extras.margin(f"Page {kind[0]}", _text(margin))
    for footer in content.iterfind(f"*/*/{PRESENTATION}footer-decl"):
        extras.margin("Slide footer", all_text(footer))


def _put(element: Element, text: str) -> None:
    """Put text in an element's place, in whatever anydoc needs round it to read it there."""
    holders = element.iterancestors(*PARAGRAPHS, *_CELLS, f"{DRAW}page", f"{OFFICE}text")
    holder = next(holders, None)
    if holder is None or holder.tag in PARAGRAPHS:
        _write(element, text)
        return
    if holder.tag in _CELLS:
        holder.append(_paragraph(text))
    else:
        element.addprevious(_frame(text) if holder.tag == f"{DRAW}page" else _paragraph(text))
    remove([element])


def _write(element: Element, text: str = "") -> None:
    """Turn an element of a paragraph into plain text."""
    element.clear(keep_tail=True)
    element.tag, element.text = f"{TEXT}span", text


def _paragraph(text: str) -> Element:
    paragraph = etree.Element(f"{TEXT}p")
    paragraph.text = text
    return paragraph


def _frame(text: str) -> Element:
    frame = etree.Element(f"{DRAW}frame")
    etree.SubElement(frame, f"{DRAW}text-box").append(_paragraph(text))
    return frame


def _text(element: Element) -> str:
    """Join the paragraphs in an element. Those of a frame inside a paragraph are part of it."""
    if element.tag in PARAGRAPHS:
        return all_text(element)
    return " ".join(filter(None, map(_text, element)))
