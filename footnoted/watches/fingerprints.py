"""A text's sentences, each in a form that stays the same unless what it says changes."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from footnoted.models.check_steps import SeenText
from footnoted.models.evidence import Document
from footnoted.text.layout import BULLET, Block, blocks, sentences_in
from footnoted.text.stamps import plain, without_stamps
from footnoted.text.tokens import tokens

_LINE = re.compile(r"\S(?:.*\S)?")
_WORD = re.compile(r"(?:(?<!\w)[-−])?\d+(?:[.,]\d+)*|[^\W\d_]+|[%$€£¥<>≤≥☒☐]")


@dataclass(frozen=True)
class Sentence:
    start: int
    end: int
    block: Block
    words: str  # without markup, punctuation, date stamps and counters
    is_stamped: bool  # It had one of the last two.
    heading: str  # the words of the last heading before it

    @cached_property
    def hash(self) -> str:
        return short_hash(self.words)


class Fingerprints:
    """Splits texts for one question. A counter of what the question asks about is left in."""

    def __init__(self, question: str) -> None:
        self._asked = set(tokens(question))
        self._split: dict[str, list[Sentence]] = {}

    def sentences(self, document: Document) -> list[Sentence]:
        if document.snapshot not in self._split:
            self._split[document.snapshot] = list(self._of(document.text))
        return self._split[document.snapshot]

    def seen(self, document: Document) -> SeenText:
        hashes = dict.fromkeys(sentence.hash for sentence in self.sentences(document))
        return SeenText(
            snapshot=document.snapshot,
            sentences=" ".join(hashes),
            retracted=document.source.retracted,
        )

    def _of(self, text: str) -> Iterable[Sentence]:
        heading = ""
        for block in blocks(text):
            if block.kind in ("table", "code"):
                spans = [line.span() for line in _LINE.finditer(text, block.start, block.end)]
            else:
                # An item's number changes whenever one is added above it.
                bullet = BULLET.match(text, block.start, block.end)
                body = Block(block.kind, bullet.end() if bullet else block.start, block.end)
                spans = sentences_in(text, body)
            for start, end in spans:
                said = plain(text[start:end])
                bare = said if block.kind == "table" else without_stamps(said, self._asked)
                if words := " ".join(_WORD.findall(bare.casefold())):
                    yield Sentence(start, end, block, words, bare != said, heading)
                    heading = words if block.kind == "heading" else heading


def short_hash(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=6).hexdigest()
