"""The styles and list definitions of a Word document, as they apply to a paragraph or a run."""

from collections import defaultdict
from dataclasses import replace

from footnoted.documents import numbering, symbols
from footnoted.documents.numbering import Level
from footnoted.documents.office.package import Element, attribute, integer, local_name

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_LONGEST_CHAIN = 20  # styles can be based on each other in a circle


def value(parent: Element | None, name: str, default: str = "") -> str:
    return attribute(None if parent is None else parent.find(W + name), f"{W}val", default)


def is_on(setting: str | None) -> bool:
    return setting not in (None, "0", "false", "off")


def settings(properties: Element | None) -> dict[str, str]:
    """Flatten the properties of a run or a paragraph. One with no value is switched on."""
    found = {}
    for setting in () if properties is None else properties:
        if setting.tag == f"{W}numPr":
            found.update(settings(setting))
        elif setting.tag != f"{W}rFonts":
            found[local_name(setting)] = setting.get(f"{W}val", "1")
        elif font := setting.get(f"{W}ascii"):
            found["font"] = font
    return found


class Styles:
    def __init__(self, root: Element) -> None:
        self._styles = {style.get(f"{W}styleId", ""): style for style in root.iter(f"{W}style")}
        self._resolved: dict[str, dict[str, str]] = {}

    def name(self, style_id: str) -> str:
        return value(self._styles.get(style_id), "name")

    def get(self, style_id: str) -> dict[str, str]:
        """Return the run and paragraph settings of a style, with those that it inherits."""
        if style_id not in self._resolved:
            found: dict[str, str] = {}
            style = self._styles.get(style_id)
            for _ in range(_LONGEST_CHAIN):
                if style is None:
                    break
                found = settings(style.find(f"{W}pPr")) | settings(style.find(f"{W}rPr")) | found
                style = self._styles.get(value(style, "basedOn"))
            self._resolved[style_id] = found
        return self._resolved[style_id]


class Lists:
    """Word counts by a list's definition, whereas anydoc starts again with each use of it."""

    def __init__(self, root: Element, styles: Styles) -> None:
        self._styles = styles
        self._uses = {use.get(f"{W}numId", ""): use for use in root.iterfind(f"{W}num")}
        self._definitions = {
            definition.get(f"{W}abstractNumId", ""): definition
            for definition in root.iterfind(f"{W}abstractNum")
        }
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)
        self._levels: dict[str, dict[int, Level]] = {}
        self._restarts: dict[tuple[str, int], int] = {}
        self._depths: dict[tuple[str, str], int] = {}

    def advance(self, direct: dict[str, str]) -> tuple[str, int] | None:
        """Count a paragraph with these settings. Return its number and depth, if it has any."""
        style = direct.get("pStyle", "")
        merged = self._styles.get(style) | direct
        use = merged.get("numId", "0")
        if use == "0" or use not in self._uses:
            return None
        definition = self._definition(use)
        if use not in self._levels:
            self._load(use, definition)
        linked = self._depths.get((use, style), integer(merged.get("ilvl")))
        depth = max(0, min(integer(direct.get("ilvl"), linked), 8))
        counts = self._counts[definition]
        if (start := self._restarts.pop((use, depth), None)) is not None:
            counts[depth] = start - 1
        return numbering.advance(counts, self._levels[use], depth), depth

    def _definition(self, use: str) -> str:
        definition = value(self._uses[use], "abstractNumId")
        link = self._styles.get(value(self._definitions.get(definition), "numStyleLink"))
        return value(self._uses.get(link.get("numId", "")), "abstractNumId", definition)

    def _load(self, use: str, definition: str) -> None:
        levels = self._levels[use] = {}
        for source in (self._definitions.get(definition), self._uses[use]):
            for level in () if source is None else source.iter(f"{W}lvl"):
                depth = integer(level.get(f"{W}ilvl"))
                levels[depth] = _level(level)
                if style := value(level, "pStyle"):
                    self._depths[use, style] = depth
        for override in self._uses[use].iterfind(f"{W}lvlOverride"):
            depth = integer(override.get(f"{W}ilvl"))
            if (start := value(override, "startOverride")) and depth in levels:
                self._restarts[use, depth] = integer(start)
                levels[depth] = replace(levels[depth], start=integer(start))


def _level(level: Element) -> Level:
    found = settings(level)
    form, pattern = found.get("numFmt", "decimal"), value(level, "lvlText")
    if form == "bullet":
        pattern = symbols.tick(pattern, settings(level.find(f"{W}rPr")).get("font", ""))
    start, restarted_by = integer(found.get("start"), 1), integer(found.get("lvlRestart"), 9)
    return Level(form, pattern, start, restarted_by, is_on(found.get("isLgl")))
