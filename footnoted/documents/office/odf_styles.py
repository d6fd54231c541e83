"""The styles and lists of an OpenDocument file, as they apply to its text."""

import re
from collections.abc import Iterator

from footnoted.documents import numbering, symbols
from footnoted.documents.numbering import Level
from footnoted.documents.office import marks
from footnoted.documents.office.package import Element, integer, is_true, local_name

OFFICE, TEXT, STYLE, TABLE, DRAW, FORM, PRESENTATION = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "text", "style", "table", "drawing", "form", "presentation")
)
PARAGRAPHS = (f"{TEXT}p", f"{TEXT}h")
_FORMS = {
    **{"a": "lowerLetter", "A": "upperLetter", "i": "lowerRoman", "I": "upperRoman", "": "none"},
    **{"01": "decimalZero", "一": "chineseCounting", "①": "decimalEnclosedCircle"},
    **{"а": "russianLower", "А": "russianUpper", "1st": "ordinal"},
}
_LONGEST_CHAIN = 20  # styles can be based on each other in a circle

Look = dict[str, str]


def attributes(element: Element) -> Look:
    return {name.rpartition("}")[2]: value for name, value in element.items()}


class Styles:
    def __init__(self, *roots: Element) -> None:
        self._styles = {
            (style.get(f"{STYLE}family", ""), style.get(f"{STYLE}name", "")): style
            for root in roots
            for style in root.iter(f"{STYLE}style")
        }
        self._resolved: dict[tuple[str, str], Look] = {}

    def get(self, family: str, name: str | None) -> Look:
        """Return a style's settings, with those that it inherits. "names" has its ancestry."""
        key = family, name or ""
        if key not in self._resolved:
            found: Look = {}
            names: list[str] = []
            while (family, name) in self._styles and len(names) < _LONGEST_CHAIN:
                style = self._styles[family, name or ""]
                names.append((name or "").replace("_20_", " "))
                for source in (style, *style):
                    found = attributes(source) | found
                name = style.get(f"{STYLE}parent-style-name")
            self._resolved[key] = found | {"names": "|".join(names)}
        return self._resolved[key]


def marked(text: str, look: Look) -> str:
    """Return the text as a style shows it."""
    if look.get("display") == "none":
        return ""
    lines = {look.get(f"text-line-through-{name}") for name in ("style", "type")}
    style = marks.STRUCK if lines != {None} and "none" not in lines else 0
    position = look.get("text-position", "0")
    if re.match(r"super|\+?[1-9]\d", position):
        style |= marks.RAISED
    elif re.match(r"sub|-[1-9]", position):
        style |= marks.LOWERED
    font = look.get("font-family", look.get("font-name", "")).strip("'")
    # LibreOffice numbers a font that it declares twice, as in "Symbol1" or "Wingdings 21".
    font = re.sub(r"(?<=\S)\d$", "", font)
    return marks.styled(symbols.shown(text, font), style)


class Lists:
    """anydoc loses count where a nested list goes on after a paragraph, so this counts instead."""

    def __init__(self, styles: Styles, *roots: Element) -> None:
        self._styles = styles
        self._levels = {
            style.get(f"{STYLE}name", "Outline"): _levels(style)
            for root in roots
            for style in root.iter(f"{TEXT}list-style", f"{TEXT}outline-style")
        }
        outlines = (style for root in roots for style in root.iter(f"{TEXT}outline-style"))
        self._outline = next((n.get(f"{STYLE}name", "Outline") for n in outlines), "Outline")
        self._counts: dict[str, dict[int, int]] = {self._outline: {}}

    def numbers(self, parent: Element) -> Iterator[tuple[Element, str]]:
        """Yield each numbered or bulleted paragraph with its mark."""
        for child in parent:
            if child.tag == f"{TEXT}list":
                name = self._name(child)
                yield from self._items(child, name, self._counts_of(child, name), 0)
                continue
            if child.tag == f"{TEXT}h" and not self._is_unnumbered(child):
                depth = integer(child.get(f"{TEXT}outline-level"), 1) - 1
                yield from self._advance(
                    child, child, self._outline, self._counts[self._outline], depth
                )
            yield from self.numbers(child)

    def _is_unnumbered(self, heading: Element) -> bool:
        look = self._styles.get("paragraph", heading.get(f"{TEXT}style-name"))
        return is_true(heading.get(f"{TEXT}is-list-header")) or look.get("list-style-name") == ""

    def _name(self, element: Element) -> str:
        first = next(element.iter(*PARAGRAPHS), element)
        look = self._styles.get("paragraph", first.get(f"{TEXT}style-name"))
        return element.get(f"{TEXT}style-name") or look.get("list-style-name", "")

    def _counts_of(self, element: Element, name: str) -> dict[int, int]:
        own = attributes(element)
        is_continued = is_true(own.get("continue-numbering")) or name == self._outline
        key = (
            f"#{own['continue-list']}" if "continue-list" in own else name if is_continued else "#?"
        )
        counts = self._counts.get(key, {})
        self._counts[name] = self._counts[f"#{own.get('id')}"] = counts
        return counts

    def _items(
        self, element: Element, name: str, counts: dict[int, int], depth: int
    ) -> Iterator[tuple[Element, str]]:
        for item in element:
            children = [child for child in item if child.tag != f"{TEXT}soft-page-break"]
            for n, child in enumerate(children):
                if child.tag == f"{TEXT}list":
                    inner = child.get(f"{TEXT}style-name", name)
                    yield from self._items(child, inner, counts, depth + 1)
                    continue
                if n == 0 and item.tag == f"{TEXT}list-item" and child.tag in PARAGRAPHS:
                    style = item.get(f"{TEXT}style-override", name)
                    yield from self._advance(item, child, style, counts, depth)
                yield from self.numbers(child)

    def _advance(
        self, item: Element, paragraph: Element, name: str, counts: dict[int, int], depth: int
    ) -> Iterator[tuple[Element, str]]:
        if start := item.get(f"{TEXT}start-value"):
            counts[depth] = integer(start) - 1
        if printed := numbering.advance(counts, self._levels.get(name, {}), depth):
            yield paragraph, marks.number(printed, depth)


def _levels(style: Element) -> dict[int, Level]:
    levels = {}
    for level in style:
        own = attributes(level)
        depth = max(0, min(integer(own.get("level"), 1), 10)) - 1
        if local_name(level) in ("list-level-style-number", "outline-level-style"):
            first = max(1, depth + 2 - integer(own.get("display-levels"), 1))
            numbers = ".".join(f"%{n}" for n in range(first, depth + 2))
            usual = own.get("num-prefix", "") + numbers + own.get("num-suffix", "")
            pattern = re.sub(r"(%\d)%", r"\1", own.get("num-list-format", "")) or usual
            form = _FORMS.get(own.get("num-format", "").partition(",")[0], "decimal")
            start, is_legal = integer(own.get("start-value"), 1), is_true(own.get("is-legal"))
            levels[depth] = Level(form, pattern, start, legal=is_legal)
        else:
            levels[depth] = Level(pattern=symbols.tick(own.get("bullet-char", ""), "wingdings"))
    return levels
