"""Work out which columns each heading of a table stands over.

A figure under the wrong heading is worse than one under none, so a heading is spread over
columns that it does not touch only if rules, repeated subheadings or its centring show that.
"""

from bisect import bisect
from itertools import pairwise
from operator import attrgetter

from footnoted.documents.pdf.cells import ANY_YEAR, Column, column_of, distance, overlapped
from footnoted.documents.pdf.page import Line, Page, Phrase
from footnoted.documents.pdf.prose import join_lines


def column_headings(
    lines: list[Line], columns: list[Column], page: Page
) -> tuple[list[str], list[str]]:
    """Return the heading of each column, and any headings that stand over none."""
    unplaced: list[str] = []
    stacks: list[list[str]] = [[] for _ in columns]
    below: list[Phrase] = []
    groups: list[range] = []
    for line in reversed(lines):
        spans = _spans(line, columns, page, [" ".join(stack) for stack in stacks], below)
        spans = [_with_groups(span, spans, groups) for span in spans]
        groups += spans
        unplaced[:0] = [p.text for p, span in zip(line.phrases, spans, strict=True) if not span]
        for n, stack in enumerate(stacks):
            texts = [p.text for p, span in zip(line.phrases, spans, strict=True) if n in span]
            stack[:0] = [" ".join(texts)] if texts else []
        below += line.phrases
    return [join_lines(stack) for stack in stacks], unplaced


def with_headed_columns(columns: list[Column], header: Line, body: list[Line]) -> list[Column]:
    """Fit a body's columns to a line that has a heading for each, or else return none.

    A column with no values shows only by its heading, which need not stand over the values either.
    """
    first, *values = columns
    headings = [p for p in header.phrases if p.left > first.right]
    spans = [overlapped(values, heading) for heading in headings]
    over = {n: place for place, span in enumerate(spans) for n in span}
    if not headings or len(header.phrases) > len(headings) + 1 or len(over) < sum(map(len, spans)):
        return []
    after = [bisect(headings, column.middle, key=attrgetter("middle")) for column in values]
    shifts = (0, 1) if _is_flush_left(columns, header, body) else (1, 0)
    for shift in shifts:
        places = [over.get(n, place - shift) for n, place in enumerate(after)]
        if all(a < b for a, b in pairwise([-1, *places, len(headings)])):
            break
    else:
        return []
    fitted = [Column(heading.left, heading.right) for heading in headings]
    for n, (place, column) in enumerate(zip(places, values, strict=True)):
        both = [column] if n in over else [column, fitted[place]]
        fitted[place] = Column(min(c.left for c in both), max(c.right for c in both), column.rows)
    # The heading of the labels may be centred in a column that they do not fill.
    stub = headings[0]
    if stub is header.phrases[0] and 0 not in places and not any(map(str.isdigit, stub.text)):
        return [Column(first.left, stub.right, first.rows), *fitted[1:]]
    return [first, *fitted]


def _is_flush_left(columns: list[Column], header: Line, body: list[Line]) -> bool:
    """Tell whether values are set to the left of their cells, and so of centred headings."""
    cells = [(p, columns[column_of(columns, p)]) for line in body for p in line.phrases[1:]]
    votes = sum(abs(p.left - column.left) < 1 for p, column in cells)
    votes -= sum(abs(p.right - column.right) < 1 for p, column in cells)
    return votes > 0 if votes else header.left > columns[0].left + 1


def _with_groups(span: range, level: list[range], groups: list[range]) -> range:
    """Widen a heading to all of each subheading that it has a part of, and shares with no other."""
    others = {n for other in level if other is not span for n in other}
    own = [g for g in groups if span and 0 not in g and set(g) & set(span) and others.isdisjoint(g)]
    return range(min(g.start for g in [span, *own]), max(g.stop for g in [span, *own]))


def _spans(
    line: Line, columns: list[Column], page: Page, beneath: list[str], below: list[Phrase]
) -> list[range]:
    """Return the columns of each heading in a line, given the headings beneath it."""
    spans = [_touched(phrase, columns, line) for phrase in line.phrases]
    ruled = [_ruled(phrase, line, columns, page, below) for phrase in line.phrases]
    values = [n for n, span in enumerate(spans) if 0 not in span or len(span) > 1]
    phrases = [line.phrases[n] for n in values]
    if phrases and any(beneath[1:]):
        repeated = _repeated(phrases, columns, beneath)
        spread = repeated or _centred(phrases, columns, beneath, below)
        for n, span in zip(values, spread, strict=False):
            spans[n] = span or spans[n]
            # Some tables rule each column separately, even under a heading that spans several.
            if repeated and len(ruled[n]) == 1:
                ruled[n] = span
    return [by_rule or span for by_rule, span in zip(ruled, spans, strict=True)]


def _touched(phrase: Phrase, columns: list[Column], line: Line) -> range:
    """Return the columns that a heading overlaps, or else the one that it is clearly beside."""
    span = overlapped(columns, phrase)
    others = [other for other in line.phrases if other is not phrase]
    near = span or [n for n in (span.start - 1, span.start) if 0 <= n < len(columns)]
    # A column that two headings reach goes to the one that covers more of it.
    own = [
        n
        for n in near
        if all(distance(columns[n], p) > distance(columns[n], phrase) for p in others)
    ]
    if not span and own:
        # Figures are set flush right, so a heading between two columns is likelier the second's.
        best = min(own, key=lambda n: distance(columns[n], phrase) * (2 if n < span.start else 1))
        own = [best] if distance(columns[best], phrase) < 6 * line.size else []
    shares = [
        -distance(columns[n], phrase) / (columns[n].right - columns[n].left or 1) for n in own
    ]
    if max(shares, default=0) > 0.6:  # A long heading may graze the next column.
        own = [n for n, share in zip(own, shares, strict=True) if share > 0.3 or n == 0]
    if len(own) > 1 and own[0] == 0 and phrase.left > columns[0].middle:
        own = own[1:]
    elif len(own) > 1 and own[0] == 0 and phrase.left < columns[0].left + line.size:
        own = own[:1]
    return range(own[0], own[-1] + 1) if own else range(0)


def _ruled(
    phrase: Phrase, line: Line, columns: list[Column], page: Page, below: list[Phrase]
) -> range:
    """Return the columns within the heading's own box, or over its own rule."""
    y, size = phrase.baseline, line.size
    extents = [(r.start, r.end) for r in page.horizontal.crossing(y, y + size, phrase.middle)]
    before = page.vertical.crossing(columns[0].left - 50, phrase.left + 1, y - size / 3)
    after = page.vertical.crossing(phrase.right - 1, columns[-1].right + 50, y - size / 3)
    if before and after:
        extents.append((before[-1].at, after[0].at))
    for left, right in sorted(extents, key=lambda extent: extent[1] - extent[0]):
        shared = any(left < p.middle < right for p in line.phrases if p is not phrase)
        inside = [n for n, column in enumerate(columns) if left < column.middle < right]
        underline = abs(right - left - (phrase.right - phrase.left)) < 2
        # A rule right across the table says nothing of one heading that stands off its centre.
        off_centre = abs((left + right) / 2 - phrase.middle) > 0.15 * (right - left)
        flush = min(phrase.left - left, right - phrase.right) < size
        across = len(inside) > 1 and (inside[0] == 0 or (off_centre and not (below and flush)))
        if inside and not (shared or underline or across):
            return range(inside[0], inside[-1] + 1)
    return range(0)


def _repeated(phrases: list[Phrase], columns: list[Column], beneath: list[str]) -> list[range]:
    """Give one heading to each repeat of the subheadings, as in Sales, Profit, Sales, Profit."""
    count = len(phrases)
    if count < 2 or len({phrase.text for phrase in phrases}) < count:
        return []
    for first in range(min(3, len(columns))):
        for width in range((len(columns) - first) // count, 1, -1):
            groups = [range(first + n * width, first + (n + 1) * width) for n in range(count)]
            names = {tuple(beneath[n] for n in group) for group in groups}
            if len(names) == 1 and all(names.pop()):
                starts = [columns[g[0] - 1].right if g[0] else float("-inf") for g in groups]
                ends = [columns[group[-1]].right for group in groups]
                if all(a < p.middle < b for a, p, b in zip(starts, phrases, ends, strict=True)):
                    return groups
    return []


def _centred(
    phrases: list[Phrase], columns: list[Column], beneath: list[str], below: list[Phrase]
) -> list[range]:
    """Spread each heading over the widest run of columns that it is centred on."""
    spans: list[range] = []
    for n, phrase in enumerate(phrases):
        touched = overlapped(columns, phrase)
        low = phrases[n - 1].right if n else columns[0].right
        high = phrases[n + 1].left if n + 1 < len(phrases) else float("inf")
        taken = spans[-1].stop if spans else 1
        free = [
            m for m in range(taken, len(columns)) if low < columns[m].middle < high and beneath[m]
        ]
        # A word that stands squarely on one subheading may be just the first line of that.
        stacked = len(touched) < 2 and any(p.left < phrase.middle < p.right for p in below)
        best = range(max(touched.start, 1), touched.stop)
        for first in (m for m in free if m <= touched.start):
            for last in (m for m in free if m > first and m >= touched.stop - 1):
                left, right = columns[first].left, columns[last].right
                pitch = (columns[last].right - columns[first].right) / (last - first)
                # The blank part of the first cell lies to the left of its figures.
                centred = -0.35 * pitch < phrase.middle - (left + right) / 2 < 0.15 * pitch
                names = beneath[first : last + 1]
                years = all(map(ANY_YEAR.search, names)) and not ANY_YEAR.search(phrase.text)
                dated = bool(ANY_YEAR.search(phrase.text)) and len(phrases) > 1
                wanted = (not stacked or years or dated) and len(set(names)) == len(names)
                if centred and wanted and len(names) > len(best):
                    best = range(first, last + 1)
        spans.append(best)
    clash = any(a.stop > b.start for a, b in pairwise(spans))
    return [] if clash else [span if len(span) > 1 else range(0) for span in spans]
