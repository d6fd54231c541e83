"""The terms of a document's passages, which are worked out once, and BM25 over them."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from weakref import WeakValueDictionary

from footnoted.evidence.passages import spans
from footnoted.models.evidence import Document, PassageTerms, TermIndex
from footnoted.text.outline import Outline
from footnoted.text.tokens import tokens

_K1, _B = 1.2, 0.4  # BM25's saturation and length normalisation
# While the folder index holds a file in memory, the run's stored copy need not be split again.
_INDEXED: WeakValueDictionary[str, TermIndex] = WeakValueDictionary()


def passage_terms(document: Document) -> TermIndex:
    """Return the terms of each passage, with those of the headings and header above it."""
    if document.indexed is not None:
        _INDEXED[document.snapshot] = document.indexed
    if known := _INDEXED.get(document.snapshot):
        return known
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


@lru_cache(maxsize=128)  # Every search of a run may find the same page again.
def _of_page(text: str, page_starts: tuple[int, ...], language: str) -> TermIndex:
    return TermIndex(index_text(text, page_starts, language))


def spaced(terms: Sequence[str]) -> str:
    """Join terms in the form of `PassageTerms.terms`."""
    return f" {'  '.join(terms)} " if terms else ""


class Bm25:
    """Scores the passages of some documents. A source's names count as terms of each passage."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self._documents = [
            (passage_terms(document), language, Counter(tokens(document.source.names, language)))
            for document in documents
            for language in [document.source.language]
        ]
        self._languages = list({language: None for _, language, _ in self._documents})
        lengths = [
            length + named
            for index, _, names in self._documents
            for named in [names.total()]
            for length in index.lengths
        ]
        mean = max(1.0, sum(lengths) / max(1, len(lengths)))
        self._damping = [_K1 * (1 - _B + _B * length / mean) for length in lengths]

    def scores(self, query: str) -> list[float]:
        """Return the scores as a share of the query's maximum, so that queries can be compared."""
        scores, most = [0.0] * len(self._damping), 0.0
        words = zip(*(tokens(query, language) for language in self._languages), strict=True)
        for stems in dict.fromkeys(words):
            holders = self._holders(dict(zip(self._languages, stems, strict=True)))
            # A search for these very terms found the passages, so a common term still matters.
            rarity = 0.5 + math.log(1 + len(scores) / (len(holders) + 1))
            most += rarity if holders else rarity / 2
            for at, count in holders:
                scores[at] += rarity * count / (count + self._damping[at])
        return [score / most for score in scores] if most else scores

    def _holders(self, stems: dict[str, str]) -> list[tuple[int, int]]:
        """Return the passages that hold a word, and how often. It has a stem for each language."""
        found, first = [], 0
        for index, language, names in self._documents:
            counts, named = index.counts(stems[language]), names[stems[language]]
            places = range(len(index.passages)) if named else counts
            found += [(first + at, counts.get(at, 0) + named) for at in places]
            first += len(index.passages)
        return found
