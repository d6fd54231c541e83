"""Convert a page to Markdown in the forms of `markup`.

html-to-markdown lays out paragraphs, lists and quotations. It loses merged cells, printed numbers
and the like, so those are written into the tree first. Finished tables, listings and headings are
replaced by numbered placeholders while it runs, and put back afterwards.
"""

import re
from collections import Counter

from html_to_markdown import ConversionOptions, PreprocessingOptions, convert
from lxml.html import HtmlElement, tostring

from footnoted.documents import markup
from footnoted.documents.content import check_text_size, one_line
from footnoted.documents.html import blocks
from footnoted.documents.html.cleaning import clean
from footnoted.documents.html.footnotes import take_footnotes
from footnoted.documents.html.inline import (
    BACKSLASH,
    CODE,
    HELD,
    NUMBER,
    REFERENCE,
    base_address,
    write_inline,
)
from footnoted.documents.html.tables import TableWriter
from footnoted.documents.html.tree import (
    BLOCKS,
    HEADINGS,
    every,
    has,
    outermost,
    prefix,
    set_text,
    within,
)

_OPTIONS = ConversionOptions(
    extract_metadata=False,
    bullets="-",
    list_indent_width=3,
    preprocessing=PreprocessingOptions(enabled=False),
)
_CONVERTED = {"p", "ul", "li", "blockquote", "br", "q", "ruby", "rt"}
# The converter would keep the source's line breaks, and double the backslashes in LaTeX.
_PROTECTED = str.maketrans({"\n": " ", "\r": " ", "\\": BACKSLASH})
_LINE = re.compile(rf"((?:[ >]|[-*+] )*)(?:{NUMBER}(\S+) ?)?(.*)")
_ESCAPED_OPENING = re.compile(r"^(\d*)\\(?=[-+*_#>.)=~`|<\[])")
_ITEM = re.compile(r" *(?:-|\d+\.) ")
_REFERENCE = re.compile(rf" ?{REFERENCE}(\S+?){REFERENCE}")
_REPEATED_NOTE_CHARACTERS = 200


class Converter:
    """Converts one page, and changes its tree. Parts may be dropped before `markdown` is called."""

    def __init__(self, page: HtmlElement, url: str) -> None:
        self.anchors: dict[str, str] = {}
        self._page, self._base = page, base_address(page, url)
        self._held: list[str] = []
        self._footnotes: dict[str, str] = {}
        self._tables = TableWriter(self._line)
        clean(page)
        self._take_footnotes()

    def markdown(self) -> str:
        page = self._page
        write_inline(page, self._base)
        self._hold_headings()
        blocks.number_lists(page)
        blocks.join_definitions(page)
        for element in list(outermost(page, set(page.iter("table", "pre")))):
            if element.tag == "table":
                self._hold(element, self._tables.markdown(element))
            else:
                listing = markup.code(blocks.listing_text(element), blocks.language_of(element))
                self._hold(element, listing)
        for note in page.xpath("//*[@data-note]"):
            self._write_note(note)
        blocks.separate(page)
        text = markup.joined(self._with_footnotes(self._blocks(_lines(page))))
        check_text_size(len(text))
        return text

    def _take_footnotes(self) -> None:
        marks: dict[HtmlElement, str] = {}
        uses: Counter[str] = Counter()
        for reference, mark, note in take_footnotes(self._page):
            if note not in marks:
                uses[mark] += 1
                marks[note] = mark if uses[mark] == 1 else f"{mark}-{uses[mark]}"
            set_text(reference, f"{REFERENCE}{marks[note]}{REFERENCE}")
        for note, mark in marks.items():
            write_inline(note, self._base)
            blocks.number_lists(note)
            self._footnotes[mark] = self._line(note)

    def _hold(self, element: HtmlElement, text: str) -> None:
        set_text(element, f"{HELD}{len(self._held)}" if text else "", "div")
        # A label is never put before the words of a block that has this tag.
        element.tag = "section"
        self._held.append(text)

    def _hold_headings(self) -> None:
        anchors: dict[str, list[str]] = {}
        for heading in every(self._page, *HEADINGS):
            inside = within(heading, "table", "pre", "blockquote", "aside", "figure", *HEADINGS)
            is_aside = inside is not None or heading.xpath("ancestor::*[@data-note]")
            if (
                is_aside
                or heading.tag not in HEADINGS
                or has(heading, "p", "table", "pre", "ul", "ol")
            ):
                heading.tag = "div"
                continue
            for code in heading.iter(*CODE):
                code.tag = "span"
            level, anchor = int(str(heading.tag)[1]), heading.get("data-anchor", "")
            words = self._line(heading, " ")
            anchors.setdefault(_REFERENCE.sub(r"[^\1]", words), []).append(anchor)
            if within(heading, "li") is not None:
                set_text(heading, words, "p")
            else:
                self._hold(heading, markup.heading(level, words))
        # Two headings with the same words can't be told apart, and a wrong link is worse than none.
        self.anchors = {k: ids[0] for k, ids in anchors.items() if k and len(ids) == 1 and ids[0]}

    def _write_note(self, note: HtmlElement) -> None:
        label = note.get("data-note", "")
        if not note.text_content().strip():
            return
        if not has(note, "ul") and HELD not in note.text_content():
            set_text(note, self._line(note, " "))
        if label:
            prefix(note, f"{label}: ")
        note.tag = "blockquote"

    def _line(self, element: HtmlElement, separator: str = "; ") -> str:
        """Convert an element to one line, as for a cell or a footnote."""
        if not has(element, "br", "q", "rt", *CODE, *BLOCKS):
            return one_line(element.text_content()).replace("~~~~", "").replace(NUMBER, "")
        for note in element.xpath(".//*[@data-note != '']"):
            prefix(note, f"{note.get('data-note')}: ")
        for part in element.iterdescendants("td", "th"):
            part.tag, part.tail = "span", f" {part.tail or ''}"
        for listing in element.iterdescendants("pre"):
            listing.tag = "code"
        pieces: list[str] = []
        for _, number, text in _lines(element):
            if text and pieces:
                is_joined = pieces[-1].endswith((*".,:;!?。，：；",)) or text.startswith("(")
                pieces.append(" " if is_joined else separator)
            if text:
                pieces.append(f"{number} {text}".lstrip())
        return "".join(pieces)

    def _blocks(self, lines: list[tuple[str, str, str]]) -> list[str]:
        """Return the blocks of the page. A list or a quotation is one block."""
        found: list[list[str]] = []
        last = ""
        for opening, number, text in lines:
            if text == HELD or not (text or number):
                last = "" if text else last
                continue
            if number:
                is_plain = number[:-1].isdigit() and opening.endswith("- ")
                opening = f"{opening[:-2] if is_plain else opening}{number} "
            held = text.startswith(HELD) and text[1:].isdigit()
            first, *rest = (self._held[int(text[1:])] if held else markup.paragraph(text)).split(
                "\n"
            )
            indent = re.sub(r"[^>]", " ", opening)
            block = [(opening + first).rstrip(), *(f"{indent}{line}".rstrip() for line in rest)]
            if _ITEM.match(opening) and (_ITEM.match(last) or last.startswith(" ")):
                found[-1] += block
            elif opening.startswith(">") and last.startswith(">"):
                found[-1] += block if _ITEM.match(opening.lstrip("> ")) else [">", *block]
            elif opening.startswith(" ") and found:
                found[-1] += ["", *block]
            else:
                found.append(block)
            last = opening
        return ["\n".join(block) for block in found]

    def _with_footnotes(self, page: list[str]) -> list[str]:
        """Put each note after the block that refers to it. A long one is given only once."""
        written: list[str] = []
        given: set[str] = set()
        for block in page:
            written.append(_REFERENCE.sub(r"[^\1]", block))
            marks = list(dict.fromkeys(_REFERENCE.findall(block)))
            for mark in marks:
                note = self._footnotes[mark]
                if note and (mark not in given or len(note) <= _REPEATED_NOTE_CHARACTERS):
                    written.append(markup.footnote(mark, _REFERENCE.sub(r"[^\1]", note)))
                given.add(mark)
        return written


def _lines(root: HtmlElement) -> list[tuple[str, str, str]]:
    """Convert the element. Each line has its indentation and bullets, its number and its text."""
    blocks.limit_levels(root)
    for element in root.iter():
        tag = element.tag
        if tag in (*CODE, "q", "ruby", "rt") and has(element, *BLOCKS):
            element.tag = "span"
        elif tag in CODE:
            element.tag = "code"
        elif tag == "li" and not element.text_content().strip():
            element.tag = "div"
        elif tag not in _CONVERTED or element is root:
            is_block = tag in BLOCKS or element.get("data-block") is not None
            element.tag = "div" if is_block else "span"
        element.attrib.clear()
    lines = []
    page = tostring(root, encoding="unicode", with_tail=False).translate(_PROTECTED)
    converted = convert(page, _OPTIONS).content
    for line in (converted or "").split("\n"):
        found = _LINE.match(line)
        assert found  # every part of the pattern is optional
        text = _ESCAPED_OPENING.sub(r"\1", one_line(found[3])).replace("~~~~", "")
        text = text.replace(NUMBER, "").replace(BACKSLASH, "\\")
        lines.append((re.sub("[*+]", "-", found[1]), found[2] or "", text))
    return lines
