"""Whether a source speaks of the person, place or thing that a claim names."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from footnoted.text.wording import terms, weight
from footnoted.verification.judges.sentences import ParsedText, parse_text

_CLAUSE = re.compile(r"[,;:()|]")


def is_named(name: Sequence[str], texts: Sequence[ParsedText]) -> bool:
    """Whether the texts mention the name. "Doe" and "JD" match Jane Doe, but not "John Doe"."""
    initials = "".join(word[0] for word in name)
    parts = [parse_text(word) for word in name]
    found = [(text, [_has(text, part) for part in parts]) for text in texts]
    if any(all(has) for _, has in found):
        return True
    if len(name) == 1:
        spelled_out = (re.findall(r"\b[A-Z]", part) for t in texts for part in t.text.split(","))
        return name[0].isupper() and any(name[0] in "".join(letters) for letters in spelled_out)
    if any(initials in text.text.replace(".", "") for text in texts):
        return True
    partly = [text for text, has in found if any(has)]
    unknown = [not any(has[at] for _, has in found) for at in range(len(name))]
    if any(_ends_otherwise(text, parts, unknown) for text in partly):
        return False
    return not all(_names_another(text, name) for text in partly)


def _names_another(text: ParsedText, name: Sequence[str]) -> bool:
    """Whether the last word of the name follows another first name."""
    return len(name) == 2 and any(run[1:] == [name[1]] and run[0] != name[0] for run in text.names)


def _ends_otherwise(text: ParsedText, name: Sequence[ParsedText], unknown: Sequence[bool]) -> bool:
    """Whether the text has "Jane Doe" for "Jane Roe", and the source never mentions a Roe."""
    return any(
        unknown[at + 1]
        and _has(parse_text(word), part)
        and not _has_any(parse_text(following), name)
        for run in text.names
        for word, following in pairwise(run)
        for at, part in enumerate(name[:-1])
    )


def stand_in(claim: ParsedText, name: Sequence[str], source: ParsedText) -> Sequence[str] | None:
    """Find a name that the source has in place of `name`, and that the claim lacks.

    The two names are in the same place if the same word comes before or after both.
    """
    slot = _slot(claim, name)
    others = (other for other in source.names if slot & _slot(source, other))
    return next((other for other in others if not is_named(other, [claim])), None)


def is_in_place(claim: ParsedText, name: Sequence[str], source: ParsedText) -> bool:
    """Whether the source gives the name with one of the words that the claim has next to it."""
    beside = {term for _, term in _slot(claim, name)}
    return not beside.isdisjoint(source.terms) and is_named(name, [source])


def _slot(text: ParsedText, name: Sequence[str]) -> set[tuple[str, str]]:
    """Return the word before the name and the word after it, within its clause."""
    before, _, after = text.text.partition(" ".join(name))
    sides = {
        "before": terms(_CLAUSE.split(before)[-1])[-1:],
        "after": terms(_CLAUSE.split(after)[0])[:1],
    }
    return {
        (side, term)
        for side, found in sides.items()
        for term in found
        if term not in text.named and weight(term) == 1
    }


def are_other_names(new: Sequence[str], old: Sequence[str]) -> bool:
    ours, theirs = (ParsedText(" ".join(words)) for words in (new, old))
    return (
        all(words[0][0].isupper() and words[-1][0].isupper() for words in (new, old))
        and len(old) <= 4
        and bool(ours.terms and theirs.terms)
        and not (is_named(new, [theirs]) or is_named(old, [ours]))
    )


def have_changed_places(claim: ParsedText, source: ParsedText) -> bool:
    """Whether the names are swapped, as in "A bought B" and "B bought A".

    In "A and B" the order means nothing, so a swap there does not count.
    """
    if claim.names == source.names or sorted(claim.names) != sorted(source.names):
        return False
    moved = [" ".join(a) for a, b in zip(claim.names, source.names, strict=True) if a != b]
    ours, theirs = (re.split("|".join(map(re.escape, moved)), s.text) for s in (claim, source))
    return ours[1:-1] == theirs[1:-1] and any(parse_text(gap).terms for gap in ours[1:-1])


def _has(text: ParsedText, word: ParsedText) -> bool:
    return not word.stems.isdisjoint(text.stems) or any(
        _alike(one, other) for one in word.stems for other in text.stems if one[:4] == other[:4]
    )


def _has_any(text: ParsedText, name: Sequence[ParsedText]) -> bool:
    return any(_has(text, word) for word in name)


def _alike(one: str, other: str) -> bool:
    """Whether two stems name one thing. Canada matches Canadian, but Austria not Australia."""
    alike = len([*takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))])
    return alike >= max(4, len(one) - 3, len(other) - 3)
