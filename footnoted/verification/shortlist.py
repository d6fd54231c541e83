"""Of many passages, the few that bear on a claim."""

import math
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property

from footnoted.models.evidence import Passage
from footnoted.verification.excerpts import is_foreign, statement
from footnoted.verification.figures import figures
from footnoted.verification.wording import terms, weight

_digits = re.compile(r"\d+(?:[.,]\d+)*").findall


class Shortlist:
    """Index the passages once, then ask for each claim."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self._passages = passages
        self._by_term = _index(terms(passage.text) + _digits(passage.text) for passage in passages)

    @cached_property
    def _by_figure(self) -> dict[Hashable, list[int]]:
        return _index(figures(passage.text) for passage in self._passages)

    def bearing_on(self, claim: str, limit: int = 6) -> list[Passage]:
        """Those that hold the most of its rarer terms, best first."""
        text = statement(claim)
        shared = [
            (weight(term), self._by_term.get(term, []))
            for term in sorted({*text.terms, *_digits(claim)})
        ]
        # Reading every figure is slow, and adds little unless the words are of another language.
        if text.figures and any(is_foreign(text, passage) for passage in self._passages):
            shared += [(2, self._by_figure.get(figure, [])) for figure in text.figures]
        scores: dict[int, float] = defaultdict(float)
        for worth, holders in shared:
            for at in holders:
                scores[at] += worth * math.log(1 + len(self._passages) / len(holders))
        best = sorted(scores, key=lambda at: (-scores[at], at))[:limit]
        return [self._passages[at] for at in best]


def _index(contents: Iterable[Iterable[Hashable]]) -> dict[Hashable, list[int]]:
    holders = defaultdict(list)
    for at, keys in enumerate(contents):
        for key in set(keys):
            holders[key].append(at)
    return holders
