"""Apply the few CSS properties that change what a page says."""

import re

from lxml.html import HtmlElement

from footnoted.documents import symbols
from footnoted.documents.html.controls import opens_panel
from footnoted.documents.html.css import generated_tick, styled_elements
from footnoted.documents.html.tree import BLOCKS, CELLS, classes, drop, has, text_of, within

_HIDING_CLASSES = {"hidden", "hide", "d-none", "is-hidden"}
_RESPONSIVE = re.compile(r"\w:|\bd-(?:sm|md|lg|xl)-")
_CLASS_STYLES = {
    name: {setting: value}
    for setting, value, names in (
        ("text-decoration", "line-through", "line-through text-decoration-line-through"),
        ("text-decoration", "line-through", "strike strikethrough strike-through strikeout struck"),
        ("vertical-align", "super", "sup superscript align-super"),
        ("vertical-align", "sub", "subscript align-sub"),
        ("display", "flex", "flex d-flex inline-flex grid row"),
    )
    for name in names.split()
}
_RAISED = re.compile(r"(?:text-)?top|[\d.]*[1-9][\d.]*(?:p[xt]|r?em|ex|%)")
_TABLE_ROLES = {"table": "table", "table-row": "row", "table-cell": "cell"}
_LIST_TYPES = {
    **{f"lower-{name}": "a" for name in ("alpha", "latin")},
    **{f"upper-{name}": "A" for name in ("alpha", "latin")},
    **{"lower-roman": "i", "upper-roman": "I", "decimal": "1"},
}


def apply_styles(page: HtmlElement) -> None:
    """Drop what is hidden, and turn styles into the tags and attributes that mean the same."""
    for element, declared in styled_elements(page):
        if _is_hidden(element, declared):
            # A cell that is not displayed gives up its column, but an invisible one keeps it.
            if element.tag in CELLS and "visibility" not in declared:
                element.tag = "span"
            drop(element)
        elif style := _implied_style(element) | declared:
            _apply(element, style)


def _implied_style(element: HtmlElement) -> dict[str, str]:
    """Return the style that the markup names, since its style sheet may be in another file."""
    style = {"font-family": face.lower()} if (face := element.get("face")) else {}
    for name in classes(element):
        # On a cell or a block, this word is more often an option's price, or news of a strike.
        if name != "strike" or element.tag not in BLOCKS:
            style |= _CLASS_STYLES.get(name, {})
    return style


def _is_hidden(element: HtmlElement, style: dict[str, str]) -> bool:
    given = element.get("class", "")
    hidden = (
        style.get("display") == "none"
        or style.get("visibility") in ("hidden", "collapse")
        or element.get("hidden", "until-found") != "until-found"
        or (element.tag == "dialog" and element.get("open") is None)
        or (not _HIDING_CLASSES.isdisjoint(given.split()) and not _RESPONSIVE.search(given))
    )
    # A reader opens a tab or an answer. Scripts show a hidden body, and React's streamed parts.
    return hidden and not (
        element.tag in ("html", "head", "body")
        or element.get("role") == "tabpanel"
        or _is_folded_answer(element)
        or element.get("id", "").startswith("S:")
        or element.get("type") in ("checkbox", "radio")  # a label is drawn in its place
    )


def _is_folded_answer(element: HtmlElement) -> bool:
    before = element.getprevious()
    is_opened = before is not None and opens_panel(before)
    return is_opened and element.tag in BLOCKS and not has(element, "nav", "form")


def _apply(element: HtmlElement, style: dict[str, str]) -> None:
    if "line-through" in style.get("text-decoration", ""):
        element.set("data-struck", "")
    if style.get("font-weight") in ("bold", "bolder", "600", "700", "800", "900"):
        element.set("data-bold", "")
    for name in style.get("list-style", "").split():
        if name in _LIST_TYPES and element.tag in ("ol", "ul"):
            element.tag = "ol"
            element.set("type", _LIST_TYPES[name])
    if "counters(" in style.get("content", ""):
        element.set("data-outline", "")
    elif tick := generated_tick(style):
        element.text = f"{tick} {element.text or ''}"
    if element.tag == "div" and (role := _TABLE_ROLES.get(style.get("display", ""))):
        element.set("role", element.get("role", role))
    # Boxes side by side are apart on the screen, so their figures must not run together.
    is_boxes = style.get("display") in ("flex", "inline-flex", "grid")
    if is_boxes and element.tag != "pre" and within(element, "pre") is None:
        for child in element:
            child.tail = f" {child.tail or ''}"
    elif style.get("display") == "inline-block" and not element.text and not len(element):
        element.text = " "
    _apply_to_span(element, style)


def _apply_to_span(element: HtmlElement, style: dict[str, str]) -> None:
    if element.tag not in ("span", "font", "small", "i", "em", "b"):
        return
    font = style.get("font-family", "").partition(",")[0].strip("\"' ")
    element.text = symbols.shown(element.text or "", font)
    shift = style.get("vertical-align", "")
    is_lifted = style.get("position") == "relative" and style.get("top", "").startswith("-")
    lift = style.get("bottom", "") if style.get("position") == "relative" else shift
    # Icons and badges are aligned in these ways too, so only a figure is taken to be raised.
    is_exponent = _RAISED.fullmatch(lift[:20]) and _follows_figure(element)
    if shift == "super" or ((is_lifted or is_exponent) and len(text_of(element)) <= 4):
        element.tag = "sup"
    elif shift == "sub":
        element.tag = "sub"
    elif style.get("display") == "block" and element.tag == "span":
        element.set("data-block", "")


def _follows_figure(element: HtmlElement) -> bool:
    before, parent = element.getprevious(), next(element.iterancestors())
    text = parent.text if before is None else before.tail or before.text
    return (text or "")[-1:].isdigit()
