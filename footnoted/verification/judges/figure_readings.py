"""Whether a source's figure bears out a claimed one, given the scale and the sign of each."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from footnoted.models.evidence import Passage
from footnoted.text.figures.matching import holds, scaled
from footnoted.text.figures.parsing import Amount
from footnoted.text.figures.roles import scales
from footnoted.text.figures.units import CURRENCIES
from footnoted.verification.judges.base import Case
from footnoted.verification.judges.mentions import Mention, Place, words_in, worth
from footnoted.verification.judges.sentences import parse_text

_PERCENT = re.compile("%|per ?cent|百分")
# These measures can have either sign, so a claim that drops the sign must say that they fell.
_SIGNED = re.compile(
    r"income|profit|earnings|result|growth|change|margin|cash flow|return|利润|收益|增长", re.I
)
_NEGATIVE = re.compile(
    r"\b(?:los[st]|deficit|negative|minus|f[ae]ll|drop|declin|decreas|down|lower|less|shr[aiu]nk"
    r"|sl[iu]|reduc|cut|contract|pa[iy]|spen[dt]|used?\b|out(?:flow|lay)|cost|expens|charge|tax"
    r"|(?:re)?purchas|repa[iy]|buy|bought|burn|consum|drag|took|headwind|unfavo|adverse|short)"
    r"|[亏损降减跌负付支费]",
    re.I,
)


def bears_out(place: Place, claimed: Mention, case: Case) -> bool:
    source, figure = place.mention.figure, claimed.figure
    if not isinstance(source, Amount) or not isinstance(figure, Amount):
        return bool(source and figure and holds(source, figure))
    if place.mention.is_name:
        return source == figure and not figure.dimension
    if figure.dimension in ("percent", "points") and not source.dimension:
        # A bare number is a percentage only in a table, or in a passage that mentions percentages.
        if not (place.sentence.is_row or _PERCENT.search(place.sentence.passage.text)):
            return False
        source = replace(source, dimension=figure.dimension)
    if source.bound in ("over", "under"):
        # A limit must be given exactly, but either side may word it as what lies beyond it.
        source, figure = replace(source, bound=""), replace(figure, bound="")
    if figure.value < 0 < source.value and _NEGATIVE.search(place.mention.wording):
        source = replace(source, value=-source.value)
    pairs = _in_each_scale(place, source, claimed, figure, case)
    return any(holds(*pair) for pair in pairs) and not (
        source.value < 0 < figure.value and _loses_its_sign(place, claimed, case)
    )


def _in_each_scale(
    place: Place, source: Amount, claimed: Mention, figure: Amount, case: Case
) -> Iterator[tuple[Amount, Amount]]:
    # A table with no header has no columns, but its rows still leave their scale unsaid.
    row = place.sentence
    is_cell = bool(place.mention.column) or (row.is_row and not row.line.cells)
    has_scale = figure.precision > figure.size
    sizes = {*(place.mention.scales or declared_scales(place.sentence.passage))}
    if is_cell and not sizes:
        # The scale was declared out of sight, and any that a table would use may be meant.
        sizes = {1, 1e3, 1e4, 1e6} | ({1e8, 1e9} if source.value < 1000 else set())
    # A table in thousands may give a price or a count of shares in full, but not millions in money.
    if not (is_cell and has_scale and figure.dimension in CURRENCIES):
        sizes.add(1)
    stated = claimed.scales or {1, *_scales_in(case.context)}
    for own in {1} if has_scale else stated:
        for size in {1} if source.precision > source.size else sizes:
            yield scaled(source, size), scaled(figure, own)


def declared_scales(passage: Passage) -> frozenset[float]:
    return _scales_in(passage.header, passage.text, *passage.section)


@lru_cache(maxsize=1024)
def _scales_in(*texts: str) -> frozenset[float]:
    """Return the scales that lead-ins, headings and a table's first column declare."""
    lines = (line.lstrip("|").partition("|")[0] for text in texts for line in text.splitlines())
    return frozenset(scale for line in lines for scale in scales(parse_text(line).text))


def _loses_its_sign(place: Place, claimed: Mention, case: Case) -> bool:
    """An outflow of -723 bears out "paid 723", but a profit of -212 is no profit of 212."""
    if _NEGATIVE.search(case.claim):
        return False
    label, names = place.mention.wording, words_in(place.sentence.passage.source.names)
    says_no_more = worth(claimed.own - place.mention.labels - names) < 1
    return bool(_SIGNED.search(label.partition(" ; ")[0])) or (
        says_no_more and not _NEGATIVE.search(label)
    )
