"""What a reader is shown of a source: a passage, with the words that matter picked out."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Literal

from footnoted.models.report import Citation, CitedPassage
from footnoted.models.verification import ClaimDetail
from footnoted.text.sentences import sentence_spans
from footnoted.text.tokens import tokens

# "closest" was chosen here by shared words. No judge has said that it backs anything.
Stance = Literal["supports", "contradicts", "closest", "passage"]

CONTEXT = 240  # characters on each side of a quote, so that it is in view without scrolling
# A line break inside a paragraph, as a file or a PDF wraps it. Rows and list items keep theirs.
_WRAP = re.compile(r"(?<=[^\n|])\n(?![\n|#>]|\s*(?:[-*•]|\d+[.)]) )")


@dataclass(frozen=True)
class Excerpt:
    number: int  # the source's
    stance: Stance
    before: str
    quote: str = ""
    after: str = ""
    page: int | None = None
    passage: str = ""  # its id, by which the web page fetches more of the source
    span: tuple[int, int] = (0, 0)  # what to highlight in that passage


class Excerpts:
    def __init__(self, citations: list[Citation]) -> None:
        self._citations = citations
        self._sentences = cache(self._sentences_of)

    def quoted(self, claim: ClaimDetail) -> list[Excerpt]:
        """The judge's quotes, each in its passage."""
        shown = []
        for place, quote in enumerate(claim.quotes):
            passages = self._citations[quote.citation - 1].passages
            held = (p for p in passages if p.id == quote.passage_id and quote.text in p.text)
            passage = next(held, CitedPassage(id="", text=quote.text, page=quote.page))
            start, stance = passage.text.index(quote.text), _stance(claim, place)
            shown.append(_excerpt(quote.citation, stance, passage, start, start + len(quote.text)))
        return shown

    def closest(self, number: int, sentence: str) -> list[Excerpt]:
        """The source's sentence that shares most words with one that cites it."""
        wanted = set(tokens(sentence))
        candidates = [entry for entry in self._sentences(number) if wanted & entry[0]]
        if not candidates:
            return self.passages(number)
        _, passage, start, end = max(candidates, key=lambda e: (len(wanted & e[0]), -len(e[0])))
        return [_excerpt(number, "closest", passage, start, end)]

    def passages(self, number: int) -> list[Excerpt]:
        held = self._citations[number - 1].passages
        return [
            Excerpt(
                number, "passage", _WRAP.sub(" ", p.text), "", "", p.page, p.id, (0, len(p.text))
            )
            for p in held
        ]

    def _sentences_of(self, number: int) -> list[tuple[set[str], CitedPassage, int, int]]:
        return [
            (set(tokens(passage.text[start:end])), passage, start, end)
            for passage in self._citations[number - 1].passages
            for start, end in sentence_spans(passage.text)
        ]


def _excerpt(number: int, stance: Stance, passage: CitedPassage, start: int, end: int) -> Excerpt:
    parts = _in_context(passage.text, start, end)
    return Excerpt(number, stance, *parts, passage.page, passage.id, (start, end))


def _in_context(passage: str, start: int, end: int) -> tuple[str, str, str]:
    """What comes before the quote, the quote, and what follows. No word is cut in two."""
    text = _WRAP.sub(" ", passage)  # of the same length
    before, after = text[:start], text[end:]
    if len(before) > CONTEXT:
        before = "… " + re.sub(r"^\S{0,20}\s+", "", before[-CONTEXT:])
    if len(after) > CONTEXT:
        after = re.sub(r"\s+\S{0,20}$", "", after[:CONTEXT]) + " …"
    return before, text[start:end], after


def _stance(claim: ClaimDetail, place: int) -> Stance:
    """Supporting quotes come first. Of a source on both sides, that places its first and last."""
    number = claim.quotes[place].citation
    if number not in claim.conflicting_citations:
        return "supports" if claim.verdict != "unconfirmed" else "closest"
    if number not in claim.supporting_citations:
        return "contradicts"
    own = [n for n, quote in enumerate(claim.quotes) if quote.citation == number]
    return "supports" if place == own[0] else "contradicts" if place == own[-1] else "passage"
