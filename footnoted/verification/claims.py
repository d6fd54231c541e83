"""The claims of a Markdown text: its sentences, list items and table rows, with their offsets."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.token import Token

from footnoted.models.verification import CandidateClaim
from footnoted.text.layout import Block, sentences_in
from footnoted.text.sentences import count_words
from footnoted.verification.kinds import is_aside, leans_back

CONTEXT_CHARACTERS = 300

_BLOCKS = MarkdownIt("commonmark").enable("table").disable("inline")
_INLINE = MarkdownIt("commonmark").enable("strikethrough").disable(["link", "image"])
_CITATION = re.compile(r"\[@([\w?-]+)\]")
CITATIONS = re.compile(r"\[@[\w?-]+\](?:[ ,]{0,2}\[@[\w?-]+\])*")
_LABEL = re.compile(r"\*\*[^\n]{1,160}?(?:[:：]\*\*|\*\*[:：]) *")
_BOLD_LINE = re.compile(r"\*\*[^*]+\*\*[:：]?")
_CODE = re.compile(r"`[^`\n]+`")
_UNSPOKEN = re.compile(rf" ?{CITATIONS.pattern}|[*\\]|(?<=\n)[ >]+")
_STOP = re.compile(r"[.!?。！？][\"'”’」』）)*_]* ?$")
_ABBREVIATION = re.compile(r"\b(?:al|etc|[A-Za-z])\. ?$")
# The splitter wrongly ends a sentence after an initial or a title, and in "Yahoo! is".
_RUNS_ON = re.compile(r"\b(?:[A-Z]|Mr?s?|Dr|Prof|St|vs)\.\0|[!?]\0[a-z]")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_SILENT_CELL = re.compile(r"[-–—?？\s]*|n/?a", re.IGNORECASE)


def find_claims(text: str) -> list[CandidateClaim]:
    """Return the text's claims in order. Headings, code, questions and asides are not claims."""
    lines = [0, *(found.end() for found in re.finditer("\n", text)), len(text)]
    tokens = _BLOCKS.parse(text.replace("\r", " "))
    found: list[CandidateClaim] = []
    lead_in, header = "", [""]
    for before, token in pairwise(tokens):
        if not token.map:
            continue
        start, end = lines[token.map[0]], lines[token.map[1]]
        end = start + len(text[start:end].rstrip())
        if token.type == "tr_open" and before.type == "thead_open":
            header = [plain(cell) for cell in cells(text[start:end].lstrip("> "))]
        elif token.type == "tr_open":
            found += _row(text, end - len(text[start:end].lstrip("> ")), end, header, lead_in)
        elif before.type == "heading_open":
            lead_in = plain(token.content)
        elif before.type == "paragraph_open":
            start = max(start, text.find(token.content.partition("\n")[0], start, end))
            is_item = before.level > 1
            found += _paragraph(text, start, end, lead_in if is_item else "", found[-1:])
            if _introduces(token):
                lead_in = plain(token.content)
    return found


def plain(markdown: str) -> str:
    """Return the words that a reader sees, on one line and without citations."""
    bare = re.sub(rf" ?{CITATIONS.pattern}", "", re.sub(r"\n[ >]*", " ", markdown))
    tokens = _INLINE.parseInline(bare)[0].children or []
    shown = (" " if t.type == "html_inline" else t.content for t in tokens)
    return " ".join("".join(shown).replace("**", "").split())


def cells(row: str) -> list[str]:
    return [cell.strip() for cell in _CELL_BORDER.split(row.removeprefix("|").removesuffix("|"))]


def _ids(markdown: str) -> list[str]:
    found = _CITATION.findall(_CODE.sub("", markdown))
    return [id for id in dict.fromkeys(found) if id != "?"]


def _introduces(paragraph: Token) -> bool:
    content = paragraph.content
    return plain(content).endswith((":", "：")) or bool(_BOLD_LINE.fullmatch(content))


def _row(text: str, start: int, end: int, header: list[str], lead_in: str) -> list[CandidateClaim]:
    """Make a claim of a table's row. Cells are named by column, since a row alone says little."""
    row = text[start:end]
    said = [plain(cell) for cell in cells(row)]
    named = [
        f"{name}: {cell}" if name else cell
        for name, cell in zip(header + [""] * len(said), said, strict=False)
        if not _SILENT_CELL.fullmatch(cell)
    ]
    if len(named) < min(2, len(said)) and not re.search(r"\d", "".join(said[1:])):
        return []
    claim, context = "; ".join(named), lead_in[-CONTEXT_CHARACTERS:]
    return [CandidateClaim(start=start, end=end, text=claim, context=context, cited=_ids(row))]


def _paragraph(
    text: str, top: int, bottom: int, lead_in: str, last: Sequence[CandidateClaim]
) -> Iterator[CandidateClaim]:
    paragraph = text[top:bottom]
    spans = _sentences(paragraph)
    cited = [_ids(paragraph[start:end]) for start, end in spans]
    # A citation often covers the sentences before it too, so `nearby` lists the next one first.
    neighbours = [ids for ids in cited if ids]
    said, passed = [claim.text for claim in last], 0
    for (start, end), ids in zip(spans, cited, strict=True):
        markdown, claim = paragraph[start:end], plain(paragraph[start:end])
        context = " ".join(filter(None, [lead_in, *(said[-2:] if leans_back(claim) else [])]))
        passed += bool(ids)
        nearby = [*neighbours[passed : passed + 1], *neighbours[max(passed - 2, 0) : passed][::-1]]
        if _is_claim(markdown, claim):
            yield CandidateClaim(
                start=top + start,
                end=top + end,
                text=claim,
                context=context[-CONTEXT_CHARACTERS:],
                cited=ids,
                nearby=list(dict.fromkeys(id for near in nearby for id in near if id not in ids)),
            )
        said = [*said[-1:], claim] if leans_back(claim) else [claim]


def _is_claim(markdown: str, claim: str) -> bool:
    if not re.search(r"\w", claim) or claim.rstrip("”\"'）)").endswith(("?", "？")):
        return False
    if _CITATION.search(markdown):
        return not is_aside(claim)
    title = claim.endswith((":", "：")) or _BOLD_LINE.fullmatch(markdown) or count_words(claim) < 3
    return not is_aside(claim) and (not title or bool(re.search(r"\d\d|\d[%.,]\d?", claim)))


def _sentences(paragraph: str) -> list[tuple[int, int]]:
    """Return the span of each sentence, including its bold label and its citations.

    Only white space lies outside the spans.
    """
    label = _LABEL.match(paragraph)
    masked = _CODE.sub(lambda code: "X" * len(code[0]), paragraph)
    hidden = {at for found in _UNSPOKEN.finditer(masked) for at in range(*found.span())}
    kept = [at for at in range(label.end() if label else 0, len(masked)) if at not in hidden]
    spoken = "".join(masked[at] for at in kept)
    spans = sentences_in(spoken, Block("prose", 0, len(spoken)))
    cuts = {0, len(paragraph)}
    for (_, end), (start, _) in pairwise(spans):
        # The gap between two sentences belongs to the first, up to its last space or citation.
        gap = re.match(r"(?s).*[\s\]]|", masked[kept[end - 1] + 1 : kept[start]])
        if not _RUNS_ON.search(spoken[max(end - 8, 0) : end] + "\0" + spoken[start]):
            cuts.add(kept[end - 1] + 1 + (gap.end() if gap else 0))
    cuts.update(found.end() for found in CITATIONS.finditer(masked) if _ends_sentence(found))
    pieces = ((start, paragraph[start:end]) for start, end in pairwise(sorted(cuts)))
    return [
        (start + len(piece) - len(piece.lstrip("> \n")), start + len(piece.rstrip()))
        for start, piece in pieces
        if piece.strip("> \n")
    ]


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
