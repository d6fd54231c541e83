"""Marks for what anydoc's document model has no place for, such as superscripts and tabs.

They are written into a file's text before anydoc reads it, and resolved when its model is
rendered. They are noncharacters, which Unicode reserves for such use inside a program.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from footnoted.documents import markup, symbols

# A style is a sum of these, and its mark is that many places after the first noncharacter.
RAISED, LOWERED, STRUCK = 1, 2, 4
_FIRST = 0xFDD0
STYLE_END, NUMBER_START, ASIDE_START, LABEL_START, END, PAGE, TAB = map(chr, range(0xFDD8, 0xFDDF))
NUMBER = re.compile(f"{NUMBER_START}([0-9])([^{END}{NUMBER_START}]*){END}")
ASIDE = re.compile(f"{ASIDE_START}([0-9]{{1,9}}){END}")
LABEL = re.compile(f"{LABEL_START}([A-Za-z]+){END}")
NOT_FILLED_IN = "(not filled in)"
_STYLE = re.compile("([\ufdd0-\ufdd8])")
_ANY = re.compile("[\ufdd0-\ufdef]")
_NOTE_STYLE = re.compile(r"\b(note|warning|caution|danger|important|tip)\b", re.IGNORECASE)


def style_start(style: int) -> str:
    return chr(_FIRST + style)


def styled(text: str, style: int) -> str:
    return f"{style_start(style)}{text}{STYLE_END}" if style and text else text


def number(printed: str, depth: int) -> str:
    """Mark a paragraph as a list's item, with the number or bullet that is printed before it."""
    return f"{NUMBER_START}{max(0, min(depth, 9))}{printed}{END}"


def label(style_name: str) -> str:
    """Mark a paragraph as a note or a warning, if the name of its style says that it is one."""
    found = _NOTE_STYLE.search(style_name)
    return f"{LABEL_START}{found[1].title()}{END}" if found else ""


def box(ticked: bool) -> str:
    return "☒" if ticked else "☐"


def with_styles(text: str) -> str:
    """Turn the marks of styles into Markdown. Neighbouring runs of one style become one."""
    if not _STYLE.search(text):
        return text
    pieces = []
    for is_struck, runs in groupby(_runs(text), key=lambda run: run[0] & STRUCK):
        words = "".join(
            _shifted("".join(map(itemgetter(1), same)), style)
            for style, same in groupby(runs, key=itemgetter(0))
        )
        pieces.append(markup.struck(words.replace("~~", "")) if is_struck else words)
    return "".join(pieces)


def resolved(text: str) -> str:
    """Return finished text, with tick boxes spelled out and no marks left."""
    if text.isascii():
        return text.strip()
    text = NUMBER.sub(lambda found: "" if found[2] == "-" else f"{found[2]} ", text)
    text = stripped(with_styles(LABEL.sub("", ASIDE.sub("", text))))
    return symbols.with_boxes_spelled(text).strip()


def columns(text: str) -> list[str]:
    """Return the finished text between a paragraph's tabs, or nothing if it has none."""
    if TAB not in text or "\n" in text:
        return []
    # A style may run on over a tab, so each piece is given its own marks.
    pieces = (TAB.join(styled(n, style) for n in words.split(TAB)) for style, words in _runs(text))
    return [resolved(piece) for piece in "".join(pieces).split(TAB)]


def stripped(text: str) -> str:
    return _ANY.sub("", text.replace(TAB, " "))


def _runs(text: str) -> Iterator[tuple[int, str]]:
    styles = [0]
    for piece in filter(None, _STYLE.split(text)):
        if not _STYLE.match(piece):
            yield styles[-1], piece
        elif piece != STYLE_END:
            styles.append(styles[-1] | (ord(piece) - _FIRST))
        elif len(styles) > 1:
            styles.pop()


def _shifted(text: str, style: int) -> str:
    if style & RAISED:
        return markup.superscript(text)
    return markup.subscript(text) if style & LOWERED else text
