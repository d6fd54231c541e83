"""Comparing a claim with the sentences that cover it: what they share, and where they differ."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

from footnoted.text.sentences import CJK
from footnoted.text.wording import Denial, denials, directions, negated
from footnoted.verification.judges.figure_alignment import FigureAlignment
from footnoted.verification.judges.name_matching import (
    are_other_names,
    have_changed_places,
    is_in_place,
    is_named,
    stand_in,
)
from footnoted.verification.judges.sentences import (
    MAX_COVER,
    ParsedText,
    PassageSentence,
    is_foreign,
    parse_text,
    ranked,
    total_weight,
)

_HAN = re.compile(f"[{CJK}]")
_COLUMN = re.compile(r"(?:^|(?<=; ))[^:;]{1,60}: ")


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
    def __init__(self, claim: str, pool: Sequence[PassageSentence]) -> None:
        """The pool must not be empty."""
        self.text, self.pool = claim, pool
        self.candidates = ranked(parse_text(claim), pool)
        self.closest = self.candidates[0]
        self.snapshot = self.closest.passage.snapshot
        self.claim = _without_unknown_columns(parse_text(claim), self.candidates)
        self.foreign = is_foreign(self.claim, self.closest.passage)

    @cached_property
    def alignment(self) -> FigureAlignment:
        wording = self.claim.wording
        if self.foreign or not wording:
            return FigureAlignment(self.claim, [*self.candidates, *self.pool], self.pool)
        near = [sentence for sentence in self.candidates if wording & sentence.terms]
        return FigureAlignment(self.claim, near, self.pool)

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
            if not wrong.rival:
                return Difference(f"The source does not give {wrong.written}.")
            theirs = wrong.rival.sentence.said.text[slice(*wrong.rival.figure.span)]
            return Difference(
                f"The source has {theirs}, not {wrong.written}.", wrong.rival.sentence
            )
        return None

    @cached_property
    def missing_name(self) -> Difference | None:
        """Find a name that the source never gives with any of the claim's other words."""
        if self.foreign and _HAN.search(self.closest.said.text):
            return None  # the source may well have the name, written in other characters
        titles = [*map(parse_text, {sentence.passage.source.title for sentence in self.candidates})]
        for name in self.claim.names:
            rest = self.claim.wording - parse_text(" ".join(name)).terms
            related = [e for e in self.candidates if rest & e.terms or self.foreign or not rest]
            texts = [*titles, *(text for e in related for text in (e.said, e.line.setting))]
            if not is_named(name, texts):
                return Difference(f"The source does not say this of {' '.join(name)}.")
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
        if have_changed_places(self.claim, self.closest.said):
            return Difference("The source has these names the other way round.")
        for old, new, before, after in self._edits:
            if not (old and new) or parse_text(" ".join(new)).figures:
                continue
            space = "" if _HAN.match(new[0]) else " "
            if space:
                is_name = before + after >= 3 and are_other_names(new, old)
            else:
                # Nothing marks a Chinese name, so any new word in a copied sentence may be one.
                titled = "".join(new) in self.closest.passage.source.title
                is_name = len(new) > 1 and self.is_copy and not titled
            if is_name:
                reason = f"The source has “{space.join(old)}”, not “{space.join(new)}”."
                return Difference(reason, self.closest if space else None)
        return None if self.foreign else self._displaced_name()

    def _displaced_name(self) -> Difference | None:
        """Find a name that a paraphrase took from elsewhere on the page.

        It counts as a difference if the closest sentence has another name in that place.
        """
        claim, closest = self.claim, self.closest
        known = [closest.said, closest.line.setting, parse_text(closest.passage.source.title)]
        for name in claim.names:
            if (
                not is_named(name, known)
                and (other := stand_in(claim, name, closest.said))
                and not any(is_in_place(claim, name, e.said) for e in self.candidates)
            ):
                return Difference(f"The source has “{' '.join(other)}”, not “{' '.join(name)}”.")
        return None

    @cached_property
    def reversal(self) -> Difference | None:
        """Find a negation that only one side has, or a word whose opposite is in the source."""
        claim, closest = self.claim, self.cover[0]
        ours, theirs = denials(claim.text), denials(closest.said.text)
        if self.foreign:
            adds = bool(ours) and not denials(closest.said.text, implied=True)
            drops = bool(theirs) and not denials(claim.text, implied=True)
        else:
            adds = not all(_is_denied(d, [e.said for e in self.cover]) for d in ours)
            drops = not all(_is_denied(d, [claim]) for d in theirs if d.head <= claim.terms)
        if self.is_copy and (flips := [edit for edit in self._edits if edit.is_a_negation]):
            adds, drops = adds or bool(flips[0].new), True
        if adds or drops:
            side = "claim denies what the source" if adds else "source denies what the claim"
            return Difference(f"The {side} says.", closest, unfounded=adds)
        claimed, found = directions(claim.text), directions(closest.said.text)
        if any((pair, 1 - side) in found - claimed for pair, side in claimed - found):
            return Difference("The source says the opposite.", closest)
        return None


def _without_unknown_columns(claim: ParsedText, sources: Sequence[PassageSentence]) -> ParsedText:
    """Drop the column names that the source lacks from a row such as "Model: X; Price: $5".

    The names of the columns are the writer's own words, so the source need not have them.
    """
    if len(_COLUMN.findall(claim.text)) < 2:
        return claim
    known = frozenset().union(*(sentence.said.terms for sentence in sources[:MAX_COVER]))

    def kept(column: re.Match[str]) -> str:
        name = parse_text(column[0])
        return column[0].lower() if name.figures or name.terms <= known else ""

    return parse_text(_COLUMN.sub(kept, claim.text))


def _is_denied(denial: Denial, texts: Sequence[ParsedText]) -> bool:
    return any(
        denial.head & (other.scope | other.subject | other.head)
        or other.head & denial.scope
        or not denial.head
        for text in texts
        for other in denials(text.text, implied=True)
    )
