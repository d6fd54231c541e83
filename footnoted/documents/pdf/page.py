"""What is printed on a page, from words up to blocks.

Positions are in points. The page is turned so that its text is upright, and y grows downwards.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from footnoted.text.sentences import CJK

BULLETS = "•●▪◦○■‣⁃➢►·∙"
UNSPACED = re.compile(f"[{CJK}\u3000-\u303f\uff00-\uffef]")
RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


class Style(NamedTuple):
    size: float
    bold: bool = False
    italic: bool = False
    monospaced: bool = False


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def area(self) -> float:
        return (self.right - self.left) * (self.bottom - self.top)

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def turned(self, quarters: int) -> "Box":
        """Move a box from the file's coordinates to those of text that is turned this far."""
        left, low, right, high = self
        return (
            Box(left, -high, right, -low),
            Box(low, left, high, right),
            Box(-right, low, -left, high),
            Box(-high, -right, -low, -left),
        )[quarters]


class Rule(NamedTuple):
    """A drawn line, which runs from `start` to `end` at the height or the x position `at`."""

    at: float
    start: float
    end: float


@dataclass(slots=True)
class Word:
    text: str  # from left to right as printed, whatever the script
    left: float
    right: float
    baseline: float
    style: Style
    order: int  # its place in the order of drawing
    spaced: bool = False  # whether the file has a space before it
    detached: bool = False  # it is drawn apart from the word before, with only a gap for a space
    struck: bool = False
    link: str = ""
    shift: int = 0  # 1 for a superscript, and -1 for a subscript
    is_field: bool = False


@dataclass(slots=True)
class Phrase:
    """Words on one baseline with no wide gap between them: a line of prose, or of a cell."""

    text: str
    left: float
    right: float
    baseline: float
    style: Style
    order: int
    is_field: bool = False  # it starts with a tick box, or has the value of a form's field
    backwards: bool = False  # it reads from right to left, on a page that does not

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


class Line:
    """The phrases that stand side by side in one column of the page."""

    def __init__(self, phrases: Iterable[Phrase]) -> None:
        self.phrases = sorted(phrases, key=lambda phrase: phrase.left)
        longest = max(self.phrases, key=lambda phrase: len(phrase.text))
        self.baseline, self.style, self.size = longest.baseline, longest.style, longest.style.size
        self.left, self.right = self.phrases[0].left, self.phrases[-1].right
        self.text = " ".join(p.text for p in self.phrases[:: -1 if longest.backwards else 1])


class Rules:
    """The rules that run one way across a page. Those that touch end to end are joined."""

    def __init__(self, pieces: Iterable[Rule] = ()) -> None:
        self.all: list[Rule] = []
        for rule in sorted(Rule(round(at * 2) / 2, start, end) for at, start, end in pieces):
            if self.all and self.all[-1].at == rule.at and rule.start <= self.all[-1].end + 1:
                self.all[-1] = self.all[-1]._replace(end=max(rule.end, self.all[-1].end))
            else:
                self.all.append(rule)

    def crossing(self, low: float, high: float, point: float) -> list[Rule]:
        """Return the rules that lie between `low` and `high`, and run past `point`."""
        between = self.all[bisect_left(self.all, (low,)) : bisect_left(self.all, (high,))]
        return [rule for rule in between if rule.start <= point <= rule.end]


@dataclass
class Page:
    phrases: list[Phrase] = field(default_factory=list)
    horizontal: Rules = field(default_factory=Rules)
    vertical: Rules = field(default_factory=Rules)
    # These run at an angle to the rest of the text, as a watermark or a stamp in the margin does.
    asides: list[str] = field(default_factory=list)
    comments: list[tuple[float, str]] = field(default_factory=list)  # with their heights
    attachments: list[str] = field(default_factory=list)
    fault: Literal["scanned", "pictured", "garbled", "damaged"] | None = None


@dataclass
class Block:
    kind: Literal["paragraph", "item", "heading", "table", "verbatim"]
    text: str
    lines: list[Line] = field(default_factory=list)
    marker: str = ""
    underlined: bool = False
    level: int = 0  # of a heading, or the depth of an item
