"""The sentences of a passage, which are what a verdict quotes."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from footnoted.evidence.layout import blocks, sentences_in
from footnoted.evidence.text import CJK, count_words, sentences
from footnoted.evidence.tokens import tokens
from footnoted.models.evidence import Passage
from footnoted.models.verification import Quote
from footnoted.reasoning.extractive.quotes import quotes

_WIDE = re.compile(f"[{CJK}]")


@dataclass(frozen=True, eq=False)
class Sentence:
    passage: Passage
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.passage.text[self.start : self.end]

    @property
    def quote(self) -> Quote:
        return Quote(passage_id=self.passage.id, text=self.text)

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(tokens(self.text))

    def share_of(self, terms: frozenset[str]) -> float:
        """How much of a claim it holds. Across scripts, only names and figures can match."""
        if not _WIDE.search(self.text):
            terms = frozenset(term for term in terms if not _WIDE.match(term))
        return len(terms & self.terms) / max(len(terms), 3)


class Quotable:
    """Cuts each passage once, however many claims are held against it."""

    def __init__(self) -> None:
        self._sentences: dict[str, list[Sentence]] = {}
        self._statements: dict[str, set[str]] = {}

    def sentences(self, passages: Iterable[Passage]) -> list[Sentence]:
        found = []
        for passage in passages:
            if passage.id not in self._sentences:
                self._sentences[passage.id] = [Sentence(passage, *s) for s in _spans(passage.text)]
            found += self._sentences[passage.id]
        return found

    def nearest(self, claim: str, passages: Iterable[Passage]) -> list[Sentence]:
        """All their sentences, those that hold the most of the claim first."""
        terms = frozenset(tokens(claim))
        return sorted(self.sentences(passages), key=lambda sentence: -sentence.share_of(terms))

    def holding(self, words: str, claim: str, passages: Iterable[Passage]) -> list[Sentence]:
        """The sentences that a model means by some words copied from them, if they are there."""
        candidates = self.nearest(claim, passages)
        pieces = (piece for part in re.split(r"…|\.\.\.", words) for piece in sentences(part))
        telling = (_letters(p) for p in pieces if count_words(p) >= 2 or re.search(r"\d", p))
        found = (next((s for s in candidates if key in _letters(s.text)), None) for key in telling)
        return list(dict.fromkeys(filter(None, found)))

    def says_verbatim(self, claim: str, passage: Passage) -> bool:
        """Whole sentences only, since "it is false that…" holds its own opposite."""
        if passage.id not in self._statements:
            # An extractive report also quotes a row with its columns, and a list as one line.
            quoted = [quote.text for quote in quotes(passage)]
            parts = [text[start:end] for text in quoted for start, end in _spans(text)]
            own = [sentence.text for sentence in self.sentences([passage])]
            self._statements[passage.id] = set(map(_unspaced, [*own, *quoted, *parts]))
        said = self._statements[passage.id]
        if _unspaced(claim) in said:
            return True
        # It may stand under a label that names its page or heading.
        known = set(tokens(f"{passage.source.title} {passage.text}"))
        return any(
            _unspaced(claim[colon.end() :]) in said and set(tokens(claim[: colon.start()])) <= known
            for colon in re.finditer("[:：]", claim[:160])
        )


def _spans(text: str) -> Iterator[tuple[int, int]]:
    for block in blocks(text):
        if block.kind in ("table", "code"):
            lines = re.compile(r"\S(?:.*\S)?").finditer(text, block.start, block.end)
            yield from (line.span() for line in lines)
        else:
            yield from sentences_in(text, block)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def _unspaced(text: str) -> str:
    """Signs and decimal points stay: without them it would be another figure."""
    return re.sub(r"[\s*`]", "", text).rstrip(".。")
