"""The terms of a document's passages, which are worked out once, and BM25 over them."""

import math
from collections.abc import Sequence
from functools import lru_cache

from footnoted.evidence.passages import spans
from footnoted.models.evidence import Document, PassageTerms
from footnoted.text.outline import Outline
from footnoted.text.tokens import tokens

_K1, _B = 1.2, 0.4  # BM25's saturation and length normalisation


def passage_terms(document: Document) -> Sequence[PassageTerms]:
    """Return the terms of each passage, with those of the headings and header above it."""
    if document.indexed is not None:
        return document.indexed
    return _of_page(document.text, tuple(document.page_starts), document.source.language)


def index_text(text: str, page_starts: Sequence[int], language: str) -> list[PassageTerms]:
    outline, found = Outline(text), []
    for start, end in spans(text, page_starts):
        # A heading that opens the passage is in its text already.
        above = outline.section(start)[-3:]
        above = above[:-1] if text.startswith("#", start) else above
        words = "\n".join([*above, outline.header(start), text[start:end]])
        found.append(PassageTerms(start, end, spaced(tokens(words, language))))
    return found


# Every search of a run may find the same page again.
_of_page = lru_cache(maxsize=128)(index_text)


def spaced(terms: Sequence[str]) -> str:
    """Join terms in the form of `PassageTerms.terms`."""
    return f" {'  '.join(terms)} " if terms else ""


class Bm25:
    """Scores texts, each given as spaced terms with the language that they were stemmed for."""

    def __init__(self, texts: Sequence[tuple[str, str]]) -> None:
        self._count = len(texts)
        self._texts: dict[str, list[tuple[int, str]]] = {}
        for at, (terms, language) in enumerate(texts):
            self._texts.setdefault(language, []).append((at, terms))
        lengths = [terms.count(" ") / 2 for terms, _ in texts]
        mean = max(1.0, sum(lengths) / max(1, len(texts)))
        self._damping = [_K1 * (1 - _B + _B * length / mean) for length in lengths]
        self._counted: dict[tuple[str, ...], list[tuple[int, int]]] = {}

    def scores(self, query: str) -> list[float]:
        """Return the scores as a share of the query's maximum, so that queries can be compared."""
        scores, most = [0.0] * self._count, 0.0
        stems = zip(*(tokens(query, language) for language in self._texts), strict=True)
        for word in dict.fromkeys(stems):
            holders = self._holders(word)
            # A search for these very terms found the passages, so a common term still matters.
            rarity = 0.5 + math.log(1 + self._count / (len(holders) + 1))
            most += rarity if holders else rarity / 2
            for at, count in holders:
                scores[at] += rarity * count / (count + self._damping[at])
        return [score / most for score in scores] if most else scores

    def _holders(self, stems: tuple[str, ...]) -> list[tuple[int, int]]:
        """Return the texts that hold a word, and how often. It has a stem for each language."""
        if stems not in self._counted:
            self._counted[stems] = [
                (at, count)
                for stem, texts in zip(stems, self._texts.values(), strict=True)
                for at, terms in texts
                # The first test is the faster, and rules out most texts.
                if stem in terms and (count := terms.count(f" {stem} "))
            ]
        return self._counted[stems]
