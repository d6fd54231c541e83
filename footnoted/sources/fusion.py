"""One order from several."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import TypeVar

Key = TypeVar("Key", bound=Hashable)

# Far below the customary 60, at which two poor ranks beat a first: each query asks for something
# else, and its best hit must be among the few that are read.
_DAMPING = 1


def fuse(rankings: Iterable[Sequence[Key]]) -> list[Key]:
    """Reciprocal rank fusion. Ties keep the order in which they were first seen."""
    scores: dict[Key, float] = defaultdict(float)
    for ranking in rankings:
        for rank, key in enumerate(dict.fromkeys(ranking), start=1):
            scores[key] += 1 / (_DAMPING + rank)
    return sorted(scores, key=lambda key: -scores[key])
