"""Parse HTML within limits, and edit its tree in time that is linear in its size."""

import html
import re
from collections.abc import Collection, Iterator

from lxml import etree
from lxml.html import HtmlElement, HTMLParser

from footnoted.documents.content import Unreadable

MAX_CHARACTERS = 8_000_000  # reading can't be interrupted, so its input is bounded
MAX_ELEMENTS = 400_000
MAX_DEPTH = 400
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
CELLS = ("td", "th")
BLOCKS = frozenset(
    {*HEADINGS, *CELLS, "address", "article", "aside", "blockquote", "body", "caption", "center"}
    | {"dd", "details", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form"}
    | {"head", "header", "hgroup", "hr", "html", "legend", "li", "main", "menu", "nav", "ol", "p"}
    | {"pre", "section", "summary", "table", "tbody", "tfoot", "thead", "tr", "ul"}
)
# lxml refuses control characters, and the converter keeps the noncharacters for its own use.
_INVALID = re.compile("[\x00-\x08\x0b\x0e-\x1f\ud800-\udfff\ufdd0-\ufdef\ufffe\uffff]")
_REFERENCE = re.compile(r"&#(?:x0*[0-9a-f]{1,6}(?![0-9a-f])|0*\d{1,7}(?!\d));?", re.IGNORECASE)
# A browser shows what follows these tags, but libxml2 drops it.
_END = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)


def parse_html(markup: str) -> HtmlElement:
    if len(markup) > MAX_CHARACTERS:
        raise Unreadable(f"more than {MAX_CHARACTERS:,} characters of HTML")
    markup = _REFERENCE.sub(_valid_reference, _INVALID.sub("", markup)).replace("\f", " ")
    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    parser.set_element_class_lookup(etree.ElementDefaultClassLookup(element=HtmlElement))
    page = etree.fromstring(f"{_END.sub('', markup)}<p>".encode(), parser)
    if page is None:
        return parser.makeelement("html")
    depth = count = 0
    for event, _ in etree.iterwalk(page, events=("start", "end")):
        depth += 1 if event == "start" else -1
        count += event == "start"
        if depth > MAX_DEPTH:
            raise Unreadable(f"HTML that is nested more than {MAX_DEPTH} levels deep")
        if count > MAX_ELEMENTS:
            raise Unreadable(f"more than {MAX_ELEMENTS:,} HTML elements")
    return page


def _valid_reference(reference: re.Match[str]) -> str:
    character = html.unescape(reference[0])
    return reference[0] if character.strip("\f") and not _INVALID.match(character) else " "


def every(root: HtmlElement, *tags: str) -> list[HtmlElement]:
    """List the elements in document order, so that the tree can be edited on the way."""
    return list(root.iter(*tags))


def outermost(root: HtmlElement, wanted: Collection[HtmlElement]) -> Iterator[HtmlElement]:
    walk = etree.iterwalk(root, events=("start",))
    for _, element in walk:
        if element in wanted:
            walk.skip_subtree()
            yield element


def text_of(element: HtmlElement) -> str:
    return " ".join(element.text_content().split())


def classes(element: HtmlElement) -> list[str]:
    return element.get("class", "").lower().split()


def names(element: HtmlElement) -> str:
    """Return all that the page calls an element: its classes, id and role."""
    get = element.get
    return f"{get('class', '')} {get('id', '')} {get('role', '')}".lower()


def within(element: HtmlElement, *tags: str) -> HtmlElement | None:
    return next(element.iterancestors(*tags), None)


def has(element: HtmlElement, *tags: str) -> bool:
    # Setting up a search for many tags is slow, and most elements have no child.
    return len(element) > 0 and next(element.iterdescendants(*tags), None) is not None


def set_text(element: HtmlElement, text: str = "", tag: str = "span") -> None:
    """Replace an element by text, or by nothing.

    An empty span is left, since joining the text on both sides is quadratic in a long paragraph.
    """
    element.clear(keep_tail=True)
    element.tag, element.text = tag, text


def drop(element: HtmlElement) -> None:
    """Empty an element. A cell keeps its place, and a block still parts the text around it."""
    if element.tag in CELLS:
        element.text, element[:] = "", []
    else:
        set_text(element, tag="div" if element.tag in BLOCKS else "span")


def prefix(element: HtmlElement, text: str) -> None:
    """Put text before the element's first words, in the same paragraph where that can be."""
    while not (element.text or "").strip():
        children = (c for c in element if c.text_content().strip() or (c.tail or "").strip())
        first = next(children, None)
        if first is None or first.tag not in ("p", "div") or not first.text_content().strip():
            break
        element = first
    element.text = text + (element.text or "").lstrip()
