"""Comparing a claim with the sentences that cover it: what they share, and where they differ."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

from footnoted.text.reasons import reason
from footnoted.text.sentences import CJK_CHARACTER
from footnoted.text.wording import Denial, denials, directions, negated
from footnoted.verification.judges.base import Case
from footnoted.verification.judges.figure_alignment import FigureAlignment
from footnoted.verification.judges.sentences import (
    MAX_COVER,
    ParsedText,
    PassageSentence,
    is_foreign,
    parse_text,
    ranked,
    total_weight,
)


@dataclass(frozen=True)
class Difference:
    reason: str
    rival: PassageSentence | None = None  # the sentence that says otherwise, if one does
    # This is set if the claim makes a denial that the source does not.
    unfounded: bool = False


class _Edit(NamedTuple):
    old: list[str]
    new: list[str]
    same_before: int  # words
    same_after: int

    @property
    def is_a_negation(self) -> bool:
        alone = [] if self.old and self.new else self.old or self.new
        return len(alone) == 1 and negated(alone[0]) and bool(self.same_before and self.same_after)


class Comparison:
    def __init__(self, case: Case, pool: Sequence[PassageSentence]) -> None:
        """The pool holds the sentences to compare the case's claim with, and must not be empty."""
        self.case, self.text, self.pool = case, case.claim, pool
        self.claim = parse_text(case.claim)
        self.candidates = ranked(self.claim, pool)
        self.closest = self.candidates[0]
        self.snapshot = self.closest.passage.snapshot
        self.foreign = is_foreign(self.claim, self.closest.passage)

    @cached_property
    def alignment(self) -> FigureAlignment:
        wording = self.claim.wording
        if self.foreign or not wording:
            near = list(dict.fromkeys([*self.candidates, *self.pool]))
        else:
            near = [sentence for sentence in self.candidates if wording & sentence.terms]
        passages = list({id(e.passage): e.passage for e in self.pool}.values())
        return FigureAlignment(replace(self.case, passages=passages), near, excuses_tallies=False)

    @cached_property
    def cover(self) -> list[PassageSentence]:
        """The sentences that cover the claim.

        The closest comes first, then the sentences that add most of the missing wording, and then
        the sentences that have the claim's figures.
        """
        holders = [place.sentence for place in self.alignment.held.values()]
        cover = holders[:1] if self.foreign and holders else [self.closest]
        missing = self.claim.wording - cover[0].said.terms
        while len(cover) < MAX_COVER:
            best = max(
                self.candidates, key=lambda sentence: total_weight(missing & sentence.said.terms)
            )
            if total_weight(missing & best.said.terms) < 0.9:
                break
            cover.append(best)
            missing -= best.said.terms
        return list(dict.fromkeys(cover + holders))

    def share(self, sentences: Sequence[PassageSentence]) -> float:
        """Return the share of the claim's wording that the sentences have between them."""
        return self.claim.share_in(frozenset().union(*(sentence.terms for sentence in sentences)))

    @cached_property
    def overlap(self) -> float:
        return self.share(self.cover[:3])

    @cached_property
    def wrong_figure(self) -> Difference | None:
        for wrong in sorted(self.alignment.wrong, key=lambda wrong: not wrong.rival):
            return Difference(wrong.reason(self.text), wrong.rival and wrong.rival.sentence)
        return None

    @cached_property
    def missing_name(self) -> Difference | None:
        """Find a name that the source never gives with any of the claim's other words."""
        if self.foreign and CJK_CHARACTER.search(self.closest.said.text):
            return None  # the source may well have the name, written in other characters
        sources = {sentence.passage.source.names for sentence in self.candidates}
        titles = [*map(parse_text, sources)]
        for name in self.claim.names:
            rest = self.claim.wording - parse_text(" ".join(name)).terms
            related = [e for e in self.candidates if rest & e.terms or self.foreign or not rest]
            texts = [*titles, *(text for e in related for text in (e.said, e.line.setting))]
            if not _is_named(name, texts):
                return Difference(reason("rules.missing_name", self.text, named=" ".join(name)))
        return self._missing_identifier()

    def _missing_identifier(self) -> Difference | None:
        """Find a number in a name, as in "RFC 2119", that neither the text nor the card has."""
        for figure, is_name in zip(self.claim.figures, self.claim.is_name, strict=True):
            if is_name and not self.alignment.is_mentioned(figure):
                start, end = figure.span
                name = re.search(r"(?:[A-Za-z]+[- ]?|第)?$", self.claim.text[:start][-20:])
                written = (name[0] if name else "") + self.claim.text[start:end]
                return Difference(reason("rules.missing_name", self.text, named=written))
        return None

    @cached_property
    def _edits(self) -> list[_Edit]:
        """The word-by-word edits that turn the closest sentence into the claim."""
        ours, theirs = self.claim.words, self.closest.said.words
        new, old = ([word.casefold() for word in side] for side in (ours, theirs))
        opcodes = SequenceMatcher(None, new, old, autojunk=False).get_opcodes()
        same = [end - start if tag == "equal" else 0 for tag, start, end, *_ in opcodes] + [0]
        return [
            _Edit(theirs[first:last], ours[start:end], same[at - 1], same[at + 1])
            for at, (tag, start, end, first, last) in enumerate(opcodes)
            if tag != "equal"
        ]

    @cached_property
    def is_copy(self) -> bool:
        """Whether the claim is the closest sentence, or part of it, with a few words changed."""
        length = len(self.claim.words)
        return length - sum(len(edit.new) for edit in self._edits) >= max(6, 0.7 * length)

    @cached_property
    def swapped_name(self) -> Difference | None:
        """Find a name that the claim has changed or moved, compared with the closest sentence."""
        if _have_changed_places(self.claim, self.closest.said):
            return Difference(reason("rules.names_reversed", self.text))
        for old, new, before, after in self._edits:
            if not (old and new) or parse_text(" ".join(new)).figures:
                continue
            space = "" if CJK_CHARACTER.match(new[0]) else " "
            if space:
                is_name = before + after >= 3 and _are_other_names(new, old)
            else:
                # Nothing marks a Chinese name, so any new word in a copied sentence may be one.
                titled = "".join(new) in self.closest.passage.source.title
                is_name = len(new) > 1 and self.is_copy and not titled
            if is_name:
                sides = {"theirs": space.join(old), "ours": space.join(new)}
                why = reason("rules.other_name", self.text, **sides)
                return Difference(why, self.closest if space else None)
        return None

    @cached_property
    def reversal(self) -> Difference | None:
        """Find a negation that only one side has, or a word whose opposite is in the source."""
        claim, closest = self.claim, self.cover[0]
        ours, theirs = denials(claim.text), denials(closest.said.text)
        if self.foreign:
            adds, drops = bool(ours and not theirs), bool(theirs and not ours)
        else:
            adds = not all(_is_denied(d, [e.said for e in self.cover]) for d in ours)
            drops = not all(_is_denied(d, [claim]) for d in theirs if d.head <= claim.terms)
        if self.is_copy and (flips := [edit for edit in self._edits if edit.is_a_negation]):
            adds, drops = adds or bool(flips[0].new), True
        if adds or drops:
            key = "rules.claim_denies" if adds else "rules.source_denies"
            return Difference(reason(key, self.text), closest, unfounded=adds)
        claimed, found = directions(claim.text), directions(closest.said.text)
        if any((pair, 1 - side) in found - claimed for pair, side in claimed - found):
            return Difference(reason("rules.opposite", self.text), closest)
        return None


def _is_named(name: Sequence[str], texts: Sequence[ParsedText]) -> bool:
    """Whether the texts have the name. "Doe" stands for Jane Doe, but "John Doe" does not."""
    own = parse_text(" ".join(name)).terms
    for text in (text for text in texts if own & text.terms):
        others = (parse_text(" ".join(other)).terms for other in text.names if other[1:])
        if own <= text.terms or not any(other & own and other - own for other in others):
            return True
    return False


def _are_other_names(new: Sequence[str], old: Sequence[str]) -> bool:
    ours, theirs = (ParsedText(" ".join(words)) for words in (new, old))
    return (
        all(words[0][0].isupper() and words[-1][0].isupper() for words in (new, old))
        and len(old) <= 4
        and bool(ours.terms and theirs.terms)
        and not (_is_named(new, [theirs]) or _is_named(old, [ours]))
    )


def _have_changed_places(claim: ParsedText, source: ParsedText) -> bool:
    """Whether the names are swapped, as in "A bought B" and "B bought A", but not "B and A"."""
    if claim.names == source.names or sorted(claim.names) != sorted(source.names):
        return False
    moved = [" ".join(a) for a, b in zip(claim.names, source.names, strict=True) if a != b]
    ours, theirs = (re.split("|".join(map(re.escape, moved)), s.text) for s in (claim, source))
    return ours[1:-1] == theirs[1:-1] and any(parse_text(gap).terms for gap in ours[1:-1])


def _is_denied(denial: Denial, texts: Sequence[ParsedText]) -> bool:
    return any(
        denial.head & (other.scope | other.subject | other.head)
        or other.head & denial.scope
        or not denial.head
        for text in texts
        for other in denials(text.text)
    )
