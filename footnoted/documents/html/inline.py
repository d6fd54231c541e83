"""Write the marks inside a paragraph: superscripts, struck text, links and line breaks."""

import re
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urldefrag, urljoin

from lxml import etree
from lxml.html import HtmlElement

from footnoted.documents import markup
from footnoted.documents.html.tree import (
    BLOCKS,
    HEADINGS,
    every,
    has,
    outermost,
    set_text,
    within,
)
from footnoted.documents.symbols import with_boxes_spelled

# These stand for a footnote's mark, a finished block, an item's number and a backslash. They
# are noncharacters, and are taken out of every page as it is parsed, so no page can forge them.
REFERENCE, HELD, NUMBER, BACKSLASH = "\ufdd0", "\ufdd1", "\ufdd2", "\ufdd3"
CODE = ("code", "tt", "kbd", "samp")
_LOOKS_LIKE_MARKUP = re.compile(r"~(?=~)|(?<=~)~|(?<=\])\(|\[(?=\^)|\\(?=[!-/:-@\[-`{-~])")


def base_address(page: HtmlElement, url: str) -> str:
    """Return what relative links are resolved against. Those of a local file stay relative."""
    with suppress(ValueError):
        url = urljoin(url, next(iter(page.xpath("//base/@href")), "").strip())
    return url if url.lower().startswith(("http://", "https://")) else ""


def write_inline(root: HtmlElement, base: str) -> None:
    _escape(root)
    _spell_boxes(root)
    for element in reversed(every(root, "sup", "sub")):
        _shift(element)
    _strike(root)
    for link in every(root, "a"):
        if not (link.text or len(link)):  # Most links were in menus, whose text has been dropped.
            continue
        is_plain = within(link, "pre", *CODE, *HEADINGS) is not None or has(link, *BLOCKS)
        if not is_plain and (address := _address(link, base)):
            for br in every(link, "br"):
                set_text(br, " ")
            set_text(link, markup.link(link.text_content(), address))
    for br in every(root, "br"):
        # A line that goes on in lower case was only wrapped.
        if (br.tail or "").lstrip()[:1].islower() and within(br, "pre", "td") is None:
            set_text(br, " ")


def _escape(root: HtmlElement) -> None:
    """Escape text that would be taken for struck text, a link, a footnote or an escape."""
    if not _LOOKS_LIKE_MARKUP.search(root.text_content()):
        return
    verbatim = 0
    for event, element in etree.iterwalk(root, events=("start", "end")):
        if element.tag in ("pre", "tex", *CODE):
            verbatim += 1 if event == "start" else -1
        part = "text" if event == "start" else "tail"
        if not verbatim and (text := getattr(element, part)):
            setattr(element, part, _LOOKS_LIKE_MARKUP.sub(r"\\\g<0>", text))


def _spell_boxes(root: HtmlElement) -> None:
    if not re.search("[☐☑☒]", root.text_content()):
        return
    for text in root.xpath(".//text()[translate(., '☐☑☒', '') != .][not(ancestor::pre)]"):
        spelled = with_boxes_spelled(f" {text}" if text[0] in "☐☑☒" else text)
        setattr(text.getparent(), "tail" if text.is_tail else "text", spelled)


def _is_struck(element: HtmlElement) -> bool:
    return element.tag in ("del", "s", "strike") or element.get("data-struck") is not None


def _shift(element: HtmlElement) -> None:
    shift = markup.superscript if element.tag == "sup" else markup.subscript
    text, element.tag = element.text_content(), "span"
    if REFERENCE in text or has(element, *BLOCKS):
        return
    if any(map(_is_struck, element.iterdescendants())):
        _rewrite(element, shift)
    else:
        element.text, element[:] = shift(text), []


def _rewrite(element: HtmlElement, change: Callable[[str], str]) -> None:
    """Change each piece of text in the element, except for the marks of footnotes."""
    for part in element.iter():
        if REFERENCE not in (part.text or ""):
            part.text = change(part.text or "")
        if part is not element:
            part.tail = change(part.tail or "")


def _strike(root: HtmlElement) -> None:
    for element in list(outermost(root, set(filter(_is_struck, root.iter())))):
        # Marks inside code would be read as part of the code.
        for code in (*element.iter("pre", *CODE), *element.iterancestors(*CODE)):
            code.tag = "div" if code.tag == "pre" else "span"
        for part in element.iter():
            if part.tag in ("del", "s", "strike"):
                part.tag = "span"
        if not has(element, "br", *BLOCKS) and REFERENCE not in element.text_content():
            element.text, element[:] = markup.struck(element.text_content()), []
        else:
            _rewrite(element, markup.struck)


def _address(link: HtmlElement, base: str) -> str:
    target = link.get("href", "").strip()
    if not target or target.startswith("#") or REFERENCE in link.text_content():
        return ""
    try:
        address = urljoin(base, target)
        return "" if urldefrag(address).url == urldefrag(base).url else address
    except ValueError:
        return ""
