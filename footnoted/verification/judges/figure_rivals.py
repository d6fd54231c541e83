"""Which of two figures of the evidence a claim speaks of, by the labels that set them apart.

A claim may paraphrase any label, so a figure is given up only for a rival whose labels the claim
has, and never because its own are missing.
"""

import re
from functools import lru_cache

from footnoted.text.figures.dates import Date
from footnoted.text.figures.matching import comparable
from footnoted.text.figures.parsing import Amount, Figure
from footnoted.verification.judges.base import Case
from footnoted.verification.judges.mentions import (
    BASELINE,
    Labels,
    Mention,
    Place,
    is_period,
    labels_of,
    stated_years,
    without_periods,
    words_in,
    worth,
    years_in,
)
from footnoted.verification.judges.sentences import Line, parse_text

_WORD = 0.6  # what the shortest Chinese word is worth
_UNLIKE = 100  # Nobody confuses two figures of which one is so many times the other.
_FISCAL = re.compile(r"fiscal|financial year|\bFY|财年", re.I)


class Rivals:
    def __init__(self, case: Case) -> None:
        context = parse_text(case.context)
        self._claim, self._context = labels_of(parse_text(case.claim)), labels_of(context)
        # The sentence before may be about another period, but a lead-in without amounts is not.
        has_amounts = any(isinstance(figure, Amount) for figure in context.quantities)
        self._lead_in = frozenset[str]() if has_amounts else self._context
        self._is_fiscal = bool(_FISCAL.search(f"{case.claim} {case.context}"))
        self._card = words_in(" ".join({passage.source.names for passage in case.passages}))
        # The words of cards and headings are true of every figure below them.
        headings = {heading for passage in case.passages for heading in passage.section}
        self.topic = self._card.union(*map(words_in, headings))
        self._labels: dict[Place, Labels] = {}

    def labels_at(self, place: Place) -> Labels:
        if place not in self._labels:
            labels, sentence = place.mention.labels, place.sentence
            dated = labels_of(sentence.said) if sentence.is_row else labels
            if not years_in(dated) and BASELINE not in labels:
                labels |= stated_years(sentence)
            self._labels[place] = labels | self._fiscal_years(place)
        return self._labels[place]

    def _fiscal_years(self, place: Place) -> Labels:
        """A column's date may lie in a fiscal year with the number of the next year, or the last.

        It does not if the document is named after the latest of the table's years.
        """
        labels, figures = place.mention.labels, place.sentence.said.figures
        dated = [f.year for f in figures if isinstance(f, Date) and f.year and f.month]
        if not dated or str(max(dated)) in place.sentence.passage.source.names:
            return frozenset()
        shifts = [1] * self._is_fiscal + [-1] * bool(labels & {"month:1", "month:2"})
        return frozenset(f"year:{int(tag[5:]) + by}" for tag in years_in(labels) for by in shifts)

    def _differences(self, one: Place, other: Place) -> tuple[Labels, Labels]:
        """Return the labels that only the one has, and those that only the other has.

        A period counts only if both name one of its kind, such as a year or a quarter.
        """
        ours, theirs = self.labels_at(one), self.labels_at(other)
        unpaired = _kinds(ours) ^ _kinds(theirs)
        unknown = {tag for tag in ours ^ theirs if _kinds({tag}) & unpaired}
        if one.sentence is not other.sentence and one.mention.column is None:
            ours, theirs = (
                ours | _subject(one.sentence.line),
                theirs | _subject(other.sentence.line),
            )
        return ours - theirs - unknown, theirs - ours - unknown

    def is_the_latest(self, one: Place, other: Place) -> bool:
        """Whether `one` is the later column of a row, which a claim with no period would mean."""
        ours, theirs = self._differences(one, other)
        return (
            one.sentence is other.sentence
            and not _kinds(self._claim | self._context)
            and worth(ours | theirs) == 0
            and max(years_in(ours), default="") > max(years_in(theirs), default="z")
        )

    def is_defended(self, claimed: Mention, holder: Place, rival: Place) -> bool:
        """Whether any part of the claim, or its context, names what only the holder has."""
        ours, theirs = self._differences(holder, rival)
        if _kinds(theirs & claimed.own):
            return False
        return worth(ours & (self._claim | self._context)) >= 1 or bool(_kinds(ours & self._claim))

    def prefers(self, claimed: Mention, one: Place, other: Place) -> bool:
        """Whether the words nearest to a claimed figure describe `one` place and not `other`."""
        ours, theirs = self._differences(one, other)
        known = self.labels_at(one) | ours | theirs | self.topic
        dated = years_in(self.labels_at(other)) - self.labels_at(one)
        # Words further off may be about something else, if the figure's clause has its own subject.
        has_subject = _unknown(claimed.own - known) >= 1
        seen = claimed.own
        for tier in (seen, *claimed.outer, seen if BASELINE in seen else self._lead_in):
            seen |= tier - (without_periods(tier) - theirs) if has_subject else tier
            against = worth(seen & theirs)
            if _kinds(seen & theirs) or seen & dated:
                return False
            if _kinds(seen & ours):
                return against < 1 + worth(seen & ours)
            if one.mention.column is None and one.sentence.passage is not other.sentence.passage:
                continue  # Two passages differ in so many words that only a period tells.
            if one.mention.column is None:
                found = worth((seen & ours) - self._card)
                # Two sentences differ in many words, and a claim has one of them by chance.
                is_chance = one.sentence is not other.sentence and against <= min(1, found / 3)
                if against >= _WORD and not is_chance:
                    return False
                if found >= max(_WORD, _unknown(seen - known) / 2):
                    return True
            elif against >= _WORD:
                return False
            elif worth((seen & ours) - self.topic) >= min(
                2, max(_WORD, worth(ours - self.topic) / 2)
            ):
                return True
            elif _has_whole_row(seen, one, other) and _unknown(claimed.labels - known) < 1:
                return not against
        return False


def can_replace(source: Mention, other: Mention) -> bool:
    """Whether a source's figure is of the other's kind. A cell may leave its unit to its table."""
    if source.is_name or source.figure is None or other.figure is None:
        return False
    is_bare_cell = source.column and isinstance(source.figure, Amount) and not source.unit
    return comparable(source.figure, other.figure) or bool(
        is_bare_cell and isinstance(other.figure, Amount)
    )


def is_alternative(holder: Place, rival: Place) -> bool:
    """Whether a writer could have taken the one for the other."""
    ours, theirs = holder.mention, rival.mention
    if _are_unlike(ours.figure, theirs.figure):
        return False
    if ours.column is None or theirs.column is None:
        return ours.column == theirs.column and can_replace(theirs, ours)
    if holder.sentence.passage is rival.sentence.passage and ours.column == theirs.column:
        return not theirs.figure or can_replace(theirs, ours) or can_replace(ours, theirs)
    return ours.outer == theirs.outer and theirs.column > 0


def _are_unlike(one: Figure | None, other: Figure | None) -> bool:
    """A margin is not taken for the profit in the row above it, nor a day for a month."""
    if isinstance(one, Date) and isinstance(other, Date):
        return bool(one.day) != bool(other.day)
    sizes = sorted(abs(f.value) for f in (one, other) if isinstance(f, Amount) and f.value)
    return len(sizes) == 2 and sizes[1] > _UNLIKE * sizes[0]


def _kinds(labels: Labels | set[str]) -> set[str]:
    return {label.partition(":")[0] for label in labels if is_period(label)}


def _unknown(labels: Labels) -> float:
    """Count the words that the evidence lacks. Most Chinese pairs merely straddle two words."""
    return sum(worth([word]) * (1 if word.isascii() else 0.1) for word in labels if word[0] != "#")


def _has_whole_row(seen: Labels, one: Place, other: Place) -> bool:
    """Whether a claim names a row in full, as "net income" and not "operating income"."""
    row, others = (without_periods(place.mention.outer[0]) for place in (one, other))
    return worth(row - one.mention.own) >= 1 and row <= seen and worth(others ^ row) >= 1


@lru_cache(maxsize=1024)
def _subject(line: Line) -> Labels:
    """Return a sentence's words. A short one may rely on the sentence before for its subject."""
    own = words_in(" ; ".join(line.said.between))
    return own if worth(own) > 3 else own | words_in(line.setting.text)
