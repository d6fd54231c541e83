"""Cut a document into passages that can be read, ranked and cited on their own."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, zip_longest
from typing import NamedTuple

from footnoted.models.evidence import Document, Passage
from footnoted.text.inline import without_targets
from footnoted.text.layout import Block, blocks, is_lead_in, sentences_in
from footnoted.text.outline import passage_of
from footnoted.text.sentences import CJK

# Sizes are in columns. A Chinese character counts as three, since it says as much as three letters.
SIZE = 1200
# A table or a code listing stays whole up to this size, because its top explains the rest.
MAX_SIZE = 4000
_DENSE = re.compile(f"[{CJK}]+")
_LINE = re.compile(r"\S(?:.*\S)?")
_QUALIFIES = re.compile(r"\[\^[\w-]+\]:|> |!!! |:::")


class _Piece(NamedTuple):
    start: int
    end: int
    page: int = 0
    heading: bool = False
    leads: bool = False  # It introduces the next piece, and is no use without it.
    trails: bool = False  # It qualifies the piece before, as a footnote or a warning does.


def split(document: Document) -> list[Passage]:
    """Cut the document into passages, in order."""
    cuts = spans(document.text, document.page_starts)
    return [passage_of(document, start, end) for start, end in cuts]


def spans(text: str, page_starts: Sequence[int] = ()) -> list[tuple[int, int]]:
    """Return where the passages start and end.

    A heading starts a passage, and none ends on a heading or a lead-in if it can be helped. Only
    those two can carry a passage over to the next page.
    """
    found: list[tuple[int, int]] = []
    size, has_body, page = 0, False, 0
    for group in _groups(text, page_starts):
        first, last = group[0], group[-1]
        added = _size(text[found[-1][1] if found else first.start : last.end])
        limit = SIZE if size > SIZE / 6 and not first.trails else MAX_SIZE + SIZE
        if not found or size + added > limit or (has_body and (first.heading or last.page > page)):
            found.append((first.start, last.end))
            size = _size(text[first.start : last.end])
        else:
            found[-1] = (found[-1][0], last.end)
            size += added
        has_body, page = not last.heading, last.page
    return found


def _size(text: str) -> int:
    words = without_targets(text)
    # The targets of links count for a little, so that they can't make a passage of any length.
    return len(words) + (len(text) - len(words)) // 4 + 2 * sum(map(len, _DENSE.findall(words)))


def _groups(text: str, page_starts: Sequence[int]) -> Iterator[list[_Piece]]:
    """Yield runs of pieces that must stay together: headings and lead-ins with what follows."""
    placed = [
        (page, Block(block.kind, top + block.start, top + block.end))
        for page, (top, bottom) in enumerate(pairwise([0, *page_starts[1:], len(text)]))
        for block in blocks(text[top:bottom])
    ]
    group: list[_Piece] = []
    size = 0
    for (page, block), following in zip_longest(placed, (block for _, block in placed[1:])):
        heading = block.kind == "heading"
        leads = heading or (following is not None and is_lead_in(text, block, following))
        trails = bool(_QUALIFIES.match(text, block.start))
        parts = _parts(text, block)
        for start, end in parts:
            added = _size(text[group[-1].end if group else start : end])
            if group and size + added > MAX_SIZE + SIZE:
                yield group
                group, size = [], 0
            group.append(_Piece(start, end, page, heading, leads and end == block.end, trails))
            size += added
            if not group[-1].leads:
                yield group
                group, size = [], 0
    if group:
        yield group


def _parts(text: str, block: Block) -> Iterator[tuple[int, int]]:
    """Yield the block whole, or in parts of about equal size if it is too long."""
    size = _size(text[block.start : block.end])
    by_line = block.kind in ("table", "code")
    if size <= (MAX_SIZE if by_line else SIZE * 1.25):
        yield block.start, block.end
        return
    share = (block.end - block.start) // math.ceil(size / SIZE)
    units = _lines(text, block) if by_line else sentences_in(text, block)
    start = None
    for unit in units:
        # Half of a row has no columns, and half of a struck sentence no longer shows as struck.
        whole = block.kind == "table" or "~~" in text[unit[0] : unit[1]]
        fits = _size(text[unit[0] : unit[1]]) <= (SIZE * 2 if whole else SIZE)
        for first, last in [unit] if fits else _runs(text, *unit, share):
            start = first if start is None else start
            if last - start >= share * 0.9:
                yield start, last
                start = None
    if start is not None:
        yield start, block.end


def _lines(text: str, block: Block) -> list[tuple[int, int]]:
    return [line.span() for line in _LINE.finditer(text, block.start, block.end)]


def _runs(text: str, start: int, end: int, length: int) -> list[tuple[int, int]]:
    """Cut the text into spans of about `length` characters.

    A span ends at a line's end if it can, otherwise at a word's end, and otherwise anywhere.
    """
    rest = f"{{0,{length}}}"
    run = re.compile(
        rf"\S.{rest}(?<=\S)(?=\s*$)|\S.{rest}(?<=\S)(?=[ \r]?\n)|\S.{rest}(?<=\S)(?=\s)|\S\S{rest}",
        re.S,
    )
    return [found.span() for found in run.finditer(text, start, end)]
