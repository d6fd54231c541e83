"""Write anydoc's document model as Markdown, and resolve the marks that were put into its text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

from anydoc import Block, Cell, Document, Inline, Table

from footnoted.documents import grid, markup, sheets
from footnoted.documents.content import check_text_size, one_line
from footnoted.documents.numbering import spelled
from footnoted.documents.office import marks
from footnoted.documents.office.binary_word import raised_runs

Layout = Literal["text", "binary text", "sheets", "slides"]
MAX_MODEL_CELLS = 1_000_000  # a cell of anydoc's model takes about a kilobyte
_FORMS = {
    "lower_alpha": "lowerLetter",
    "upper_alpha": "upperLetter",
    "lower_roman": "lowerRoman",
    "upper_roman": "upperRoman",
}
_LONGEST_TABBED_CELL = 80  # longer text would wrap, and so leave its column
_TYPED_BULLET = re.compile("[•◦▪●·] ?")
_FIELD = re.compile(r"\w[\w ./-]{0,30}[:：]")
_CAPTION = re.compile(r"(?:Tab(?:le|elle|leau|la|ella|el)|Таблица|表) ?[\d.-]*\d(?:[.:：]| [-–—])")
_NO_DESCRIPTION = re.compile(
    r"^\S*$|\.(?:png|jpe?g|gif|svg|[ew]mf)$|^(?:picture|image|graphic) \d+$|logo\b"
    r"|automatically generated|AI-generated",
    re.IGNORECASE,
)
# A line that has a figure in it, or ends as a sentence does, is a statement and not a heading.
_LIKE_HEADING = re.compile(r"(?:[\d.]+ )?[^\W\d][^\d:：~☐☒]{1,70}(?<![.,;!。，])")


@dataclass
class _Line:
    """A block whose text is finished, with the footnotes and comments that follow it."""

    kind: Literal["paragraph", "heading", "item", "markdown"]
    text: str
    level: int = 0
    marker: str = "-"
    is_bold: bool = False
    rows: list[list[str]] = field(default_factory=list)  # a table's header, and then its body
    after: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)  # a paragraph's text between its tabs


def check_model_cells(count: int) -> None:
    grid.check_cells(count, MAX_MODEL_CELLS)


def render(document: Document, asides: list[str], layout: Layout) -> str:
    lines = list(_tabulated(_Renderer(document, asides, layout).lines(document.blocks)))
    if layout.endswith("text") and not any(line.kind == "heading" for line in lines):
        _bold_lines_to_headings(lines)
    _move_captions_above(lines)
    return markup.joined(_blocks(lines))


class _Renderer:
    def __init__(self, document: Document, asides: list[str], layout: Layout) -> None:
        self._notes = {note.id: note for note in document.notes}
        self._asides = dict(enumerate(asides))
        self._layout = layout
        self._marks: dict[str, str] = {}
        self._counts = {"footnote": 0, "endnote": 0}
        self._raised: set[int] = set()
        self._characters = 0

    def lines(self, blocks: Sequence[Block], depth: int = 0) -> Iterator[_Line]:
        for block in blocks:
            if block.content is not None:
                line = self._paragraph(block)
                if line.text or line.after:
                    yield line
            elif block.list:
                yield from self._items(block, depth)
            elif block.table:
                yield from self._table(block.table, depth)
            elif block.blocks and self._layout == "slides":
                text, after = self._flattened(block.blocks)
                yield _Line("markdown", markup.note("Speaker notes", text), after=after)
            elif block.blocks:
                yield from self.lines(block.blocks, depth)
            elif block.kind == "math":
                yield _Line("paragraph", marks.resolved(_equation(block.text or "")))
            elif block.text:
                after = self._take_asides(block.text)
                listing = marks.resolved(f".{block.text}")[1:]  # The dot guards the indentation.
                yield _Line("markdown", markup.code(listing, block.lang or ""), after=after)

    def _paragraph(self, block: Block) -> _Line:
        inlines = block.content or []
        after: list[str] = []
        marked = self._inlines(inlines, after)
        after += self._take_asides(marked)
        item, label = marks.NUMBER.search(marked), marks.LABEL.search(marked)
        lines = marks.resolved(marks.NUMBER.sub("", marked)).split("\n")
        text = "\n".join(filter(None, map(one_line, lines)))
        marker = _marker(item[2]) if item else ""
        if block.kind == "heading" and text:
            prefix = "Sheet:" if self._layout == "sheets" else marker.strip("-")
            return _Line("heading", f"{prefix} {text}".strip(), block.level or 1, after=after)
        if item:
            return _Line("item", text, int(item[1]), marker, after=after)
        if typed := _TYPED_BULLET.match(text):
            return _Line("item", text[typed.end() :], after=after)
        if label:
            text = re.sub(rf"(?i)^{label[1]} ?[:!] ?", "", text)
            return _Line("markdown", markup.note(label[1], text), after=after)
        columns = marks.columns(marked)
        return _Line("paragraph", text, is_bold=_is_bold(inlines), after=after, columns=columns)

    def _inlines(self, inlines: Sequence[Inline], after: list[str]) -> str:
        if self._layout == "binary text":
            self._raised.update(map(id, raised_runs(inlines)))
        runs = groupby(inlines, key=lambda inline: bool(inline.style and inline.style.strike))
        return "".join(
            marks.styled("".join(self._inline(n, after) for n in run), marks.STRUCK * is_struck)
            for is_struck, run in runs
        )

    def _inline(self, inline: Inline, after: list[str]) -> str:
        match inline.kind:
            case "text":
                return marks.styled(inline.text or "", marks.RAISED * (id(inline) in self._raised))
            case "link" if inline.target:
                text = marks.with_styles(self._inlines(inline.content or [], after))
                is_inside = inline.target.kind == "anchor" or not marks.resolved(text)
                return text if is_inside else markup.link(text, inline.target.value)
            case "math":
                return _equation(inline.text or "")
            case "note_ref":
                return self._reference(inline.note_id or "", after)
            case "checkbox":
                return marks.box(bool(inline.checked))
            case "image":
                alt = one_line(inline.alt or "")
                return "" if _NO_DESCRIPTION.search(alt) else f" (Picture: {alt}) "
        return "\n" if inline.kind == "line_break" else ""

    def _reference(self, note_id: str, after: list[str]) -> str:
        if note := self._notes.pop(note_id, None):
            self._counts[note.kind] += 1
            form = "lowerRoman" if note.kind == "endnote" else "decimal"
            self._marks[note_id] = spelled(self._counts[note.kind], form)
            text, following = self._flattened(note.blocks)
            after += [markup.footnote(self._marks[note_id], text), *following]
        return f"[^{self._marks[note_id]}]" if note_id in self._marks else ""

    def _take_asides(self, text: str) -> list[str]:
        return [self._asides.pop(int(index), "") for index in marks.ASIDE.findall(text)]

    def _items(self, block: Block, depth: int) -> Iterator[_Line]:
        assert block.list
        form = _FORMS.get(block.list.marker, "decimal")
        for count, item in enumerate(block.list.items, block.list.start):
            counted = "-" if block.list.marker == "bullet" else f"{spelled(count, form)}."
            for n, line in enumerate(self.lines(item.blocks, depth + 1)):
                if n == 0 and line.kind == "paragraph":
                    line.kind, line.level = "item", depth
                    line.marker = _marker(item.marker_label or counted)
                yield line

    def _table(self, table: Table, depth: int) -> Iterator[_Line]:
        cells = [slot.cell for row in table.grid for slot in row if slot.cell]
        if self._layout != "sheets" and _is_layout(table, cells):
            for cell in cells:
                yield from self.lines(cell.blocks, depth)
            return
        after: list[str] = []
        rows = self._rows(table, after)
        if self._layout == "sheets":
            yield _Line("markdown", markup.joined(sheets.sheet_blocks(rows)), after=after)
            return
        while len(rows) > 2 and len(rows[0]) > 1 and len(set(rows[0])) == 1:
            yield _Line("paragraph", rows.pop(0)[0])
        titles = len(table.grid) - len(rows)
        header, body = grid.split_header(rows, _declared_header(table, rows, titles))
        rows = [header, *body]
        yield _Line("markdown", grid.formatted(header, body), rows=rows, after=after)

    def _rows(self, table: Table, after: list[str]) -> list[list[str]]:
        check_model_cells(len(table.grid) * max(map(len, table.grid)))
        rows: list[list[str]] = []
        for slots in table.grid:
            rows.append(row := [])
            for slot in slots:
                if slot.cell:
                    text, following = self._flattened(slot.cell.blocks)
                    after += following
                else:
                    text = rows[slot.origin_row or 0][slot.origin_col or 0]
                row.append(text)
                self._characters += len(text)
            check_text_size(self._characters)
        return rows

    def _flattened(self, blocks: Sequence[Block]) -> tuple[str, list[str]]:
        """Put blocks on one line, as a cell or a footnote needs them."""
        lines = list(self.lines(blocks))
        texts: list[str] = []
        for line in lines:
            if texts and line.kind == "item" and texts[-1][-1] not in ":;：；":
                texts[-1] += ";"
            texts += filter(None, _inline_form(line).split("\n"))
        return grid.on_one_line(texts), [block for line in lines for block in line.after]


def _inline_form(line: _Line) -> str:
    if line.rows:
        header, *body = line.rows
        check_text_size(sum(map(len, header)) * len(body))
        return "; ".join(
            ", ".join(
                f"{name}: {cell}" if name else cell
                for name, cell in zip(header, row, strict=False)
                if cell
            )
            for row in body
        ) or ", ".join(header)
    if line.kind == "item" and line.marker != "-" and line.text:
        return f"{line.marker} {line.text}"
    return (
        one_line(re.sub(r"(?m)^(?:```.*|> )", "", line.text))
        if line.kind == "markdown"
        else line.text
    )


def _marker(printed: str) -> str:
    marker = one_line(marks.resolved(printed))
    return marker if re.search(r"[\w✓✗]", marker) and marker != "o" else "-"


def _equation(tex: str) -> str:
    """Write an equation as LaTeX, unless it reads the same as plain text."""
    tex = re.sub(r"\\mathrm\{([-+=<>(),./])\}", r"\1", tex)
    plain = re.sub(r"\\(?:text|mathrm)\{([^\\{}]*)\}", r"\1", tex).replace("\\ ", " ")
    return f"${tex}$" if re.search(r"[\\^_{}]", plain) else plain


def _is_bold(inlines: Sequence[Inline]) -> bool:
    styles = [n.style for n in inlines if n.style and marks.resolved(n.text or "")]
    return bool(styles) and all(style.bold for style in styles)


def _is_layout(table: Table, cells: list[Cell]) -> bool:
    """Tell whether a table only lays out the page, or draws a box round some text."""
    if table.kind == "layout" or len(cells) == 1:
        return True
    is_strip = len(table.grid) == 1 or max(map(len, table.grid)) == 1
    return is_strip and any(b.kind in ("table", "heading") for c in cells for b in c.blocks)


def _declared_header(table: Table, rows: list[list[str]], titles: int) -> int | None:
    """Return how many header rows the table's formatting shows, or None if it does not tell."""
    if table.header_rows - titles > 1:
        return table.header_rows - titles
    first, second, *_ = [
        [
            _is_bold(slot.cell.blocks[0].content or [])
            for slot in row
            if slot.cell and slot.cell.blocks
        ]
        for row in table.grid[titles : titles + 2]
    ] + [[]]
    if len(rows) == 1 or first == second == [True, False]:
        return 0  # These are labels beside their values, as in a form.
    if any(first) and all(first[1:]) and not any(second[1:]) and len(first) > 1:
        return 1
    return 1 if table.header_rows > titles and len(rows[0]) > 2 else None


def _tabulated(lines: Iterator[_Line]) -> Iterator[_Line]:
    """Make a table of paragraphs that tabs divide alike, so that an empty column stays empty."""
    for has_tabs, group in groupby(lines, key=lambda line: bool(line.columns)):
        run = list(group)
        rows = [line.columns for line in run]
        # Uneven or doubled tabs in the header only pad the text, and do not count its columns.
        is_even = has_tabs and len(set(map(len, rows))) == 1 and all(rows[0][1:])
        is_prose = any(len(cell) > _LONGEST_TABBED_CELL for row in rows for cell in row)
        is_indented = not any(row[0] for row in rows if row)
        if is_even and len(rows) > 1 and len(rows[0]) > 2 and not (is_prose or is_indented):
            header, body = grid.split_header(rows)
            after = [block for line in run for block in line.after]
            yield _Line("markdown", grid.formatted(header, body), rows=[header, *body], after=after)
        else:
            yield from run


def _bold_lines_to_headings(lines: list[_Line]) -> None:
    """Take short bold lines for headings, in a document that was written without styles."""
    for n, line in enumerate(lines[:-1]):
        is_over_text = n == 0 or not lines[n + 1].is_bold
        if line.is_bold and is_over_text and _LIKE_HEADING.fullmatch(line.text):
            line.kind, line.level = "heading", 2 if n else 1


def _move_captions_above(lines: list[_Line]) -> None:
    for n in range(len(lines) - 1):
        table, below = lines[n : n + 2]
        if table.rows and below.kind == "paragraph" and _CAPTION.match(below.text):
            has_one = n > 0 and _CAPTION.match(lines[n - 1].text)
            if not has_one and not any(line.rows for line in lines[n + 2 : n + 3]):
                lines[n : n + 2] = below, table


def _blocks(lines: list[_Line]) -> Iterator[str]:
    for is_list, run in groupby(lines, key=lambda line: line.kind == "item"):
        if is_list:
            yield from _list(list(run))
            continue
        for line in run:
            if line.kind == "heading":
                yield markup.heading(line.level, line.text)
            elif line.kind == "paragraph":
                yield from map(markup.paragraph, _paragraphs(line.text))
            else:
                yield line.text
            yield from line.after


def _paragraphs(text: str) -> list[str]:
    """Split a paragraph at the line breaks that part fields or figures, and not a sentence."""
    paragraphs: list[list[str]] = []
    for line in text.split("\n"):
        if not paragraphs or _FIELD.match(line) or (paragraphs[-1][-1][-1] + line[0]).isdigit():
            paragraphs.append([])
        paragraphs[-1].append(line)
    return [" ".join(lines) for lines in paragraphs]


def _list(lines: list[_Line]) -> Iterator[str]:
    """Write a list. Footnotes wait for the end of an outermost item, to keep its nesting whole."""
    items: list[str] = []
    after: list[str] = []
    outer: list[int] = []
    for line in lines:
        outer = [level for level in outer if level < line.level]
        if after and not outer:
            yield from ("\n".join(items), *after)
            items, after = [], []
        if line.text:
            items.append(markup.item(line.text, line.marker, len(outer)))
            outer.append(line.level)
        after += line.after
    yield from ("\n".join(items), *after)
