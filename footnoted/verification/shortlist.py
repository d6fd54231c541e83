"""Finding the few passages that bear on a claim."""

import math
import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

from footnoted.models.evidence import Passage
from footnoted.text.figures.parsing import figures
from footnoted.text.wording import terms, weight
from footnoted.verification.judges.sentences import language_of, parse_text

_digits = re.compile(r"\d+(?:[.,]\d+)*").findall


class Shortlist:
    """An index of passages, which is built once and then searched for each claim."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self._passages = passages
        self._by_term = _index(terms(passage.text) + _digits(passage.text) for passage in passages)
        self._by_figure: dict[str, dict[Hashable, list[int]]] = {}

    def _figures_in_other_languages(self, language: str) -> dict[Hashable, list[int]]:
        """Index the figures of the passages that are not in the given language.

        Parsing figures is slow, and adds little where the words themselves can match.
        """
        if language not in self._by_figure:
            self._by_figure[language] = _index(
                figures(p.text) if language_of(p.text) != language else [] for p in self._passages
            )
        return self._by_figure[language]

    def bearing_on(self, claim: str, limit: int = 6) -> list[Passage]:
        """Return the passages that have most of the claim's rarer terms, best first."""
        text = parse_text(claim)
        shared = [
            (weight(term), self._by_term.get(term, []))
            for term in sorted({*text.terms, *_digits(claim)})
        ]
        for figure in text.figures:
            shared.append(
                (2, self._figures_in_other_languages(language_of(text.text)).get(figure, []))
            )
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
