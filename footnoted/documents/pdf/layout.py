"""Lay a document's pages out as Markdown."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise

from footnoted.documents import markup
from footnoted.documents.pdf import prose
from footnoted.documents.pdf.cells import ANY_YEAR, Column
from footnoted.documents.pdf.columns import regions
from footnoted.documents.pdf.grids import Grid, find_grids, grid_parts
from footnoted.documents.pdf.headings import Bookmarks, body_style, mark_headings
from footnoted.documents.pdf.page import BULLETS, Block, Line, Page
from footnoted.documents.pdf.phrases import lines_of
from footnoted.documents.pdf.rows import continued_columns, table_rows
from footnoted.documents.pdf.tables import Table, find_tables

_CAPTION = re.compile(r"(?:table|表) ?\d(?!.*cont)", re.IGNORECASE)


def to_markdown(pages: list[Page], bookmarks: Bookmarks) -> list[str]:
    """Return the text of each page."""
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
        # These are the last table's columns and headings, and what has been printed since.
        self.columns: list[Column] = []
        self.headings: list[str] = []
        self.since: list[Line] = []

    def blocks(self, page: Page) -> list[Block]:
        blocks: list[Block] = []
        parts = list(_parts(page))
        spacing = prose.leading([x for part in parts if isinstance(part, list) for x in part])
        for part in parts:
            if isinstance(part, Grid):
                blocks += self._grid(part, at_top=all(b.kind != "table" for b in blocks))
            else:
                prose.add_column(blocks, self._column(part, page, spacing))
        for block in blocks:
            block.underlined = len(block.lines) == 1 and _is_underlined(block.lines[0], page)
        return blocks

    def _grid(self, grid: Grid, *, at_top: bool) -> Iterator[Block]:
        columns = [Column(left, right) for left, right in pairwise(grid.edges)]
        offsets = (abs(a.middle - b.middle) for a, b in zip(columns, self.columns, strict=False))
        same = len(columns) == len(self.columns) and max(offsets) < 3
        goes_on = at_top and same and _only_sections(self.since, 1) and any(self.headings)
        for title, rows, count in grid_parts(grid, self.headings if goes_on else []):
            text = markup.joined([markup.paragraph(title), markup.table(rows, count)])
            yield Block("table", text, [Line(grid.phrases[:1])])
            stacks = zip(*rows[:count], strict=True)
            self.headings = [" ".join(dict.fromkeys(filter(None, stack))) for stack in stacks]
        self.columns, self.since = columns if self.headings else [], []

    def _column(self, lines: list[Line], page: Page, spacing: float) -> list[Block]:
        blocks: list[Block] = []
        position = 0
        for table in find_tables(lines, page):
            own = lines[table.start : table.end]
            if self.find_code and all(map(prose.is_monospaced, own)):
                continue
            above = lines[position : table.start]
            blocks += prose.prose_blocks(above, spacing, find_code=self.find_code)
            captions, rows = table_rows(table, page, self._carried(table, above))
            text = markup.joined([*map(markup.paragraph, captions), markup.table(rows)])
            blocks.append(Block("table", text, own))
            self.columns, self.headings, self.since = table.columns, rows[0], []
            position = table.end
        self.since += lines[position:]
        return blocks + prose.prose_blocks(lines[position:], spacing, find_code=self.find_code)

    def _carried(self, table: Table, above: list[Line]) -> list[str]:
        """Return the last table's headings, if this one goes on from it after a break."""
        size, edge = table.body[0].size, table.columns[1].left
        if any(line.right > edge or line.size > 1.15 * size for line in above):
            return []
        if not _only_sections(self.since[:5] + above, 4 if table.has_figures else 1):
            return []
        return [self.headings[n] for n in continued_columns(self.columns, table)]


def _only_sections(lines: list[Line], most: int) -> bool:
    """Tell whether lines can be section rows. A date or a sentence introduces another table."""
    return len(lines) <= most and not any(
        ANY_YEAR.search(line.text) or line.text[-1] == "." or _CAPTION.match(line.text)
        for line in lines
    )


def _parts(page: Page) -> Iterator[list[Line] | Grid]:
    """Yield a page's grids, and the lines of each column between them, in reading order."""
    grids = find_grids(page)
    boxed = {id(phrase) for grid in grids for phrase in grid.phrases}
    # While the columns are sought, one wide phrase stands in for each grid.
    stand_ins = [
        replace(g.phrases[0], text="", left=g.edges[0], right=g.edges[-1], baseline=g.top + 5)
        for g in grids
    ]
    by_id = dict(zip(map(id, stand_ins), grids, strict=True))
    loose = [phrase for phrase in page.phrases if id(phrase) not in boxed]
    for region in regions(loose + stand_ins, page.horizontal):
        down = sorted(region, key=lambda phrase: phrase.baseline)
        for is_grid, phrases in groupby(down, lambda phrase: id(phrase) in by_id):
            run = list(phrases)
            yield from [by_id[id(phrase)] for phrase in run] if is_grid else [lines_of(run)]


def _is_underlined(line: Line, page: Page) -> bool:
    rules = page.horizontal.crossing(line.baseline, line.baseline + line.size / 3, line.left + 2)
    return any(abs(rule.start - line.left) + abs(rule.end - line.right) < 6 for rule in rules)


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
        marker = "-" if block.marker in f"{BULLETS}–—o-" else block.marker
        return markup.item(block.text.removeprefix(block.marker), marker, block.level)
    return markup.paragraph(block.text) if block.kind == "paragraph" else block.text
