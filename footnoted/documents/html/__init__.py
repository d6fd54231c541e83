"""Read a web page: trafilatura selects its main content, and html-to-markdown converts it."""

import re
from collections.abc import Iterator
from dataclasses import replace

from lxml.html import HtmlElement

from footnoted.documents.content import Content, NotServed
from footnoted.documents.html.card import read_card
from footnoted.documents.html.convert import Converter
from footnoted.documents.html.selection import keep_main_content
from footnoted.documents.html.tree import parse_html, within
from footnoted.models.evidence import Unread

__all__ = ["read_html", "to_markdown"]

# Most pictures only illustrate. On a page with less text than this, they may be all that it says.
_CAPTION_CHARACTERS = 100
_SMALL_SIDE = re.compile(r"1?\d?\d(?:px)?")
_DOCUMENT = re.compile(r"\.(?:pdf|docx?|xlsx?|pptx?|csv)\b|/(?:spreadsheets|document)/d/", re.I)


def read_html(markup: str, url: str = "") -> Content:
    page = parse_html(markup)
    card = read_card(page)
    unread = list(_embedded_documents(page))
    pictures = sum(map(_is_picture, page.iter("img")))
    converter = Converter(page, url)
    keep_main_content(page)
    if not (text := converter.markdown()):
        raise NotServed("no readable text (the page may need JavaScript)")
    if pictures and len(text) < _CAPTION_CHARACTERS:
        part = f"{pictures} picture{'s' * (pictures > 1)}"
        unread.append(Unread(part=part, reason="text and figures in pictures are not read"))
    return replace(card, text=text, anchors=converter.anchors, unread=unread)


def to_markdown(html_fragment: str, url: str = "") -> str:
    """Convert all of the HTML, with no search for its main content. Raises `Unreadable`."""
    return Converter(parse_html(html_fragment), url).markdown()


def _embedded_documents(page: HtmlElement) -> Iterator[Unread]:
    addresses = page.xpath("//iframe/@src | //embed/@src | //object/@data")
    for address in dict.fromkeys(filter(_DOCUMENT.search, addresses)):
        yield Unread(part=f"the embedded document {address}", reason="it is in another file")


def _is_picture(image: HtmlElement) -> bool:
    """Tell a picture that may hold text from a logo, an icon or a button."""
    called = " ".join(image.get(name, "")[:200] for name in ("src", "alt", "class"))
    return not (
        re.search("logo|icon|avatar", called, re.IGNORECASE)
        or any(_SMALL_SIDE.fullmatch(image.get(side, "")) for side in ("width", "height"))
        or within(image, "a", "td", "li", "header", "footer", "nav") is not None
    )
