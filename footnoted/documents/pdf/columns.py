"""Cut a page into its columns of prose, in reading order, and leave its tables whole."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, islice, pairwise
from operator import attrgetter

from footnoted.documents.pdf.page import UNSPACED, Phrase, Rules

_NARROWEST_COLUMN = 9  # in ems; the cells of most tables are narrower than this
_LONGEST_CELL = 12  # in lines
_MOST_GUTTERS_TRIED, _MOST_CUTS = 6, 12
Sides = tuple[list[Phrase], list[Phrase]]


def regions(phrases: list[Phrase], horizontal: Rules, cuts: int = _MOST_CUTS) -> list[list[Phrase]]:
    found = [
        (sum(map(len, sides)), gutter, sides)
        for gutter in (_gutters(phrases) if cuts else [])
        for sides in _columns(phrases, gutter, horizontal)
    ]
    if not found:
        return [phrases] if phrases else []
    _, gutter, (left, right) = max(found, key=lambda option: option[0])
    top, bottom = _extent(left + right)
    parts: list[list[Phrase]] = [[], [], [], []]
    for phrase in phrases:
        beside = 1 if phrase.middle < gutter else 2
        parts[
            0 if phrase.baseline < top - 1 else 3 if phrase.baseline > bottom + 1 else beside
        ].append(phrase)
    return [region for part in parts for region in regions(part, horizontal, cuts - 1)]


def _is_prose(phrase: Phrase) -> bool:
    wide = phrase.right - phrase.left > _NARROWEST_COLUMN * phrase.style.size
    return wide and (phrase.text.count(" ") > 1 or bool(UNSPACED.search(phrase.text)))


def _gutters(phrases: list[Phrase]) -> list[float]:
    """Return the x positions just before which, or after which, many long lines start or end."""
    prose = list(filter(_is_prose, phrases))
    if len(prose) < 3:
        return []
    left, right = min(p.left for p in phrases), max(p.right for p in phrases)
    edges = Counter(round(p.left) - 3 for p in prose if p.left > left + 60)
    edges.update(round(p.right) + 3 for p in prose if p.right < right - 60)
    common = [x for x, count in edges.most_common(_MOST_GUTTERS_TRIED) if count > 1]
    return [*common, (left + right) / 2]


def _bands(phrases: list[Phrase], gutter: float) -> Iterator[list[Phrase]]:
    """Yield the stretches of the page in which nothing crosses the gutter."""
    down = sorted(phrases, key=attrgetter("baseline"))
    for crosses, band in groupby(down, lambda phrase: phrase.left < gutter < phrase.right):
        if not crosses:
            yield list(band)


def _columns(phrases: list[Phrase], gutter: float, horizontal: Rules) -> Iterator[Sides]:
    """Yield the pairs of columns that a gutter parts.

    The order of drawing tells them from tables, which go back to the left for every row.
    """
    bands = [(band, _pairs(band, gutter)) for band in _bands(phrases, gutter) if len(band) > 3]
    every = [pair for _, pairs in bands for pair in pairs]
    for band, pairs in bands:
        found = [pair for pair in pairs if _are_columns(pair, every, gutter, horizontal)]
        left, right = [p for p in band if p.left < gutter], [p for p in band if p.left >= gutter]
        # Failing that, the lines may have been drawn straight across the page, or from the right.
        by_line = len(every) < 3 or len(pairs) > 0.6 * min(len(left), len(right))
        if not found and by_line and _flows(left) and _flows(right):
            found = [] if _is_ruled(band, gutter, horizontal) else [(left, right)]
        yield from found


def _pairs(band: list[Phrase], gutter: float) -> list[Sides]:
    drawn = sorted(band, key=attrgetter("order"))
    runs = [list(run) for _, run in groupby(drawn, lambda phrase: phrase.left < gutter)]
    return [(a, b) for a, b in pairwise(runs) if a[0].left < gutter and _overlap(a, b)]


def _are_columns(sides: Sides, pairs: list[Sides], gutter: float, horizontal: Rules) -> bool:
    left, right = sides
    # Only what is side by side counts, since a table's first cell follows the prose above it.
    fewer, more = sorted([_prose_lines(_beside(left, right)), _prose_lines(_beside(right, left))])
    longest = max(map(_prose_lines, sides))
    if fewer >= _LONGEST_CELL:
        return True
    # The rows of a table of words make many such pairs, which start at the same place.
    start = min(phrase.left for phrase in right)
    alike = (b for _, b in pairs if abs(b[0].left - start) < 3 or _prose_lines(b))
    if longest < 3 or len(list(islice(alike, 3))) > 2:
        return False
    if longest < _LONGEST_CELL and _is_ruled(left + right, gutter, horizontal, 15):
        return False
    is_tail = fewer == len(right) and longest >= _LONGEST_CELL
    return fewer >= 2 or is_tail or (more >= 3 and not _level(left, right))


def _beside(side: list[Phrase], other: list[Phrase]) -> list[Phrase]:
    top, bottom = _extent(other)
    return [phrase for phrase in side if top - 6 < phrase.baseline < bottom + 6]


def _extent(phrases: list[Phrase]) -> tuple[float, float]:
    return min(p.baseline for p in phrases), max(p.baseline for p in phrases)


def _overlap(left: list[Phrase], right: list[Phrase]) -> bool:
    (top, bottom), (other_top, other_bottom) = _extent(left), _extent(right)
    return top < other_bottom + 3 and other_top < bottom + 3


def _prose_lines(phrases: list[Phrase]) -> int:
    return len({round(phrase.baseline) for phrase in phrases if _is_prose(phrase)})


def _level(left: list[Phrase], right: list[Phrase]) -> bool:
    """Tell whether two sides share their baselines, as a table drawn column by column does."""
    fewer, more = sorted(({round(p.baseline) for p in side} for side in (left, right)), key=len)
    return sum(not more.isdisjoint((y - 1, y, y + 1)) for y in fewer) >= 0.8 * len(fewer)


def _is_ruled(phrases: list[Phrase], gutter: float, horizontal: Rules, reach: float = 0) -> bool:
    top, bottom = _extent(phrases)
    return len(horizontal.crossing(top - reach, bottom + reach, gutter)) > 1


def _flows(side: list[Phrase]) -> bool:
    """Tell whether most lines are long, and many of them carry on the sentence above."""
    prose = list(filter(_is_prose, side))
    carried = sum(p.text[0].isalpha() and not p.text[0].isupper() for p in prose)
    return len(prose) >= max(4, 0.6 * len(side)) and carried >= 0.4 * len(prose)
