"""Find a claim's figures in the source, each among the words that say what it counts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from footnoted.verification.dates import Date
from footnoted.verification.excerpts import MAX_COVER, Excerpt, Statement, statement
from footnoted.verification.figures import Figure
from footnoted.verification.grounding import comparable, follows, holds

RIVAL_FIT = 1.0  # words of the claim that stand nearer to a rival figure than to the claimed one
RIVAL_ODDS = 4  # and how many times as many as stand nearer to the claimed one
RIVAL_SHARE = 0.5  # of the claim's wording, that a rival's sentence must have


@dataclass(frozen=True)
class Place:
    """A figure of the source, with the words around it that are also around a claimed one."""

    excerpt: Excerpt
    figure: Figure
    shared: dict[str, float]

    def lead(self, other: "Place | None" = None) -> float:
        theirs = other.shared if other else {}
        return math.fsum(max(0, near - theirs.get(term, 0)) for term, near in self.shared.items())


@dataclass(frozen=True)
class WrongFigure:
    written: str
    rival: Place | None  # what the source has in its place
    is_held: bool  # though for something else


class Placing:
    def __init__(self, claim: Statement, near: Sequence[Excerpt], pool: Sequence[Excerpt]) -> None:
        """`near` are the sentences of the `pool` that bear on the claim, the closest first."""
        self._claim, self._near, self._pool = claim, near, pool
        self._places = {
            figure: self._places_for(wanted)
            for figure, wanted in zip(claim.figures, claim.surroundings, strict=True)
        }

    def _places_for(self, wanted: dict[str, float]) -> list[Place]:
        places = [
            Place(excerpt, figure, {term: near[term] for term in wanted.keys() & near})
            for excerpt in self._near
            for figure, near in zip(excerpt.said.figures, excerpt.said.surroundings, strict=True)
        ]
        return sorted(places, key=lambda place: -place.lead())

    @cached_property
    def held(self) -> dict[Figure, Place]:
        found = {}
        for figure, places in self._places.items():
            if place := next((p for p in places if self._bears_out(p.figure, figure)), None):
                found[figure] = place
        return found

    @cached_property
    def wrong(self) -> list[WrongFigure]:
        """The figures that the source lacks, or gives for something else."""
        found = []
        for figure in self._places:
            if figure not in self.held and self._is_derived(figure):
                continue
            rival = self._rival(figure)
            if rival or not (figure in self.held or self._is_understood(figure)):
                found.append(
                    WrongFigure(self._claim.text[slice(*figure.span)], rival, figure in self.held)
                )
        return found

    def _bears_out(self, source: Figure, claimed: Figure) -> bool:
        if isinstance(claimed, Date) and isinstance(source, Date) and not source.year:
            dated = Date(claimed.year, source.month, source.day)
            if claimed.month and claimed.year and holds(dated, claimed):
                return self._is_understood(Date(claimed.year))
        return holds(source, claimed)

    def _is_understood(self, figure: Figure) -> bool:
        """A page gives its title, its heading and its dates once, far from what relies on them."""
        known = [f for excerpt in self._near[:MAX_COVER] for f in excerpt.line.setting.figures]
        for source in {e.passage.source.url: e.passage.source for e in self._pool}.values():
            known += statement(source.title).figures
            if day := source.published:
                known.append(Date(day.year, day.month, day.day))
        if isinstance(figure, Date) and figure.year:
            year = str(figure.year)
            known += [f for e in self._pool if year in e.said.text for f in e.said.figures]
        return any(holds(source, figure) for source in known)

    def _is_derived(self, figure: Figure) -> bool:
        """From the fewest premises first, since each one more lets more results pass by chance."""
        nearest = [excerpt.said.figures for excerpt in self._near[:MAX_COVER]]
        choices = [list(self.held), *(sum(nearest[:count], []) for count in (1, 2, MAX_COVER))]
        return any(follows(figure, self._claim.text, premises) for premises in choices)

    def _rival(self, figure: Figure) -> Place | None:
        held = self.held.get(figure)
        for place in self._places[figure]:
            needed = max(RIVAL_FIT, RIVAL_ODDS * held.lead(place)) if held else RIVAL_FIT / 2
            # One that the claim uses too is a rival only if the two have changed places.
            used = any(holds(place.figure, other) for other in self._places)
            if (
                place.lead(held) >= needed
                and comparable(place.figure, figure)
                and not holds(figure, place.figure)
                and (not used or (held and held.excerpt is place.excerpt))
                and self._claim.share_in(place.excerpt.terms) >= RIVAL_SHARE
            ):
                return place
        return None
