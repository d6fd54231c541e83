"""Drop page numbers and line numbers, and keep each running header or footer only once."""

import re
from collections import Counter, defaultdict
from itertools import pairwise

from footnoted.documents.pdf.page import Line, Page
from footnoted.documents.pdf.phrases import by_baseline

_DEEPEST = 4  # lines from the top or the bottom
_PAGE_NUMBER = re.compile(
    r"\W*(?:(?:page|seite|página|p\.|第|[A-Z]-) ?)?(?:\d+|[ivx]+)"
    r"(?: ?(?:of|von|de|sur|/) ?\d+)?[\W页]*",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"(?<![\d,.])\d{1,5}(?![\d,.]\d)")
_ROMAN = re.compile(r"\b[ivx]+$")
# A title such as "Store 12" or "Results for 2023" may also go up by one on each page.
_NAMED = re.compile(r"(?:\b(?!page|seite|p[áa]gina)[^\W\d]{2,}[.:]? #?\d+|(?:19|20)\d\d)$", re.I)
Key = tuple[str, int, int | None]


def trim_margins(pages: list[Page]) -> None:
    lines = [[Line(row) for row in by_baseline(page.phrases)] for page in pages]
    dropped: set[int] = set()
    for direction in (1, -1):
        edges = [page_lines[::direction][: _DEEPEST + 1] for page_lines in lines]
        seen: dict[Key, set[int]] = defaultdict(set)
        for number, edge in enumerate(edges):
            for key in (key for line in edge for key in _keys(line, number)):
                seen[key].add(number)
        for number, edge in enumerate(edges):
            running = _running(edge, number, seen, len(pages))
            dropped.update(id(phrase) for line in running for phrase in line.phrases)
    for page, page_lines in zip(pages, lines, strict=True):
        dropped.update(_line_numbers(page_lines))
        page.phrases = [phrase for phrase in page.phrases if id(phrase) not in dropped]
    asides: Counter[str] = Counter()
    for page in pages:
        page.asides = [aside for aside in page.asides if not asides[aside]]
        asides.update(page.asides)


def _keys(line: Line, page: int) -> list[Key]:
    """Return what the line has in common with its repeats, in which one number may count pages."""
    text, size = _ROMAN.sub("", line.text[:300]), round(line.size)
    apart = [p.text for p in line.phrases if len(p.text) != 4]
    counted = [
        (text[: found.start()] + text[found.end() :], size, int(found[0]) - page)
        for found in _NUMBER.finditer(text)
        if found[0] in apart or not _NAMED.search(text[: found.end()])
    ]
    return [(text, size, None), *counted]


def _running(edge: list[Line], page: int, seen: dict[Key, set[int]], pages: int) -> list[Line]:
    """Return the lines to drop, of those at one edge of a page, which are given outermost first."""
    dropped: list[Line] = []
    pending: list[Line] = []
    for line, inner in pairwise(edge):
        near = {n for key in _keys(line, page) for n in range(page - 4, page + 5) if n in seen[key]}
        is_number = bool(_PAGE_NUMBER.fullmatch(line.text))
        if len(near) < (2 if is_number or pages == 2 else 3):
            break
        if is_number or near & {page - 1, page - 2}:
            pending.append(line)
        # A table's repeated header is close to its rows, and a running header stands apart.
        in_table = len(line.phrases) > 1 and len(inner.phrases) > 1
        gap = abs(inner.baseline - line.baseline) / line.size
        if gap > (3 if in_table else 1 if is_number else 1.7):
            dropped, pending = dropped + pending, []
        elif in_table:
            break
    return dropped


def _line_numbers(lines: list[Line]) -> list[int]:
    """Return the ids of the numbers down the margin of a transcript or a pleading."""
    numbered = [line for line in lines if re.fullmatch(r"\d{1,4}", line.phrases[0].text)]
    numbers = [int(line.phrases[0].text) for line in numbered]
    counting = sum(b == a + 1 for a, b in pairwise(numbers))
    if counting < max(15, 0.7 * len(lines)):
        return []
    # Unlike the rows of a numbered table, some lines are blank or start in mid-sentence.
    loose = sum(len(line.phrases) == 1 or line.phrases[1].text[0].islower() for line in numbered)
    cells = sum(len(line.phrases) > 2 for line in numbered)
    is_prose = loose > 2 and cells < len(numbered) / 2
    return [id(line.phrases[0]) for line in numbered] if is_prose else []
