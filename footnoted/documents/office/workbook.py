"""An Excel workbook, sheet by sheet, with its values as they are displayed.

anydoc only formats the numbers. Its own tables lose struck cells, hidden rows, comments and links,
and take memory for every empty cell between the first and the last.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field

from lxml import etree

from footnoted.documents import grid, markup, sheets, symbols
from footnoted.documents.content import Unreadable, check_text_size, one_line
from footnoted.documents.office import drawings, marks
from footnoted.documents.office.extras import Extras, comment
from footnoted.documents.office.number_formats import Format, displayed
from footnoted.documents.office.package import (
    RELATION,
    Element,
    Package,
    all_text,
    attribute,
    integer,
    is_true,
)

S = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_REFERENCE = re.compile(r"\$?([A-Z]{1,3})\$?([0-9]{1,7})")
_ESCAPE = re.compile("_x((?![Dd][89A-Fa-f])[0-9A-Fa-f]{4})_")
_MARGIN_CODE = re.compile(r'&(?:"[^"]*"|K\w{6}|K\d\d[+-]\d{3}|\d+|[A-Z&])')
_SHIFTS = {"superscript": marks.RAISED, "subscript": marks.LOWERED}

Place = tuple[int, int]  # a row and a column, counted from 1


@dataclass(frozen=True)
class _Look:
    number_format: Format = 0
    style: int = 0
    font: str = ""
    is_box: bool = False


@dataclass
class _Workbook:
    package: Package
    extras: Extras
    looks: dict[str, _Look]
    strings: list[Element]
    is_1904: bool
    is_uncalculated: bool
    texts: dict[tuple[int, _Look], str] = field(default_factory=dict)
    cells: int = 0
    characters: int = 0


def read_workbook(package: Package, extras: Extras) -> str:
    main = package.part("", "officeDocument") or "xl/workbook.xml"
    book = _Workbook(
        package,
        extras,
        _looks(package.xml(package.part(main, "styles") or "xl/styles.xml")),
        list(package.xml(package.part(main, "sharedStrings") or "xl/sharedStrings.xml")),
        is_true(attribute(package.xml(main).find(f"{S}workbookPr"), "date1904")),
        is_true(attribute(package.xml(main).find(f"{S}calcPr"), "fullCalcOnLoad")),
    )
    targets = package.related(main)
    unread = set(targets.values()) & package.sizes.keys()
    blocks = []
    for sheet in package.xml(main).iterfind(f"{S}sheets/{S}sheet"):
        name, part = sheet.get("name", ""), targets.get(sheet.get(f"{RELATION}id", ""), "")
        if sheet.get("state") in ("hidden", "veryHidden"):
            extras.hidden_sheet(name)
        elif part not in unread:
            extras.leave_out(f"the sheet {name}", "it is missing from the file")
        elif text := markup.joined(_sheet(book, part, f"sheet {name}")):
            blocks += [markup.heading(2, f"Sheet: {name}"), text]
        unread.discard(part)
    return markup.joined(blocks)


def _looks(styles: Element) -> dict[str, _Look]:
    codes = {
        integer(code.get("numFmtId")): code.get("formatCode", "")
        for code in styles.iterfind(f"{S}numFmts/{S}numFmt")
    }
    fonts = dict(enumerate(map(_font, styles.iterfind(f"{S}fonts/{S}font"))))
    looks = {}
    for index, look in enumerate(styles.iterfind(f"{S}cellXfs/{S}xf")):
        code = integer(look.get("numFmtId"))
        style, font = fonts.get(integer(look.get("fontId")), (0, ""))
        is_box = look.find(".//{*}xfComplement") is not None
        looks[str(index)] = _Look(codes.get(code, code), style, font, is_box)
    return looks


def _font(font: Element) -> tuple[int, str]:
    strike = font.find(f"{S}strike")
    style = marks.STRUCK if strike is not None and is_true(strike.get("val", "1")) else 0
    name = attribute(next(font.iterchildren(f"{S}name", f"{S}rFont"), None), "val")
    return style | _SHIFTS.get(attribute(font.find(f"{S}vertAlign"), "val"), 0), name


def _sheet(book: _Workbook, part: str, place: str) -> Iterator[str]:
    sheet, targets = book.package.xml(part), book.package.related(part)
    cells, hidden_rows = _cells(book, sheet, place)
    comments = list(_comments(book.package, part, cells))
    for link in sheet.iterfind(f"{S}hyperlinks/{S}hyperlink"):
        if (at := _place(link.get("ref", ""))) in cells:
            cells[at] = markup.link(cells[at], targets.get(link.get(f"{RELATION}id", ""), ""))
    for at, box in _tick_boxes(book.package, part):
        cells[at] = f"{cells.get(at, '')} {box}".strip()
    merges = [_area(merge.get("ref", "")) for merge in sheet.iterfind(f"{S}mergeCells/*")]
    hidden_columns = _hidden_columns(sheet, cells, book.extras, place)
    rows = _grid(book, cells, merges, hidden_columns)
    for number in hidden_rows & rows.keys():
        sheets.mark_hidden(rows[number])
    yield from sheets.sheet_blocks(list(rows.values()))
    yield from comments
    yield from _drawings(book.package, part, book.extras, place)
    for margin in sheet.iterfind(f"{S}headerFooter/*"):
        label = "Page header" if str(margin.tag).endswith("Header") else "Page footer"
        book.extras.margin(label, _MARGIN_CODE.sub(_margin_code, all_text(margin)))


def _margin_code(found: re.Match[str]) -> str:
    spaces = dict.fromkeys(("&L", "&C", "&R"), " ")
    return {"&&": "&", "&P": marks.PAGE, "&N": marks.PAGE, **spaces}.get(found[0], "")


def _place(reference: str) -> Place:
    found = _REFERENCE.match(reference)
    column = 0
    for letter in found[1] if found else "":
        column = column * 26 + ord(letter) - ord("A") + 1
    return (int(found[2]), column) if found else (0, 0)


def _area(reference: str) -> tuple[Place, Place]:
    return _place(reference), _place(reference.rpartition(":")[2])


def _cells(book: _Workbook, sheet: Element, place: str) -> tuple[dict[Place, str], set[int]]:
    """Return the text of each cell that has any, and the numbers of the hidden rows."""
    cells: dict[Place, str] = {}
    numbers: dict[Place, tuple[_Look, str]] = {}
    hidden: set[int] = set()
    number, plain = 0, _Look()
    for row in sheet.iterfind(f"{S}sheetData/{S}row"):
        number, column = integer(row.get("r"), number + 1), 0
        if is_true(row.get("hidden")):
            hidden.add(number)
        for cell in row:
            column = _place(cell.get("r", ""))[1] or column + 1
            look, parts = book.looks.get(cell.get("s", "0"), plain), {n.tag: n for n in cell}
            stored = (parts[f"{S}v"].text or "").strip() if f"{S}v" in parts else ""
            if f"{S}f" in parts and _lacks_result(book, cell):
                formula = one_line(all_text(parts[f"{S}f"]))[:200]
                cells[number, column] = book.extras.formula(formula, place)
            elif stored and cell.get("t", "n") == "n":
                numbers[number, column] = look, stored
            elif parts:
                cells[number, column] = _text(book, cell, look, stored)
    shown = displayed({(look.number_format, n) for look, n in numbers.values()}, book.is_1904)
    for at, (look, stored) in numbers.items():
        cells[at] = marks.resolved(marks.styled(shown[look.number_format, stored], look.style))
    return {at: text for at, text in cells.items() if text}, hidden


def _lacks_result(book: _Workbook, cell: Element) -> bool:
    stored = cell.findtext(f"{S}v")
    # Some libraries store 0 for every formula, and ask Excel to work them all out on opening.
    if stored == "0":
        return book.is_uncalculated
    return stored is None or (not stored and cell.get("t") != "str")


def _text(book: _Workbook, cell: Element, look: _Look, stored: str) -> str:
    match cell.get("t"):
        case "s" if 0 <= (index := integer(stored, -1)) < len(book.strings):
            if (index, look) not in book.texts:
                book.texts[index, look] = _rich_text(book.strings[index], look)
            return book.texts[index, look]
        case "s":
            raise Unreadable("the file is damaged: the text of some cells is missing")
        case "inlineStr":
            return _rich_text(cell.find(f"{S}is"), look)
        case "b":
            stored = marks.box(is_true(stored)) if look.is_box else str(is_true(stored)).upper()
        case "d":
            stored = re.sub(r"T00:00:00(?:\.0+)?Z?$", "", stored)
    return one_line(marks.resolved(marks.styled(stored, look.style)))


def _rich_text(item: Element | None, look: _Look) -> str:
    pieces = []
    for run in () if item is None else item.iterchildren(f"{S}t", f"{S}r"):
        own = run.find(f"{S}rPr")
        style, font = (look.style, look.font) if own is None else _font(own)
        text = _ESCAPE.sub(
            lambda found: chr(int(found[1], 16)), run.findtext(f"{S}t", run.text or "")
        )
        pieces.append(marks.styled(symbols.shown(text, font), style))
    return marks.resolved(grid.on_one_line("".join(pieces).splitlines()))


def _hidden_columns(
    sheet: Element, cells: dict[Place, str], extras: Extras, place: str
) -> set[int]:
    used = sorted({column for _, column in cells})
    hidden: set[int] = set()
    end = 0
    for columns in sheet.iterfind(f"{S}cols/{S}col"):
        if is_true(columns.get("hidden")):
            start = max(end, bisect_left(used, integer(columns.get("min"))))
            end = max(start, bisect_right(used, integer(columns.get("max"))))
            hidden.update(used[start:end])
    # A column is named by its first cell, which is usually its heading.
    names = {
        column: text
        for (_, column), text in sorted(
            ((at, text) for at, text in cells.items() if at[1] in hidden), reverse=True
        )
    }
    extras.hidden_columns([names[column] for column in sorted(hidden)], place)
    return hidden


def _grid(
    book: _Workbook, cells: dict[Place, str], merges: list[tuple[Place, Place]], hidden: set[int]
) -> dict[int, list[str]]:
    """Lay out the cells by row. A gap of any size becomes one blank row or column."""
    rows, columns = ({at[axis] for at in cells} for axis in (0, 1))
    down = sorted(rows | {row + 1 for row in rows})
    across = sorted((columns | {column + 1 for column in columns}) - hidden)
    book.cells += len(down) * len(across)
    grid.check_cells(book.cells)
    laid = {row: [cells.get((row, column), "") for column in across] for row in down}
    for (top, left), (bottom, right) in merges:
        covered = down[bisect_left(down, top) : bisect_right(down, bottom)]
        spanned = range(bisect_left(across, left), bisect_right(across, right))
        book.cells += len(covered) * max(1, len(spanned))
        grid.check_cells(book.cells)
        for row in rows.intersection(covered):
            for n in spanned:
                laid[row][n] = cells.get((top, left), "") if across[n] in columns else ""
    book.characters += sum(len(text) for row in laid.values() for text in row)
    check_text_size(book.characters)
    return laid


def _tick_boxes(package: Package, part: str) -> Iterator[tuple[Place, str]]:
    for name in map(package.once, package.related(part, "vmlDrawing").values()):
        # Excel writes these parts with unclosed tags.
        parser = etree.XMLParser(recover=True, resolve_entities=False)
        root = etree.fromstring(package.read(name) or b"<missing/>", parser)
        for control in (
            () if root is None else root.iterfind(".//{*}ClientData[@ObjectType='Checkbox']")
        ):
            anchor = [*map(integer, control.findtext("{*}Anchor", "").split(",")), *[0] * 8]
            label = one_line(all_text(next(control.iterancestors()).find("{*}textbox")))
            box = marks.box(integer(control.findtext("{*}Checked")) == 1)
            # A box usually overlaps the rows above and below the one that it belongs to.
            yield (
                ((anchor[2] + anchor[6]) // 2 + 1, anchor[0] + 1),
                marks.resolved(f"{box} {label}"),
            )


def _comments(package: Package, part: str, cells: dict[Place, str]) -> Iterator[str]:
    notes = package.xml(package.once(package.part(part, "comments")))
    found = [
        (note.get("ref", ""), _rich_text(note.find(f"{S}text"), _Look()))
        for note in notes.iterfind(f"{S}commentList/{S}comment")
    ]
    threads = package.xml(package.once(package.part(part, "threadedComment")))
    threaded = [(note.get("ref", ""), note.findtext("{*}text", "")) for note in threads]
    # A thread is stored a second time as a note, for older programs.
    replaced = {reference for reference, _ in threaded}
    labels = {
        row: text
        for (row, _), text in sorted(cells.items() if found or threaded else (), reverse=True)
    }
    for reference, text in [*(note for note in found if note[0] not in replaced), *threaded]:
        at = _place(reference)
        near = dict.fromkeys(n[:60] for n in (labels.get(at[0], ""), cells.get(at, "")) if n)
        yield comment("", text, f"{reference} ({', '.join(near)})" if near else reference)


def _drawings(package: Package, part: str, extras: Extras, place: str) -> Iterator[str]:
    for _ in package.related(part, "oleObject", "package"):
        extras.skip("embedded object", place)
    name = package.once(package.part(part, "drawing"))
    root, targets = package.xml(name), package.related(name)
    drawings.note_pictures(root, extras, place)
    for shape in root.iter("{*}sp", "{*}graphicFrame"):
        if not is_true(attribute(shape.find("*/{*}cNvPr"), "hidden")):
            yield markup.paragraph(drawings.shape_text(shape))
            yield drawings.read_chart(package, targets, shape, extras, place)
    for diagram in package.related(name, "diagramData").values():
        yield markup.paragraph(drawings.shape_text(package.xml(package.once(diagram))))
