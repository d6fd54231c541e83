"""Small changes to a report's Markdown, so that a GitHub-style reader shows it as it was meant."""

import re
import string
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from markdown_it import MarkdownIt

_BLOCKS = MarkdownIt("commonmark").enable("table").disable("inline")
_CODE_SPAN = re.compile(r"(?<![\\`])(`{1,3})(?!`)([^\n]{1,1000}?)(?<!`)\1(?!`)")
BOLD = re.compile(r"(?<![\\*])\*\*(?=\S)([^*\n]+)(?<=[^\s\\])\*\*")
BLOCK_MARKS = re.compile(r"(?:\s|[>|]|(?:[-*+]|\d{1,9}[.)]|#{1,6})(?=\s))*")
# A draft escapes a colon or a bracket after a citation, which could otherwise make a link of it.
_ESCAPED = re.compile(r"\[\d+\](\\[:(])")
_STOPS = "：:，。；！？"


class _Edit(NamedTuple):
    start: int
    end: int
    text: str


class Portable:
    """The changed `text`, and where an offset in the original has moved to."""

    def __init__(self, markdown: str) -> None:
        masked = _without_code(markdown)
        edits = sorted([*_bold(masked), *_escapes(masked)])
        parts, done = [], 0
        for edit in edits:
            parts += [markdown[done : edit.start], edit.text]
            done = edit.end
        self.text = "".join(parts) + markdown[done:]
        self._ends = [edit.end for edit in edits]
        self._shifts = [0, *accumulate(len(e.text) - (e.end - e.start) for e in edits)]

    def moved(self, offset: int) -> int:
        return offset + self._shifts[bisect_right(self._ends, offset)]


def _without_code(markdown: str) -> str:
    """Fill code with letters, keeping the length, so that nothing in it is changed."""
    lines = markdown.split("\n")
    for token in _BLOCKS.parse(markdown.replace("\r", " ")):
        if token.type in ("fence", "code_block") and token.map:
            first, last = token.map
            lines[first:last] = ["x" * len(line) for line in lines[first:last]]
    return _CODE_SPAN.sub(lambda code: code[1] + "x" * len(code[2]) + code[1], "\n".join(lines))


def _bold(text: str) -> Iterator[_Edit]:
    """Mend bold text that has punctuation inside its marks and a letter right outside them.

    Markdown shows such marks as asterisks. Chinese, which has no spaces, often has them.
    """
    for bold in BOLD.finditer(text):
        words, (start, end) = bold[1], bold.span()
        if _is_sign(words[0]) and _is_letter(text[start - 1 : start]):
            yield _Edit(start, start, " ")
        if _is_sign(words[-1]) and _is_letter(text[end : end + 1]):
            if words[-1] in _STOPS and words[-2:-1].isalnum():
                yield _Edit(end - 3, end, f"**{words[-1]}")
            else:
                yield _Edit(end, end, " ")


def _escapes(text: str) -> Iterator[_Edit]:
    """Drop the backslash after a citation, which some readers print."""
    top = 0
    for line in text.split("\n"):
        opening = BLOCK_MARKS.match(line)
        for found in _ESCAPED.finditer(line):
            start = top + found.start(1)
            if found[1] == r"\(":
                yield _Edit(start, start + 1, " ")
            elif opening and found.start() > opening.end():  # "[1]: x" would define a link
                yield _Edit(start, start + 1, "")
        top += len(line) + 1


def _is_sign(character: str) -> bool:
    return unicodedata.category(character)[0] in "PS"


def _is_letter(character: str) -> bool:
    """Whether the character is neither space nor punctuation, as GitHub counts them."""
    if not character.strip() or character in string.punctuation:
        return False
    return unicodedata.category(character)[0] != "P"
