"""A report's Markdown read back as blocks of spans, each of which knows its claim.

A claim can cross emphasis and table cells, so it can't be a node of the syntax tree. Marker
characters ("signs") are put at its offsets before parsing, and the text between them is labelled
afterwards.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token

from footnoted.models.report import Report
from footnoted.models.verdicts import ClaimDetail
from footnoted.render.phrases import phrase
from footnoted.render.portable import BLOCK_MARKS, BOLD

# A question that stands in for a title is cut to this many characters.
MAX_TITLE = 160

# A report's body has no link, image or tag of its own, so whatever looks like one is text.
# Without `text_join`, an escaped "\[12\]" stays in pieces and is not taken for a citation.
_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False})
    .enable(["table", "strikethrough"])
    .disable(["link", "image", "autolink", "reference", "text_join"])
)
# The signs are punctuation, so that emphasis beside one opens and closes as it does without it.
_OPEN, _CLOSE = "\u2e04", "\u2e05"
# The parser treats this character as a letter. Placed inside "**", it lets bold text end in
# punctuation with no space after it, as in **结论：**是
_GLUE = "\ufdd0"
_FLAG = re.compile(r" ?\(\*\*⚠ ([^*\n]+)\*\*\)")
_MARKER = rf"{_OPEN}(?P<claim>\d*){_CLOSE}|{_OPEN}!(?P<flag>[^{_CLOSE}]*){_CLOSE}"
_IN_CODE = re.compile(_MARKER)
_IN_PROSE = re.compile(rf"{_MARKER}| ?\[(?P<cite>[1-9]\d{{0,4}})\]")
# This matches the characters that XML forbids or that a terminal acts on, and the bidirectional
# overrides, which reorder a line.
_UNPRINTABLE = re.compile(
    f"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff{_GLUE}\ufffe\uffff]"
)

Kind = Literal["text", "cite", "flag", "break"]


@dataclass(frozen=True)
class TextSpan:
    kind: Kind
    text: str  # for a citation, this is its number
    marks: tuple[str, ...] = ()  # any of strong, em, s and code
    claim: int | None = None  # the claim's index in `claims_of`


@dataclass(frozen=True)
class Parsed:
    """A parsed report. `blocks` are markdown-it's tokens, without the title and the Sources list.

    A token that holds text has `meta["spans"]`. A token of type "conflicts" stands for the list of
    conflicts, and the closing note on how the report was made has `meta["colophon"]`.
    """

    title: str
    blocks: list[Token]


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("", text)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def claims_of(report: Report) -> list[ClaimDetail]:
    return report.metadata.verification.sentences if report.metadata.verification else []


def parse(report: Report) -> Parsed:
    text = report.result or ""
    text = text.rpartition("\n## Sources\n")[0] or text
    blocks = _MARKDOWN.parse(_with_markers(text, claims_of(report)))
    reader = _Reader(len(report.metadata.citations))
    for block in blocks:
        if block.type in ("inline", "fence", "code_block"):
            block.meta["spans"] = list(reader.spans(block))
    title = one_line(report.query)
    if blocks and blocks[0].tag == "h1":
        title, blocks = "".join(span.text for span in blocks[1].meta["spans"]), blocks[3:]
    elif len(title) > MAX_TITLE:
        title = f"{title[: MAX_TITLE - 1]}…"
    if report.metadata.verification and report.metadata.verification.conflicts:
        _stand_in_for_conflicts(blocks, phrase("conflicts", report.metadata.language or "en"))
    if blocks and blocks[-1].type == "paragraph_close":
        last = blocks[-2].meta["spans"]
        blocks[-3].meta["colophon"] = all("em" in span.marks for span in last)
    return Parsed(title, blocks)


def _with_markers(text: str, claims: Sequence[ClaimDetail]) -> str:
    # Signs in the text itself are replaced one for one, so that the claims' offsets stay valid.
    text = re.sub(f"[{_OPEN}{_CLOSE}]", "\ufffd", text)
    parts, done = [], 0
    # The claims are sorted, because an audit lists them in a different order from its text.
    for number, claim in sorted(enumerate(claims), key=lambda entry: entry[1].start):
        start = max(claim.start, done)
        if marks := BLOCK_MARKS.match(text, start, claim.end):
            start = marks.end()
        if inside := text[start : claim.end].rstrip("\\| \n"):
            parts += [text[done:start], f"{_OPEN}{number}{_CLOSE}{inside}{_OPEN}{_CLOSE}"]
            done = start + len(inside)
    flagged = _FLAG.sub(rf"{_OPEN}!\1{_CLOSE}", "".join(parts) + text[done:])
    return BOLD.sub(rf"**{_GLUE}\1{_GLUE}**", flagged)


def _stand_in_for_conflicts(blocks: list[Token], heading: str) -> None:
    for start in reversed(range(3, len(blocks))):
        if blocks[start].type == "bullet_list_open" and blocks[start - 2].content == heading:
            end = next(n for n in range(start + 1, len(blocks)) if blocks[n].level == 0)
            blocks[start : end + 1] = [Token("conflicts", "", 0)]
            return


class _Reader:
    """Reads blocks in order, and remembers which claim is open."""

    def __init__(self, citations: int) -> None:
        self._citations = citations
        self._claim: int | None = None

    def spans(self, block: Token) -> Iterator[TextSpan]:
        marks: tuple[str, ...] = ()
        for token in block.children if block.children is not None else [block]:
            if token.nesting:
                marks = (*marks, token.tag) if token.nesting > 0 else marks[:-1]
            elif token.type == "hardbreak":
                yield TextSpan("break", "\n", (), self._claim)
            elif token.type == "softbreak":
                yield TextSpan("text", " ", marks, self._claim)
            elif token.type == "text":
                yield from self._split(token.content, _IN_PROSE, marks)
            elif token.type == "text_special":
                yield TextSpan("text", printable(token.content), marks, self._claim)
            else:
                yield from self._split(token.content.rstrip("\n"), _IN_CODE, (*marks, "code"))

    def _split(
        self, text: str, markers: re.Pattern[str], marks: tuple[str, ...]
    ) -> Iterator[TextSpan]:
        done = 0
        for marker in markers.finditer(text):
            if marker.lastgroup == "cite" and int(marker["cite"]) > self._citations:
                continue
            if before := printable(text[done : marker.start()]):
                yield TextSpan("text", before, marks, self._claim)
            done = marker.end()
            if marker.lastgroup == "claim":
                self._claim = int(marker["claim"]) if marker["claim"] else None
            elif marker.lastgroup == "flag":
                yield TextSpan("flag", printable(marker["flag"]), (), self._claim)
            else:
                yield TextSpan("cite", marker["cite"], (), self._claim)
        if rest := printable(text[done:]):
            yield TextSpan("text", rest, marks, self._claim)
