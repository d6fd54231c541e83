"""Whether the evidence has each of a claim's figures, for the same thing and the same period.

A source's figure that bears out a claimed one is its holder. A rival is another figure of the
source, whose labels fit the claim better.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from footnoted.text.figures.dates import Date
from footnoted.text.figures.matching import comparable, falls_due, follows, holds
from footnoted.text.figures.parsing import Amount, Figure
from footnoted.text.figures.units import CURRENCIES
from footnoted.text.reasons import reason
from footnoted.text.wording import words
from footnoted.verification.judges.base import Case
from footnoted.verification.judges.figure_readings import bears_out
from footnoted.verification.judges.figure_rivals import Rivals, can_replace, is_alternative
from footnoted.verification.judges.mentions import (
    BASELINE,
    Mention,
    Place,
    in_claim,
    in_prose,
    places_in,
    worth,
    years_in,
)
from footnoted.verification.judges.sentences import MAX_COVER, PassageSentence, parse_text

# A figure that stands in more places than this is accepted without a look at each.
_MAX_HOLDERS = 12
# A figure stands in the place of a claimed one if it has this share of the words of its clause. The
# higher share applies if the claimed figure is a premise, which a claim may compare with a source.
_PLACE_SHARE, _PREMISE_SHARE = 0.65, 0.75
_READERS_OWN = re.compile(r"\b(?:your?|our|we)\b|[你您]|我们|本案", re.I)
_TOTAL = re.compile("total|consolidated|worldwide|[合总]计", re.I)


@dataclass(frozen=True)
class WrongFigure:
    claimed: Mention
    rival: Place | None  # what the source has in its place
    is_held: bool  # the source has the figure, but for something else

    def reason(self, claim: str) -> str:
        ours = self.claimed.written
        if self.rival:
            return reason("rules.other_figure", claim, theirs=self.rival.mention.written, ours=ours)
        key = "rules.misplaced_figure" if self.is_held else "rules.missing_figure"
        return reason(key, claim, ours=ours)


class FigureAlignment:
    def __init__(
        self,
        case: Case,
        near: Sequence[PassageSentence],
        quoted: int = MAX_COVER,
        *,
        excuses_tallies: bool = True,
    ) -> None:
        """`near` holds the sentences that bear on the claim. The first `quoted` are the closest.

        A count of the writer's own, such as "three reasons", is excused if a model can check it.
        """
        self._case, self._claim, self._near = case, parse_text(case.claim), near
        self._quoted, self._excuses_tallies = near[:quoted], excuses_tallies
        claimed = [mention for mention in in_claim(self._claim) if not mention.is_name]
        self._places = (
            [place for sentence in near for place in places_in(sentence)] if claimed else []
        )
        self._holders = {m: [p for p in self._places if bears_out(p, m, case)] for m in claimed}

    @cached_property
    def held(self) -> dict[Figure, Place]:
        return {m.figure: found[0] for m, found in self._holders.items() if found and m.figure}

    @cached_property
    def wrong(self) -> list[WrongFigure]:
        """The figures that the source lacks, or gives for something else."""
        return self._changed() or [
            wrong
            for m, holders in self._holders.items()
            if m.figure and (wrong := self._misplaced(m) if holders else self._missing(m, m.figure))
        ]

    def is_mentioned(self, figure: Figure) -> bool:
        """Whether the number of a name stands anywhere in the evidence."""
        known = [*self._setting, *(f for e in self._near for f in e.said.figures)]
        texts = (self._case.given, *(passage.text for passage in self._case.passages))
        digits = re.compile(rf"(?<![\d.]){re.escape(self._claim.text[slice(*figure.span)])}(?!\d)")
        return any(holds(source, figure) for source in known) or any(map(digits.search, texts))

    @cached_property
    def _rivals(self) -> Rivals:
        return Rivals(self._case)

    def _changed(self) -> list[WrongFigure]:
        """Compare the figures by position, if a sentence has the same words around them."""
        claim, frame = self._claim, [*map(words, self._claim.between)]
        readings = [
            [
                WrongFigure(own, place, bool(self._holders.get(own)))
                for own, place in zip(in_prose(claim), places_in(twin), strict=True)
                if (own in self._holders or own.is_name) and not bears_out(place, own, self._case)
                if _rules_out(place.mention.figure, own)
            ]
            for twin in self._near
            if claim.figures and claim.wording and claim.wording <= twin.said.terms
            if not twin.line.cells and frame == [*map(words, twin.said.between)]
        ]
        return min(readings, key=len, default=[])

    def _missing(self, claimed: Mention, figure: Figure) -> WrongFigure | None:
        if self._is_in_the_setting(figure) or self._is_derived(figure):
            return None
        if any(_is_given(premise, figure) for premise in parse_text(self._case.given).quantities):
            is_own = _READERS_OWN.search(claimed.wording)
            rival = None if is_own else self._in_place_of(claimed, _PREMISE_SHARE)
            return rival and WrongFigure(claimed, rival, False)
        rival, is_excused = self._counting(claimed), self._excuses_tallies and _is_a_tally(claimed)
        if not rival and (claimed.unit or not _is_a_tally(claimed)):
            rival = self._in_place_of(claimed, _PLACE_SHARE)
        return WrongFigure(claimed, rival, False) if rival or not is_excused else None

    def _misplaced(self, claimed: Mention) -> WrongFigure | None:
        holders = self._holders[claimed]
        # A date beside an amount is its period, and is checked with that.
        is_period = isinstance(claimed.figure, Date) and (
            any(isinstance(other.figure, Amount) for other in self._holders)
            or any(holds(figure, claimed.figure) for figure in self._setting)
        )
        is_a_label = claimed.is_label and isinstance(claimed.figure, Date)
        if is_period or is_a_label or len(holders) > _MAX_HOLDERS:
            return None
        if all(self._rival(claimed, holder) for holder in holders):
            rival = self._rival(claimed, holders[0])
            return WrongFigure(claimed, rival if rival and rival.mention.figure else None, True)
        # A fiscal year that the evidence lacks is only a name, unless a column gives another year.
        years = years_in(claimed.labels)
        if (
            years
            and all(p.mention.column and years_in(p.mention.own) for p in holders)
            and not any(years & self._rivals.labels_at(place) for place in holders)
            and not any(self._is_in_the_setting(Date(int(tag[5:]))) for tag in years)
        ):
            return WrongFigure(claimed, None, True)
        return None

    @cached_property
    def _setting(self) -> list[Figure]:
        """The figures that a source states once, far from the sentences that rely on them."""
        texts = {self._case.context} | {e.line.setting.text for e in self._quoted if e.is_row}
        texts |= {text for e in self._near for text in (e.line.heading, *dict(e.line.cells))}
        known: list[Figure] = []
        for passage in self._case.passages:
            source = passage.source
            texts |= {*passage.section, passage.header, source.names.replace("_", " ")}
            texts |= {source.version or "", source.status or ""}
            if day := source.published:
                known.append(Date(day.year, day.month, day.day))
        return known + [figure for text in texts for figure in parse_text(text).figures]

    def _is_in_the_setting(self, figure: Figure) -> bool:
        """A date may stand anywhere, and its year in another place than its day."""
        known = self._setting
        if isinstance(figure, Date) and figure.year:
            lines = (line for p in self._case.passages for line in p.text.splitlines())
            known = known + [
                f for s in lines if str(figure.year) in s for f in parse_text(s).figures
            ]
            if figure.month and any(holds(f, Date(figure.year)) for f in known):
                nearby = [*known, *(place.mention.figure for place in self._places)]
                days = (day for day in nearby if isinstance(day, Date) and not day.year)
                known += [replace(day, year=figure.year) for day in days]
        return any(comparable(source, figure) and holds(source, figure) for source in known)

    def _is_derived(self, figure: Figure) -> bool:
        """Whether the figure follows from the claim's other figures, or from those beside them.

        Each set of premises is small, because each extra one lets more results match by chance.
        """
        if isinstance(figure, Date):
            texts = [self._claim, parse_text(self._case.given), *(e.said for e in self._quoted)]
            return falls_due(figure, [premise for text in texts for premise in text.quantities])
        closest = dict.fromkeys([*(place.sentence for place in self.held.values()), *self._quoted])
        choices = [
            [*self.held],
            *(sentence.said.quantities for sentence in islice(closest, MAX_COVER)),
        ]
        for cell in self.held.values():
            bases = islice((p for p in self._places if _is_a_base(cell, p)), MAX_COVER)
            choices += [[_bare(cell), _bare(base)] for base in bases]
        return any(follows(figure, self._claim.text, premises) for premises in choices)

    def _unused(self, claimed: Mention) -> Iterator[Place]:
        """Yield the places of figures that the claim lacks, and that could replace this one."""
        used = {place for found in self._holders.values() for place in found}
        for place in self._places:
            theirs = place.mention.figure
            is_rounded = theirs and claimed.figure and holds(claimed.figure, theirs)
            if place not in used and can_replace(place.mention, claimed) and not is_rounded:
                yield place

    def _in_place_of(self, claimed: Mention, share: float) -> Place | None:
        """Find the figure whose labels have most of a claimed figure's labels."""
        specific = claimed.labels - self._rivals.topic
        wanted = specific if worth(specific) else claimed.labels

        def fit(place: Place) -> tuple[bool, float, int]:
            shared = wanted & self._rivals.labels_at(place)
            around = worth(shared | (wanted & place.sentence.terms))
            return 3 * worth(shared) >= around >= share * worth(wanted), worth(shared), len(shared)

        best = max(self._unused(claimed), key=fit, default=None)
        return best if best and fit(best)[0] else None

    def _counting(self, claimed: Mention) -> Place | None:
        """Find another count of the same noun, as "twelve turbines" is for "20 turbines"."""
        if isinstance(claimed.figure, Date) or claimed.unit or not claimed.noun:
            return None
        places = (p for p in self._unused(claimed) if p.mention.noun == claimed.noun)
        return next(
            (p for p in places if p.sentence in self._quoted or not _is_a_tally(claimed)), None
        )

    def _rival(self, claimed: Mention, holder: Place) -> Place | None:
        theirs, prefers = holder.mention, self._rivals.prefers
        is_other_noun = theirs.column is None and theirs.noun != claimed.noun
        other = self._counting(claimed) if is_other_noun else None
        if other and (theirs.unit or (theirs.noun and other.sentence is holder.sentence)):
            return other
        for rival in self._places:
            if rival in self._holders[claimed] or not is_alternative(holder, rival):
                continue
            users = [m for m, found in self._holders.items() if rival in found]
            is_undated = theirs.column and not users and BASELINE not in claimed.labels
            if is_undated and rival.mention.figure and self._rivals.is_the_latest(rival, holder):
                return rival
            if not (_rules_out(rival.mention.figure, claimed) and prefers(claimed, rival, holder)):
                continue
            # If the claim has both figures, they are wrong only if they have changed places.
            if any(prefers(user, holder, rival) for user in users if user.own != claimed.own):
                return rival
            if not users and not self._rivals.is_defended(claimed, holder, rival):
                return rival
        return None


def _rules_out(other: Figure | None, claimed: Mention) -> bool:
    """A date such as "2012" says nothing against "December 2012", or against "April"."""
    ours = claimed.figure
    if not (isinstance(ours, Date) and isinstance(other, Date)):
        return True
    return comparable(ours, other) and not holds(ours, other)


def _is_given(premise: Figure, figure: Figure) -> bool:
    """The reader's "five servers" is no premise for "5 minutes"."""
    is_bare = isinstance(premise, Amount) and not premise.dimension
    has_unit = isinstance(figure, Amount) and figure.dimension not in ("", *CURRENCIES)
    return holds(premise, figure) and not (is_bare and has_unit)


def _is_a_tally(claimed: Mention) -> bool:
    """Whether it is a small number in words, which is often the writer's own count or estimate."""
    figure = claimed.figure
    if not isinstance(figure, Amount) or re.search(r"\d", claimed.written):
        return False
    if figure.dimension == "percent":
        return figure.precision == 5  # a fraction, such as "half"
    return figure.value / figure.size <= 12 and (claimed.written.isascii() or not figure.dimension)


def _is_a_base(cell: Place, other: Place) -> bool:
    """Whether a cell would be compared with the other: its total, or itself in another period."""
    ours, theirs = cell.mention, other.mention
    if not (ours.column and theirs.figure and is_alternative(cell, other)) or ours is theirs:
        return False
    return bool(_TOTAL.search(theirs.wording)) or not worth(ours.labels ^ theirs.labels)


def _bare(place: Place) -> Amount:
    """A table gives its currency in some cells only."""
    figure = place.mention.figure
    return Amount(figure.value if isinstance(figure, Amount) else 0)
