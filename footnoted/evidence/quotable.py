"""The sentences of a passage that can be quoted away from their page."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from markdown_it import MarkdownIt

from footnoted.models.evidence import Passage
from footnoted.text.inline import in_force
from footnoted.text.layout import BULLET, ENDS_SENTENCE, Block, blocks, sentences_in
from footnoted.text.markdown import escape
from footnoted.text.names import subject_of
from footnoted.text.sentences import CJK, count_words
from footnoted.text.tables import rows
from footnoted.text.tokens import tokens

_MAX_WORDS = 130
_PIECE, _MAX_CAPTION = 300, 120  # characters
_NARROW = 6  # columns
_NUMBERED = re.compile(r"(?:- )?(\d{1,3}(?:\.\d{1,3})+|\d{1,3}(?=[.)]))[.)]? ")
_FOOTNOTE = re.compile(r"\[\^[\w-]+\]: ")
_LINK_DEFINITION = re.compile(r"\[[^\[\]^]+\]:\s+\S*[/#]")
# This matches "[words][name]", "[words][]" and "[`code`]", whose addresses stand elsewhere.
_REFERENCE_LINK = re.compile(
    r"(?<![\w\]`#!])\[([^\[\]]+)(?:\]\[(?!\d)[^\[\]]*\]|(?<=`)\](?![(\[]))"
)
# A form's field or tick box is short, but says all that it has to say.
_FIELD = re.compile(r"[^:：]{2,60}[:：] ?[^\s:：]*\d[^?？]{0,60}$|.*[☒☐]")
# A search engine's excerpt opens with the page's date, or in the middle of a sentence.
_EXCERPT_OPENING = re.compile(r"^(?:[\w ,-]{0,10}\d{4}[\d年月日-]* )?(?:(?:\.\.\.|…) )+")
_markdown = MarkdownIt("commonmark", {"html": False})
_WRAPPED_CJK = re.compile(rf"(?<=[{CJK}，。、；：])[ \r]?\n *(?=[{CJK}])")
_LEAD_IN = re.compile(r"(?:[-*+] |\d+\. )?\*\*([^*\n]{2,40}?)[.:：]?\*\*")
_PLAIN_CODE = re.compile(r"[^`\[\]<|\\]+")
_LEANS_BACK = re.compile(
    r"(?:(?:In|On|By|After|At|From) [^,]{1,25}, )?(?i:he|she|it|they|his|her|its|their|this|these"
    r"|those|that|such|both|however|but|then|so|thus|therefore|instead|also|the (?:latter|former)"
    r"|él|ella|ils?|elles?|er|sie|diese[rs]?|она?|они|это)\b"
    r"|[他她它牠其该此这這]|但|因此|所以|然而|不过|而|彼|それ|これ|この|その"
)


@dataclass(frozen=True, eq=False)
class QuotableSentence:
    passage: Passage
    position: int  # among the passage's quotes
    text: str  # the words as a reader of the page sees them
    markdown: str
    heading: str = ""  # the heading that the sentence stands under
    whole: bool = True  # a full sentence, unlike a table's row or a clipped excerpt
    follows: bool = False  # it comes right after the previous quote, in one paragraph
    number: str = ""  # that of the clause or the list's item that it belongs to
    row_label: str = ""  # the first cell of a table's row, or the label of a card's field

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(tokens(self.text))

    @cached_property
    def above(self) -> frozenset[str]:
        """The terms of all the headings that it stands under."""
        return frozenset(tokens(" ; ".join([*self.passage.section[:-1], self.heading])))

    @cached_property
    def words(self) -> int:
        return count_words(self.text)

    @property
    def subject(self) -> str:
        return subject_of(self.passage.source.title)

    @property
    def leans_back(self) -> bool:
        """Whether the sentence opens with a word that points to the one before."""
        return bool(_LEANS_BACK.match(self.text))

    @property
    def opens_page(self) -> bool:
        """Whether it is the page's first sentence, which may come after some lines of details."""
        passage = self.passage
        is_field = not self.whole and _FIELD.match(self.text)
        opens_section = self.whole and passage.text.startswith("#")
        is_first = self.position == 0 and passage.start < (600 if opens_section else 200)
        return is_first and not (self.row_label or is_field)


class _Statement(NamedTuple):
    raw: str
    whole: bool = False
    row_label: str = ""


def quotes(passage: Passage) -> list[QuotableSentence]:
    if passage.is_card:
        return _fields(passage)
    found: list[QuotableSentence] = []
    text, heading, over_list = passage.text, "".join(passage.section[-1:]), ""
    layout = blocks(text)
    for at, block in enumerate(layout):
        if block.kind == "heading":
            heading = _shown(text[block.start : block.end].splitlines()[0].strip("# "), passage)[0]
            heading, over_list = "" if heading == passage.source.title else heading, ""
            continue
        # In "**Crossref**: ...", the bold words head the rest of the paragraph, and its list.
        bold = _LEAD_IN.match(text, block.start, block.end)
        lead_in = _shown(bold[1], passage)[0] if bold else ""
        over_list = over_list if block.kind == "item" else lead_in
        kept, numbered = False, _NUMBERED.match(text, block.start)
        number = numbered[1] if numbered else ""
        for raw, whole, label in _statements(passage, layout, at):
            plain, markdown = _shown(raw, passage)
            above = lead_in or over_list
            above = heading if plain.startswith(above) else above
            if quotable := _is_quotable(plain, whole, is_row=block.kind == "table"):
                found.append(
                    QuotableSentence(
                        passage, len(found), plain, markdown, above, whole, kept, number, label
                    )
                )
            kept = quotable
    return found


def _statements(passage: Passage, layout: list[Block], at: int) -> Iterator[_Statement]:
    text, block, after = passage.text, layout[at], layout[at + 1 : at + 12]
    if block.kind == "table":
        header = "" if at else passage.header
        above = text[layout[at - 1].start : layout[at - 1].end] if at else header.split("\n\n")[0]
        yield from _rows(text, block, header, _caption(above))
    elif block.kind != "code" and not _LINK_DEFINITION.match(text, block.start):
        bullet = BULLET.match(text, block.start, block.end) or _FOOTNOTE.match(text, block.start)
        body = Block(block.kind, bullet.end() if bullet else block.start, block.end)
        for sentence in _sentences(text, body):
            if count_words(sentence) > _MAX_WORDS:  # a table or a list that has lost its layout
                yield from map(_Statement, textwrap.wrap(sentence, _PIECE))
            elif not sentence.rstrip("*").endswith((":", "：")):
                clipped = sentence.endswith(("...", "…")) or bool(re.match(r"[a-z]+ ", sentence))
                yield _Statement(sentence, bool(ENDS_SENTENCE.search(sentence)) and not clipped)
            elif items := _short_items(text, after):
                yield _Statement(f"{sentence} {'; '.join(items)}", whole=True)


def _sentences(text: str, block: Block) -> list[str]:
    found: list[str] = []
    opened = block.start
    for start, end in sentences_in(text, block):
        # "**A lead-in.** Its text" stays in one piece, and so does a code span.
        runs_on = found and found[-1].endswith(("!", "?")) and text[start].islower()
        if found and (runs_on or _is_unfinished(found[-1])):
            found[-1] = text[opened:end]
        else:
            found.append(text[start:end])
            opened = start
    unquoted = (re.sub(r"(?m)^ *> ?", "", in_force(sentence)).strip() for sentence in found)
    return [_EXCERPT_OPENING.sub("", sentence) for sentence in unquoted]


def _is_unfinished(sentence: str) -> bool:
    unclosed = sentence.count("**") % 2 or sentence.count("`") % 2
    lead_in = re.fullmatch(r"\*\*[^*]{1,40}\*\*", sentence)
    return len(sentence) < 300 and bool(unclosed or lead_in or re.search(r"\b[A-Z]\.$", sentence))


def _short_items(text: str, after: list[Block]) -> list[str]:
    """Return the items that a colon introduces, if they are short enough to join the sentence."""
    items = []
    for block in after:
        if block.kind != "item":
            break
        items.append(BULLET.sub("", text[block.start : block.end], count=1).rstrip(";；,."))
    return items if sum(map(count_words, items)) <= 60 else []


def _rows(text: str, table: Block, header: str, caption: str) -> Iterator[_Statement]:
    """Yield each row with its cells named by their columns, since a row alone says little."""
    for _, _, cells in rows(text, table.start, table.end, header):
        label = cells[0][1]
        if len(cells) == 2 and not any(name for name, _ in cells):  # a label and its value
            cells = [(label.rstrip(":："), cells[1][1])]
        # In a narrow table an empty cell is shown, or a reader might take its neighbour for it.
        blank = "—" if len(cells) <= _NARROW else ""
        shown = (
            f"{name}: {value or blank}" if name else value
            for name, value in cells
            if value or (name and blank)
        )
        if len(cells) == 1 or sum(bool(value) for _, value in cells) > 1:
            yield _Statement(f"{caption}: " * bool(caption) + "; ".join(shown), row_label=label)


def _caption(above: str) -> str:
    """Return the words above a table if they are a title or its units, and not a sentence."""
    words = above.strip().rstrip(":：")
    prose = ENDS_SENTENCE.search(words) or words.startswith(("#", "|")) or "\n" in words
    return "" if prose or len(words) > _MAX_CAPTION else words


def _fields(card: Passage) -> list[QuotableSentence]:
    """Return what a card states, such as "Status: Draft", one field at a time."""
    stated = ((label, f"{label}: {value}") for label, value in card.source.details)
    return [
        QuotableSentence(card, at, text, escape(text), whole=False, row_label=label)
        for at, (label, text) in enumerate(stated)
    ]


def _shown(raw: str, passage: Passage) -> tuple[str, str]:
    """Strip the page's markup, and return the words as plain text and as Markdown with code."""
    line = " ".join(_WRAPPED_CJK.sub("", in_force(raw)).split())
    marked_up = passage.page is None and not passage.source.url.lower().endswith(".txt")
    if not (marked_up and re.search(r"[*_`\[\\]", line)):
        return line, escape(line)
    runs = [""]  # text and code alternate
    for token in _markdown.parseInline(_REFERENCE_LINK.sub(r"\1", line))[0].children or []:
        if token.type == "code_inline" and _PLAIN_CODE.fullmatch(token.content):
            runs += [token.content, ""]
        elif token.type != "image":
            runs[-1] += token.content
    # The dots keep the spaces at a run's ends, and stop it from being taken for a line's start.
    inline = "".join(
        f"`{run}`" if at % 2 else escape(f".{run}.")[1:-1] for at, run in enumerate(runs)
    )
    plain = "".join(runs).strip()
    return plain, inline.strip() if len(runs) > 1 and re.match(r"[^\W\d]|`", inline) else escape(
        plain
    )


def _is_quotable(text: str, whole: bool, *, is_row: bool) -> bool:
    letters = sum(character.isalpha() for character in text)
    if is_row or _FIELD.match(text):
        return letters > 1 and 2 <= count_words(text) <= _MAX_WORDS
    # A fragment of mostly capitalised words is a title, a line of authors or a menu.
    listing = not whole and len(re.findall(r"\b[A-Z]", text)) > 0.6 * len(text.split()) > 3
    return (
        not listing
        and (3 if whole else 6) <= count_words(text) <= _MAX_WORDS
        and letters > len(text) / 4
        and not text.endswith(("?", "？"))
    )
