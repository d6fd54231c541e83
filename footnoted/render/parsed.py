"""A report's Markdown read back as blocks of spans, each of which knows its claim.

A claim can cross emphasis and table cells, so it can't be a node of the syntax tree. Marker
characters ("signs") are put at its offsets before parsing, and the text between them is labelled
afterwards.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token

from footnoted.models.report import Report
from footnoted.models.verdicts import ClaimDetail, SourceConflict
from footnoted.render.phrases import phrase
from footnoted.render.portable import BLOCK_MARKS, BOLD
from footnoted.render.verdicts import distinct
from footnoted.text.sentences import count_words

# A question that stands in for a title is cut to this many characters.
MAX_TITLE = 160
# A question of more words than this would keep the answer off the first screen.
LONG_QUESTION = 50
# A report of at least this many words has a table of contents.
LONG_REPORT = 2000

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
_IN_PROSE = re.compile(rf"{_MARKER}| ?\[(?P<cite>[1-9]\d{{0,5}})\]")
# This matches the characters that XML forbids or that a terminal acts on, and the bidirectional
# overrides, which reorder a line.
_UNPRINTABLE = re.compile(
    f"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff{_GLUE}\ufffe\uffff]"
)

Kind = Literal["text", "cite", "flag", "break"]


@dataclass(frozen=True)
class TextSpan:
    kind: Kind
    text: str  # for a citation, this is its source's place in `citations`, counted from 1
    marks: tuple[str, ...] = ()  # any of strong, em, s and code
    claim: int | None = None  # the claim's index in `claims_of`


@dataclass(frozen=True)
class Heading:
    anchor: str
    text: str
    depth: int  # 1 for a section, 2 for a part of one


@dataclass(frozen=True)
class Parsed:
    """A parsed report. `blocks` are markdown-it's tokens, without the title and the Sources list.

    A token that holds text has `meta["spans"]`. A token of type "conflicts" stands for the list in
    its `meta["conflicts"]`, and one of type "contents" for its `meta["headings"]`, each of which
    has its `meta["anchor"]`. The closing note on how the report was made has `meta["colophon"]`,
    and the line that stands in an empty section has `meta["empty"]`.
    """

    title_spans: list[TextSpan]
    blocks: list[Token]

    @property
    def title(self) -> str:
        return words_of(self.title_spans)


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("", text)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def has_long_question(report: Report) -> bool:
    return count_words(report.query) > LONG_QUESTION


def claims_of(report: Report) -> list[ClaimDetail]:
    return report.metadata.verification.sentences if report.metadata.verification else []


def numbers_of(report: Report) -> list[str]:
    """Return the number that a reader sees for each source."""
    return [source.label or str(n) for n, source in enumerate(report.metadata.citations, 1)]


def body_of(report: Report) -> str:
    """Return the report's Markdown without its list of sources."""
    text = report.result or ""
    return text.rpartition("\n## Sources\n")[0] or text


def parse(report: Report) -> Parsed:
    language = report.metadata.language or "en"
    blocks = _MARKDOWN.parse(_with_markers(body_of(report), claims_of(report)))
    reader = _Reader(numbers_of(report))
    for block in blocks:
        if block.type in ("inline", "fence", "code_block"):
            block.meta["spans"] = list(reader.spans(block))
    question = one_line(report.query)
    if len(question) > MAX_TITLE:
        question = f"{question[: MAX_TITLE - 1]}…"
    title = [TextSpan("text", question)]
    if blocks and blocks[0].tag == "h1":
        title, blocks = blocks[1].meta["spans"], blocks[3:]
    checked = report.metadata.verification
    conflicts = distinct(checked.conflicts) if checked else []
    for name, superseded in (("conflicts", False), ("replacements", True)):
        if listed := [conflict for conflict in conflicts if conflict.superseded == superseded]:
            _stand_in_for(listed, blocks, phrase(name, language))
    for opening, inside in pairwise(blocks):
        if opening.type == "paragraph_open":
            opening.meta["empty"] = inside.content == phrase("empty_section", language)
    if blocks and blocks[-1].type == "paragraph_close":
        last = blocks[-2].meta["spans"]
        blocks[-3].meta["colophon"] = all("em" in span.marks for span in last)
    _add_contents(blocks)
    return Parsed(title, blocks)


def words_of(spans: Sequence[TextSpan]) -> str:
    return "".join(span.text for span in spans if span.kind == "text").strip()


def _add_contents(blocks: list[Token]) -> None:
    """Give a long report a table of contents. It follows the opening, so the answer comes first."""
    places = [
        at
        for at, block in enumerate(blocks)
        if block.type == "heading_open" and block.tag in ("h2", "h3") and not block.level
    ]
    length = sum(count_words(words_of(block.meta.get("spans", ()))) for block in blocks)
    if length < LONG_REPORT or len(places) < 2:
        return
    first = next((at for at in places if blocks[at].tag == "h2"), places[0])
    headings = []
    for number, at in enumerate(places[places.index(first) :], 1):
        anchor = blocks[at].meta["anchor"] = f"section_{number}"
        depth = 1 if blocks[at].tag == blocks[first].tag else 2
        spans = blocks[at + 1].meta["spans"]
        flags = "".join(f" ({span.text})" for span in spans if span.kind == "flag")
        headings.append(Heading(anchor, words_of(spans) + flags, depth))
    blocks.insert(first, Token("contents", "", 0, meta={"headings": headings}))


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


def _stand_in_for(conflicts: list[SourceConflict], blocks: list[Token], heading: str) -> None:
    for start in reversed(range(3, len(blocks))):
        if blocks[start].type == "bullet_list_open" and blocks[start - 2].content == heading:
            end = next(n for n in range(start + 1, len(blocks)) if blocks[n].level == 0)
            blocks[start : end + 1] = [Token("conflicts", "", 0, meta={"conflicts": conflicts})]
            return


class _Reader:
    """Reads blocks in order, and remembers which claim is open."""

    def __init__(self, numbers: Sequence[str]) -> None:
        self._places = {number: str(place) for place, number in enumerate(numbers, 1)}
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
            if marker.lastgroup == "cite" and marker["cite"] not in self._places:
                continue
            if before := printable(text[done : marker.start()]):
                yield TextSpan("text", before, marks, self._claim)
            done = marker.end()
            if marker.lastgroup == "claim":
                self._claim = int(marker["claim"]) if marker["claim"] else None
            elif marker.lastgroup == "flag":
                yield TextSpan("flag", printable(marker["flag"]), (), self._claim)
            else:
                yield TextSpan("cite", self._places[marker["cite"]], (), self._claim)
        if rest := printable(text[done:]):
            yield TextSpan("text", rest, marks, self._claim)
