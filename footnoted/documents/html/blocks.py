"""Rewrite listings, lists and definitions into the plain forms that the converter knows."""

import re

from lxml import etree
from lxml.html import HtmlElement

from footnoted.documents import markup
from footnoted.documents.html.inline import HELD, NUMBER
from footnoted.documents.html.tree import (
    BLOCKS,
    classes,
    every,
    has,
    outermost,
    prefix,
    set_text,
    text_of,
    within,
)
from footnoted.documents.numbering import roman

_LANGUAGE = re.compile(
    r"(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|sourcecode |brush: ?)([\w+#-]+)"
)
_NO_LANGUAGE = {"default", "none", "text", "plaintext", "plain"}
_MAX_LEVELS = 12  # of lists and quotations, since each level indents every line within it
_MAX_TERM_CHARACTERS, _MAX_NUMBER_CHARACTERS = 300, 60


def language_of(listing: HtmlElement) -> str:
    nearby = [*listing.findall("code"), listing, *list(listing.iterancestors("div"))[:2]]
    for element in nearby:
        given = element.get("class", "").lower()
        named = element.get("data-lang") or element.get("data-language") or element.get("lang")
        if found := _LANGUAGE.search(given):
            named = found[1]
        elif element is listing and not named:
            named = next((n for n in given.split() if markup.is_diagram(n) or n == "rust"), None)
        if named and (element is listing or element.tag == "code" or found):
            return "" if named.lower() in _NO_LANGUAGE else named
    return ""


def listing_text(listing: HtmlElement) -> str:
    """Return a listing's text. Some highlighters end its lines with elements, and no newline."""
    pieces = ["\n"]
    for event, element in etree.iterwalk(listing, events=("start", "end")):
        text = element.text if event == "start" else None if element is listing else element.tail
        is_whole = element.tag == "code" and not element.tail and element.getparent() is listing
        is_line = element.tag in BLOCKS or is_whole or "line" in classes(element)
        is_open = not pieces[-1].endswith("\n") and not (text or "").startswith("\n")
        if event == "start" and element.tag in BLOCKS and is_open:
            pieces.append("\n")
        if event == "end" and (element.tag == "br" or (is_line and is_open)):
            pieces.append("\n")
        if text:
            pieces.append(text)
    return "".join(pieces).replace("\xa0", " ")


def number_lists(root: HtmlElement) -> None:
    """Write each item's printed number into its text, and make every list a plain one."""
    printed: dict[HtmlElement | None, str] = {}
    for listed in every(root, "ol"):
        outer = within(listed, "li")
        items = [item for item in listed.iter("li") if within(item, "ol", "ul") is listed]
        step = 1 if listed.get("reversed") is None else -1
        number = _integer(listed.get("start"), 1 if step > 0 else len(items))
        style = listed.get("type") or _style_by_class(listed)
        for item in items:
            number = _integer(item.get("value"), number)
            if item.text_content().strip():
                numeral = _numeral(number, item.get("type") or style)
                # A style sheet can print the outer item's number first, as in "2.1".
                if item.get("data-outline") is not None and outer in printed:
                    numeral = f"{printed[outer]}.{numeral}"[-_MAX_NUMBER_CHARACTERS:]
                printed[item] = numeral
                prefix(item, f"{NUMBER}{numeral}. ")
            number += step
    for listed in every(root, "ol", "ul", "menu"):
        listed.tag = "ul"
        # Editors nest a list beside its item, where the standard has it inside.
        before = listed.getprevious()
        if before is not None and before.tag == "li":
            before.append(listed)


def _style_by_class(listed: HtmlElement) -> str:
    styles = {"loweralpha": "a", "upperalpha": "A", "lowerroman": "i", "upperroman": "I"}
    return next((styles[name] for name in classes(listed) if name in styles), "1")


def _integer(text: str | None, default: int) -> int:
    found = re.match(r"\s*(-?\d{1,9})", text or "")
    return int(found[1]) if found else default


def _numeral(number: int, style: str) -> str:
    if style not in ("a", "A", "i", "I") or not 0 < number < 4000:
        return str(number)
    letters = roman(number) if style in "iI" else ""
    while number and style in "aA":
        number, last = divmod(number - 1, 26)
        letters = chr(ord("a") + last) + letters
    return letters.upper() if style.isupper() else letters


def join_definitions(root: HtmlElement) -> None:
    """Put a term on the line of its definition, and a summary on that of its details."""
    for term in every(root, "dt", "summary"):
        words = text_of(term)
        if not 0 < len(words) < _MAX_TERM_CHARACTERS or has(term, "pre", "table", "section"):
            continue
        after = term.getnext()
        if not words.endswith((":", "：", "?", "？", ".", "。", "!")):
            words += ":"
        if (term.tail or "").strip():
            set_text(term, f"{words} ")
        elif after is not None and after.tag in ("dd", "p", "div") and text_of(after):
            prefix(after, f"{words} ")
            set_text(term, tag="div")


def separate(root: HtmlElement) -> None:
    """Mark where each list and quotation starts, or the converter would join it to the last."""
    for element in list(outermost(root, set(root.iter("ul", "blockquote")))):
        mark = root.makeelement("p")
        mark.text = HELD
        element.addprevious(mark)


def limit_levels(root: HtmlElement) -> None:
    level, deep = 0, []
    for event, element in etree.iterwalk(root, events=("start", "end"), tag=("ul", "blockquote")):
        level += 1 if event == "start" else -1
        if event == "start" and level > _MAX_LEVELS:
            deep.append(element)
    for element in deep:
        for part in (element, *element.findall("li")):
            part.tag = "div"
