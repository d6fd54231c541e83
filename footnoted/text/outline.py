"""Where a span of a document's text stands: under which headings, and in which table or list."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache

from footnoted.models.evidence import Document, Passage
from footnoted.text.inline import readable
from footnoted.text.layout import Block, blocks, is_lead_in

ALIKE = 0.75  # A model may number a heading, or change a word of it.
_HASHES = re.compile(r"#+")
_AROUND_HEADING = re.compile(r"^#+\s*|\s+#+\s*$|\s*\{#[^{}]*\}\s*$|\*\*|`")
_TABLE_HEAD = re.compile(r"[^\n]*\n[ \t]*\|?[ :]*-[-:| ]*(?=\n)")
_MAX_HEADING, _MAX_HEADER = 150, 2000  # characters


@dataclass(frozen=True)
class _Span:
    """The rows of a table or the items of a list, with the text that explains them."""

    start: int
    end: int
    header: str


class Outline:
    def __init__(self, text: str) -> None:
        self._heading_starts: list[int] = []
        self._paths: list[list[str]] = []
        self._spans: list[_Span] = []
        open_headings: list[tuple[int, str]] = []
        lead_in, before = "", None
        for block in blocks(text):
            if before and not (block.kind == before.kind == "item"):
                introduces = is_lead_in(text, before, block)
                lead_in = _last_line(text[before.start : before.end]) if introduces else ""
            if block.kind == "heading":
                level, title = heading_of(text, block)
                open_headings = [*(h for h in open_headings if h[0] < level), (level, title)]
                self._heading_starts.append(block.start)
                self._paths.append([title for _, title in open_headings if title])
            elif block.kind == "table":
                self._add_table(text, block, lead_in)
            elif block.kind == "item" and lead_in:
                self._spans.append(_Span(block.start, block.end, lead_in))
            before = block

    def _add_table(self, text: str, block: Block, lead_in: str) -> None:
        head = _TABLE_HEAD.match(text, block.start, block.end)
        header = "\n\n".join(filter(None, [lead_in, head[0][:_MAX_HEADER] if head else ""]))
        self._spans.append(_Span(block.start + 1, block.end, header))

    def section(self, offset: int) -> list[str]:
        """Return the headings above an offset, the outermost first."""
        count = bisect_right(self._heading_starts, offset)
        return self._paths[count - 1] if count else []

    def header(self, offset: int) -> str:
        """Return the lead-in and the header row of the list or table that goes on at an offset."""
        count = bisect_right(self._spans, offset, key=lambda span: span.start)
        return (
            self._spans[count - 1].header if count and offset < self._spans[count - 1].end else ""
        )


@lru_cache(maxsize=64)
def outline_of(text: str) -> Outline:
    return Outline(text)


def passage_of(document: Document, start: int, end: int, snapshot: str = "") -> Passage:
    """Return a span of the document as a passage that knows its page, section and header.

    A caller that knows the document's `snapshot` saves hashing its text.
    """
    outline = outline_of(document.text)
    # A passage can open with headings, or with a lead-in from the page before, so its end decides.
    last = max(start, end - 1)
    return Passage(
        snapshot=snapshot or document.snapshot,
        start=start,
        end=end,
        text=document.text[start:end],
        page=bisect_right(document.page_starts, last) or None,
        section=[title for title in outline.section(last) if title != document.source.title],
        header=outline.header(start),
        source=document.source,
    )


def heading_of(text: str, block: Block) -> tuple[int, str]:
    """Return a heading's level and its plain words."""
    first, *underline = text[block.start : block.end].splitlines()
    hashes = _HASHES.match(first)
    level = len(hashes[0]) if hashes else 1 if any(line[:1] == "=" for line in underline) else 2
    words = _AROUND_HEADING.sub("", readable(first[: 4 * _MAX_HEADING]))
    return level, " ".join(words.split())[:_MAX_HEADING]


def _last_line(paragraph: str) -> str:
    """Shorten a paragraph to its last sentences, which are the ones that introduce something."""
    flat = " ".join(paragraph.split())
    return (
        flat if len(flat) <= 300 else re.sub(r"^.*?(?:[.!?] |[。！？])", "", flat[-300:], count=1)
    )


def likeness(one: str, other: str) -> float:
    """Return how alike two headings are, from 0 to 1."""
    return SequenceMatcher(None, one.casefold(), other.casefold()).ratio()
