"""Cut a document into passages that can be read, ranked and cited on their own."""

import math
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from footnoted.models.evidence import Document, Passage
from footnoted.text.layout import Block, blocks, sentences_in
from footnoted.text.sentences import CJK

# Sizes are in columns. A Chinese character counts as three, since it says as much as three letters.
SIZE = 1200
# A table or a code listing stays whole up to this size, because its top explains the rest.
MAX_SIZE = 4000
_DENSE = re.compile(f"[{CJK}]+")


class _Piece(NamedTuple):
    start: int
    end: int
    heading: bool = False


def split(document: Document) -> list[Passage]:
    """Cut the document into passages, in order. A heading starts one, and none crosses a page."""
    text = document.text
    edges = [0, *document.page_starts[1:], len(text)]
    return [
        Passage(
            snapshot=document.snapshot,
            start=top + start,
            end=top + end,
            text=text[top + start : top + end],
            page=page if document.page_starts else None,
            source=document.source,
        )
        for page, (top, bottom) in enumerate(pairwise(edges), 1)
        for start, end in _spans(text[top:bottom])
    ]


def _size(text: str) -> int:
    return len(text) + 2 * sum(map(len, _DENSE.findall(text)))


def _spans(text: str) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    size, has_body = 0, False
    for piece in (piece for block in blocks(text) for piece in _pieces(text, block)):
        added = _size(text[spans[-1][1] if spans else piece.start : piece.end])
        # A heading or a line of introduction is no use without what follows it.
        limit = SIZE if has_body and size > SIZE / 6 else MAX_SIZE + SIZE
        if not spans or size + added > limit or (piece.heading and has_body):
            spans.append((piece.start, piece.end))
            size, has_body = _size(text[piece.start : piece.end]), not piece.heading
        else:
            spans[-1] = (spans[-1][0], piece.end)
            size, has_body = size + added, has_body or not piece.heading
    return spans


def _pieces(text: str, block: Block) -> Iterator[_Piece]:
    """Yield the block whole, or in parts of about equal size if it is too long."""
    size = _size(text[block.start : block.end])
    by_line = block.kind in ("table", "code")
    if size <= (MAX_SIZE if by_line else SIZE * 1.25):
        yield _Piece(block.start, block.end, block.kind == "heading")
        return
    share = (block.end - block.start) // math.ceil(size / SIZE)
    units = _runs(text, block.start, block.end, share) if by_line else sentences_in(text, block)
    start = None
    for unit in units:
        for first, last in [unit] if unit[1] - unit[0] <= share else _runs(text, *unit, share):
            start = first if start is None else start
            if last - start >= share * 0.9:
                yield _Piece(start, last)
                start = None
    if start is not None:
        yield _Piece(start, block.end)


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
