"""A second question, for a claim that the model supports and code doubts.

Code reads labels and words crudely, so its doubt alone would spoil many true sentences. Yet a model
may agree with anything. It is therefore asked for something that agreeing can't give: the doubted
figures, which it is not shown, or the claim in the source's own words.
"""

import re
from collections.abc import Sequence

from footnoted.models.verification import Doubt, Judgement, Quote
from footnoted.text.figures.matching import holds
from footnoted.text.figures.parsing import Amount, Figure, figures, normalised
from footnoted.verification.judges.sentences import parse_text

BLANK = "____"
_OWN_WORDS = 0.5  # A restatement must have this share of its words from the quotes.
_DIGITS = re.compile(r"\d(?:[\d,]*\d)?(?:\.\d+)?")


def doubt_of(ruled: Judgement, checked: Judgement) -> Doubt | None:
    """Return code's doubt, if it has overruled the model on something that a model can settle."""
    if ruled.verdict != "supported" or checked.verdict == "supported" or not checked.doubted:
        return None
    kept = {"kind": checked.kind, "working": checked.working}
    return Doubt(ruled=ruled.model_copy(update=kept), figures=list(filter(None, checked.doubted)))


def with_blanks(text: str, doubted: Sequence[str]) -> str:
    """Put a blank wherever the text has one of the figures, which are as `normalised` has them."""
    if not doubted:
        return text
    wanted = "|".join(map(re.escape, sorted(doubted, key=len, reverse=True)))
    return re.sub(rf"(?<![\d.,])(?:{wanted})(?![.,]?\d)", BLANK, normalised(text))


def settles(doubt: Doubt, blanks: Sequence[str], restated: str, quotes: Sequence[Quote]) -> bool:
    if doubt.figures:
        return all(any(_is_same(figure, given) for given in blanks) for figure in doubt.figures)
    source = parse_text(" ".join(quote.text for quote in quotes))
    return bool(quotes and restated) and parse_text(restated).share_in(source.terms) >= _OWN_WORDS


def _is_same(written: str, given: str) -> bool:
    """The model may give more digits than the claim has, or leave out a table's unit or a sign."""
    digits = [_DIGITS.findall(text.replace(",", "")) for text in (written, given)]
    if digits[0] and digits[0] == digits[1] and not _differ_in_unit(written, given):
        return True
    if any(normalised(given)[slice(*figure.span)] == written for figure in figures(given)):
        return True  # A Chinese numeral is a figure only with the measure word that follows it.
    return any(holds(theirs, ours) for ours in figures(written)[:1] for theirs in figures(given))


def _differ_in_unit(written: str, given: str) -> bool:
    def has_unit(figure: Figure) -> bool:
        return isinstance(figure, Amount) and figure.precision * figure.size > 1

    return all(any(map(has_unit, figures(text))) for text in (written, given))
