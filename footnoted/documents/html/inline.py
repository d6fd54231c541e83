"""Write the marks inside a paragraph: superscripts, struck text, links and line breaks."""

import re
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

# These noncharacters are taken out of every page as it is parsed, so no page can forge them.
REFERENCE, HELD, NUMBER = "\ufdd0", "\ufdd1", "\ufdd2"
CODE = ("code", "tt", "kbd", "samp")
_LOOKS_LIKE_MARKUP = re.compile(r"~(?=~)|(?<=~)~|(?<=\])\(|\[(?=\^)")


def base_address(page: HtmlElement, url: str) -> str:
    """Return what relative links are resolved against. Those of a local file stay relative."""
    with suppress(ValueError):
        url = urljoin(url, next(iter(page.xpath("//base/@href")), "").strip())
    return url if url.lower().startswith(("http://", "https://")) else ""


def write_inline(root: HtmlElement, base: str) -> None:
    _escape(root)
    for element in reversed(every(root, "sup", "sub")):
        text = element.text_content()
        shift = markup.superscript if element.tag == "sup" else markup.subscript
        if REFERENCE in text or has(element, *BLOCKS):
            element.tag = "span"
        else:
            _keep_struck(element, shift(text))
    _strike(root)
    for link in every(root, "a"):
        if within(link, "pre", *CODE, *HEADINGS) is None and not has(link, *BLOCKS):
            if address := _address(link, base):
                for br in every(link, "br"):
                    set_text(br, " ")
                set_text(link, markup.link(link.text_content(), address))
    for br in every(root, "br"):
        # A line that goes on in lower case was only wrapped.
        if (br.tail or "").lstrip()[:1].islower() and within(br, "pre", "td") is None:
            set_text(br, " ")


def _escape(root: HtmlElement) -> None:
    """Escape text that would be taken for struck text, a link or a footnote."""
    if not _LOOKS_LIKE_MARKUP.search(root.text_content()):
        return
    verbatim = 0
    for event, element in etree.iterwalk(root, events=("start", "end")):
        if element.tag in ("pre", "tex", *CODE):
            verbatim += 1 if event == "start" else -1
        part = "text" if event == "start" else "tail"
        if not verbatim and (text := getattr(element, part)):
            setattr(element, part, _LOOKS_LIKE_MARKUP.sub(r"\\\g<0>", text))


def _is_struck(element: HtmlElement) -> bool:
    return element.tag in ("del", "s", "strike") or element.get("data-struck") is not None


def _keep_struck(element: HtmlElement, text: str) -> None:
    set_text(element, text, "del" if any(map(_is_struck, element.iter())) else "span")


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
            continue
        for part in element.iter():
            part.text = "" if REFERENCE in (part.text or "") else markup.struck(part.text or "")
            if part is not element:
                part.tail = markup.struck(part.tail or "")


def _address(link: HtmlElement, base: str) -> str:
    target = link.get("href", "").strip()
    if not target or target.startswith("#") or REFERENCE in link.text_content():
        return ""
    try:
        address = urljoin(base, target)
        return "" if urldefrag(address).url == urldefrag(base).url else address
    except ValueError:
        return ""
