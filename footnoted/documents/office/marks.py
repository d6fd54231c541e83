"""Marks that carry through anydoc what its document model has no place for.

They are written into a file's text before anydoc reads it, and resolved when its model is
rendered. They are noncharacters, which Unicode reserves for such use inside a program.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from footnoted.documents import markup
from footnoted.documents.content import one_line

# A style is a sum of these, and its mark is that many places after the first noncharacter.
RAISED, LOWERED, STRUCK = 1, 2, 4
_FIRST = 0xFDD0
STYLE_END, NUMBER_START, ASIDE_START, LABEL_START, END, PAGE = map(chr, range(0xFDD8, 0xFDDE))
NUMBER = re.compile(f"{NUMBER_START}([0-9])([^{END}{NUMBER_START}]*){END}")
ASIDE = re.compile(f"{ASIDE_START}([0-9]{{1,9}}){END}")
LABEL = re.compile(f"{LABEL_START}([A-Za-z]+){END}")
NOT_FILLED_IN = "(not filled in)"
_STYLE = re.compile("([\ufdd0-\ufdd8])")
_ANY = re.compile("[\ufdd0-\ufdef]")
_BOX = re.compile(r" ?([☐☑☒])[\ufe0e\ufe0f]?(?: \((?:not )?ticked\))? ?")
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
    return _BOX.sub(_spelled_box, text).strip()


def stripped(text: str) -> str:
    return _ANY.sub("", text)


def on_one_line(lines: Iterable[str]) -> str:
    """Join the lines of a cell. Those that are not parts of one sentence are parted by "; "."""
    pieces: list[str] = []
    for line in filter(None, map(one_line, lines)):
        is_parted = not pieces or pieces[-1][-1] in ".:;,!?。：；"
        pieces += [" " if is_parted or line[0].islower() or line[0] == "(" else "; ", line]
    return "".join(pieces[1:])


def _spelled_box(found: re.Match[str]) -> str:
    # A space inside the marks of struck text would undo them.
    before = "" if found.string.endswith("~~", 0, found.start(1)) else " "
    after = "" if found.string.startswith("~~", found.end()) and found[0][-1] != " " else " "
    return before + (markup.NOT_TICKED if found[1] == "☐" else markup.TICKED) + after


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
