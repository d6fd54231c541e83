"""A claim beside the sentences that cover it: what they share, and where they differ."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from os.path import commonprefix

from footnoted.evidence.text import CJK
from footnoted.verification.excerpts import (
    MAX_COVER,
    Excerpt,
    Statement,
    amount_of,
    is_foreign,
    ranked,
    statement,
)
from footnoted.verification.placing import Placing
from footnoted.verification.wording import Denial, denials, directions, terms

_HAN = re.compile(f"[{CJK}]")
_COLUMN = re.compile(r"(?:^|(?<=; ))[^:;]{1,60}: ")


@dataclass(frozen=True)
class Difference:
    reason: str
    rival: Excerpt | None = None  # the sentence that says otherwise, if one does
    unfounded: bool = False  # a denial that no sentence of the source makes


class Comparison:
    def __init__(self, claim: str, pool: Sequence[Excerpt]) -> None:
        """The pool is not empty."""
        self.text, self.pool = claim, pool
        self.candidates = ranked(statement(claim), pool)
        self.closest = self.candidates[0]
        self.snapshot = self.closest.passage.snapshot
        self.claim = _without_unknown_columns(statement(claim), self.candidates)
        self.foreign = is_foreign(self.claim, self.closest.passage)

    @cached_property
    def placing(self) -> Placing:
        wording = self.claim.wording
        if self.foreign or not wording:
            return Placing(self.claim, [*self.candidates, *self.pool], self.pool)
        near = [excerpt for excerpt in self.candidates if wording & excerpt.terms]
        return Placing(self.claim, near, self.pool)

    @cached_property
    def cover(self) -> list[Excerpt]:
        """The closest sentence, those that add most of what it lacks, and those with the figures."""
        holders = [place.excerpt for place in self.placing.held.values()]
        cover = holders[:1] if self.foreign and holders else [self.closest]
        missing = self.claim.wording - cover[0].said.terms
        while len(cover) < MAX_COVER:
            best = max(self.candidates, key=lambda excerpt: amount_of(missing & excerpt.said.terms))
            if amount_of(missing & best.said.terms) < 0.9:
                break
            cover.append(best)
            missing -= best.said.terms
        return list(dict.fromkeys(cover + holders))

    def share(self, excerpts: Sequence[Excerpt]) -> float:
        """How much of the claim's wording they hold."""
        return self.claim.share_in(frozenset().union(*(excerpt.terms for excerpt in excerpts)))

    @cached_property
    def overlap(self) -> float:
        return self.share(self.cover[:3])

    @cached_property
    def wrong_figure(self) -> Difference | None:
        for wrong in sorted(self.placing.wrong, key=lambda wrong: not wrong.rival):
            if not wrong.rival:
                return Difference(f"The source does not give {wrong.written}.")
            theirs = wrong.rival.excerpt.said.text[slice(*wrong.rival.figure.span)]
            return Difference(f"The source has {theirs}, not {wrong.written}.", wrong.rival.excerpt)
        return None

    @cached_property
    def missing_name(self) -> Difference | None:
        """A name of which the source has no word. "Dr Jane Doe" is met by "Doe"."""
        if self.foreign and _HAN.search(self.closest.said.text):
            return None  # it may well be there, in other characters
        titles = {excerpt.passage.source.title for excerpt in self.candidates}
        texts = [excerpt.said for excerpt in self.candidates] + [*map(statement, titles)]
        for name in self.claim.names:
            if not any(_mentions(text, name) for text in texts):
                return Difference(f"The source does not mention {' '.join(name)}.")
        return None

    @cached_property
    def swapped_name(self) -> Difference | None:
        """Another name, where the closest sentence otherwise runs word for word."""
        ours, theirs = self.claim.words, self.closest.said.words
        folded = [[word.casefold() for word in side] for side in (ours, theirs)]
        steps = SequenceMatcher(None, *folded, autojunk=False).get_opcodes()
        same = [end - start if tag == "equal" else 0 for tag, start, end, *_ in steps] + [0]
        for at, (tag, start, end, first, last) in enumerate(steps):
            new, old = ours[start:end], theirs[first:last]
            if tag != "replace" or statement(" ".join(new)).figures:
                continue
            space = "" if _HAN.match(new[0]) else " "
            if space:
                is_name = same[at - 1] + same[at + 1] >= 3 and _are_other_names(new, old)
            else:
                # Nothing marks a Chinese name, so any new word in a copied sentence may be one.
                is_name = len(new) > 1 and sum(same) >= max(8, 0.7 * len(ours))
            titled = set(terms(space.join(new))) <= self.closest.terms - self.closest.said.terms
            if is_name and not (titled and not any(word[0].isupper() for word in old)):
                reason = f"The source has “{space.join(old)}”, not “{space.join(new)}”."
                return Difference(reason, self.closest if space else None)
        return None

    @cached_property
    def reversal(self) -> Difference | None:
        """A negation on one side only, or a word's opposite."""
        claim, closest = self.claim, self.cover[0]
        ours, theirs = denials(claim.text), denials(closest.said.text)
        if self.foreign:
            adds = bool(ours) and not denials(closest.said.text, implied=True)
            drops = bool(theirs) and not denials(claim.text, implied=True)
        else:
            adds = not all(_is_denied(d, [e.said for e in self.cover]) for d in ours)
            drops = not all(_is_denied(d, [claim]) for d in theirs if d.head <= claim.terms)
        if adds or drops:
            side = "claim denies what the source" if adds else "source denies what the claim"
            return Difference(f"The {side} says.", closest, unfounded=adds)
        claimed, found = directions(claim.text), directions(closest.said.text)
        if any((pair, 1 - side) in found - claimed for pair, side in claimed - found):
            return Difference("The source says the opposite.", closest)
        return None


def _without_unknown_columns(claim: Statement, sources: Sequence[Excerpt]) -> Statement:
    """In a row, "Model: X; Price: $5", the names of the columns are the writer's own words."""
    if len(_COLUMN.findall(claim.text)) < 2:
        return claim
    known = frozenset().union(*(excerpt.said.terms for excerpt in sources[:MAX_COVER]))

    def kept(column: re.Match[str]) -> str:
        name = statement(column[0])
        return column[0].lower() if name.figures or name.terms <= known else ""

    return statement(_COLUMN.sub(kept, claim.text))


def _is_denied(denial: Denial, texts: Sequence[Statement]) -> bool:
    return any(
        not denial.head or denial.head & other.clause or other.head & denial.clause
        for text in texts
        for other in denials(text.text, implied=True)
    )


def _mentions(text: Statement, name: Sequence[str]) -> bool:
    wanted = statement(" ".join(name))
    if any(
        _alike(one, other) for one in wanted.stems for other in text.stems if one[0] == other[0]
    ):
        return True
    if len(name) > 1:
        return "".join(word[0] for word in name) in text.text.replace(".", "")
    initials = ("".join(re.findall(r"\b[A-Z]", part)) for part in text.text.split(","))
    return name[0].isupper() and any(name[0] in letters for letters in initials)


def _alike(one: str, other: str) -> bool:
    """Canada and Canadian are, but Austria and Australia are not."""
    alike = len(commonprefix([one, other]))
    return one == other or alike >= max(4, len(one) - 3, len(other) - 3)


def _are_other_names(new: list[str], old: list[str]) -> bool:
    ours, theirs = (Statement(" ".join(words)) for words in (new, old))
    return (
        all(words[0][0].isupper() and words[-1][0].isupper() for words in (new, old))
        and len(old) <= 4
        and bool(ours.terms and theirs.terms)
        and not (_mentions(theirs, new) or _mentions(ours, old))
    )
