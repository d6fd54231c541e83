"""Lay a document's pages out as Markdown."""

from itertools import pairwise

from footnoted.documents import markup
from footnoted.documents.pdf import prose
from footnoted.documents.pdf.columns import regions
from footnoted.documents.pdf.headings import Bookmarks, body_style, mark_headings
from footnoted.documents.pdf.margins import trim_margins
from footnoted.documents.pdf.page import Block, Line, Page
from footnoted.documents.pdf.phrases import lines_of
from footnoted.documents.pdf.rows import continued_columns, grid
from footnoted.documents.pdf.tables import Table, find_tables


def to_markdown(pages: list[Page], bookmarks: Bookmarks) -> list[str]:
    """Return the text of each page."""
    trim_margins(pages)
    body = body_style(pages)
    # In a typewritten document, monospaced type does not mean code.
    layout = _Layout(find_code=not body.monospaced)
    blocks = [layout.blocks(page) for page in pages]
    mark_headings(blocks, body, bookmarks)
    texts = [_render(prose.with_footnotes(b), page) for b, page in zip(blocks, pages, strict=True)]
    return prose.dehyphenated(texts)


def lines_in_order(page: Page) -> list[list[Line]]:
    return [lines_of(region) for region in regions(page.phrases, page.horizontal)]


class _Layout:
    def __init__(self, *, find_code: bool) -> None:
        self.find_code = find_code
        # This is the table that ended the last page or column, with its headings.
        self.unfinished: tuple[Table, list[str]] | None = None

    def blocks(self, page: Page) -> list[Block]:
        blocks: list[Block] = []
        columns = lines_in_order(page)
        spacing = prose.leading([line for lines in columns for line in lines])
        for lines in columns:
            found = self._column(lines, page, spacing)
            if blocks and prose.carries_on(blocks[-1], found[0]):
                rest = found.pop(0)
                blocks[-1].text = prose.join_lines([blocks[-1].text, rest.text])
                blocks[-1].lines += rest.lines
            blocks += found
        return blocks

    def _column(self, lines: list[Line], page: Page, spacing: float) -> list[Block]:
        blocks: list[Block] = []
        position, earlier, self.unfinished = 0, self.unfinished, None
        for table in find_tables(lines, page):
            own = lines[table.start : table.end]
            if self.find_code and all(map(prose.is_monospaced, own)):
                continue
            above = lines[position : table.start]
            blocks += prose.prose_blocks(above, spacing, find_code=self.find_code)
            # Anything more than a section row above it would make it a table of its own.
            at_top = not position and all(x.right < table.columns[1].left for x in above)
            carried = []
            if earlier and at_top and len(above) < 2 and not any(x.style.bold for x in above):
                carried = [earlier[1][n] for n in continued_columns(earlier[0], table)]
            headings, rows = grid(table, page, carried)
            blocks.append(Block("table", markup.table([headings, *rows]), own))
            position = table.end
            self.unfinished = (table, headings) if len(lines) - position < 2 else None
        return blocks + prose.prose_blocks(lines[position:], spacing, find_code=self.find_code)


def _render(blocks: list[Block], page: Page) -> str:
    """Format a page's blocks, with each comment after the block that it is level with."""
    texts = [_format(block) for block in blocks]
    tops = [(block.lines[0].baseline, n) for n, block in enumerate(blocks) if block.lines]
    first = []
    for height, comment in sorted(page.comments):
        if above := max((top for top in tops if top[0] <= height), default=None):
            texts[above[1]] += f"\n\n{comment}"
        else:
            first.append(comment)
    for n, (block, following) in enumerate(pairwise(blocks)):
        texts[n] += (
            "\n" if block.kind == following.kind == "item" and "\n" not in texts[n] else "\n\n"
        )
    return markup.joined([*first, "".join(texts).strip("\n"), *map(markup.paragraph, page.asides)])


def _format(block: Block) -> str:
    if block.kind == "heading":
        return markup.heading(block.level, block.text)
    if block.kind == "item":
        marker = "-" if block.marker in f"{prose.BULLETS}–—o-" else block.marker
        return markup.item(block.text.removeprefix(block.marker), marker, block.level)
    return markup.paragraph(block.text) if block.kind == "paragraph" else block.text
