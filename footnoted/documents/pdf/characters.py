"""A page's characters, gathered into words with their positions and type."""

import math
import re
import sys
import unicodedata
from array import array
from bisect import bisect_left
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from ctypes import addressof, c_double, c_float, c_int, create_string_buffer
from dataclasses import replace
from itertools import groupby, repeat

import pypdfium2  # type: ignore[import-untyped]
from pypdfium2 import raw

from footnoted.documents import markup
from footnoted.documents.content import Unreadable, one_line
from footnoted.documents.pdf import native
from footnoted.documents.pdf.page import RIGHT_TO_LEFT, UNSPACED, Box, Rule, Style, Word

MAX_PAGE_CHARACTERS = 500_000
_TOKEN = re.compile(r"[^\s\x00\u200b\u200e\u200f\u202a-\u202e\ufeff]+")
_DIGIT = re.compile("[0-9]")
_DIGIT_RUN_ON = re.compile(r"[0-9](?=\w)")
_JUNK = re.compile("[\x01\x03-\x08\x0e-\x1f\x7f-\x9f\ue000-\uefff\uf100-\uf8ff\ufffd]")
_BOLD = re.compile(r"bold|black|heavy|demi|-medi(?:ital)?$|cmbx|sfbx|[-,]bd?$|simhei", re.I)
_ITALIC = re.compile(r"ital|oblique|cmti|-(?:bold)?it$", re.I)
_MONOSPACED = re.compile(r"mono(?!type)|courier|consol|menlo|monaco|code|cm\w?tt|sftt|monl", re.I)
_FORCE_BOLD = 1 << 18
# pdfium marks a hyphen at the end of a line with either of the first two.
_PLAIN = str.maketrans("\x02\ufffe\xad\u2010\u2011\uf0b7\uf0a7\uf0d8", "-----•▪➢")
_WINGDINGS = {
    ord(letter) + offset: sign
    for letters, sign in [("xýþ", "☒"), ("opqr¨", "☐"), ("ü", "✓"), ("û", "✗"), ("§Øvln\x9f", "•")]
    for letter in letters
    for offset in (0, 0xF000)
}
# The Symbol font's private codes follow its own encoding. Lost signs would change a figure.
_SYMBOL = {0xF000 + code: chr(code) for code in range(0x20, 0x40)} | {
    0xF000 + ord(code): sign
    for code, sign in zip("£³±´¹»°¸®abgdmpsDW", "≤≥±×≠≈°÷→αβγδμπσΔΩ", strict=True)
}
_SIGNS = re.compile("[\x02\ufffe\xad\u2010\u2011\uf000-\uf0ff]")


class Characters:
    """The characters of a page, in the frame of the direction that most of them run in."""

    def __init__(self, page: pypdfium2.PdfTextPage) -> None:
        self._page, self._handle = page, native.address(page.raw)
        count = max(0, page.count_chars())
        if count > MAX_PAGE_CHARACTERS:
            raise Unreadable(f"a page has more than {MAX_PAGE_CHARACTERS:,} characters")
        self.text: str = page.get_text_range() if count else ""
        if len(self.text) != count:  # pdfium leaves some characters out, which shifts the rest
            codes = map(native.unicode_at, repeat(self._handle), range(count))
            self.text = "".join(chr(min(code, sys.maxunicode)) for code in codes)
        self._matrix = (c_float * 6)()
        self._styles: dict[tuple[float, ...], tuple[Style, int, dict[int, str]]] = {}
        self._sample = [n for n in range(0, count, count // 60 + 1) if not self.text[n].isspace()]
        angles = Counter(self._style_at(n)[1] for n in self._sample)
        self._angle = angles.most_common(1)[0][0] if angles else 0
        self.quarters = round(self._angle / 90) % 4
        self._measure(count)
        if not self._angle and self._runs_downwards():
            self.quarters = 3
            self._measure(count)
            self._level_columns()
        elif not self._angle:
            self._raise_digits()

    def is_garbled(self) -> bool:
        """Tell whether the text is only the numbers of glyphs, for want of a character map."""
        letters = "".join(self.text.split())
        junk = len(_JUNK.findall(letters)) / max(1, len(letters))
        unmapped = sum(raw.FPDFText_HasUnicodeMapError(self._page, n) == 1 for n in self._sample)
        if unmapped <= len(self._sample) / 2:
            return junk > 0.5
        # Old TeX fonts have no map either, but their codes are those of ASCII.
        return junk > 0.08 or sum(c.islower() or c.isdigit() for c in letters) < len(letters) / 2

    def is_hidden(self) -> bool:
        """Tell whether the text is the invisible layer that a scanner's own OCR lays on a scan."""
        modes = [native.render_mode(native.object_at(self._handle, n)) for n in self._sample]
        return modes.count(raw.FPDF_TEXTRENDERMODE_INVISIBLE) > max(10, len(modes) / 2)

    def words(self, visible: Box) -> tuple[list[Word], list[str]]:
        """Return the upright words, and the stretches of text that run at another angle."""
        words: list[Word] = []
        turned: list[list[int]] = []
        text, lefts, rights, baselines = self.text, self._lefts, self._rights, self._baselines
        previous, last_drawn = (0, -1), None
        for start, end in self._spans():
            style, angle, signs = self._style_at(start)
            baseline, left = baselines[start], lefts[start]
            if not (visible.top <= baseline <= visible.bottom + style.size):
                continue
            if 10 < (angle - self._angle) % 360 < 350 and angle != 90 * self.quarters:
                if turned and previous == (angle, len(words)):
                    turned[-1][1] = end
                else:
                    turned.append([start, end])
                previous = angle, len(words)
            elif visible.left - style.size <= left <= visible.right:
                letters = text[start:end].translate(signs) if signs else text[start:end]
                letters = letters.translate(_PLAIN) if _SIGNS.search(letters) else letters
                spaced = text[start - 1] in " \xa0"
                words.append(Word(letters, left, rights[end - 1], baseline, style, start, spaced))
                if self._drawn != last_drawn:
                    generated = native.is_generated(self._handle, start - 1) == 1
                    words[-1].detached = generated or text[start - 1].isdigit()
            last_drawn = self._drawn
        asides = [re.sub(r"(?<!\S\S)\r\n", "", text[start:end]) for start, end in turned]
        return _with_accents(words), [one_line(aside.translate(_PLAIN)) for aside in asides]

    def marked(
        self, words: list[Word], rules: list[Rule], areas: list[tuple[Box, str]]
    ) -> tuple[list[Word], set[Rule]]:
        """Mark what is struck out or linked, and return the rules that are strikes as well.

        An area with no address is one that is struck out.
        """
        by_height = sorted(words, key=lambda word: word.baseline)
        heights = [word.baseline for word in by_height]

        def covered(low: float, high: float, left: float, right: float) -> list[Word]:
            near = by_height[bisect_left(heights, low) : bisect_left(heights, high)]
            return [word for word in near if word.left < right and word.right > left]

        struck: set[int] = set()
        strikes: set[Rule] = set()
        links: dict[int, str] = {}
        for at, left, right in rules:
            near = covered(at + 0.5, at + 12, left, right)
            hit = [word for word in near if 0.15 < (word.baseline - at) / word.style.size < 0.48]
            # A rule that runs on far past the text belongs to a table or a chart.
            reach = 1.5 * hit[0].style.size if hit else 0
            ends = [edge for word in hit for edge in (word.left, word.right)]
            if hit and min(ends) - reach < left and right < max(ends) + reach:
                struck.update(self._within(hit, left, right))
                strikes.add(Rule(at, left, right))
        for (left, top, right, bottom), link in areas:
            hit = covered(top + min(3, (bottom - top) / 3), bottom + 1, left, right)
            if link:
                links.update(dict.fromkeys(self._within(hit, left, right), link))
            else:
                struck.update(self._within(hit, left, right))
        if struck or links:
            words = [part for word in words for part in self._split(word, struck, links)]
        return words, strikes

    def _within(self, words: Iterable[Word], left: float, right: float) -> Iterator[int]:
        for word in words:
            for n in range(word.order, min(word.order + len(word.text), len(self.text))):
                if left <= (self._lefts[n] + self._rights[n]) / 2 <= right:
                    yield n

    def _split(self, word: Word, struck: set[int], links: dict[int, str]) -> Iterator[Word]:
        indexes = range(word.order, min(word.order + len(word.text), len(self.text)))
        if struck.isdisjoint(indexes) and links.keys().isdisjoint(indexes):
            yield word
            return
        for (is_struck, link), run in groupby(indexes, lambda n: (n in struck, links.get(n, ""))):
            part = list(run)
            yield replace(
                word,
                text=word.text[part[0] - word.order : part[-1] + 1 - word.order],
                left=self._lefts[part[0]],
                right=self._rights[part[-1]],
                spaced=word.spaced and part[0] == word.order,
                struck=is_struck,
                link=link,
            )

    def _measure(self, count: int) -> None:
        boxes, xs, ys = (
            array("f", [0] * 4) * count,
            array("d", [0]) * count,
            array("d", [0]) * count,
        )
        to_boxes, to_xs, to_ys = (
            range(values.buffer_info()[0], sys.maxsize, step)
            for values, step in [(boxes, 16), (xs, 8), (ys, 8)]
        )
        deque(map(native.box_at, repeat(self._handle), range(count), to_boxes), 0)
        deque(map(native.origin_at, repeat(self._handle), range(count), to_xs, to_ys), 0)
        left, high, right, low = (boxes[side::4] for side in range(4))
        frames = [(left, right, ys), (low, high, xs), (right, left, ys), (high, low, xs)]
        lefts, rights, baselines = frames[self.quarters]
        along, down = (1 if self.quarters < 2 else -1), (1 if self.quarters in (1, 2) else -1)
        self._lefts: list[float] = [along * x for x in lefts]
        self._rights: list[float] = [along * x for x in rights]
        # The text layer of a crooked scan slopes, and is levelled here.
        slope = math.tan(math.radians((self._angle + 45) % 90 - 45))
        self._baselines = [
            down * y + slope * x for y, x in zip(baselines, self._lefts, strict=True)
        ]

    def _runs_downwards(self) -> bool:
        """Tell whether the page has Chinese or Japanese that is set in vertical lines."""
        wide = [n for n in self._sample if n and UNSPACED.match(self.text[n])]
        lefts, rights, baselines = self._lefts, self._rights, self._baselines
        stacked = 0
        for n in wide:
            m = len(self.text[max(0, n - 3) : n].rstrip()) + max(0, n - 3) - 1
            width = rights[n] - lefts[n]
            stacked += (
                abs(lefts[n] - lefts[m]) < width / 2 < baselines[n] - baselines[m] < 1.5 * width
            )
        return stacked > max(5, 0.6 * len(self._sample))

    def _level_columns(self) -> None:
        """Give the characters of each vertical line one baseline, as their widths differ."""
        level = None
        for token in _TOKEN.finditer(self.text):
            for n in range(*token.span()):
                if (
                    level is None
                    or abs(self._baselines[n] - level) > 0.9 * self._style_at(n)[0].size
                ):
                    level = self._baselines[n]
                self._baselines[n] = level

    def _raise_digits(self) -> None:
        """Find the digits whose glyphs are raised, which OpenType fonts use for superscripts."""
        edges = (c_double * 4)()
        left, right, low, high = range(addressof(edges), addressof(edges) + 32, 8)
        digits, raised = [found.start() for found in _DIGIT.finditer(self.text)], []
        for n in digits:
            native.ink_at(self._handle, n, left, right, low, high)
            if edges[2] + self._baselines[n] > 0.45 * (edges[3] - edges[2]) > 0:
                raised.append(n)
        # If nearly all of them are raised, the font only has an odd origin.
        if raised and len(raised) < 5 + len(digits) / 2:
            letters = list(self.text)
            for n in raised:
                letters[n] = markup.superscript(letters[n])
            self.text = "".join(letters)

    def _spans(self) -> Iterator[tuple[int, int]]:
        """Cut the text at spaces, and wherever a character does not follow on from the last."""
        lefts, rights, baselines = self._lefts, self._rights, self._baselines
        steps = zip(lefts, rights, baselines, lefts[1:], baselines[1:], strict=False)
        jumps = [
            n
            for n, (left, right, y, next_left, next_y) in enumerate(steps, 1)
            if not (left - 2 < next_left < right + 2.5 and -0.6 < next_y - y < 0.6)
        ]
        # A figure that is flush right can be closer to the next cell than pdfium takes for a space.
        jumps += [
            n
            for n in (found.end() for found in _DIGIT_RUN_ON.finditer(self.text))
            if lefts[n] - rights[n - 1] > 1.4
            and native.object_at(self._handle, n) != native.object_at(self._handle, n - 1)
        ]
        # pdfium's order of right-to-left letters is unreliable, so each is placed by itself.
        edges = (edge for letter in RIGHT_TO_LEFT.finditer(self.text) for edge in letter.span())
        cuts = sorted({*jumps, *edges, len(self.text)})
        index = 0
        for token in _TOKEN.finditer(self.text):
            start, end = token.span()
            while cuts[index] < end:
                if cuts[index] > start:
                    yield start, cuts[index]
                    start = cuts[index]
                index += 1
            yield start, end

    def _style_at(self, index: int) -> tuple[Style, int, dict[int, str]]:
        """Return a character's type, its angle in degrees, and the signs of a symbol font."""
        handle = self._handle
        native.matrix_at(handle, index, self._matrix)
        drawn = self._drawn = native.object_at(handle, index)
        size, mode = native.font_size_at(handle, index), native.render_mode(drawn)
        key = (native.font_of(drawn), size, mode, *self._matrix[:4])
        if key not in self._styles:
            name, flags = create_string_buffer(128), (c_int * 1)()
            native.font_name_at(handle, index, name, len(name), flags)
            font, (a, b, c, d) = name.value.decode("latin-1").split("+")[-1], self._matrix[:4]
            height = abs(size * (a * d - b * c)) / (math.hypot(a, b) or 1)
            # A font with no bold face is thickened by drawing its outline too.
            thickened = mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE or flags[0] & _FORCE_BOLD
            style = Style(
                round(height if height >= 1.5 else self._height(index), 1),
                bool(thickened or _BOLD.search(font)),
                bool(_ITALIC.search(font)),
                bool(_MONOSPACED.search(font.replace("Unicode", ""))),
            )
            angle = round(math.degrees(math.atan2(b * size, a * size))) % 360
            signs = _WINGDINGS if "Wingdings" in font else _SYMBOL if "Symbol" in font else {}
            self._styles[key] = style, angle, signs
        return self._styles[key]

    def _height(self, index: int) -> float:
        """Measure a character, since a Type 3 font can hide its scale from the nominal size."""
        left, low, right, high = self._page.get_charbox(index, loose=True)
        return float(max(1.0, high - low, right - left))


def _with_accents(words: list[Word]) -> list[Word]:
    """Join each accent or vowel sign that stands alone to the letter that it is drawn on."""
    alone = {n for n, word in enumerate(words) if unicodedata.category(word.text[0]) == "Mn"}
    alone = {n for n in alone if len(words[n].text) == 1}
    for n in sorted(alone):
        sign = words[n]
        near = [words[m] for m in range(max(0, n - 8), min(n + 9, len(words))) if m not in alone]
        if near:
            letter = min(near, key=lambda word: _distance(word, sign))
            reverse = RIGHT_TO_LEFT.search(letter.text)
            letter.text = sign.text + letter.text if reverse else letter.text + sign.text
            letter.left, letter.right = min(letter.left, sign.left), max(letter.right, sign.right)
    return [word for n, word in enumerate(words) if n not in alone] if alone else words


def _distance(word: Word, sign: Word) -> float:
    middle = (sign.left + sign.right) / 2
    return max(word.left - middle, middle - word.right) + abs(word.baseline - sign.baseline)
