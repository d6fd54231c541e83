"""Whether a source speaks of the person, place or thing that a claim names."""

import re
from collections.abc import Sequence
from itertools import takewhile

from footnoted.verification.excerpts import Statement, statement


def is_named(name: Sequence[str], texts: Sequence[Statement]) -> bool:
    """Jane Doe is named by "Doe" or by "JD", but not by "John Doe"."""
    initials = "".join(word[0] for word in name)
    parts = [statement(word) for word in name]
    found = [(text, [_has(text, part) for part in parts]) for text in texts]
    if any(all(has) for _, has in found):
        return True
    if len(name) == 1:
        spelled_out = (re.findall(r"\b[A-Z]", part) for t in texts for part in t.text.split(","))
        return name[0].isupper() and any(name[0] in "".join(letters) for letters in spelled_out)
    if any(initials in text.text.replace(".", "") for text in texts):
        return True
    return any(any(has) and not _names_another(text, name) for text, has in found)


def _names_another(text: Statement, name: Sequence[str]) -> bool:
    """Whether the last word of the name follows another first name."""
    return len(name) == 2 and any(run[1:] == [name[1]] and run[0] != name[0] for run in text.names)


def are_other_names(new: Sequence[str], old: Sequence[str]) -> bool:
    ours, theirs = (Statement(" ".join(words)) for words in (new, old))
    return (
        all(words[0][0].isupper() and words[-1][0].isupper() for words in (new, old))
        and len(old) <= 4
        and bool(ours.terms and theirs.terms)
        and not (is_named(new, [theirs]) or is_named(old, [ours]))
    )


def have_changed_places(claim: Statement, source: Statement) -> bool:
    """In "A bought B" and "B bought A" they have, but in "A and B" the order says nothing."""
    if claim.names == source.names or sorted(claim.names) != sorted(source.names):
        return False
    moved = [" ".join(a) for a, b in zip(claim.names, source.names, strict=True) if a != b]
    ours, theirs = (re.split("|".join(map(re.escape, moved)), s.text) for s in (claim, source))
    return ours[1:-1] == theirs[1:-1] and any(statement(gap).terms for gap in ours[1:-1])


def _has(text: Statement, word: Statement) -> bool:
    return not word.stems.isdisjoint(text.stems) or any(
        _alike(one, other) for one in word.stems for other in text.stems if one[:4] == other[:4]
    )


def _alike(one: str, other: str) -> bool:
    """Canada and Canadian are, but Austria and Australia are not."""
    alike = len([*takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))])
    return alike >= max(4, len(one) - 3, len(other) - 3)
