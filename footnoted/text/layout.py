"""Splitting text into blocks. It may be Markdown, a paragraph a line, or wrapped as in a PDF."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from footnoted.text.inline import masked
from footnoted.text.sentences import CJK_CHARACTER, sentence_spans

Kind = Literal["heading", "prose", "item", "table", "code"]

BULLET = re.compile(r"\s*(?:[-*+]\s+(?:\[[ xX]\]\s+)?|[•●▪◦]\s*|\d{1,2}[.)]\s+|\d{1,2}、)")
ENDS_SENTENCE = re.compile(r"[.!?。！？…؟।][\"'”’」』）)*_]*(?:\[\d+\])*$")
_HEADING = re.compile(r" {0,3}#{1,6}\s")
_ANCHOR = re.compile(r"\[[^\[\]]+\]: #\S*\s*$")  # the name by which a file links to a heading
_RULE = re.compile(r"\s*(?:[-=*_] *){3,}$")
_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,})")
_WIDE_SENTENCE = re.compile(r"[^。]*。+[”’」』）]*|[^。]+")
# A line of fewer columns than this was not wrapped, so it ends its paragraph.
_FULL_LINE = 38
# A paragraph up to this long that stands right above a table, a listing or a list is its caption.
_CAPTION = 200


@dataclass
class Block:
    kind: Kind
    start: int
    end: int


def blocks(text: str) -> list[Block]:
    """Return the blocks in order. They hold all of the text except the space around them."""
    found: list[Block] = []
    fence = previous = ""
    for start, line in _lines(text):
        content = line.strip()
        end = start + len(line.rstrip())
        if not content:
            pass
        elif fence:
            found[-1].end = end
            fence = "" if content.startswith(fence) else fence
        elif previous and _continues(found[-1].kind, previous, line):
            found[-1].end = end
            if _RULE.match(line):
                found[-1].kind = "heading"
        else:
            opened = _FENCE.match(line)
            fence = opened[1] if opened else ""
            found.append(Block(_kind(line), end - len(content), end))
        previous = content
    return found


def sentences_in(text: str, block: Block) -> list[tuple[int, int]]:
    """Return the spans of a block's sentences. A line break does not end a sentence."""
    flat = re.sub(r"\s", " ", masked(text[block.start : block.end]))
    # The splitter misses a Chinese full stop before a digit, so the text is cut there first.
    return [
        (block.start + part.start() + start, block.start + part.start() + end)
        for part in _WIDE_SENTENCE.finditer(flat)
        for start, end in sentence_spans(part[0])
    ]


def is_lead_in(text: str, block: Block, following: Block) -> bool:
    """Tell whether a paragraph introduces the block that follows it."""
    if block.kind not in ("prose", "item") or following.kind == "heading":
        return False
    ending = text[max(block.start, block.end - 20) : block.end]
    if ending.rstrip("*_").endswith((":", "：")):
        return True
    if block.kind == "item" or block.end - block.start > _CAPTION:
        return False
    titled = following.kind in ("code", "item") and not ENDS_SENTENCE.search(ending)
    return titled or following.kind == "table"


def _lines(text: str) -> Iterator[tuple[int, str]]:
    start = 0
    for line in text.splitlines(keepends=True):
        yield start, line
        start += len(line)


def _kind(line: str) -> Kind:
    if _FENCE.match(line) or _RULE.match(line):
        return "code"
    if _HEADING.match(line):
        return "heading"
    if line.lstrip().startswith("|") or line.count(" | ") > 1 or line.rstrip().endswith(" |"):
        return "table"
    return "item" if BULLET.match(line) else "prose"


def _continues(kind: Kind, previous: str, line: str) -> bool:
    if kind == "table":
        return "|" in line
    if kind == "heading" and _ANCHOR.match(line):
        return True
    if kind == "prose" and _RULE.match(line):  # an underlined heading
        return not ENDS_SENTENCE.search(previous[-20:])
    if kind in ("heading", "code") or _kind(line) != "prose" or line.startswith("[^"):
        return False
    if line.lstrip()[0].islower() or previous.endswith((",", "，", "、")):
        return True
    if kind == "item":
        return line[0].isspace()
    return (
        len(previous) + len(CJK_CHARACTER.findall(previous)) >= _FULL_LINE and len(previous) < 200
    )
