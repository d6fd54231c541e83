"""Parsing claims and the sentences of passages, and ranking the sentences against a claim."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from footnoted.models.evidence import Passage
from footnoted.models.verification import Quote
from footnoted.text.figures.parsing import Figure, figures, normalised
from footnoted.text.figures.roles import names_among
from footnoted.text.inline import NOT_TICKED, TICKED
from footnoted.text.language import detect
from footnoted.text.layout import Block, blocks, sentences_in
from footnoted.text.tables import rows
from footnoted.text.tokens import tokens
from footnoted.text.wording import names, terms, weight, words

# A claim's wording is covered by at most this many sentences. If more were allowed, any long page
# would cover any claim.
MAX_COVER = 4
_CANDIDATES = 30
# A longer stretch of characters without a full stop is a list or a data dump, and is cut up.
_MAX_SENTENCE = 1500
_LINE = re.compile(r"\S(?:.*\S)?")


Cells = tuple[tuple[str, str], ...]  # pairs of a column's name and a row's value


class ParsedText:
    """A claim or a sentence. Most are never examined closely, so each part is parsed on demand."""

    def __init__(self, text: str) -> None:
        self.text = normalised(text)

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self.text))

    @cached_property
    def stems(self) -> frozenset[str]:
        return frozenset(tokens(self.text))

    @cached_property
    def figures(self) -> list[Figure]:
        return figures(self.text)

    @cached_property
    def is_name(self) -> list[bool]:
        """For each figure, whether it is part of an identifier or a version."""
        return names_among(self.text, self.figures) if self.figures else []

    @cached_property
    def quantities(self) -> list[Figure]:
        """The figures that are no part of a name."""
        return [f for f, is_name in zip(self.figures, self.is_name, strict=True) if not is_name]

    @cached_property
    def between(self) -> list[str]:
        """The text before, between and after the figures."""
        edges = [0, *(edge for figure in self.figures for edge in figure.span), len(self.text)]
        return [self.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]

    @cached_property
    def wording(self) -> frozenset[str]:
        """The terms outside the figures."""
        return frozenset(terms(" ; ".join(self.between)))

    @cached_property
    def names(self) -> list[list[str]]:
        return names(" , ".join(self.between))

    @cached_property
    def named(self) -> frozenset[str]:
        """The terms of the names."""
        return frozenset(terms(" ".join(word for name in self.names for word in name)))

    @cached_property
    def words(self) -> list[str]:
        return words(self.text)

    @cached_property
    def key(self) -> str:
        """The text in a form that ignores differences of spacing, punctuation and case."""
        return f" {' '.join(self.words).casefold()} "

    def share_in(self, others: frozenset[str]) -> float:
        """Return the share of this text's wording that is among the given terms."""
        return 1 - total_weight(self.wording - others) / (total_weight(self.wording) or 1)


@dataclass(frozen=True, eq=False)
class Line:
    """A sentence or a table's row, in its passage."""

    start: int
    end: int
    said: ParsedText
    # The setting is the heading above and the sentence before, which may name the line's subject.
    setting: ParsedText
    heading: str
    cells: Cells = ()


@dataclass(frozen=True, eq=False)
class PassageSentence:
    passage: Passage
    line: Line

    @property
    def said(self) -> ParsedText:
        return self.line.said

    @cached_property
    def terms(self) -> frozenset[str]:
        """The terms of the sentence, of its setting and of its source's names."""
        title = parse_text(self.passage.source.names)
        return self.said.terms | self.line.setting.terms | title.terms

    @property
    def is_row(self) -> bool:
        return self.passage.text.startswith("|", self.line.start)

    @property
    def is_unticked(self) -> bool:
        """Whether this is the label of a box that is not ticked, and so states nothing."""
        return NOT_TICKED in self.said.text and TICKED not in self.said.text and not self.is_row

    @property
    def quote(self) -> Quote:
        text = self.passage.text[self.line.start : self.line.end]
        return Quote(passage_id=self.passage.id, text=text)


@lru_cache(maxsize=4096)
def parse_text(text: str) -> ParsedText:
    return ParsedText(text)


def lines(passage: Passage) -> list[Line]:
    return _lines(passage.text, passage.header, "".join(passage.section[-1:]))


@lru_cache(maxsize=4096)
def _lines(text: str, header: str, heading: str) -> list[Line]:
    found: list[Line] = []
    previous = "" if header.startswith("|") else header.partition("\n\n")[0]
    for block in blocks(text):
        for start, end, cells in _pieces(text, block, header if block.start == 0 else ""):
            said = "; ".join(f"{name}: {value}" for name, value in cells if value)
            said = said or text[start:end]
            setting = ParsedText(f"{heading} ; {previous}")
            found.append(Line(start, end, ParsedText(said), setting, heading, cells))
            # A table's lead-in is the setting of each of its rows.
            previous = previous if block.kind == "table" else said
        heading = previous if block.kind == "heading" else heading
    return found


def _pieces(text: str, block: Block, header: str) -> list[tuple[int, int, Cells]]:
    """Return the span of each sentence or row, with a row's cells."""
    body = list(rows(text, block.start, block.end, header)) if block.kind == "table" else []
    if any(name for row in body[:1] for name, _ in row.cells):
        return [(start, end, tuple(cells)) for start, end, cells in body]
    if block.kind in ("table", "code"):
        spans = [line.span() for line in _LINE.finditer(text, block.start, block.end)]
    else:
        spans = sentences_in(text, block)
    return [(start, end, ()) for start, end in _bounded(text, spans)]


def _bounded(text: str, spans: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    piece = re.compile(rf"\S.{{0,{_MAX_SENTENCE}}}(?<=\S)(?=\s|$)|\S{{1,{_MAX_SENTENCE}}}", re.S)
    for start, end in spans:
        yield from (found.span() for found in piece.finditer(text, start, end))


def sentences_of(passages: Iterable[Passage]) -> list[PassageSentence]:
    return [PassageSentence(passage, line) for passage in passages for line in lines(passage)]


def total_weight(some_terms: Iterable[str]) -> float:
    return math.fsum(map(weight, some_terms))


@lru_cache(maxsize=4096)
def language_of(text: str) -> str:
    return detect(text[:600])


def is_foreign(claim: ParsedText, passage: Passage) -> bool:
    return language_of(claim.text) != language_of(passage.text)


def ranked(claim: ParsedText, pool: Sequence[PassageSentence]) -> list[PassageSentence]:
    """Return the sentences that share most with the claim, best first. Rare terms weigh more."""
    shared = [claim.terms & sentence.said.terms for sentence in pool]
    counts = Counter(term for found in shared for term in found)
    worth = {term: weight(term) * math.log(2 + len(pool) / count) for term, count in counts.items()}
    order = sorted(range(len(pool)), key=lambda at: -math.fsum(map(worth.__getitem__, shared[at])))
    return [pool[at] for at in order[:_CANDIDATES]]
