"""Syndicated copies: pages that share most of their sentences, and disagree in none."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from hashlib import blake2s

_KEPT = 64  # sentences. Those with the lowest hashes, so that two copies keep the same ones.
_SENTENCE = re.compile(r"(?:[^.!?。！？\n]|\.(?=\d))+")
# What turns a sentence into another claim, without making it another sentence.
_DETAIL = re.compile(r"\d+|\b(?:not|no|never)\b|n['’]t\b|[不没未无]")
_NOISE = re.compile(r"[\W_]+")
_SHORTEST = 25  # bytes; shorter sentences recur by chance
_FEWEST_SHARED = 3
_OF_SHORTER, _OF_LONGER = 0.7, 0.5


def sketch(text: str) -> str:
    """For each kept sentence, eight digits for its wording and two for its details."""
    details: dict[str, set[str]] = defaultdict(set)
    for found in _SENTENCE.finditer(text.lower()):
        wording = _NOISE.sub("", _DETAIL.sub("", found[0]))
        if len(wording.encode()) >= _SHORTEST:
            details[_hash(wording, 4)].add(" ".join(_DETAIL.findall(found[0])))
    return " ".join(k + _hash("|".join(sorted(details[k])), 1) for k in sorted(details)[:_KEPT])


def copies(sketches: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The pairs of positions whose texts are copies of each other."""
    marks = [{mark[:8]: mark[8:] for mark in text.split()} for text in sketches]
    holders: dict[str, list[int]] = defaultdict(list)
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
    # Past its highest hash, a full sketch says nothing about its text.
    edge = min((max(marks) for marks in (one, other) if len(marks) == _KEPT), default="g")
    shorter, longer = sorted(sum(w <= edge for w in marks) for marks in (one, other))
    return len(shared) >= max(_OF_SHORTER * shorter, _OF_LONGER * longer)


def _hash(text: str, size: int) -> str:
    return blake2s(text.encode(), digest_size=size).hexdigest()
