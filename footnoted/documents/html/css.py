"""Work out each element's style from the style sheets that are written in its page."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from lxml.html import HtmlElement

from footnoted.documents.html.tree import every

# Only the properties that can change what a page says are read.
_DECLARATION = re.compile(
    r"(?:^|;)\s{0,99}(display|visibility|text-decoration|vertical-align|list-style|font-weight|top"
    r"|bottom|position|content|font-family(?=[^;]{0,4}(?:symbol|w(?:ing|eb)dings)))"
    r"(?:-line|-type)?\s*:([^;!]*)"
)
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_SELECTOR = re.compile(r"[\w\s.#>-]{1,200}")
_PART = re.compile(r"[.#]?[\w-]+|>")
_MAX_RULES = 12  # for one tag, class or id, since each is tried on every element that has it
_BEFORE_OR_AFTER = re.compile(r"::?(?:before|after)\s*$")
_EVERY_SCREEN = re.compile(r"@(?:media (?:only )?(?:screen|all)|layer[\w -]*)\s*$")
_TICKS = {*"✓✔✗✘☐☑☒"}


class _Rule(NamedTuple):
    priority: tuple[int, ...]
    steps: list[frozenset[str]]  # the selector's parts, from the element itself outwards
    declarations: dict[str, str]


def styled_elements(page: HtmlElement) -> Iterator[tuple[HtmlElement, dict[str, str]]]:
    """Yield every element with its style. The caller may edit the tree on the way."""
    rules = _rules(page)
    keys: dict[HtmlElement, set[str]] = {}
    for element in every(page):
        style: dict[str, str] = {}
        if rules:
            keys[element] = own = _keys(element)
            for rule in sorted((r for k in own for r in rules.get(k, ())), key=lambda r: r[0]):
                if _matches(rule.steps, element, keys):
                    style |= rule.declarations
        inline = element.get("style")
        yield element, (style | _declarations(inline) if inline else style)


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
    return "content" not in style or "counters(" in style["content"] or bool(generated_tick(style))


def generated_tick(style: dict[str, str]) -> str:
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
