"""Grouping sources into works, so that a work with several addresses or copies is listed once."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from datetime import date
from hashlib import blake2s

from footnoted.evidence.credibility import quality_score
from footnoted.evidence.identity import work_key
from footnoted.models.evidence import Passage, Source, Work

# A sketch keeps this many sentences. It takes the lowest hashes, so two copies keep the same ones.
_KEPT = 64
_SENTENCE = re.compile(r"(?:[^.!?。！？\n]|\.(?=\d))+")
# Numbers and negations are details: they change what a sentence claims, but barely its wording.
_DETAIL = re.compile(r"\d+|\b(?:not|no|never)\b|n['’]t\b|[不没未无]")
_NOISE = re.compile(r"[\W_]+")
# Sentences of fewer bytes than this are skipped, because they recur by chance.
_SHORTEST = 25
_FEWEST_SHARED = 3
_OF_SHORTER, _OF_LONGER = 0.7, 0.5
# A sentence leads to only this many of the latest texts that have it. A table may cite thousands of
# pages made from one template, and each would otherwise be compared with all the others.
_MOST_HOLDERS = 50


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
    """Return the works that hold some of `evidence`, and the works that were only consulted."""
    # A passage may be from an excerpt whose page has been read since.
    held = {passage.snapshot: passage.source for passage in evidence}
    works = group_works([*sources, *((source, name) for name, source in held.items())], today)
    relevant = [work for work in works if held.keys() & set(work.snapshots)]
    return relevant, [work for work in works if held.keys().isdisjoint(work.snapshots)]


def _merged(group: Sequence[tuple[Source, str]], today: date) -> Work:
    """Merge copies into one work. The best copy represents it, and the others fill in its gaps."""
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
            # These are not needed after grouping, and works are stored in workflow histories.
            "sketch": "",
            "anchors": {},
            "properties": {},
        }
    )
    snapshots = list(dict.fromkeys(snapshot for _, snapshot in group))
    return Work(source=source, snapshots=snapshots, quality=quality_score(source, today))


def sketch(text: str) -> str:
    """Return a fingerprint of the text, by which its copies can be found.

    Each kept sentence gives eight hex digits for its wording and two for its details.
    """
    details: dict[str, set[str]] = defaultdict(set)
    for found in _SENTENCE.finditer(text.lower()):
        wording = _NOISE.sub("", _DETAIL.sub("", found[0]))
        if len(wording.encode()) >= _SHORTEST:
            details[_hash(wording, 4)].add(" ".join(_DETAIL.findall(found[0])))
    return " ".join(k + _hash("|".join(sorted(details[k])), 1) for k in sorted(details)[:_KEPT])


def copies(sketches: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yield the pairs of positions whose texts are copies of each other."""
    marks = [{mark[:8]: mark[8:] for mark in text.split()} for text in sketches]
    holders: dict[str, deque[int]] = defaultdict(lambda: deque(maxlen=_MOST_HOLDERS))
    for number, own in enumerate(marks):
        shared = Counter(other for wording in own for other in holders[wording])
        for other, count in shared.items():
            if count >= _FEWEST_SHARED and _alike(own, marks[other]):
                yield other, number
        for wording in own:
            holders[wording].append(number)


def _alike(one: dict[str, str], other: dict[str, str]) -> bool:
    shared = one.keys() & other.keys()
    if any(one[wording] != other[wording] for wording in shared):
        return False
    # A full sketch has dropped every hash above its highest, so only hashes up to that one count.
    edge = min((max(marks) for marks in (one, other) if len(marks) == _KEPT), default="g")
    shorter, longer = sorted(sum(w <= edge for w in marks) for marks in (one, other))
    return len(shared) >= max(_OF_SHORTER * shorter, _OF_LONGER * longer)


def _hash(text: str, size: int) -> str:
    return blake2s(text.encode(), digest_size=size).hexdigest()
