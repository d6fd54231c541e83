"""Join words into phrases, with their superscripts, strikes and links, and phrases into lines."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from operator import attrgetter

from footnoted.documents import markup
from footnoted.documents.content import one_line
from footnoted.documents.pdf import script
from footnoted.documents.pdf.fractions import with_fractions
from footnoted.documents.pdf.page import (
    BULLETS,
    RIGHT_TO_LEFT,
    UNSPACED,
    Line,
    Page,
    Phrase,
    Rule,
    Rules,
    Style,
    Word,
)

_NUMBER = re.compile(r"[(+−–-]?[$€£¥]?\(?\d[\d,.]*%?\)?%?|[—–]+")
_CURRENCY = re.compile(r"\(?(?:[A-Z]{0,2}\$|[€£¥₹])\(?|\(")
_SUFFIX = re.compile(r"\)?\s?%\)?|\)|pts?|bps|[*†‡]+|[⁽⁾⁰¹²³⁴-⁹ ]+|\^\(.{1,7}\)")
_SPACED_SIGN = re.compile(r"(?<=\$) (?=[(\d])|(?<=[\d)]) (?=\)?%$|\)$)")
_YEAR = re.compile(r"(?:19|20)\d\d")
_NOTE_MARK = re.compile(r"\(\w\w?\)")
_LEADER = re.compile(r"(?:[.·…_] ?){4,}")
_LIGATURES = re.compile("[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fdf]")
_BOXES = {"☒": markup.TICKED, "☑": markup.TICKED, "☐": markup.NOT_TICKED}
_BOX = re.compile(f" ?([{''.join(_BOXES)}]) ?")
# These gaps are in ems. They are the least space, more than a usual one, and more than two.
_SPACE, _TIGHT_GAP, _WIDE_GAP = 0.14, 0.4, 0.62
_MOST_NEAR = 100
_BASELINE, _LEFT = attrgetter("baseline"), attrgetter("left")


def set_phrases(page: Page, words: list[Word]) -> None:
    """Fill in the page's phrases. A right-to-left page is mirrored, to be laid out like others."""
    text = "".join(word.text for word in words)
    mirrored = bool(RIGHT_TO_LEFT.search(text)) and script.is_right_to_left(text)
    words = with_fractions(words, page.horizontal)
    rows = [list(_groups(row, page.vertical)) for row in _with_scripts(_rows(words))]
    for row in _with_tight_cells(rows):
        phrases = [_phrase(group, mirrored) for group in row]
        page.phrases += [phrase for phrase in phrases if phrase.text]
    if mirrored:
        for phrase in page.phrases:
            phrase.left, phrase.right = -phrase.right, -phrase.left
        page.horizontal = Rules(Rule(at, -end, -start) for at, start, end in page.horizontal.all)
        page.vertical = Rules(Rule(-at, start, end) for at, start, end in page.vertical.all)


def lines_of(phrases: Iterable[Phrase]) -> list[Line]:
    return [Line(_with_signs(sorted(row, key=_LEFT))) for row in by_baseline(phrases)]


def by_baseline(phrases: Iterable[Phrase]) -> list[list[Phrase]]:
    rows: list[list[Phrase]] = []
    for phrase in sorted(phrases, key=_BASELINE):
        first = rows[-1][0] if rows else None
        if first and phrase.baseline - first.baseline < 0.4 * min(first.style, phrase.style).size:
            rows[-1].append(phrase)
        else:
            rows.append([phrase])
    return rows


def _with_signs(phrases: list[Phrase]) -> list[Phrase]:
    """Join bullets and ticks to their text, and "$", "%" and note marks to their figures."""
    kept = phrases[:1]
    for phrase in phrases[1:]:
        last = kept[-1]
        prefix = _CURRENCY.fullmatch(last.text) and _NUMBER.match(phrase.text.replace("-", "—"))
        near = phrase.left - last.right < 1.5 * last.style.size
        if last.text in BULLETS or (
            last.text in _BOXES.values() and near and phrase.text[0].isalpha()
        ):
            kept[-1] = replace(
                phrase, text=f"{last.text} {phrase.text}", left=last.left, is_field=last.is_field
            )
        elif prefix:
            # A sign that is very far off was left behind in an empty cell.
            left = last.left if phrase.left - last.right < 10 * last.style.size else phrase.left
            kept[-1] = replace(phrase, text=last.text + phrase.text, left=left)
        elif near and _NOTE_MARK.fullmatch(phrase.text) and _YEAR.fullmatch(last.text):
            kept[-1] = replace(last, text=f"{last.text} {phrase.text}")
        elif near and _SUFFIX.fullmatch(phrase.text) and _NUMBER.match(last.text):
            space = " " * phrase.text[0].isalpha()
            kept[-1] = replace(last, text=last.text + space + phrase.text)
        else:
            kept.append(phrase)
    return kept


def _rows(words: list[Word]) -> list[list[Word]]:
    rows: list[list[Word]] = []
    limit = float("-inf")
    for word in sorted(words, key=_BASELINE):
        if word.baseline > limit:
            rows.append([])
            limit = word.baseline + 0.09 * word.style.size
        rows[-1].append(word)
    return [sorted(row, key=_LEFT) for row in rows]


def _with_scripts(rows: list[list[Word]]) -> list[list[Word]]:
    """Move each superscript and subscript into the row of the word that it touches."""
    heights = [row[0].baseline for row in rows]
    sizes = [max(word.style.size for word in row) for row in rows]
    for n, row in enumerate(rows):
        near = [m for m in range(max(0, n - 3), min(n + 4, len(rows))) if m != n]
        for m in sorted(near, key=lambda m: abs(heights[m] - heights[n])):
            if row and rows[m] and -0.55 < (heights[m] - heights[n]) / sizes[m] < 0.65:
                moved = [word for run in _runs(row) for word in _attached(run, rows[m])]
                if taken := set(map(id, moved)):
                    rows[m][:] = sorted(rows[m] + moved, key=_LEFT)
                    row[:] = [word for word in row if id(word) not in taken]
    return [row for row in rows if row]


def _runs(row: list[Word]) -> list[list[Word]]:
    runs = [row[:1]]
    for last, word in pairwise(row):
        if word.left - last.right > 0.45 * word.style.size:
            runs.append([])
        runs[-1].append(word)
    return runs


def _attached(run: list[Word], row: list[Word]) -> list[Word]:
    """Return the run, marked as raised or lowered, if it belongs in the row."""
    first, index = run[0], bisect_left(row, run[0].left, key=_LEFT)
    for host in row[max(0, index - 1) : index + 1]:
        size = host.style.size
        gap = max(first.left - host.right, host.left - run[-1].right) / size
        rise = (host.baseline - first.baseline) / size
        # A note's mark may have a cell of its own, at some distance from what it marks.
        reach = 4 if len(run) == 1 and rise > 0.15 and _NOTE_MARK.fullmatch(first.text) else 0.6
        if not -0.3 < gap < reach or not -0.55 < rise < 0.65 or first.is_field:
            continue
        small = first.style.size < 0.9 * size and sum(len(word.text) for word in run) < 25
        tight = len(run) == 1 and len(first.text) < 4 and gap < _SPACE and host.left < first.left
        if small or (tight and first.style.size <= size and rise > -0.4):
            shifted = abs(rise) > (0.08 if small else 0.2) and first.text not in "•◦▪●■☐☒′″∗,"
            for word in run:
                word.shift = (1 if rise > 0 else -1) if shifted else host.shift
                word.baseline = host.baseline
            return run
    return []


def _groups(row: list[Word], vertical: Rules) -> Iterator[list[Word]]:
    """Cut a row at the gaps that are too wide to be spaces."""
    gaps = [word.left - last.right for last, word in pairwise(row)]
    group = row[:1]
    for n, gap in enumerate(gaps):
        last, word = group[-1], row[n + 1]
        size = max(last.style.size, word.style.size)
        if word.text == last.text and 0 < word.left - last.left < 0.08 * size:
            continue  # the word is printed twice, to look bold
        ems = gap / size
        stretched = _WIDE_GAP < ems < 2 and _is_stretched(row, gaps, n)
        if ems > 0.05 and (
            _is_apart(last, word, ems, stretched)
            or (vertical.all and vertical.crossing(last.right, word.left, word.baseline - 2))
        ):
            yield group
            group = []
        group.append(word)
    yield group


def _with_tight_cells(rows: list[list[list[Word]]]) -> Iterator[list[list[Word]]]:
    """Part the cells that are as close as words are, but have no written space between them."""
    # Some programs write no spaces at all, and draw each word by itself.
    unwritten = [
        sum(
            b.detached and a.text.isalpha() and _gap(a, b) < _TIGHT_GAP
            for group in row
            for a, b in pairwise(group)
        )
        for row in rows
    ]
    for n, row in enumerate(rows):
        has_spaces = sum(unwritten[max(0, n - 6) : n + 7]) < 3
        near = [g for other in rows[max(0, n - 3) : n + 4] for g in other] if len(row) > 1 else []
        yield [cell for group in row for cell in _cells(group, near[:_MOST_NEAR], has_spaces)]


def _cells(words: list[Word], near: list[list[Word]], has_spaces: bool) -> Iterator[list[Word]]:
    start, space = 0, None
    for n, (last, word) in enumerate(pairwise(words), 1):
        if not word.detached or word.shift or last.shift or (gap := _gap(last, word)) < _SPACE:
            continue
        if space is None:
            space = max((_gap(a, b) for a, b in pairwise(words) if not b.detached), default=0)
        in_line = any(
            abs(cell[0].left - word.left) < 0.2 or abs(cell[-1].right - last.right) < 0.2
            for cell in near
        )
        if has_spaces + in_line + (gap > max(_TIGHT_GAP, 1.4 * space)) > 1:
            yield words[start:n]
            start = n
    yield words[start:]


def _gap(last: Word, word: Word) -> float:
    return (word.left - last.right) / max(last.style.size, word.style.size)


def _is_stretched(row: list[Word], gaps: list[float], n: int) -> bool:
    """Tell whether a gap is a space of a justified line, which stretches all of them alike."""
    first = last = n
    while first > max(0, n - 6) and abs(gaps[first - 1] - gaps[n]) < 0.3:
        first -= 1
    while last < min(len(gaps) - 1, n + 6) and abs(gaps[last + 1] - gaps[n]) < 0.3:
        last += 1
    return last > first and any(word.text.islower() for word in row[first + 1 : last + 1])


def _is_apart(last: Word, word: Word, ems: float, stretched: bool) -> bool:
    if ems <= 0.2:
        return False
    if last.style.monospaced and word.style.monospaced:
        return ems > 1.1
    # The figures of a tight table may be closer than that, but 2023 $ million is one heading.
    if (last.text[-1].isdigit() or last.text[-1] in ")%—") and _NUMBER.fullmatch(last.text):
        opens = ems > 0.45 and (word.text in "$€£" or _NUMBER.fullmatch(word.text))
        if (opens or (word.text == "$" and not last.text.isdigit())) and not word.shift:
            return True
    if ems <= _WIDE_GAP:
        # Cells that almost touch can still be told apart, if other lines were drawn between them.
        in_between = word.order - last.order - len(last.text)
        return in_between > 25 and not (
            word.shift or last.shift or RIGHT_TO_LEFT.search(last.text + word.text)
        )
    return not stretched and not (word.shift and ems < 1)


def _phrase(words: list[Word], mirrored: bool) -> Phrase:
    printed = "".join([word.text for word in words])
    backwards = bool(RIGHT_TO_LEFT.search(printed))
    pieces = [(words[0].text, words[0])]
    pieces += [(_space(a, b, backwards) + b.text, b) for a, b in pairwise(words)]
    if backwards:
        letters = [(letter, word) for text, word in pieces for letter in text]
        line = "".join(letter for letter, _ in letters)
        # A full stop at the right shows a sentence that only quotes such words.
        by_page = mirrored and not line.endswith(".")
        order = script.logical_order(line, right_to_left=by_page or script.is_right_to_left(line))
        pieces = [letters[n] for n in order]
    runs = groupby(pieces, lambda piece: (piece[1].shift, piece[1].struck, piece[1].link))
    text = "".join(_marked("".join([text for text, _ in run]), *marks) for marks, run in runs)
    text = script.with_brackets_facing(text) if backwards else text
    text = _SPACED_SIGN.sub("", text) if len(text) < 20 else text
    text = _LIGATURES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    text = _BOX.sub(lambda found: f" {_BOXES[found[1]]} ", text)
    style = _style([word for word in words if not word.shift] or words)
    return Phrase(
        one_line(text if style.monospaced else _LEADER.sub(" ", text).removesuffix(" ..")),
        words[0].left,
        words[-1].right,
        words[0].baseline,
        style,
        words[0].order,
        words[0].text in _BOXES or any(word.is_field for word in words),
        backwards and not mirrored,
    )


def _space(last: Word, word: Word, backwards: bool) -> str:
    ems = _gap(last, word)
    if word.shift and not last.shift:
        return " " * (ems > 0.3 or (ems > _SPACE and word.spaced))
    if UNSPACED.match(word.text) and UNSPACED.match(last.text[-1]):
        between_words = word.spaced and word.text[0].isalpha() and last.text[-1].isalpha()
        return " " * (ems > (0.2 if between_words else 0.8))
    if backwards:  # pdfium's spaces are out of place here, and its boxes may hug the ink
        return " " * (ems > (0.21 if last.text[-1].isdigit() == word.text[0].isdigit() else _SPACE))
    return " " * (ems > _SPACE or (word.spaced and not last.shift))


def _marked(text: str, shift: int, struck: bool, link: str) -> str:
    if shift > 0:
        text = markup.superscript(re.sub(r"^( ?)\((?!\d+\))([\w,]{1,9})\)$", r"\1\2", text))
    elif shift:
        text = markup.subscript(text)
    return markup.struck(text) if struck else markup.link(text, link) if link else text


def _style(words: list[Word]) -> Style:
    """Return the type that the whole phrase has: one bold word does not make it bold."""
    styles = {word.style for word in words}
    if len(styles) == 1:
        return styles.pop()
    lettered = [word for word in words if any(map(str.isalnum, word.text))] or words
    _, bold, italic, monospaced = map(all, zip(*(word.style for word in lettered), strict=True))
    return Style(max(lettered, key=lambda w: len(w.text)).style.size, bold, italic, monospaced)
