"""Passages that say the same."""

from collections.abc import Sequence

from footnoted.models.evidence import Passage
from footnoted.settings import Settings


def fold_twins(passages: Sequence[Passage], settings: Settings) -> list[Passage]:
    """The first of each group of copies, with the others' ids as its `twins`."""
    groups: dict[str, list[Passage]] = {}
    for passage in passages:
        groups.setdefault(passage.text, []).append(passage)
    return [
        first.model_copy(update={"twins": [twin.id for twin in twins]})
        for first, *twins in groups.values()
    ]
