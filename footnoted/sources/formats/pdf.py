"""A PDF's text, with its printed lines joined into paragraphs."""

import re
import threading
from contextlib import closing
from itertools import accumulate

import pypdfium2  # type: ignore[import-untyped]

from footnoted.evidence.text import CJK
from footnoted.sources.formats.content import Content, Unreadable, one_line

_PDFIUM = threading.Lock()  # it is not thread-safe, even across documents
_BREAK = "\x02"  # pdfium's mark for a hyphen at the end of a line
_COMPOUND = re.compile(rf"{_BREAK}(?=[A-Z\d])")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_WIDE = re.compile(f"[{CJK}\u3000-\u303f\uff00-\uffef]")
_SENTENCE_END = re.compile(r"[.!?:。！？：][\"”’)）]?$")
_FILE_NAME = re.compile(r"^untitled$|\.(?:docx?|dvi|tex|indd|pdf|qxd)$", re.IGNORECASE)


def read_pdf(data: bytes) -> Content:
    try:
        title, printed = _extract(data)
    except pypdfium2.PdfiumError as error:
        locked = "password" in str(error).lower()
        raise Unreadable("the PDF needs a password" if locked else "the PDF is damaged") from None
    pages = [f"{text}\n\n" if (text := reflow(page)) else "" for page in printed]
    text = "".join(pages).rstrip()
    if not text:
        raise Unreadable("scanned PDF with no text")
    starts = [min(start, len(text)) for start in accumulate(map(len, pages[:-1]), initial=0)]
    return Content(text, "" if _FILE_NAME.search(title) else title, page_starts=starts)


def _extract(data: bytes) -> tuple[str, list[str]]:
    with _PDFIUM, closing(pypdfium2.PdfDocument(data)) as document:
        pages = []
        for page in document:
            with closing(page), closing(page.get_textpage()) as text:
                pages.append(text.get_text_bounded())
        return document.get_metadata_value("Title").strip(), pages


def reflow(page: str) -> str:
    """Join a page's lines. One that falls short of its neighbours ends a paragraph."""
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
