"""Put a line that has Arabic or Hebrew in it back in the order in which it was written.

A PDF holds the result of the Unicode bidirectional algorithm, and libraries run that only forwards.
"""

import re

from footnoted.documents.pdf.page import RIGHT_TO_LEFT

_LETTER = rf"(?!{RIGHT_TO_LEFT.pattern})[^\W\d_]"
_LATIN = re.compile(_LETTER)
_NUMBER = r"[$€£₪]?\d+(?:[.,:/٫٬-]\d+)*%?"
_FORWARDS = re.compile(
    rf"(?:{_NUMBER})?{_LETTER}(?:[ .,:/@&'’_=?+-]{{0,3}}(?:{_LETTER}|\d))*|{_NUMBER}"
)
_BACKWARDS = re.compile(
    rf"{RIGHT_TO_LEFT.pattern}(?:[\d\W]{{0,20}}{RIGHT_TO_LEFT.pattern})*", re.DOTALL
)
_BRACKET = re.compile(r"(?<!\S)([()\[\]])(?=\w)|(?<=[\w%])([()\[\]])(?!\w)")
_OPENING, _CLOSING = str.maketrans(")]", "(["), str.maketrans("([", ")]")


def is_right_to_left(text: str) -> bool:
    return len(RIGHT_TO_LEFT.findall(text)) > len(_LATIN.findall(text))


def logical_order(printed: str, *, right_to_left: bool) -> list[int]:
    """Return the positions of a line's characters, counted from the left, in reading order."""
    order = list(range(len(printed)))
    if not right_to_left:
        for run in _BACKWARDS.finditer(printed):
            inner = logical_order(run[0], right_to_left=True)
            order[run.start() : run.end()] = [run.start() + n for n in inner]
        return order
    for run in _FORWARDS.finditer(printed):
        order[run.start() : run.end()] = reversed(order[run.start() : run.end()])
    return order[::-1]


def with_brackets_facing(text: str) -> str:
    """Turn each bracket towards its word. Programs differ on whether they store it mirrored."""
    return _BRACKET.sub(lambda found: found[0].translate(_OPENING if found[1] else _CLOSING), text)
