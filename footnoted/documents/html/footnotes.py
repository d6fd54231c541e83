"""Pair the footnotes of a page with the references to them."""

import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import unquote

from lxml.html import HtmlElement

from footnoted.documents.html.tree import (
    BLOCKS,
    HEADINGS,
    drop,
    every,
    has,
    names,
    set_text,
    text_of,
    within,
)

_MAX_NOTE_CHARACTERS = 5000
_MAX_NOTE_ELEMENTS = 200
_MARK = re.compile(r"[\[(]?((?:note |nb |n )?\d{1,4}|[a-z]|[ivx]{1,5}|[*†‡§]{1,3})[\])]?")
_FOOTNOTE = re.compile(r"footnote|endnote|noteref|(?<![a-z])(?:fn|ftnt?|edn)(?![a-z])|fnref")
_BACKLINK = re.compile(r"back-?(?:link|ref)|footnote-back|reversefootnote|fn-bracket")


def take_footnotes(page: HtmlElement) -> Iterator[tuple[HtmlElement, str, HtmlElement]]:
    """Yield each reference, with its mark and its note, which is taken out of the page."""
    links = [a for a in page.iter("a") if a.get("href", "").startswith("#")]
    if not (links := [a for a in links if _is_reference(a)]):
        return
    order = {element: number for number, element in enumerate(page.iter())}
    targets = {e.get("id") or e.get("name"): e for e in reversed(order)}
    notes: dict[HtmlElement, HtmlElement | None] = {}
    taken: set[HtmlElement] = set()
    for link in links:
        target = targets.get(unquote(link.get("href", "")[1:]))
        found = _MARK.fullmatch(text_of(link))
        if target is None or not found or link in taken:
            continue
        is_note = _FOOTNOTE.search(names(target)) and "ref" not in names(target)
        if target not in notes and (order[target] > order[link] or is_note):
            notes[target] = note = _take_note(target, link, found[1])
            taken.update(note.iter() if note is not None else ())
        if (note := notes.get(target)) is not None:
            yield link, re.sub(r"\W+", "-", found[1]).strip("-") or "note", note


def _is_reference(link: HtmlElement) -> bool:
    return bool(_MARK.fullmatch(text_of(link))) and bool(
        within(link, "sup") is not None
        or has(link, "sup")
        or _FOOTNOTE.search(f"{names(link)} {link.get('href')}")
    )


def _take_note(target: HtmlElement, link: HtmlElement, mark: str) -> HtmlElement | None:
    block: HtmlElement | None = target
    if target.tag not in BLOCKS and len(text_of(target)) <= len(mark) + 2:
        block = within(target, *BLOCKS)
    if block is not None and block.tag == "dt":
        label, block = block, block.getnext()
        drop(label)
    if block is None or block.tag in (*HEADINGS, "td", "th", "tr", "body"):
        return None
    is_long = next(islice(block.iter(), _MAX_NOTE_ELEMENTS, None), None) is not None
    if is_long or block in link.iterancestors() or len(text_of(block)) > _MAX_NOTE_CHARACTERS:
        return None
    # Several notes in one block can't be told apart, so they stay where they are.
    if has(block, "br") and sum(bool(a.get("name") or a.get("id")) for a in block.iter("a")) > 1:
        return None
    note = block.makeelement("div")
    note.text, note[:] = block.text, list(block)
    drop(block)
    _drop_label(note, mark)
    return note


def _drop_label(note: HtmlElement, mark: str) -> None:
    """Drop the note's own copy of its mark, and its links back to the text."""
    opening = text_of(note)
    for element in every(note, "a", "sup", "span", "td"):
        text = text_of(element)
        is_arrow = element.get("href", "").startswith("#") and text[:1] in "↩↑^"
        is_label = text.strip("[]().") == mark and opening.startswith(text)
        if is_arrow or is_label or _BACKLINK.search(names(element)):
            set_text(element)
            opening = "" if is_label else opening
