"""What a reader is shown of a source: a passage, with the words that matter picked out."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

from footnoted.evidence.text import sentence_spans
from footnoted.evidence.tokens import tokens
from footnoted.models.report import Citation, CitedPassage
from footnoted.models.verification import ClaimDetail

# "closest" was chosen here by shared words. No judge has said that it backs anything.
Stance = Literal["supports", "contradicts", "closest", "passage"]


@dataclass(frozen=True)
class Excerpt:
    number: int  # the source's
    stance: Stance
    before: str
    quote: str = ""
    after: str = ""
    page: int | None = None


class Excerpts:
    def __init__(self, citations: list[Citation]) -> None:
        self._citations = citations
        self._sentences = cache(self._sentences_of)

    def quoted(self, claim: ClaimDetail) -> list[Excerpt]:
        """The judge's quotes, each in its passage."""
        shown = []
        for place, quote in enumerate(claim.quotes):
            passages = self._citations[quote.citation - 1].passages
            text = next((p.text for p in passages if p.id == quote.passage_id), quote.text)
            before, found, after = text.partition(quote.text) if quote.text else (text, "", "")
            stance = _stance(claim, place)
            shown.append(Excerpt(quote.citation, stance, before, found, after, quote.page))
        return shown

    def closest(self, number: int, sentence: str) -> list[Excerpt]:
        """The source's sentence that shares most words with one that cites it."""
        wanted = set(tokens(sentence))
        candidates = [entry for entry in self._sentences(number) if wanted & entry[0]]
        if not candidates:
            return self.passages(number)
        _, passage, start, end = max(candidates, key=lambda e: (len(wanted & e[0]), -len(e[0])))
        text = passage.text
        return [Excerpt(number, "closest", text[:start], text[start:end], text[end:], passage.page)]

    def passages(self, number: int) -> list[Excerpt]:
        held = self._citations[number - 1].passages
        return [Excerpt(number, "passage", passage.text, page=passage.page) for passage in held]

    def _sentences_of(self, number: int) -> list[tuple[set[str], CitedPassage, int, int]]:
        return [
            (set(tokens(passage.text[start:end])), passage, start, end)
            for passage in self._citations[number - 1].passages
            for start, end in sentence_spans(passage.text)
        ]


def _stance(claim: ClaimDetail, place: int) -> Stance:
    """Supporting quotes come first. Of a source on both sides, that places its first and last."""
    number = claim.quotes[place].citation
    if number not in claim.conflicting_citations:
        return "supports" if claim.verdict != "unconfirmed" else "closest"
    if number not in claim.supporting_citations:
        return "contradicts"
    own = [n for n, quote in enumerate(claim.quotes) if quote.citation == number]
    return "supports" if place == own[0] else "contradicts" if place == own[-1] else "passage"
