"""The sentences of a passage that can be quoted away from their page."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from markdown_it import MarkdownIt

from footnoted.models.evidence import Passage
from footnoted.text.layout import BULLET, ENDS_SENTENCE, Block, blocks, sentences_in
from footnoted.text.markdown import escape
from footnoted.text.names import subject_of
from footnoted.text.sentences import CJK, count_words
from footnoted.text.tokens import tokens

_MAX_WORDS = 130
_PIECE = 300  # characters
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

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(tokens(self.text))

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
        return self.position == 0 and self.passage.start < 200


def quotes(passage: Passage) -> list[QuotableSentence]:
    found: list[QuotableSentence] = []
    text, heading, over_list = passage.text, "", ""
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
        kept = False
        for raw, whole in _statements(text, block, layout[at + 1 : at + 12]):
            plain, markdown = _shown(raw, passage)
            above = lead_in or over_list
            above = heading if plain.startswith(above) else above
            if quotable := _is_quotable(plain, whole):
                found.append(
                    QuotableSentence(passage, len(found), plain, markdown, above, whole, kept)
                )
            kept = quotable
    return found


def _statements(text: str, block: Block, after: list[Block]) -> Iterator[tuple[str, bool]]:
    if block.kind == "table":
        yield from ((row, False) for row in _rows(text[block.start : block.end]))
    elif block.kind != "code":
        bullet = BULLET.match(text, block.start, block.end)
        body = Block(block.kind, bullet.end() if bullet else block.start, block.end)
        for sentence in _sentences(text, body):
            if count_words(sentence) > _MAX_WORDS:  # a table or a list that has lost its layout
                yield from ((piece, False) for piece in textwrap.wrap(sentence, _PIECE))
            elif not sentence.rstrip("*").endswith((":", "：")):
                clipped = sentence.endswith(("...", "…")) or bool(re.match(r"[a-z]+ ", sentence))
                yield sentence, bool(ENDS_SENTENCE.search(sentence)) and not clipped
            elif items := _short_items(text, after):
                yield f"{sentence} {'; '.join(items)}", True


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
    return [_EXCERPT_OPENING.sub("", re.sub(r"(?m)^ *> ?", "", sentence)) for sentence in found]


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


def _rows(table: str) -> Iterator[str]:
    """Yield each row with its cells named by their columns, since a row alone says little."""
    rows = [
        [cell.strip() for cell in re.split(r"(?<!\\)\|", line.strip().removeprefix("|"))]
        for line in table.splitlines()
    ]
    ruled = len(rows) > 1 and all(re.fullmatch(r"[-: ]*", cell) for cell in rows[1])
    header, body = (rows[0], rows[2:]) if ruled else ([], rows)
    for row in body:
        named = zip(header + [""] * len(row), row, strict=False)
        yield "; ".join(f"{name}: {cell}" if name else cell for name, cell in named if cell)


def _shown(raw: str, passage: Passage) -> tuple[str, str]:
    """Strip the page's markup, and return the words as plain text and as Markdown with code."""
    line = " ".join(_WRAPPED_CJK.sub("", raw).split())
    marked_up = passage.page is None and not passage.source.url.lower().endswith(".txt")
    if not (marked_up and re.search(r"[*_`\[\\]", line)):
        return line, escape(line)
    runs = [""]  # text and code alternate
    for token in _markdown.parseInline(line)[0].children or []:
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


def _is_quotable(text: str, whole: bool) -> bool:
    letters = sum(character.isalpha() for character in text)
    # A fragment of mostly capitalised words is a title, a line of authors or a menu.
    listing = not whole and len(re.findall(r"\b[A-Z]", text)) > 0.6 * len(text.split()) > 3
    return (
        not listing
        and (3 if whole else 6) <= count_words(text) <= _MAX_WORDS
        and letters > len(text) / 4
        and not text.endswith(("?", "？"))
    )
