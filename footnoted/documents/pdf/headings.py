"""Find a document's headings by its bookmarks, its type and its numbering, and rank them."""

import re
from collections import Counter
from itertools import zip_longest

from footnoted.documents.pdf.page import BULLETS, UNSPACED, Block, Page, Style

Bookmarks = dict[int, dict[str, int]]  # the level of each title, by page
_DIVISIONS = [
    re.compile(r"(?:part|book|title) (?:[IVX]+|\d+)\b(?!,)|第.{1,4}[编部]", re.IGNORECASE),
    re.compile(r"(?:item|chapter) \d+[A-C]?(?:\.\d+)?(?:[.:]|$| )|第.{1,4}章", re.IGNORECASE),
]
_NUMBERED = re.compile(
    r"(?:note |section |article )?((?:\d{1,2}|[A-Z](?=\.\d))(?:\.\d+)*)\.? ", re.I
)
_CHINESE = re.compile(r"[一二三四五六七八九十]+、|第.{1,4}节")
_NO_HEADING = re.compile(
    r"[(\[☐☒~$]|(?:table|figure|fig\.|表|图) ?\d|(?:in|amounts in|dollars in) (?:thous|[mb]illi)"
    r"|table of contents$",
    re.IGNORECASE,
)
_LONGEST, _UNNUMBERED = 160, 9


def title_key(text: str) -> str:
    """Reduce a heading to what it shares with its bookmark, which may lack the number."""
    return re.sub(r"[\W\d_]", "", re.sub(r"^[A-Z](?:\.\d+)* ", "", text).casefold())


def body_style(pages: list[Page]) -> Style:
    styles: Counter[Style] = Counter()
    for phrase in (phrase for page in pages for phrase in page.phrases):
        # Long lines count for more, so that the small type of tables is not taken for the body.
        styles[phrase.style] += len(phrase.text) * (4 if len(phrase.text) > 60 else 1)
    return styles.most_common(1)[0][0] if styles else Style(10)


def mark_headings(pages: list[list[Block]], body: Style, bookmarks: Bookmarks) -> None:
    found: list[tuple[Block, int | None]] = []
    for number, blocks in enumerate(pages):
        titles = dict(bookmarks.get(number, {}))
        usual = _usual_size(blocks, body)
        for block, following in zip_longest(blocks, blocks[1:]):
            if block.kind in ("paragraph", "item") and len(block.text) <= _LONGEST:
                style = block.lines[0].style
                if following and following.kind == "table" and style.italic > style.bold:
                    continue  # It is the table's caption.
                level = titles.pop(title_key(block.text), None)
                if level is not None or _looks_like_heading(block, body._replace(size=usual)):
                    found.append((block, level))
    # "References" is the equal of "5 Conclusion", if it is in the same large type.
    large = [b for b, _ in found if b.lines[0].size > 1.1 * body.size]
    depths = {
        b.lines[0].style: _depth(b.text) for b in sorted(large, key=lambda b: -_depth(b.text))
    }
    ranks = [_rank(block, level, depths) for block, level in found]
    sizes = [block.lines[0].size for block, _ in found]
    if sizes and sizes[0] > max(sizes[1:], default=0):
        ranks[0] = (100,)  # the document's title
    _set_levels([block for block, _ in found], ranks)


def _set_levels(blocks: list[Block], ranks: list[tuple[float, ...]]) -> None:
    open_ranks: list[tuple[float, ...]] = []
    for block, rank in zip(blocks, ranks, strict=True):
        # Larger type ends a division, as when an exhibit follows the last item of a filing.
        open_ranks = [
            r for r in open_ranks if r > rank and not (r[1:] and rank[1:] > (1.5 * r[1],))
        ]
        open_ranks.append(rank)
        block.kind, block.level = "heading", len(open_ranks)


def _usual_size(blocks: list[Block], body: Style) -> float:
    """Return the size of a page's own paragraphs, if they are set larger than the document's."""
    sizes = [b.lines[0].size for b in blocks if b.kind == "paragraph" and len(b.text) > _LONGEST]
    return max(body.size, sorted(sizes)[len(sizes) // 2]) if sizes else body.size


def _looks_like_heading(block: Block, body: Style) -> bool:
    text, style = block.text, block.lines[0].style
    letters = sum(map(str.isalpha, text))
    if len(block.lines) > 3 or letters < max(2, len(text) / 3) or text[0].islower():
        return False
    if _NO_HEADING.match(text) or text[0] in BULLETS or text[-1] in ",;，；。":
        return False
    phrases = [phrase for line in block.lines for phrase in line.phrases]
    if len(phrases) > len(block.lines) + 1 or any(phrase.is_field for phrase in phrases):
        return False
    is_sentence = len(re.findall(" [a-z]", text)) > {".": 2, ":": 4}.get(text[-1], _LONGEST)
    is_division = any(division.match(text) for division in _DIVISIONS)
    if style.size > 1.14 * body.size:
        return is_division or not is_sentence
    if all(line.style.bold for line in block.lines) and not body.bold:
        labelled = ": " in text and not (is_division or _NUMBERED.match(text))
        return style.size > 0.85 * body.size and (is_division or not (is_sentence or labelled))
    return len(block.lines) == 1 and text[-1] not in ".:：" and _is_plain_heading(block, body)


def _is_plain_heading(block: Block, body: Style) -> bool:
    """Tell whether a line that is neither large nor bold is set apart as a heading."""
    text, style = block.text, block.lines[0].style
    if block.underlined or len(text) > 70:
        return block.underlined and len(text) < 100 and not re.search(r"[/@]\S+\.", text)
    is_division = any(division.match(text) for division in _DIVISIONS)
    if is_division or _CHINESE.match(text):
        return text.isupper() or (bool(UNSPACED.match(text)) and len(text) < 25)
    if _NUMBERED.match(text) and text.isupper():
        return True
    plain = bool(re.search(r"[,:@\d]", text))
    return style.italic and not body.italic and style.size > 0.85 * body.size and not plain


def _depth(text: str) -> int:
    numbered = _NUMBERED.match(text)
    return numbered[1].count(".") if numbered else 0 if _CHINESE.match(text) else _UNNUMBERED


def _rank(block: Block, bookmark: int | None, depths: dict[Style, int]) -> tuple[float, ...]:
    """Return a value that is greater for a heading that stands higher in the outline."""
    text, style = block.text, block.lines[0].style
    division = next((2 - n for n, kind in enumerate(_DIVISIONS) if kind.match(text)), 0)
    if bookmark is not None:
        return 50 - bookmark, 1000
    if division:
        return division, style.size
    if (depth := _depth(text)) == _UNNUMBERED:
        depth = depths.get(style, depth)
    emphasis = style.bold, -depth, not style.italic, depth == _UNNUMBERED and text.isupper()
    return 0, round(style.size), *emphasis
