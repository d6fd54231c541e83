"""Read a web page: trafilatura selects its main content, and html-to-markdown converts it."""

from dataclasses import replace

from footnoted.documents.content import Content, Unreadable
from footnoted.documents.html.card import read_card
from footnoted.documents.html.convert import Converter
from footnoted.documents.html.selection import keep_main_content
from footnoted.documents.html.tree import parse_html

__all__ = ["read_html", "to_markdown"]


def read_html(markup: str, url: str = "") -> Content:
    page = parse_html(markup)
    card = read_card(page)
    converter = Converter(page, url)
    keep_main_content(page)
    if not (text := converter.markdown()):
        raise Unreadable("no readable text (the page may need JavaScript)")
    return replace(card, text=text, anchors=converter.anchors)


def to_markdown(html_fragment: str, url: str = "") -> str:
    """Convert all of the HTML, with no search for its main content. Raises `Unreadable`."""
    return Converter(parse_html(html_fragment), url).markdown()
