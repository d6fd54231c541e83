"""Loading the passages that a table's cells quote."""

from collections.abc import Iterable, Iterator

from footnoted.models.evidence import Passage, locate
from footnoted.store import Store

_TEXTS_AT_ONCE = 10


def passages_in_batches(store: Store, key: str, ids: Iterable[str]) -> Iterator[Passage]:
    """Load a few texts at a time, since each of 1,000 rows may quote a long document."""
    by_text: dict[str, list[str]] = {}
    for id in ids:
        by_text.setdefault(locate(id)[0], []).append(id)
    groups = list(by_text.values())
    for start in range(0, len(groups), _TEXTS_AT_ONCE):
        batch = groups[start : start + _TEXTS_AT_ONCE]
        yield from store.evidence.passages(key, (id for group in batch for id in group))
