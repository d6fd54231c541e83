"""How code tells two wordings of one thing apart: by figures, names and plain negations."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import NamedTuple

from footnoted.comparison.names import lacking_in, names_in, opening_name
from footnoted.text.figures.dates import Date
from footnoted.text.figures.matching import comparable, holds
from footnoted.text.figures.parsing import Amount, Figure
from footnoted.text.sentences import CJK, CJK_CHARACTER
from footnoted.text.wording import denials, directions, negations, terms, words
from footnoted.verification.judges.sentences import ParsedText, total_weight

# A negation is plain if this share of the wording is the same with it and without it.
_PLAIN = 0.7
# These deny without a word of negation, as "is excluded" does for "is not covered".
_DENIES = re.compile(
    r"\b(?:exclu|ban(?:s|ned)?\b|barred|prohibit|forbid|lack|fail|refus|den[iy]|exempt|free\b|only\b"
    r"|except|stop|ceas|absen|optional|yet to|outside|(?:un|im|in)\w+(?:able|ible)\b|un\w+ed\b)"
    r"|[禁免拒缺仅只停非]",
    re.IGNORECASE,
)
# These stand between a negation and what it denies.
_HELPERS = re.compile(
    r"(?<=\bno) longer|(?<=\bnot) (?:yet|currently)|(?<=不)(?:可以|[能可得再会予])"
)
# These pairs of opposites give a figure its sign, however the sentence is ordered.
_SIGNS = {pair for pair, _ in directions("rise profit")}
_ONE = re.compile(r"(?<![-\w])one(?![-\w]| of\b| another)", re.IGNORECASE)
_HALF_OF_DAY = re.compile(r"([ap])\.?m")
# "Until 2024" and "before 2025" say the same.
_BORDER = re.compile(
    r"\b(?:before|after|until|by|from|since|through)\b|[前后起止至]", re.IGNORECASE
)
_UNIT_OF_TEXT = re.compile(rf"[{CJK}]|[^\s{CJK}]+")


class Wording(NamedTuple):
    said: ParsedText
    setting: str = ""  # with its heading and its source's name, which may name its subject
    is_row: bool = False


class Swap(NamedTuple):
    ours: str
    theirs: str
    at: int  # which of the other wordings has it


@dataclass
class Contrast:
    figures: list[Swap] = field(default_factory=list)
    names: list[Swap] = field(default_factory=list)
    reversals: list[Swap] = field(default_factory=list)
    lacks_figure: bool = False  # A figure is gone, and no other stands in its place.
    shares_figure: bool = False
    is_plain: bool = False  # Only figures differ, if anything does.
    is_firm: bool = False  # A figure or a name has taken another's place, as no rewording would.

    @property
    def swaps(self) -> list[Swap]:
        return [*self.figures, *self.names, *self.reversals]


def contrast(claim: ParsedText, ours: Wording, others: Sequence[Wording]) -> Contrast:
    """Compare a claim's source with what stands in its place, in the points that the claim uses."""
    said, first = ours.said, others[0].said
    is_foreign = bool(CJK_CHARACTER.search(claim.text)) != bool(CJK_CHARACTER.search(said.text))
    is_foreign |= claim.wording.isdisjoint(said.wording - said.named)
    found = Contrast(is_plain=_skeleton(said) == _skeleton(first))
    if found.is_plain:
        others = others[:1]
    _compare_figures(found, claim, ours, others)
    # A figure that the claim does not give may still be behind its words, as in "doubled".
    found.is_plain &= bool(found.figures) or said.figures == first.figures
    found.names = _other_names(None if is_foreign else claim, ours, others)
    for old, new, _ in found.names:
        is_short = old.isupper() or new.isupper() or not lacking_in([old], new, wholly=True)
        found.is_firm |= not is_short and said.text.replace(old, new) == first.text
    if not found.names and _is_reversed(said, first):
        old, new = differing(said.text, first.text)
        if is_foreign or claim.terms & set(terms(old)) or negations(claim.text):
            found.reversals = [Swap(old, new, 0)]
    return found


def _other_names(claim: ParsedText | None, ours: Wording, others: Sequence[Wording]) -> list[Swap]:
    """Pair the names that have gone with those that have come. With a claim, only its own count."""
    said, first = ours.said, others[0].said
    everywhere = " ; ".join(other.setting or other.said.text for other in others)
    lost = lacking_in(names_in(said), everywhere)
    gained = lacking_in(names_in(first), ours.setting or said.text)
    # A sentence's first word is taken for a name only if something else shows that it is one.
    only_first_differs = said.words[1:] == first.words[1:] and len(said.words) > 3
    if not gained and (lacking_in(lost, everywhere, wholly=True) or only_first_differs):
        gained = lacking_in(opening_name(first), ours.setting or said.text)
    if not lost and gained and (only_first_differs or not names_in(said)):
        lost = lacking_in(opening_name(said), everywhere)
    used = [name for name in lost if not claim or not lacking_in([name], claim.text, wholly=True)]
    return [Swap(old, new, 0) for old, new in zip(used, gained, strict=False)]


def agree(one: Figure, other: Figure) -> bool:
    """Whether two figures are one, written in two ways. 4% and 4.2% are not."""
    if not (holds(one, other) or holds(other, one)):
        return False
    if isinstance(one, Date) or isinstance(other, Date):
        return True
    is_alike = (one.dimension, one.size, one.bound) == (other.dimension, other.size, other.bound)
    if is_alike and 0.09 < one.precision / other.precision < 11:
        return math.isclose(abs(one.value), abs(other.value))
    return True


def has_figures(text: ParsedText, wanted: Sequence[Figure]) -> bool:
    return all(any(agree(own, figure) for own in text.figures) for figure in wanted)


def is_other_subject(ours: ParsedText, theirs: ParsedText, found: Contrast) -> bool:
    """Whether two sentences of one shape give their figures for different things."""
    if not found.figures:
        return False
    if found.names and found.names[0].ours in [*opening_name(ours), *names_in(ours)[:1]]:
        return True
    old, new = (words(" ".join(text.between)) for text in (ours, theirs))
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    edits = [edit for edit in matcher.get_opcodes() if edit[0] != "equal"]
    if len(edits) != 1 or edits[0][0] != "replace":
        return False
    _, start, end, first, last = edits[0]
    before, after = " ".join(old[start:end]), " ".join(new[first:last])
    is_named = (
        start < 2 if CJK_CHARACTER.match(before) else before[0].isupper() and after[0].isupper()
    )
    return is_named and end < len(old) and set(terms(before)) != set(terms(after))


def differing(ours: str, theirs: str) -> tuple[str, str]:
    """Return the stretch of each text that differs, with a word on either side of an insertion."""
    one, other = (list(_UNIT_OF_TEXT.finditer(text.rstrip(".。"))) for text in (ours, theirs))
    old, new = ([unit[0] for unit in side] for side in (one, other))
    start = shared_opening(old, new)
    end = shared_opening(old[start:][::-1], new[start:][::-1])
    if min(len(old), len(new)) - start - end < (margin := 2 if CJK_CHARACTER.search(ours) else 1):
        start, end = max(start - margin, 0), max(end - margin, 0)
    kept = [side[start : len(side) - end] for side in (one, other)]
    a, b = (units[0].string[units[0].start() : units[-1].end()] if units else "" for units in kept)
    return a, b


def shared_opening(one: Sequence[str], other: Sequence[str]) -> int:
    """Count the words with which both begin."""
    unequal = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(unequal, min(len(one), len(other)))


def _skeleton(text: ParsedText) -> list[list[str]]:
    return [words(part.casefold()) for part in text.between]


def _figures(text: ParsedText) -> list[Figure]:
    """Return the figures, with "one" among them. The parser takes that for a plain word."""
    taken = {figure.span[0] for figure in text.figures}
    ones = (
        Amount(1, span=one.span()) for one in _ONE.finditer(text.text) if one.start() not in taken
    )
    return sorted([*text.figures, *ones], key=lambda figure: figure.span)


def _compare_figures(
    found: Contrast, claim: ParsedText, ours: Wording, others: Sequence[Wording]
) -> None:
    own, claimed = _figures(ours.said), _figures(claim)
    theirs = [(at, figure) for at, other in enumerate(others) for figure in _figures(other.said)]
    gained = [(at, new) for at, new in theirs if not any(agree(new, old) for old in own)]
    found.shares_figure = len(gained) < len(theirs)
    # A row's columns may have moved on by a year, so only prose is compared place by place.
    by_place = found.is_plain and not ours.is_row and len(own) == len(theirs)
    for position, figure in enumerate(own):
        uses = [told for told in claimed if holds(figure, told)]
        rivals = [theirs[position]] if by_place else theirs
        is_turned = by_place and _is_turned(ours.said, figure, others[0].said, rivals[0][1])
        if not uses or (not is_turned and any(_is_kept(figure, new, uses) for _, new in rivals)):
            continue
        if rival := rivals[0] if by_place else _rival(figure, gained):
            gained = [each for each in gained if each is not rival]
            old, new = _written(ours.said, figure), _written(others[rival[0]].said, rival[1])
            if old == new:
                old, new = differing(ours.said.text, others[rival[0]].said.text)
            found.figures.append(Swap(old, new, rival[0]))
            found.is_firm |= len(own) == len(theirs) and _is_firm(figure, rival[1], ours.said)
        elif re.search(r"\d", _written(ours.said, figure)):
            found.lacks_figure |= isinstance(figure, Date) or figure.value > 1


def _is_turned(ours: ParsedText, old: Figure, theirs: ParsedText, new: Figure) -> bool:
    """Whether the sign or the half of the day has changed, which `holds` would overlook."""
    if not (isinstance(old, Amount) and isinstance(new, Amount)):
        return False
    halves = {*_HALF_OF_DAY.findall(f"{_written(ours, old)} {_written(theirs, new)}".lower())}
    return old.value * new.value < 0 or (old.dimension == "clock" and len(halves) > 1)


def _is_kept(old: Figure, new: Figure, uses: Sequence[Figure]) -> bool:
    # A claim that rounded the old figure may be as true of the new one.
    return agree(old, new) or all(told != old and holds(new, told) for told in uses)


def _rival(figure: Figure, gained: Sequence[tuple[int, Figure]]) -> tuple[int, Figure] | None:
    """Find the figure that stands in another's place: one of its kind, or else of another unit."""
    alike = (each for each in gained if comparable(figure, each[1]))
    others = (
        (at, new)
        for at, new in gained
        if isinstance(figure, Amount) and isinstance(new, Amount)
        if figure.value / figure.size == new.value / new.size
    )
    return next(alike, None) or next(others, None)


def _is_firm(old: Figure, new: Figure, text: ParsedText) -> bool:
    """Whether no rewording could have put the one figure in the other's place."""
    if isinstance(old, Date) or isinstance(new, Date):
        return not _BORDER.search(text.text)
    # "40% passed" and "60% failed" say the same.
    wholes = [100, *(each.value for each in text.figures if isinstance(each, Amount))]
    is_rest = any(math.isclose(old.value + new.value, whole) for whole in wholes)
    is_measure = (old.dimension, old.size) == (new.dimension, new.size)
    is_ratio = not old.dimension and len(text.figures) > 1 and min(old.value, new.value) < 10
    return is_measure and not (is_rest or is_ratio or old.bound or new.bound)


def _written(text: ParsedText, figure: Figure) -> str:
    return text.text[slice(*figure.span)].strip()


def _is_reversed(ours: ParsedText, theirs: ParsedText) -> bool:
    if negations(ours.text) != negations(theirs.text):
        plain, denying = sorted((ours, theirs), key=lambda text: negations(text.text))
        return _is_denied(plain, denying)
    old, new = (set(words(text.text.casefold())) for text in (ours, theirs))
    before, after = directions(ours.text), directions(theirs.text)
    turned = {pair for pair, side in before - after if (pair, 1 - side) in after - before}
    amounts = [figure for figure in ours.figures if isinstance(figure, Amount)]
    if turned & _SIGNS and amounts and has_figures(theirs, amounts):
        return True
    # "A is above B" and "B is below A" begin differently.
    return bool(turned) and len(old ^ new) <= 4 and ours.words[:2] == theirs.words[:2]


def _is_denied(plain: ParsedText, denying: ParsedText) -> bool:
    if len(_DENIES.findall(plain.text)) > len(_DENIES.findall(denying.text)):
        return False
    turned = {(pair, 1 - side) for pair, side in directions(denying.text)}
    if turned & (directions(plain.text) - directions(denying.text)):
        return False
    known = {term for denial in denials(plain.text) for term in denial.head}
    return any(
        denial.head <= plain.terms - known
        and total_weight(denial.scope & plain.terms) >= _PLAIN * total_weight(denial.scope)
        for denial in denials(_HELPERS.sub("", denying.text))
        if denial.head
    )
