"""Apply the few CSS properties that change what a page says, from its own style sheets."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from lxml.html import HtmlElement

from footnoted.documents import symbols
from footnoted.documents.html.controls import opens_panel
from footnoted.documents.html.tree import BLOCKS, CELLS, classes, drop, every, has, text_of, within

_DECLARATION = re.compile(
    r"(?:^|;)\s{0,99}(display|visibility|text-decoration|vertical-align|list-style|font-weight|top"
    r"|bottom|position|content|font-family(?=[^;]{0,4}(?:symbol|w(?:ing|eb)dings)))"
    r"(?:-line|-type)?\s*:([^;!]*)"
)
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_SELECTOR = re.compile(r"[\w\s.#>-]{1,200}")
_PART = re.compile(r"[.#]?[\w-]+|>")
_MAX_RULES = 12  # for one tag, class or id, since each is tried on every element that has it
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
_BEFORE_OR_AFTER = re.compile(r"::?(?:before|after)\s*$")
_EVERY_SCREEN = re.compile(r"@(?:media (?:only )?(?:screen|all)|layer[\w -]*)\s*$")
_TABLE_ROLES = {"table": "table", "table-row": "row", "table-cell": "cell"}
_TICKS = {*"✓✔✗✘☐☑☒"}
_LIST_TYPES = {
    **{f"lower-{name}": "a" for name in ("alpha", "latin")},
    **{f"upper-{name}": "A" for name in ("alpha", "latin")},
    **{"lower-roman": "i", "upper-roman": "I", "decimal": "1"},
}


class _Rule(NamedTuple):
    priority: tuple[int, ...]
    steps: list[frozenset[str]]  # the selector's parts, from the element itself outwards
    declarations: dict[str, str]


def apply_styles(page: HtmlElement) -> None:
    """Drop what is hidden, and turn styles into the tags and attributes that mean the same."""
    rules = _rules(page)
    keys: dict[HtmlElement, set[str]] = {}
    for element in every(page):
        style: dict[str, str] = {}
        if rules:
            keys[element] = own = _keys(element)
            for rule in sorted((r for k in own for r in rules.get(k, ())), key=lambda r: r[0]):
                if _matches(rule.steps, element, keys):
                    style |= rule.declarations
        if inline := element.get("style"):
            style |= _declarations(inline)
        if _is_hidden(element, style):
            # A cell that is not displayed gives up its column, but an invisible one keeps it.
            if element.tag in CELLS and "visibility" not in style:
                element.tag = "span"
            drop(element)
        elif style := _implied_style(element) | style:
            _apply(element, style)


def _implied_style(element: HtmlElement) -> dict[str, str]:
    """Return the style that the markup names, since its style sheet may be in another file."""
    style = {"font-family": face.lower()} if (face := element.get("face")) else {}
    for name in classes(element):
        style |= _CLASS_STYLES.get(name, {})
    return style


def _declarations(text: str) -> dict[str, str]:
    return {name: value.strip() for name, value in _DECLARATION.findall(text.lower())}


def _rules(page: HtmlElement) -> dict[str, list[_Rule]]:
    rules: dict[str, list[_Rule]] = defaultdict(list)
    sheets = (
        sheet.text or ""
        for sheet in page.iter("style")
        if sheet.get("media", "all").lower() in ("all", "screen", "")
        and next(sheet.iterancestors("noscript", "template"), None) is None
    )
    for order, (selectors, declarations) in enumerate(_blocks(_COMMENT.sub("", "".join(sheets)))):
        for given in selectors.split(","):
            selector, is_generated = _BEFORE_OR_AFTER.subn("", given[:300])
            # Of the styles for text that CSS generates, only that text itself counts.
            own = {k: v for k, v in declarations.items() if (k == "content") == bool(is_generated)}
            if not own or not _SELECTOR.fullmatch(selector) or not _says_something(own):
                continue
            parts = selector.replace(">", " > ").split()[::-1]
            steps = [frozenset(_PART.findall(part)) for part in parts]
            if steps and steps[0] and len(same := rules[min(steps[0])]) < _MAX_RULES:
                priority = (selector.count("#"), selector.count("."), len(steps), order)
                same.append(_Rule(priority, steps, own))
    return rules


def _says_something(style: dict[str, str]) -> bool:
    return "content" not in style or "counters(" in style["content"] or bool(_tick(style))


def _tick(style: dict[str, str]) -> str:
    """Return the tick or cross that a style generates. Other such text is mostly ornament."""
    sign = style.get("content", "").strip("\"' ")
    sign = chr(int(sign[1:], 16)) if re.fullmatch(r"\\2[0-9a-f]{3}", sign) else sign
    return sign if sign in _TICKS else ""


def _blocks(css: str) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield each rule. One for some screens only may show an element, but does nothing else."""
    depth = screen_depth = 0
    for piece in css.split("}"):
        *opened, body = piece.split("{")
        if opened and not depth:
            screen_depth = bool(_EVERY_SCREEN.search(opened[0][-100:]))
        depth += len(opened)
        if opened and (declarations := _declarations(body)):
            selectors = opened[-1].rpartition(";")[2]
            if depth == 1 + screen_depth:
                yield selectors, declarations
            elif declarations.get("display", "none") != "none":
                yield selectors, {"display": declarations["display"]}
        depth = max(0, depth - 1)


def _keys(element: HtmlElement) -> set[str]:
    own = (f".{name}" for name in element.get("class", "").split()[:30])
    return {str(element.tag), f"#{element.get('id')}", *own}


def _matches(
    steps: list[frozenset[str]], element: HtmlElement, keys: dict[HtmlElement, set[str]]
) -> bool:
    if not steps[0] <= keys[element]:
        return False
    ancestors, is_child = element.iterancestors(), False
    for step in steps[1:]:
        if ">" in step:
            is_child = True
            continue
        # The search stops after a few levels, so that a deep page costs no more than a flat one.
        nearest = islice(ancestors, 1 if is_child else 12)
        if not any(step <= keys[ancestor] for ancestor in nearest):
            return False
        is_child = False
    return True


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
    elif tick := _tick(style):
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
