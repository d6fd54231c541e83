"""Reduce a page to what its reader sees, as text in ordinary elements."""

import re

from lxml.html import HtmlElement

from footnoted.documents.html.controls import write_controls
from footnoted.documents.html.equations import write_equations
from footnoted.documents.html.notes import mark_notes
from footnoted.documents.html.styles import apply_styles
from footnoted.documents.html.tables import settle_tables
from footnoted.documents.html.tree import HEADINGS, classes, drop, every, has, text_of, within
from footnoted.documents.markup import is_diagram

_UNSEEN = (
    "script",
    "style",
    "template",
    "iframe",
    "canvas",
    "audio",
    "video",
    "xml",
    "datalist",
    "noembed",
    "noframes",
    "rp",
    "map",
)
_PERMALINK_SIGNS = {"", "¶", "#", "§", "🔗", "⚓", "∞", "link", "permalink", "[source]", "source"}
# These are the line numbers of listings, and the links that a site adds to each heading.
_DECORATION = {"linenos", "lineno", "linenodiv", "lnt", "ln", "gutter", "rouge-gutter", "blob-num"}
_DECORATION |= {
    "line-numbers-rows",
    "mw-editsection",
    "headerlink",
    "hash-link",
    "viewcode-link",
    "hideme",
}


def clean(page: HtmlElement) -> None:
    # An equation's source is in a script or a hidden element, so it is read before those go.
    write_equations(page)
    _find_anchors(page)
    apply_styles(page)
    for element in every(page, *_UNSEEN):
        drop(element)
    for element in every(page, "noscript"):
        # A forum or a shop may give its whole text here, but a short one only asks for scripts.
        if len(text_of(element)) < 500:
            drop(element)
    for element in page.xpath("//*[@class]"):
        given = classes(element)
        if not _DECORATION.isdisjoint(given) or (element.tag == "div" and _is_diagram(element)):
            drop(element)
        elif element.tag == "span" and "literal" in given:
            element.tag = "code"
    for code in every(page, "code", "tt"):
        if has(code, "br") and within(code, "pre") is None:
            code.tag = "pre"
    _part_figures(page)
    write_controls(page)
    # The title of a drawing has been read by now, as its label.
    for title in every(page, "title"):
        drop(title)
    for link in every(page, "a"):
        if _is_permalink(link):
            drop(link)
    settle_tables(page)
    mark_notes(page)


def _part_figures(page: HtmlElement) -> None:
    """Keep apart the fields of a card or a row, which a style sheet in another file spaces out."""
    for span in page.xpath("//*[self::div or self::li][not(text()[normalize-space()])]/span"):
        following = span.getnext()
        if span.tail or following is None or following.tag != "span":
            continue
        left, right = (span.text or "")[-1:], (following.text or "")[:1]
        is_joined = left.isalnum() and right.isalnum() and not (left + right).isalpha()
        # An editor splits one word into spans of inline styles, and those must stay joined.
        if is_joined and not span.get("style") and within(span, "pre", "code") is None:
            span.tail = " "


def _is_diagram(element: HtmlElement) -> bool:
    named = (name for name in classes(element) if name in ("mermaid", "plantuml", "wavedrom"))
    return any(map(is_diagram, named)) and not has(element, "p", *HEADINGS)


def _is_permalink(link: HtmlElement) -> bool:
    if "#" not in link.get("href", ""):
        return False
    text = re.sub("[\u200b\ue000-\uf8ff]", "", text_of(link)).lower()
    return text in ("¶", "§") or (
        text in _PERMALINK_SIGNS and within(link, "dt", *HEADINGS) is not None
    )


def _find_anchors(page: HtmlElement) -> None:
    """Give each heading the id that leads to it, as the attribute `data-anchor`."""
    for heading in page.iter(*HEADINGS):
        places = [heading, *heading.iter("a", "span")]
        before, parent = heading.getprevious(), heading.getparent()
        if (
            before is not None
            and not before.text_content().strip()
            and not (before.tail or "").strip()
        ):
            places.append(before)
            before = before.getprevious()
        if (
            before is None
            and parent is not None
            and parent.tag != "header"
            and not (parent.text or "").strip()
        ):
            places.insert(1 if parent.tag == "section" else len(places), parent)
        ids = (place.get("id") or place.get("name") for place in places)
        heading.set("data-anchor", next(filter(None, ids), ""))
