"""Find the notes and warnings of a page, however its generator marks them."""

import re
from itertools import islice

from lxml.html import HtmlElement

from footnoted.documents.html.tree import (
    HEADINGS,
    classes,
    drop,
    every,
    has,
    names,
    text_of,
)

_KINDS = "warning|caution|danger|important|attention|error|deprecated|correction|tip|hint|note|info"
_KIND = re.compile(rf"(?<![a-z])({_KINDS})(?![a-z])")
_BOX = re.compile(
    rf"(?:{_KINDS}|alert|notice|callout|notecard|ambox|(?:theme-)?admonition(?:block)?|custom-block"
    r"|markdown-alert|starlight-aside|confluence-information-macro|doc-notice|doc-tip)(?<!info)"
)
_NOT_A_NOTE = re.compile(r"cookie|consent|browser|newsletter|subscri|footnote|dismiss")
_OPENING = re.compile(rf"(?:{_KINDS}|update|editor.s note|注意|警告|更正)\s*[:：]", re.IGNORECASE)
_TITLE = re.compile(r"title|heading|header|label|icon")
_MAX_NOTE_CHARACTERS, _MAX_TITLE_CHARACTERS = 5000, 100


def mark_notes(page: HtmlElement) -> None:
    """Give each note or warning its label, as the attribute `data-note`."""
    inner: set[HtmlElement] = set()
    for box in every(page, "div", "aside", "section", "p", "blockquote", "details"):
        if box in inner or not _is_note(box):
            continue
        inner.update(box.iter())
        kinds = _KIND.findall(f"{box.get('class', '')} {box.get('data-type', '')}".lower())
        kind = min(kinds, key=_KINDS.index, default="note").capitalize()
        title = _take_title(box)
        if not title or kind == "Note" or kind.lower() in title.lower():
            label = kind if title.lower() in ("", kind.lower()) else title
        else:
            label = f"{kind}: {title}"
        opening = text_of(box)[:20]
        is_labelled = _OPENING.match(opening) or (kind != "Note" and kind in opening)
        box.set("data-note", "" if is_labelled and not title else label)


def _is_note(box: HtmlElement) -> bool:
    if any(map(_BOX.fullmatch, [*classes(box), box.get("role", "")])):
        return (
            not _NOT_A_NOTE.search(names(box))
            and not has(box, "h1", "main", "article")
            and ("admonition" in names(box) or len(box.text_content()) < _MAX_NOTE_CHARACTERS)
        )
    return box.tag == "aside" and bool(_OPENING.match(text_of(box)))


def _take_title(box: HtmlElement) -> str:
    whole = text_of(box)
    for element in islice(box.iterdescendants(), 12):
        if element.tag in (*HEADINGS, "summary") or _TITLE.search(element.get("class", "").lower()):
            title = text_of(element)
            if 0 < len(title) < min(len(whole), _MAX_TITLE_CHARACTERS) and whole.startswith(title):
                drop(element)
                return title.rstrip(":：")
    return ""
