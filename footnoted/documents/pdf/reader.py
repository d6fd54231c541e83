"""Read a PDF page by page, and name the parts that could not be read."""

import logging
import re
from collections import defaultdict
from contextlib import closing, suppress
from dataclasses import replace
from heapq import nlargest
from itertools import accumulate, groupby, islice
from operator import attrgetter
from typing import Literal

import pypdfium2  # type: ignore[import-untyped]
from pypdfium2 import raw

from footnoted.documents.content import Content, Unreadable, check_text_size
from footnoted.documents.paper import describe
from footnoted.documents.pdf import ocr
from footnoted.documents.pdf.annotations import Annotations
from footnoted.documents.pdf.characters import Characters
from footnoted.documents.pdf.drawings import Drawings
from footnoted.documents.pdf.headings import Bookmarks, body_style, title_key
from footnoted.documents.pdf.layout import lines_in_order, to_markdown
from footnoted.documents.pdf.margins import trim_margins
from footnoted.documents.pdf.native import LOCK
from footnoted.documents.pdf.page import Box, Page, Rules, Word
from footnoted.documents.pdf.phrases import set_phrases
from footnoted.documents.pdf.symbols import drawn_symbols, with_typed_boxes
from footnoted.models.evidence import Unread

MAX_PAGES = 10_000
_MOST_BOOKMARKS = 10_000
_BROWSERS = ("Chromium", "Mozilla", "Firefox", "Safari")
_STRUCK = re.compile(r"~~.*?~~ ?")
_FAULTS = {
    "scanned": "scanned, with no text to read",
    "pictured": "any words in it are not text",
    "garbled": "set in a font with no character map, so its text is garbled",
    "damaged": "damaged",
}
_WHOLE_FILE = {
    "scanned": "scanned PDF with no text",
    "pictured": "scanned PDF with no text",
    "garbled": "the PDF's fonts have no character map, so its text is garbled",
    "damaged": "the PDF is damaged",
}

log = logging.getLogger(__name__)


def read_pdf(data: bytes) -> Content:
    try:
        with LOCK:
            document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        locked = "password" in str(error).lower()
        raise Unreadable("the PDF needs a password" if locked else "the PDF is damaged") from None
    try:
        return _read(document)
    finally:
        with LOCK:
            document.close()


def _read(document: pypdfium2.PdfDocument) -> Content:
    with LOCK:
        document.init_forms()
        count, declared = len(document), _metadata(document)
        bookmarks, unread = _bookmarks(document), _embedded(document)
    if count > MAX_PAGES:
        raise Unreadable(f"more than {MAX_PAGES:,} pages")
    pages, size = [], 0
    for number in range(count):
        pages.append(_read_page(document, number))
        check_text_size(size := size + sum(len(phrase.text) for phrase in pages[-1].phrases))
    if pages[0].fault == "scanned" or declared.get("Creator", "").startswith(_BROWSERS):
        declared.pop("CreationDate", None)  # It is the day of scanning or of printing.
    recognised, remedies = _recognise(document, pages)
    trim_margins(pages)
    first = next((page for page in pages[:3] if page.phrases), pages[0])
    card = describe(declared, *_front(first))
    texts = [f"{text}\n\n" if text else "" for text in to_markdown(pages, bookmarks)]
    text = "".join(texts).rstrip()
    # What little text a scan has is a stamp, such as the name of the scanner.
    lost = [page.fault not in (None, "pictured") for page in pages]
    is_scan = any(lost) and all(gone or not p.phrases for gone, p in zip(lost, pages, strict=True))
    if not text or (is_scan and len(text) < 60):
        reasons = (
            _WHOLE_FILE[p.fault] + remedies.get(n, "") for n, p in enumerate(pages) if p.fault
        )
        names = "".join(f"; {part.part} is not read" for part in unread[:3])
        raise Unreadable(next(reasons, "blank, damaged or scanned PDF with no text") + names)
    starts = [min(start, len(text)) for start in accumulate(map(len, texts[:-1]), initial=0)]
    unread = _unread_pages(pages, remedies) + unread
    unread += [_attachment(name) for page in pages for name in page.attachments]
    return replace(card, text=text, page_starts=starts, unread=unread, ocr_pages=recognised)


def _read_page(document: pypdfium2.PdfDocument, number: int) -> Page:
    # The lock is taken page by page, so that a short paper need not wait for a book.
    try:
        with LOCK, closing(document[number]) as source, closing(source.get_textpage()) as text:
            page, words = _extract(source, Characters(text))
    except pypdfium2.PdfiumError:
        return Page(fault="damaged")
    set_phrases(page, words)
    return page


def _extract(source: pypdfium2.PdfPage, characters: Characters) -> tuple[Page, list[Word]]:
    visible = Box(*source.get_bbox()).turned(characters.quarters)
    drawings = Drawings(source, characters.quarters)
    notes = Annotations(source, characters.quarters)
    page = Page([], drawings.horizontal, drawings.vertical, [], notes.comments, notes.attachments)
    if characters.is_garbled():
        page.fault = "garbled"
        return page, notes.with_fields([])
    words, page.asides = characters.words(visible)
    if not characters.is_hidden():
        page.fault = _picture_fault(drawings, words, max(visible.area, 1))
    words, strikes = characters.marked(words, page.horizontal.all + notes.strokes, notes.areas)
    if strikes:
        page.horizontal = Rules(set(page.horizontal.all) - strikes)
    words = drawn_symbols(drawings.shapes, with_typed_boxes(words), notes.covers)
    return page, notes.with_fields(words)


def _picture_fault(
    drawings: Drawings, words: list[Word], area: float
) -> Literal["scanned", "pictured"] | None:
    pictures, letters = drawings.pictures, sum(len(word.text) for word in words)
    share = sum(picture.area for picture in pictures) / area
    # A scan may have a page number or a stamp added to it as text.
    bare = letters < 20 and (share > 0.08 or drawings.curves > 1000)
    if bare or (letters < 120 and share > 0.7):
        return "scanned"
    # A picture with more than a stamp's worth of words on it is their background.
    for picture in nlargest(3, pictures, key=attrgetter("area")):
        if sum(len(word.text) for word in words if picture.holds(word.left, word.baseline)) > 400:
            share -= picture.area / area
    return "pictured" if share > 1 / 3 else None


def _recognise(
    document: pypdfium2.PdfDocument, pages: list[Page]
) -> tuple[list[int], dict[int, str]]:
    """Recognise the pages that need it. Return their numbers, and why the others were not."""
    wanted = [n for n, page in enumerate(pages) if page.fault in ("scanned", "garbled")]
    wanted += [n for n, page in enumerate(pages) if page.fault == "pictured"]
    if not wanted or not ocr.is_installed():
        return [], dict.fromkeys(wanted, "; the `ocr` extra reads such pages")
    limit = f"; OCR reads at most {ocr.MAX_PAGES} pages of a file"
    recognised, remedies = [], dict.fromkeys(wanted[ocr.MAX_PAGES :], limit)
    for number in wanted[: ocr.MAX_PAGES]:
        try:
            with LOCK, closing(document[number]) as source:
                picture = ocr.render(source, with_text=pages[number].fault != "pictured")
            words = ocr.recognise(*picture)
        except Exception as error:  # a broken extra must not lose the pages that have text
            log.debug("OCR raised", exc_info=True)
            remedies[number] = f"; OCR failed ({type(error).__name__})"
            continue
        if words:
            pages[number] = _with_recognised(pages[number], words)
            recognised.append(number + 1)
        else:
            remedies[number] = "; OCR found no words"
    return recognised, remedies


def _with_recognised(old: Page, words: list[Word]) -> Page:
    """Put recognised words in the place of a page's text, or after it if they are a picture's."""
    page = Page(comments=old.comments, attachments=old.attachments)
    set_phrases(page, words)
    if old.fault != "pictured":
        return page
    below = max((phrase.baseline for phrase in old.phrases), default=0) + 100
    last = max((phrase.order for phrase in old.phrases), default=0) + 1
    added = [replace(p, baseline=p.baseline + below, order=p.order + last) for p in page.phrases]
    return replace(old, phrases=old.phrases + added, fault=None)


def _unread_pages(pages: list[Page], remedies: dict[int, str]) -> list[Unread]:
    by_reason = defaultdict(list)
    for n, page in enumerate(pages):
        if page.fault:
            part = "the large picture on " * (page.fault == "pictured")
            by_reason[part, _FAULTS[page.fault] + remedies.get(n, "")].append(n + 1)
    return [Unread(part=part + name_pages(ns), reason=why) for (part, why), ns in by_reason.items()]


def name_pages(numbers: list[int]) -> str:
    """Name pages as a person would, as in "pages 2, 3 and 7 to 12"."""
    names = []
    for _, group in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        run = [str(number) for _, number in group]
        names += [f"{run[0]} to {run[-1]}"] if len(run) > 2 else run
    listed = " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
    return f"page{'s' * (len(numbers) > 1)} {listed}"


def _attachment(name: str) -> Unread:
    return Unread(part=f"the attachment {name}".strip(), reason="files within a PDF are not read")


def _embedded(document: pypdfium2.PdfDocument) -> list[Unread]:
    count = min(document.count_attachments(), 100)
    unread = [_attachment(document.get_attachment(n).get_name()) for n in range(count)]
    if document.get_formtype() == raw.FORMTYPE_XFA_FULL:
        unread.append(Unread(part="the form", reason="it is a dynamic XFA form"))
    return unread


def _metadata(document: pypdfium2.PdfDocument) -> dict[str, str]:
    try:
        return dict(document.get_metadata_dict())
    except UnicodeError:
        return {}


def _bookmarks(document: pypdfium2.PdfDocument) -> Bookmarks:
    found: Bookmarks = defaultdict(dict)
    for bookmark in islice(document.get_toc(), _MOST_BOOKMARKS):
        with suppress(UnicodeError):
            target, title = bookmark.get_dest(), title_key(bookmark.get_title())
            if target and title:
                found[target.get_index()].setdefault(title, bookmark.level)
    return found


def _front(page: Page) -> tuple[str, str]:
    """Return the first page's words in the largest type, if that is unusual, and all its lines."""
    lines = [line for column in lines_in_order(page) for line in column]
    usual = body_style([page]).size
    runs = [
        (size, " ".join(line.text for line in run))
        for size, run in groupby(lines, lambda x: x.size)
    ]
    large = [(size, text) for size, text in runs if size > 1.1 * usual and len(text) > 4]
    # A logo or a figure's label can be larger than the title, but is seldom as long.
    largest = max(large, key=lambda run: (len(run[1].encode()) > 20, run[0]), default=(0, ""))[1]
    printed = "\n".join([*(line.text for line in lines), *page.asides])
    return _STRUCK.sub("", largest), _STRUCK.sub("", printed)
