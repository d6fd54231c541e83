"""Put a stacked fraction on its line, where its two halves would otherwise join other lines."""

import re
from bisect import bisect_left
from itertools import islice
from operator import attrgetter

from footnoted.documents import markup
from footnoted.documents.pdf.page import Rule, Rules, Word

_LONGEST_BAR, _MOST_BARS, _MOST_NEAR = 120, 200, 300  # the first is in points
_ONE_TERM = re.compile(r"[\d.,]+|[^\W\d]+")
_BASELINE = attrgetter("baseline")


def with_fractions(words: list[Word], horizontal: Rules) -> list[Word]:
    bars = (rule for rule in horizontal.all if rule.end - rule.start < _LONGEST_BAR)
    down = sorted(words, key=_BASELINE)
    fractions: list[Word] = []
    used: set[int] = set()
    for bar in islice(bars, _MOST_BARS):
        first, last = (bisect_left(down, bar.at + y, key=_BASELINE) for y in (-12, 16))
        near = [word for word in down[first:last][:_MOST_NEAR] if id(word) not in used]
        if found := _parts(bar, near):
            above, below, host = found
            used.update(map(id, above + below))
            # The spaces keep it from joining a whole number beside it, as in 3 1/2.
            text, order = f" {_half(above)}/{_half(below)} ", above[0].order
            fractions.append(Word(text, bar.start, bar.end, host.baseline, host.style, order))
    return [word for word in words if id(word) not in used] + fractions if used else words


def _parts(bar: Rule, near: list[Word]) -> tuple[list[Word], list[Word], Word] | None:
    """Return the numerator, the denominator and a word of the line that they stand in."""
    within = [w for w in near if bar.start - 1 < w.left and w.right < bar.end + 1]
    above = [w for w in within if 0 < bar.at - w.baseline < w.style.size]
    below = [w for w in within if 0.5 < (w.baseline - bar.at) / w.style.size < 1.3]
    if not above or not below:
        return None
    # Unlike a table's rule, a bar fits its wider half, and points at the middle of a line of text.
    left, right = min(w.left for w in above + below), max(w.right for w in above + below)
    hosts = [
        w
        for w in near
        if 0.15 < (w.baseline - bar.at) / w.style.size < 0.45
        and -1 < max(bar.start - w.right, w.left - bar.end) < w.style.size
    ]
    fits = left - bar.start < 3 and bar.end - right < 3
    return (above, below, hosts[0]) if hosts and fits else None


def _half(words: list[Word]) -> str:
    main = max(words, key=lambda word: word.style.size)
    text = ""
    for word in sorted(words, key=attrgetter("left")):
        rise = (main.baseline - word.baseline) / main.style.size
        shifted = markup.superscript if rise > 0.1 else markup.subscript if rise < -0.1 else str
        text += " " * word.spaced + shifted(word.text)
    return text.strip() if _ONE_TERM.fullmatch(text.strip()) else f"({text.strip()})"
