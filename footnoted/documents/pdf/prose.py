"""Join printed lines into paragraphs, the items of lists, and listings."""

import re
from collections import Counter
from itertools import groupby, pairwise

from footnoted.documents import markup
from footnoted.documents.pdf.page import BULLETS, RIGHT_TO_LEFT, UNSPACED, Block, Line

MARKER = re.compile(
    rf"[{BULLETS}–—*o-]|\(?(?:\d{{1,3}}|[a-zA-Z]|[ivxIVX]{{1,5}})[.)]|\d{{1,2}}(?:\.\d{{1,2}})+\.?|\[\d+\]"
)
# This noncharacter stands for a hyphen at a line's end until the whole document is known.
BREAK = "\ufffe"
_BROKEN = re.compile(rf"(?<!\w)(\w+){BREAK}(?=(\w+))")
_HYPHENATED = re.compile(r"(?<!\w)(\w+)-(?=(\w+))")
_SENTENCE_END = re.compile(r"[.!?:。！？：؟][\"”’)）]?(?:~~|[⁰¹²³⁴-⁹]+)?$")
_RAISED = re.compile("[⁰¹²³⁴-⁹]+")
_DIGITS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
_STOP_FIRST = re.compile(r"([.،؟])([ -~]+)")
_PROSE, _MOST_BETWEEN = ("paragraph", "item"), 12
_LAST_LINK = re.compile(r"\]\(([^()\s]+)\)$")


def leading(lines: list[Line]) -> float:
    """Return the usual distance, in ems, from one line of a paragraph to the next."""
    steps = Counter(
        round((b.baseline - a.baseline) / b.size, 1)
        for a, b in pairwise(lines)
        if b.text[0].isalpha() and not b.text[0].isupper() and not _SENTENCE_END.search(a.text)
        if len(a.phrases) == 1 and a.right - a.left > 8 * a.size
    )
    return max(1.15, min(steps.most_common(1)[0][0], 2.6)) if steps else 1.3


def prose_blocks(lines: list[Line], spacing: float, *, find_code: bool) -> list[Block]:
    blocks: list[Block] = []
    for is_code, group in groupby(lines, lambda line: find_code and is_monospaced(line)):
        run = list(group)
        # One such line after an unfinished sentence is only a long name or address within it.
        if is_code and (len(run) > 1 or not blocks or _stands_apart(blocks[-1], run[0], spacing)):
            blocks.append(Block("verbatim", _listing(run), run))
            continue
        for n, line in enumerate(run):
            near = [*(blocks[-1].lines[-3:] if blocks else []), *run[max(0, n - 3) : n + 2]]
            if blocks and _continues(blocks[-1], line, max(x.right for x in near), spacing):
                blocks[-1].lines.append(line)
            else:
                marker = _marker(line)
                blocks.append(Block("item" if marker else "paragraph", "", [line], marker))
    for block in blocks:
        block.text = block.text or join_lines([line.text for line in block.lines])
    _set_depths(blocks)
    return blocks


def is_monospaced(line: Line) -> bool:
    return (
        all(phrase.style.monospaced for phrase in line.phrases)
        and line.text[0] not in BULLETS
        and not _RAISED.match(line.text)
    )


def join_lines(lines: list[str]) -> str:
    pieces = lines[:1]
    for text in lines[1:]:
        last, joint = pieces[-1], " "
        link = _LAST_LINK.search(last[-600:])
        if last.endswith("~~") and text.startswith("~~"):
            last, text = last[:-2], text[2:]
        elif link and text.startswith("[") and text.partition("]")[2].startswith(f"({link[1]})"):
            last, text = last.removesuffix(link[0]), text[1:]
            joint = "" if last.endswith("/") else joint
        if RIGHT_TO_LEFT.search(last) and (stop := _STOP_FIRST.fullmatch(text)):
            text = stop[2] + stop[1]  # The line had no letter of its own to show its direction.
        unspaced = UNSPACED.match(last[-1:]) and UNSPACED.match(text)
        if last[-1:] == "-" and last[-2:-1].isalpha() and text[:1].islower():
            last, joint = last[:-1], BREAK
        elif (last[-1:] in ("-", "–") and last[-2:-1].isalnum()) or unspaced:
            joint = ""
        pieces[-1:] = [last, joint, text]
    return "".join(pieces)


def add_column(blocks: list[Block], column: list[Block]) -> None:
    """Add a column's blocks, and join those that go on from the foot of the column before.

    Footnotes, tables and captions may come between the two halves of a paragraph.
    """
    earlier = blocks[-_MOST_BETWEEN:]
    for block in column:
        style = block.lines[0].style[:2]
        alike = [b for b in earlier if b.kind in _PROSE and b.lines[-1].style[:2] == style]
        adjacent = bool(alike) and alike[-1] is blocks[-1]
        if block.kind == "paragraph" and alike and _goes_on(alike[-1], block, adjacent):
            alike[-1].text = join_lines([alike[-1].text, block.text])
            alike[-1].lines += block.lines
        else:
            blocks.append(block)
        if block.kind in _PROSE:
            earlier = [b for b in earlier if b.lines[-1].style[:2] != style]


def _goes_on(block: Block, following: Block, adjacent: bool) -> bool:
    last, lower = block.lines[-1], following.text[0].islower()
    margin = max(line.right for line in block.lines[-3:])
    full = len(block.lines) > 1 and last.right > margin - 4 * last.size
    return not _SENTENCE_END.search(block.text[-20:]) and lower + full + adjacent > 1


def dehyphenated(pages: list[str]) -> list[str]:
    """Keep a hyphen at the end of a line if the same hyphenated word also occurs within a line."""
    words = (word for page in pages for word in page.lower().split() if "-" in word)
    compounds = {pair for word in words for pair in _HYPHENATED.findall(word)}

    def join(found: re.Match[str]) -> str:
        return found[1] + "-" * ((found[1].lower(), found[2]) in compounds)

    return [_BROKEN.sub(join, p).replace(BREAK, "") if BREAK in p else p for p in pages]


def with_footnotes(blocks: list[Block]) -> list[Block]:
    """Move each footnote of a page to just after the block that refers to it."""
    notes = [b for b in blocks if b.kind == "paragraph" and _RAISED.match(b.text)]
    blocks = list(blocks)
    for note in reversed(notes[:50]):
        mark = _RAISED.findall(note.text)[0]
        # A power of ten or of a unit is not a reference, and nor is one of several like marks.
        pattern = re.compile(
            rf"(?<![⁰¹²³⁴-⁹⁻⁽])(?<!\b10)(?<!\b[a-z])(?<!\b[ck]m){mark}(?![⁰¹²³⁴-⁹])"
        )
        above = blocks[: next(n for n, block in enumerate(blocks) if block is note)]
        places = [n for n, b in enumerate(above) for _ in pattern.findall(b.text, 1)]
        if len(places) == 1 and blocks[places[0]].kind != "heading":
            number, block = mark.translate(_DIGITS), blocks[places[0]]
            block.text = pattern.sub(f"[^{number}]", block.text)
            del blocks[len(above)]
            text = markup.footnote(number, note.text.removeprefix(mark))
            blocks.insert(places[0] + 1, Block("verbatim", text))
    return blocks


def _marker(line: Line) -> str:
    first, _, rest = line.text.partition(" ")
    if line.text[0] in BULLETS and len(line.text) > 1:
        return line.text[0]
    # An initial, a dash or a decimal number is a marker only if it is set apart from the text.
    doubtful = re.fullmatch(r"[A-Z]\.|[o*—]|\d+(?:\.\d+)+", first)
    set_apart = line.phrases[0].text == first
    listed = MARKER.fullmatch(first) and any(map(str.isalnum, rest))
    return first if listed and (set_apart or not doubtful) else ""


def _stands_apart(block: Block, line: Line, spacing: float) -> bool:
    return line.baseline - block.lines[-1].baseline > (1.15 * spacing + 0.1) * line.size


def _continues(block: Block, line: Line, margin: float, spacing: float) -> bool:
    last, first = block.lines[-1], block.lines[0]
    size, lower = line.size, line.text.lstrip("[~")[:1].islower()
    ended = bool(_SENTENCE_END.search(last.text))
    fullness = (last.right - first.left) / max(1, margin - first.left)
    running = not ended and fullness > 0.85 and last.right - first.left > 12 * size
    alike = last.style.bold == line.style.bold and running
    if (
        block.kind == "verbatim"
        or abs(last.size - size) > (0.25 if lower or alike else 0.06) * size
    ):
        return False
    # Chinese type and displayed formulas spread the lines of a paragraph.
    loose = running and (lower or bool(UNSPACED.match(line.text)))
    if _stands_apart(block, line, max(spacing, 1.7 * loose)) or line.phrases[0].is_field:
        return False
    if marker := _marker(line):
        listed = marker in BULLETS or len(line.phrases) > 1 or last.text.endswith((";", "; and"))
        if listed or not running or (block.marker and line.left <= first.left + 1):
            return False
    if first.phrases[0].is_field and not (lower or running):
        return False
    if any(phrase.is_field for phrase in line.phrases) and not (lower and running):
        return False
    return not (ended and fullness < 0.6) if lower else _fills(block, line, fullness, ended)


def _fills(block: Block, line: Line, fullness: float, ended: bool) -> bool:
    """Tell whether a line that could start a sentence is only there because the last was full."""
    last, first, size = block.lines[-1], block.lines[0], line.size
    if _RAISED.match(line.text) or _is_tabbed(line) or _is_tabbed(last):
        return False
    if first.left - line.right > 6 * size:  # the line above is set flush right
        return False
    if last.style.bold != line.style.bold and (first.style.bold or ended or fullness < 0.85):
        return False
    if line.style.bold and line.text[0] == "(" and line.text[-1] == ")":
        return False
    indented = 0.8 * size < line.left - last.left < 5 * size and not block.marker
    outdented = block.marker and line.left < first.left + 1 and last.left > first.left + 1
    return fullness >= (0.85 if ended else 0.6) and not (ended and (indented or outdented))


def _is_tabbed(line: Line) -> bool:
    """Tell whether a line is a label and its value, or the like, and so no part of a paragraph."""
    phrases = line.phrases[bool(MARKER.fullmatch(line.phrases[0].text)) :]
    wide = any(b.left - a.right > 2.5 * line.size for a, b in pairwise(phrases))
    return wide or any(phrase.is_field for phrase in phrases[-1:] if len(phrases) > 1)


def _set_depths(blocks: list[Block]) -> None:
    indents: list[float] = []
    for block in blocks:
        left = block.lines[0].left
        if block.kind != "item":
            indents = []
            continue
        indents = [*(x for x in indents if x < left - block.lines[0].size / 2), left][:6]
        block.level = len(indents) - 1


def _listing(lines: list[Line]) -> str:
    left, longest = min(x.left for x in lines), max(lines, key=lambda x: len(x.phrases[0].text))
    sample = longest.phrases[0]
    width = max(2.0, (sample.right - sample.left) / len(sample.text))
    rows: list[str] = []
    for n, line in enumerate(lines):
        text = "\n" * (n > 0 and line.baseline - lines[n - 1].baseline > 1.9 * line.size)
        row = ""
        for phrase in line.phrases:
            column = min(200, round((phrase.left - left) / width))
            row = (row + " " * bool(row)).ljust(column) + phrase.text
        rows.append(text + row)
    return markup.code("\n".join(rows))
