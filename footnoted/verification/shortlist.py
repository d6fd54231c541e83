"""Of many passages, the few that bear on a claim."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from footnoted.evidence.tokens import tokens
from footnoted.models.evidence import Passage


class Shortlist:
    """Index the passages once, then ask for each claim."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self._passages = passages
        self._holders: dict[str, list[int]] = defaultdict(list)
        for at, passage in enumerate(passages):
            for term in set(tokens(passage.text)):
                self._holders[term].append(at)

    def bearing_on(self, claim: str, limit: int = 6) -> list[Passage]:
        """Those that hold the most of its rarer terms, best first."""
        scores: dict[int, float] = Counter()
        for term in sorted(set(tokens(claim))):
            holders = self._holders.get(term, [])
            for at in holders:
                scores[at] += math.log(1 + len(self._passages) / len(holders))
        best = sorted(scores, key=lambda at: (-scores[at], at))[:limit]
        return [self._passages[at] for at in best]
