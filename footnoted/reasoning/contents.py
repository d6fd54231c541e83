"""A document's table of contents, in parts of a size that a researcher can ask for."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from footnoted.evidence.terms import passage_terms
from footnoted.llm.token_counts import estimate_tokens
from footnoted.models.evidence import Document, TermIndex
from footnoted.text.inline import without_targets
from footnoted.text.outline import outline_of

PART_TOKENS = 2500  # A longer section is listed in several parts.
# A piece of a section is known by its first words. Of a table, these are its labels.
_MARKUP = re.compile(r"[|#*]|-{3,}|(?<=\| )[-$(\d][\d,.%() ]*(?= \|)")


@dataclass(frozen=True)
class Part:
    """A section without its subsections, or a piece of a long one."""

    heading: str
    passages: range  # their positions in the document
    tokens: int


@dataclass(frozen=True)
class Contents:
    ids: list[str]  # of the document's passages, in order
    spans: list[tuple[int, int]]
    sizes: list[int]  # in tokens
    parts: list[Part]

    @property
    def tokens(self) -> int:
        return sum(self.sizes)

    def part_of(self, position: int) -> Part:
        return next(part for part in self.parts if position in part.passages)

    def within(self, start: int, end: int) -> list[int]:
        """Return the positions of the passages that overlap these offsets."""
        return [at for at, (first, last) in enumerate(self.spans) if first < end and last > start]


def contents_of(document: Document) -> Contents:
    return _contents(document.snapshot, document.text, passage_terms(document))


@lru_cache(maxsize=64)
def _contents(snapshot: str, text: str, index: TermIndex) -> Contents:
    outline = outline_of(text)
    spans = [(passage.start, passage.end) for passage in index.passages]
    sizes = [estimate_tokens(without_targets(text[start:end])) for start, end in spans]
    paths = [outline.section(end - 1) for _, end in spans]
    parts: list[Part] = []
    for path, group in groupby(range(len(spans)), paths.__getitem__):
        pieces = _pieces(list(group), sizes)
        for number, piece in enumerate(pieces, 1):
            heading = " › ".join(title[:60] for title in path[-2:])
            if number > 1 or not heading:
                opening = _MARKUP.sub(" ", text[slice(*spans[piece[0]])][:1000])
                heading = (
                    f"{path[-1][:24] if path else ''} … {' '.join(opening.split())[:90]}".strip()
                )
            parts.append(Part(heading, piece, sum(sizes[at] for at in piece)))
    return Contents([f"{snapshot}-{start}-{end}" for start, end in spans], spans, sizes, parts)


def _pieces(positions: list[int], sizes: Sequence[int]) -> list[range]:
    """Divide a section's passages into runs of about equal length."""
    total = sum(sizes[at] for at in positions)
    count = min(len(positions), math.ceil(total / PART_TOKENS))
    first, length = positions[0], len(positions)
    return [
        range(first + length * n // count, first + length * (n + 1) // count) for n in range(count)
    ]
