"""Finding the texts that speak of one thing, in a time that does not grow with their number."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from heapq import nlargest

from footnoted.text.tokens import tokens
from footnoted.text.wording import terms, weight

# A search visits at most this many entries, those of the rarest keys first.
_VISITS = 300
# A text's first rare key is mostly its subject, which tells apart sentences of one shape.
_RARE, _SUBJECT_WEIGHT = 2, 2.5
# A figure helps to pair two texts, but is also what may have changed.
_FIGURE_WEIGHT = 0.5

Weights = dict[str, float]


def keys_of(text: str) -> list[str]:
    """Return a text's terms and numbers, in order."""
    return list(dict.fromkeys(key for token in tokens(text) for key in _keys(token)))


@lru_cache(maxsize=100_000)
def _keys(token: str) -> tuple[str, ...]:
    if token.isdigit():
        return (token,)
    # Terms are cut short, and would not tell Northfield from Northford.
    return (*terms(token), *[token] * (len(token) > 6))


def share(weights: Weights, keys: Collection[str]) -> float:
    """Return the share of a text's weight that is among the keys."""
    found = math.fsum(worth for key, worth in weights.items() if key in keys)
    return found / (math.fsum(weights.values()) or 1)


class Index:
    def __init__(
        self, texts: Sequence[Collection[str]], found: Mapping[int, Iterable[str]] | None = None
    ) -> None:
        """The `texts` decide how rare a key is. With `found`, only its keys find anything."""
        self._size, self._counts = len(texts), Counter(key for keys in texts for key in keys)
        self._holders: dict[str, list[int]] = defaultdict(list)
        for at, keys in enumerate(texts) if found is None else found.items():
            for key in keys:
                self._holders[key].append(at)

    def weights(self, keys: Iterable[str]) -> Weights:
        found: Weights = {}
        has_subject = False
        for key in keys:
            count = max(self._counts[key], 1)
            worth = _FIGURE_WEIGHT if key.isdigit() else weight(key)
            found[key] = worth * (0.05 + math.log((self._size + 1) / count))
            if count <= _RARE and not has_subject:
                found[key], has_subject = found[key] * _SUBJECT_WEIGHT, True
        return found

    def search(self, weights: Weights, limit: int) -> list[int]:
        """Return the positions of the texts that have the most weight, best first."""
        scores: dict[int, float] = defaultdict(float)
        left = _VISITS
        for key in sorted(weights, key=lambda key: len(self._holders.get(key, ()))):
            holders = self._holders.get(key, [])
            if len(holders) > left and scores:
                break
            left -= len(holders)
            for at in holders[:_VISITS]:
                scores[at] += weights[key]
        return nlargest(limit, scores, key=lambda at: (scores[at], -at))
