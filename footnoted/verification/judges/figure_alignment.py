"""Matching a claim's figures to the source's, by the nearby words that say what each counts."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise

from footnoted.text.figures.dates import Date
from footnoted.text.figures.matching import comparable, follows, holds
from footnoted.text.figures.parsing import Amount, Figure
from footnoted.text.wording import terms, words
from footnoted.verification.judges.sentences import (
    MAX_COVER,
    ParsedText,
    PassageSentence,
    parse_text,
)

# A rival is a figure that stands where the claimed one should. It needs `FIT` of the claim's words
# around it, and `SHARE` of them in its sentence. The higher `OVERRULING` limits apply if the source
# has the claimed figure too.
RIVAL_FIT, RIVAL_SHARE = 0.5, 0.5
OVERRULING_FIT, OVERRULING_SHARE = 1.2, 0.8
# In that case, the words nearer to the rival must outweigh the words nearer to the claimed figure
# by this factor.
OVERRULING_ODDS = 8
_PERCENT = re.compile("%|per ?cent|百分")
_WORDS_FOR: dict[float, re.Pattern[str]] = {
    1: re.compile(r"\b(?:one|first|single)\b|[一首]", re.I),
    2: re.compile(r"\b(?:second|both|pair|couple|doubled?)\b|[两二双]", re.I),
}


@dataclass(frozen=True)
class Place:
    """A figure of the source, with the words around it that are also around a claimed one."""

    sentence: PassageSentence
    figure: Figure
    shared: dict[str, float]

    @property
    def neighbours(self) -> set[str]:
        said = self.sentence.said
        at = next(at for at, figure in enumerate(said.figures) if figure is self.figure)
        return _next_to(said.surroundings[at])

    def margin(self, other: "Place | None" = None) -> float:
        theirs = other.shared if other else {}
        return math.fsum(max(0, near - theirs.get(term, 0)) for term, near in self.shared.items())


@dataclass(frozen=True)
class WrongFigure:
    written: str
    rival: Place | None  # what the source has in its place
    is_held: bool  # the source has the figure, but for something else


class FigureAlignment:
    def __init__(
        self, claim: ParsedText, near: Sequence[PassageSentence], pool: Sequence[PassageSentence]
    ) -> None:
        """`near` holds the sentences of `pool` that bear on the claim, the closest first."""
        self._claim, self._near, self._pool = claim, near, pool
        self._neighbours = dict(zip(claim.figures, map(_next_to, claim.surroundings), strict=True))
        self._places = {
            figure: self._places_for(wanted)
            for figure, wanted in zip(claim.figures, claim.surroundings, strict=True)
        }

    def _places_for(self, wanted: dict[str, float]) -> list[Place]:
        places = [
            Place(sentence, figure, self._shared(wanted, near, sentence))
            for sentence in self._near
            for figure, near in zip(sentence.said.figures, sentence.said.surroundings, strict=True)
        ]
        return sorted(places, key=lambda place: -place.margin())

    def _shared(
        self, wanted: dict[str, float], near: dict[str, float], sentence: PassageSentence
    ) -> dict[str, float]:
        """Weigh the words that stand around both a claimed figure and a figure of the source.

        The name nearest to the claimed figure counts double. In a table's row, each of the claim's
        names counts as standing next to every figure.
        """
        named = self._claim.named
        shared = {term: near[term] for term in wanted.keys() & near if term not in named}
        subject = max(sorted(named), key=lambda term: wanted.get(term, 0), default="")
        for term in sentence.said.terms & (named if sentence.is_row else {subject}):
            shared[term] = 2 * (1 if sentence.is_row else near.get(term, 0))
        return shared

    @cached_property
    def held(self) -> dict[Figure, Place]:
        found = {}
        for figure, places in self._places.items():
            if place := next((p for p in places if self._fills(p, figure)), None):
                found[figure] = place
        return found

    @cached_property
    def wrong(self) -> list[WrongFigure]:
        """The figures that the source lacks, or gives for something else."""
        found = self._misplaced()
        for figure in [] if found else self._places:
            if figure not in self.held and self._is_derived(figure):
                continue
            rival = self._same_label(figure)
            if figure not in self.held and not rival and self._is_a_word(figure):
                continue
            rival = self._rival(figure) or rival
            if rival or not (figure in self.held or self._is_given_elsewhere(figure)):
                found.append(
                    WrongFigure(self._claim.text[slice(*figure.span)], rival, figure in self.held)
                )
        return found

    def _misplaced(self) -> list[WrongFigure]:
        """Compare the figures by position, if a sentence has the same words around them."""
        ours = self._claim
        frame = [*map(words, ours.between)]
        readings = [
            [
                WrongFigure(ours.text[slice(*own.span)], Place(twin, other, {}), own in self.held)
                for own, other in zip(ours.figures, twin.said.figures, strict=True)
                if not self._bears_out(other, own)
            ]
            for twin in self._near
            if ours.figures and ours.wording and ours.wording <= twin.said.terms
            if frame == [*map(words, twin.said.between)]
        ]
        return min(readings, key=len, default=[])

    def _fills(self, place: Place, claimed: Figure) -> bool:
        """Whether the figure at `place` bears out the claimed one.

        A bare number counts as a percentage only in a table, or in a passage that mentions
        percentages.
        """
        if (
            getattr(claimed, "dimension", "") == "percent"
            and not getattr(place.figure, "dimension", "")
            and not (place.sentence.is_row or _PERCENT.search(place.sentence.passage.text))
        ):
            return False
        return self._bears_out(place.figure, claimed)

    def _bears_out(self, source: Figure, claimed: Figure) -> bool:
        if isinstance(claimed, Date) and isinstance(source, Date) and not source.year:
            dated = Date(claimed.year, source.month, source.day)
            if claimed.month and claimed.year and holds(dated, claimed):
                return self._is_given_elsewhere(Date(claimed.year))
        return holds(source, claimed)

    def _is_given_elsewhere(self, figure: Figure) -> bool:
        """Whether the figure is given by context, such as the page's title, a heading or a date.

        A page states these once, far from the sentences that rely on them.
        """
        known = [f for sentence in self._near[:MAX_COVER] for f in sentence.line.setting.figures]
        for source in {e.passage.source.url: e.passage.source for e in self._pool}.values():
            known += parse_text(source.title).figures
            if day := source.published:
                known.append(Date(day.year, day.month, day.day))
        if isinstance(figure, Date) and figure.year:
            year = str(figure.year)
            known += [f for e in self._pool if year in e.said.text for f in e.said.figures]
        return any(comparable(source, figure) and holds(source, figure) for source in known)

    def _is_derived(self, figure: Figure) -> bool:
        """Whether the figure can be calculated from the source's figures.

        Small sets of premises are tried first, because each extra premise lets more results match
        by chance.
        """
        nearest = [sentence.said.figures for sentence in self._near[:MAX_COVER]]
        choices = [list(self.held), *([*chain(*nearest[:count])] for count in (1, 2, MAX_COVER))]
        return any(follows(figure, self._claim.text, premises) for premises in choices)

    def _is_a_word(self, figure: Figure) -> bool:
        """Whether the source gives a 1 or a 2 as a word, such as "first" or "both".

        Such words are not parsed as figures, but they do bear one out. A 2 is also accepted if
        another of the claim's figures is derived, as in a sum of two things.
        """
        if figure == Amount(2) and any(map(self._is_derived, self._places.keys() - self.held)):
            return True
        spelled = _spelled(figure)
        in_closest = spelled and any(spelled.search(e.said.text) for e in self._near[:1])
        return bool(in_closest) or self._is_spelled_alongside(figure)

    def _is_spelled_alongside(self, figure: Figure) -> bool:
        """Whether the source spells the figure out beside the same word.

        For example, "the first-stage training" bears out "Stage: 1".
        """
        spelled = _spelled(figure)
        return spelled is not None and any(
            self._neighbours[figure] & {*terms(before)[-1:], *terms(after)[:1]}
            for sentence in self._near
            for before, after in pairwise(spelled.split(sentence.said.text))
        )

    def _same_label(self, figure: Figure) -> Place | None:
        """Find another number that the source has beside the same word as the claimed figure.

        For a claim's "Part 7" this finds "Part 2", unless the source has a "Part 7" too.
        """
        if isinstance(figure, Date) or self._is_spelled_alongside(figure):
            return None
        alongside = [p for p in self._places[figure] if self._neighbours[figure] & p.neighbours]
        if any(holds(p.figure, figure) or holds(figure, p.figure) for p in alongside):
            return None
        rivals = (
            place
            for place in alongside
            if comparable(place.figure, figure)
            and self._can_be_rival(place, None)
            and place.margin() > (self.held[figure].margin() if figure in self.held else 0)
            and place.sentence in self._near[:MAX_COVER]
        )
        return next(rivals, None)

    def _rival(self, figure: Figure) -> Place | None:
        held = self.held.get(figure)
        share = OVERRULING_SHARE if held else RIVAL_SHARE
        for place in self._places[figure]:
            needed = (
                max(OVERRULING_FIT, OVERRULING_ODDS * held.margin(place)) if held else RIVAL_FIT
            )
            if (
                place.margin(held) >= needed
                and comparable(place.figure, figure)
                and not holds(figure, place.figure)
                and self._can_be_rival(place, held)
                and self._claim.share_in(place.sentence.terms) >= share
            ):
                return place
        return None

    def _can_be_rival(self, place: Place, held: Place | None) -> bool:
        """Whether the figure at `place` can be a rival.

        A figure that the claim also uses is a rival only if the two figures have changed places.
        """
        return all(
            held is not None
            and other in self.held
            and any(
                p.figure is held.figure and p.margin() > self.held[other].margin() for p in places
            )
            for other, places in self._places.items()
            if holds(place.figure, other)
        )


def _next_to(surroundings: dict[str, float]) -> set[str]:
    """Return the words directly beside a figure, except those that carry little weight."""
    return {term for term, near in surroundings.items() if near == 1}


def _spelled(figure: Figure) -> re.Pattern[str] | None:
    return None if isinstance(figure, Date) or figure.dimension else _WORDS_FOR.get(figure.value)
