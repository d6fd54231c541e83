"""A PDF's text, with its printed lines joined into paragraphs."""

import re
import sys
import threading
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from itertools import accumulate, groupby, pairwise
from operator import itemgetter
from statistics import median
from typing import NamedTuple

import pypdfium2  # type: ignore[import-untyped]

from footnoted.documents.content import Content, Unreadable, check_text_size, one_line
from footnoted.documents.paper import describe
from footnoted.text.sentences import CJK

_PDFIUM = threading.Lock()  # pdfium is not thread-safe, even across documents
_BREAK = "\x02"  # pdfium's mark for a hyphen at the end of a line
_COMPOUND = re.compile(rf"{_BREAK}(?=[A-Z\d])")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_WIDE = re.compile(f"[{CJK}\u3000-\u303f\uff00-\uffef]")
_SENTENCE_END = re.compile(r"[.!?:。！？：][\"”’)）]?$")
_LINE_END_HYPHEN = re.compile(r"(?<=[^\W\d])(?:- *\r?\n(?=[a-zß-ÿ])|[\xad\ufffe] *\r?\n|\ufffe)")
_BROKEN = re.compile(rf"\b(\w+){_BREAK}(?=(\w+))")
_HYPHENATED = re.compile(r"\b(\w+)-(?=(\w+))")
# A page with more pieces of text than this is a chart or a table, so its text is not reordered.
_MOST_PIECES = 2000
_TITLE_SEARCH = 3000  # the title is sought in this many characters of the first page
_FEWEST_ROWS = 5
_NARROWEST_LINE = 110  # points; a table's cells are narrower than a column's lines
_NARROWEST_GUTTER = 7
_FAR = 100_000


def read_pdf(data: bytes) -> Content:
    try:
        declared, largest, printed = _extract(data)
    except pypdfium2.PdfiumError as error:
        locked = "password" in str(error).lower()
        raise Unreadable("the PDF needs a password" if locked else "the PDF is damaged") from None
    pages = [f"{text}\n\n" if (text := reflow(page)) else "" for page in _keep_compounds(printed)]
    text = "".join(pages).rstrip()
    if not text:
        raise Unreadable("scanned PDF with no text")
    starts = [min(start, len(text)) for start in accumulate(map(len, pages[:-1]), initial=0)]
    return replace(describe(declared, largest, printed[0]), text=text, page_starts=starts)


def _extract(data: bytes) -> tuple[dict[str, str], str, list[str]]:
    """Return the metadata, the first page's words in the largest type, and each page's text."""
    with _PDFIUM:
        document = pypdfium2.PdfDocument(data)
    try:
        pages, largest, size = [], "", 0
        for number in range(len(document)):
            # The lock is taken page by page, so that a short paper need not wait for a book.
            with _PDFIUM, closing(document[number]) as page, closing(page.get_textpage()) as text:
                pages.append(_LINE_END_HYPHEN.sub(_BREAK, _in_order(text)))
                largest = _largest(text) if number == 0 else largest
            check_text_size(size := size + len(pages[-1]))
        with _PDFIUM:
            return document.get_metadata_dict(), largest, pages
    finally:
        with _PDFIUM:
            document.close()


def _in_order(text: pypdfium2.PdfTextPage) -> str:
    count = text.count_rects()
    pieces = [Box(*text.get_rect(n)) for n in range(count)] if count <= _MOST_PIECES else []
    in_turn = "\r\n".join(text.get_text_bounded(*area) for area in regions(pieces))
    return in_turn or str(text.get_text_bounded())


def _largest(text: pypdfium2.PdfTextPage) -> str:
    """Return the first run of upright words in the largest type, if it exceeds the usual size."""
    sized, size, matrix = [], 0.0, pypdfium2.raw.FS_MATRIX()
    for index in range(min(text.count_chars(), _TITLE_SEARCH)):
        character = chr(min(pypdfium2.raw.FPDFText_GetUnicode(text, index), sys.maxunicode))
        if character.isalnum():
            pypdfium2.raw.FPDFText_GetMatrix(text, index, matrix)
            size = round(pypdfium2.raw.FPDFText_GetFontSize(text, index) * abs(matrix.d), 1)
        sized.append((size, character))
    runs = [(size, "".join(c for _, c in run)) for size, run in groupby(sized, itemgetter(0))]
    usual = median(size for size, _ in sized) if sized else 0
    large = [(size, words) for size, words in runs if size > 1.1 * usual and len(words.strip()) > 4]
    # A logo or a figure's label can be larger than the title, but is seldom as long.
    return max(large, key=lambda run: (len(run[1].encode()) > 20, run[0]), default=(0, ""))[1]


def _keep_compounds(pages: list[str]) -> list[str]:
    """Keep a hyphen at the end of a line if the same hyphenated word also occurs within a line."""
    compounds = {pair for page in pages for pair in _HYPHENATED.findall(page.lower())}

    def keep_hyphen(found: re.Match[str]) -> str:
        return f"{found[1]}-{_BREAK}" if (found[1].lower(), found[2]) in compounds else found[0]

    return [_BROKEN.sub(keep_hyphen, page) for page in pages]


def reflow(page: str) -> str:
    """Join a page's lines. A line that is much shorter than its neighbours ends a paragraph."""
    raw = [line for line in page.translate(_LIGATURES).splitlines() if one_line(line)]
    lines = [one_line(_COMPOUND.sub("-", line)) for line in raw]
    # pdfium has joined hyphenated lines already, so their widths are measured piece by piece.
    widths = [[len(piece) + len(_WIDE.findall(piece)) for piece in r.split(_BREAK)] for r in raw]
    pieces = lines[:1]
    for n in range(1, len(lines)):
        column = max(max(near) for near in widths[max(0, n - 3) : n + 2])
        pieces += [_joint(lines[n - 1], lines[n], widths[n - 1][-1] / column), lines[n]]
    return "".join(pieces)


def _joint(line: str, following: str, fullness: float) -> str:
    if following[0] in "•●▪":
        return "\n\n"
    if fullness < (0.85 if _SENTENCE_END.search(line) else 0.6) and not following[0].islower():
        return "\n\n"
    unspaced = _WIDE.match(line[-1]) and _WIDE.match(following[0])
    return "" if unspaced or (line[-1] in "-–" and line[-2:-1].isalnum()) else " "


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float


def regions(pieces: Sequence[Box]) -> list[Box]:
    """Return the page's areas in reading order, or an empty list to keep the text's own order."""
    gutters = _gutters(pieces)
    if not gutters:
        return []

    def spans(piece: Box) -> bool:
        return any(piece.left < gutter < piece.right for gutter in gutters)

    areas = []
    for is_wide, group in groupby(sorted(pieces, key=lambda piece: -piece.top), spans):
        band = list(group)
        bottom, top = min(piece.bottom for piece in band), band[0].top
        edges = [-_FAR, *([] if is_wide else gutters), _FAR]
        areas += [Box(left, bottom, right, top) for left, right in pairwise(edges)]
    # Were two bands to overlap, some text would be read twice.
    apart = all(a.top == b.top or a.bottom >= b.top for a, b in pairwise(areas))
    return areas if apart else []


def _gutters(pieces: Sequence[Box]) -> list[float]:
    """Return the x positions of the gaps between columns.

    A gap counts if, in row after row, one long line is followed by another to its right.
    """
    rows: dict[float, list[tuple[Box, Box]]] = defaultdict(list)
    for one, other in pairwise(pieces):
        level = one.bottom < other.top and other.bottom < one.top
        if level and other.left - one.right >= _NARROWEST_GUTTER:
            start = next((x for x in rows if abs(x - other.left) < 3), other.left)
            rows[start].append((one, other))
    gutters = [
        min(other.left for _, other in pairs) - _NARROWEST_GUTTER / 2
        for pairs in rows.values()
        if len(pairs) >= _FEWEST_ROWS
        and all(
            median(p.right - p.left for p in side) > _NARROWEST_LINE
            for side in zip(*pairs, strict=True)
        )
    ]
    return sorted(gutters)
