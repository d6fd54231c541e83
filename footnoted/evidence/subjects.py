"""Whether a document is about the company, product or year that a query names.

One company's report is much like another's, so the words of a passage can't tell them apart.
"""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

from footnoted.evidence.terms import passage_terms
from footnoted.models.evidence import Document
from footnoted.text.tokens import tokens

_LEAST = 0.3  # the factor for a document that is about none of a query's names
# A document whose title lacks a name is still mostly about it, if this share of it has the name.
_THROUGHOUT, _MOSTLY = 0.3, 0.6
_NAME = re.compile(r"(?<![^\W\d_])[A-Z][^\W\d_]+|(?<!\d)(?:19|20)\d\d(?!\d)")


def subject_factors(query: str, documents: Sequence[Document]) -> list[float]:
    """Return a factor up to 1 for each document. Only names that some title has count."""
    words = _NAME.findall(query)
    # A file's name often runs a name's words together.
    names = dict.fromkeys([*words, *(first + second for first, second in pairwise(words))])
    titles = [set(tokens(d.source.names, d.source.language)) for d in documents]
    scores = [0.0] * len(documents)
    for name in names:
        stems = [tokens(name, document.source.language) for document in documents]
        titled = [
            len(own) == 1 and own[0] in title for own, title in zip(stems, titles, strict=True)
        ]
        if not any(titled):
            continue
        about = [
            1 if is_titled else _mentions(document, own)
            for document, own, is_titled in zip(documents, stems, titled, strict=True)
        ]
        rarity = math.log(1 + len(documents) / sum(about))
        scores = [score + rarity * share for score, share in zip(scores, about, strict=True)]
    best = max(scores, default=0)
    return [_LEAST + (1 - _LEAST) * score / best if best else 1 for score in scores]


def _mentions(document: Document, stems: Sequence[str]) -> float:
    index = passage_terms(document)
    share = len(index.counts(stems[0])) / max(len(index.passages), 1) if stems else 0
    return _MOSTLY * min(1, share / _THROUGHOUT)
