"""One entry per work, however many addresses and copies it was found under."""

from collections.abc import Sequence
from datetime import date

from footnoted.evidence.copies import copies
from footnoted.evidence.credibility import quality_score
from footnoted.evidence.identity import work_key
from footnoted.models.evidence import Passage, Source, Work


def group_works(sources: Sequence[tuple[Source, str]], today: date) -> list[Work]:
    """Merge sources, each given with its snapshot, that share an identity or most of a text."""
    leader = list(range(len(sources)))

    def find(number: int) -> int:
        while leader[number] != number:
            leader[number] = leader[leader[number]]
            number = leader[number]
        return number

    first: dict[str, int] = {}
    for number, (source, snapshot) in enumerate(sources):
        for key in (work_key(source), work_key(source.model_copy(update={"doi": None})), snapshot):
            leader[find(number)] = find(first.setdefault(key, number))
    for one, other in copies([source.sketch for source, _ in sources]):
        leader[find(other)] = find(one)
    groups: dict[int, list[tuple[Source, str]]] = {}
    for number, entry in enumerate(sources):
        groups.setdefault(find(number), []).append(entry)
    return [_merged(group, today) for group in groups.values()]


def sort_works(
    sources: Sequence[tuple[Source, str]], evidence: Sequence[Passage], today: date
) -> tuple[list[Work], list[Work]]:
    """The works that hold some of `evidence`, and those that were only consulted."""
    # A passage may be from an excerpt whose page has been read since.
    held = {passage.snapshot: passage.source for passage in evidence}
    works = group_works([*sources, *((source, name) for name, source in held.items())], today)
    relevant = [work for work in works if held.keys() & set(work.snapshots)]
    return relevant, [work for work in works if held.keys().isdisjoint(work.snapshots)]


def _merged(group: Sequence[tuple[Source, str]], today: date) -> Work:
    """The best copy stands for the work, and takes from the others what it lacks."""
    forms = sorted((s for s, _ in group), key=lambda s: (s.form == "excerpt", -s.credibility))
    details = {
        field: next((value for copy in forms if (value := getattr(copy, field))), empty)
        for field, empty in (("title", ""), ("doi", None), ("published", None), ("venue", None))
    }
    source = forms[0].model_copy(
        update={
            **details,
            "authors": max((copy.authors for copy in forms), key=len),
            "retracted": any(copy.retracted for copy in forms),
            "relevance": max(copy.relevance for copy in forms),
            "sketch": "",  # it has done its job, and works travel in histories
        }
    )
    snapshots = list(dict.fromkeys(snapshot for _, snapshot in group))
    return Work(source=source, snapshots=snapshots, quality=quality_score(source, today))
