"""The sentences that a claim copies, or that a model points at."""

import re
import unicodedata
from collections.abc import Iterable

from footnoted.evidence.text import CJK, count_words, sentences
from footnoted.evidence.tokens import tokens
from footnoted.models.evidence import Passage
from footnoted.models.verification import Quote
from footnoted.reasoning.extractive.quotes import quotes
from footnoted.verification.excerpts import Excerpt, excerpts, statement

_WIDE = re.compile(f"[{CJK}]")
_LABEL_CHARACTERS = 160


def share(claim: str, excerpt: Excerpt) -> float:
    """How much of the claim it holds. Across scripts, only names and figures can match."""
    terms = statement(claim).stems
    if not _WIDE.search(excerpt.said.text):
        terms = frozenset(term for term in terms if not _WIDE.match(term))
    return len(terms & excerpt.said.stems) / max(len(terms), 3)


def nearest(claim: str, passages: Iterable[Passage]) -> list[Excerpt]:
    """All their sentences, those that hold the most of the claim first."""
    return sorted(excerpts(passages), key=lambda excerpt: -share(claim, excerpt))


def pointed_at(words: str, claim: str, passages: Iterable[Passage]) -> list[Quote]:
    """The whole sentences from which a model copied some words, if it did."""
    candidates = [excerpt.quote for excerpt in nearest(claim, passages)]
    pieces = (piece for part in re.split(r"…|\.\.\.", words) for piece in sentences(part))
    telling = (_letters(p) for p in pieces if count_words(p) >= 2 or re.search(r"\d", p))
    found = (next((q for q in candidates if key in _letters(q.text)), None) for key in telling)
    return list(filter(None, found))


def verbatim(claim: str, passage: Passage) -> Quote | None:
    """Where the claim is a whole sentence. A part won't do: think of "it is false that"."""
    # An extractive report may put a label before a sentence, which names its page or heading.
    known = statement(passage.source.title).stems | statement(passage.text).stems
    forms = {_unspaced(claim)} | {
        _unspaced(claim[colon.end() :])
        for colon in re.finditer("[:：]", claim[:_LABEL_CHARACTERS])
        if known.issuperset(tokens(claim[: colon.start()]))
    }
    for excerpt in excerpts([passage]):
        if _unspaced(excerpt.quote.text) in forms:
            return excerpt.quote
    # It also drops a page's markup, names a row's cells, and runs a list on in one line.
    for quoted in quotes(passage):
        if forms.intersection(map(_unspaced, [quoted.text, *sentences(quoted.text)])):
            return nearest(claim, [passage])[0].quote
    return None


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def _unspaced(text: str) -> str:
    """Signs and decimal points stay: without them it would be another figure."""
    return re.sub(r"[\s*`]", "", text).rstrip(".。")
