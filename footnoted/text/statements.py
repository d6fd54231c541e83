"""The sentences and table rows of a draft's Markdown, with their offsets."""

import re
from dataclasses import dataclass
from itertools import pairwise

from markdown_it import MarkdownIt

from footnoted.text.layout import Block, sentences_in

# This matches a run of markers: citations, and the working of calculations.
_ONE = r"\[@(?:[\w?-]+|=[^\[\]\n|]+)\]"
MARKERS = re.compile(rf"{_ONE}(?:[ ,]{{0,2}}{_ONE})*")
BOLD_LINE = re.compile(r"\*\*[^*]+\*\*[:：]?")
CODE = re.compile(r"`[^`\n]+`")

_BLOCKS = MarkdownIt("commonmark").enable("table").disable("inline")
_INLINE = MarkdownIt("commonmark").enable("strikethrough").disable(["link", "image"])
_LABEL = re.compile(r"\*\*[^\n]{1,160}?(?:[:：]\*\*|\*\*[:：]) *")
_UNSPOKEN = re.compile(rf" ?{MARKERS.pattern}|[*\\]|(?<=\n)[ >]+")
_STOP = re.compile(r"[.!?。！？][\"'”’」』）)*_]* ?$")
_ABBREVIATION = re.compile(r"\b(?:al|etc|[A-Za-z])\. ?$")
# The splitter wrongly ends a sentence after an initial or a title, and in "Yahoo! is".
_RUNS_ON = re.compile(r"\b(?:[A-Z]|Mr?s?|Dr|Prof|St|vs)\.\0|[!?]\0[a-z]")
_CELL_BORDER = re.compile(r"(?<!\\)\|")


@dataclass(frozen=True)
class Statement:
    """A sentence with its citations, a subheading, or a table's row."""

    start: int
    end: int
    block: int  # where its paragraph or table starts
    lead_in: str = ""  # for a list's item or a row, the heading or the words that introduce it
    header: tuple[str, ...] = ()  # for a row, the Markdown of its table's header cells
    is_heading: bool = False


def statements(text: str) -> list[Statement]:
    """Return the text's statements in order. Code and a table's header are left out."""
    lines = [0, *(found.end() for found in re.finditer("\n", text)), len(text)]
    found: list[Statement] = []
    lead_in, table = "", 0
    header: tuple[str, ...] = ()
    for before, token in pairwise(_BLOCKS.parse(text.replace("\r", " "))):
        if not token.map:
            continue
        start, end = lines[token.map[0]], lines[token.map[1]]
        end = start + len(text[start:end].rstrip())
        if token.type == "tr_open":
            start = end - len(row := text[start:end].lstrip("> "))
            if before.type == "thead_open":
                header, table = tuple(row[a:b] for a, b in cell_spans(row)), start
            else:
                found.append(Statement(start, end, table, lead_in, header))
        elif before.type in ("heading_open", "paragraph_open"):
            start = max(start, text.find(token.content.partition("\n")[0], start, end))
            words = plain(token.content)
            if before.type == "heading_open":
                end = min(end, start + len(token.content))
                found += [Statement(start, end, start, is_heading=True)] * bool(words)
                lead_in = words
                continue
            found += [
                Statement(start + first, start + last, start, lead_in if before.level > 1 else "")
                for first, last in _sentences(text[start:end])
            ]
            if words.endswith((":", "：")) or BOLD_LINE.fullmatch(token.content):
                lead_in = words
    return found


def plain(markdown: str) -> str:
    """Return the words that a reader sees, on one line and without citations."""
    bare = re.sub(rf" ?{MARKERS.pattern}", "", re.sub(r"\n[ >]*", " ", markdown))
    tokens = _INLINE.parseInline(bare)[0].children or []
    shown = (" " if t.type == "html_inline" else t.content for t in tokens)
    return " ".join("".join(shown).replace("**", "").split())


def cell_spans(row: str) -> list[tuple[int, int]]:
    """Return where the content of each of a row's cells starts and ends."""
    borders = [found.start() for found in _CELL_BORDER.finditer(row)]
    edges = [*([] if borders[:1] == [0] else [-1]), *borders]
    edges += [] if borders[-1:] == [len(row) - 1] and len(edges) > 1 else [len(row)]
    spans = []
    for left, right in pairwise(edges):
        cell = row[left + 1 : right]
        start = left + 1 + len(cell) - len(cell.lstrip())
        spans.append((start, start + len(cell.strip())))
    return spans


def _sentences(paragraph: str) -> list[tuple[int, int]]:
    """Return the span of each sentence, including its bold label and its citations.

    Only white space lies outside the spans.
    """
    label = _LABEL.match(paragraph)
    masked = CODE.sub(lambda code: "X" * len(code[0]), paragraph)
    hidden = {at for found in _UNSPOKEN.finditer(masked) for at in range(*found.span())}
    kept = [at for at in range(label.end() if label else 0, len(masked)) if at not in hidden]
    spoken = "".join(masked[at] for at in kept)
    spans = sentences_in(spoken, Block("prose", 0, len(spoken)))
    cuts = {0, len(paragraph)}
    for (_, end), (start, _) in pairwise(spans):
        # The gap between two sentences belongs to the first, up to its last space or citation.
        gap = re.match(r"(?s).*[\s\]]|", masked[kept[end - 1] + 1 : kept[start]])
        if not _RUNS_ON.search(spoken[max(end - 8, 0) : end] + "\0" + spoken[start]):
            cuts.add(_past_bold(masked, kept[end - 1] + 1 + (gap.end() if gap else 0)))
    cuts.update(found.end() for found in MARKERS.finditer(masked) if _ends_sentence(found))
    pieces = ((start, paragraph[start:end]) for start, end in pairwise(sorted(cuts)))
    return [
        (start + len(piece) - len(piece.lstrip("> \t\n")), start + len(piece.rstrip()))
        for start, piece in pieces
        if piece.replace(">", "").strip()
    ]


def _past_bold(paragraph: str, cut: int) -> int:
    """Chinese has no space after a bold sentence, whose closing mark must stay with it."""
    closes = paragraph.startswith("**", cut) and paragraph.count("**", 0, cut) % 2
    return cut + 2 if closes else cut


def _ends_sentence(citations: re.Match[str]) -> bool:
    """Whether a group of citations ends a sentence.

    After a full stop it does, even where the splitter saw an abbreviation or a quotation.
    """
    before = citations.string[max(citations.start() - 12, 0) : citations.start()]
    after = citations.string[citations.end() : citations.end() + 2]
    if not re.match(r"\s|[^\W]|\*\*\w", after):
        return False
    runs_on = after.strip().islower()
    if _STOP.search(before):
        return not (runs_on and _ABBREVIATION.search(before))
    return after.startswith("\n") and not runs_on
