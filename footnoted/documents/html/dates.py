"""The date that a page states about itself.

Given a whole page, htmldate also reads version numbers and the dates of examples and comments. So
it is shown only the parts in which a page dates itself.
"""

import json
import re
from collections.abc import Iterator
from copy import copy
from datetime import date
from itertools import islice

from htmldate import find_date
from lxml.html import Element, HtmlElement

from footnoted.documents.content import one_line, read_date
from footnoted.documents.html.tree import BLOCKS, HEADINGS, has, names, text_of, within

_DATE_CLASS = re.compile(
    r"(?<![a-z])(?:date|dateline|time|timestamp|published|posted|byline|pageinfo|lastmod|updated)"
    r"(?![a-z])|(?:pub|publish|post|entry|article|rev)_?(?:date|time)|(?:post|entry|article)-meta"
)
_OTHER_PART = re.compile(
    r"(?<![a-z])(?:comments?|commentlist|reply|replies|reviews?|related|sidebar|widget|teaser"
    r"|events?|changelog|timeline|references?|citation)(?![a-z])"
)
_OTHER_DATE = re.compile(
    r"due|expir|deadline|birth|bday|copyright|today|clock|picker|(?:start|end|current)[-_]?date"
    r"|date[-_]?(?:start|end)|dtstart|dtend"
)
_LABEL = re.compile(
    r"^\W*(?:this \w+ was )?(?:last |first |originally |date )?(?:(?P<first>published|posted"
    r"|written|by|veröffentlicht|publié|publicado)|updated|modified|edited|revised|date\s*:)"
    r"(?![a-z])|(?P<chinese>发布|发表|来源|公開)|更新",
    re.IGNORECASE,
)
_PUBLISHED_CLASS = re.compile(r"publish|posted|pubdate|entry-date")
# Chinese news sites put the time and the source in a line with no markup of its own.
_DATELINES = "//*[text()[contains(., '来源')]]"
_YEAR = re.compile(r"(?<![\d.])(?:19|20)\d\d(?!\d)|(?<=\d\d\.)(?:19|20)\d\d\b")
_AMBIGUOUS = re.compile(r"\b(0?[1-9]|1[0-2])[/-](?!\1\b)(?:0?[1-9]|1[0-2])[/-]\d{4}")
_NOT_THE_PAGE = {"Comment", "Review", "Answer", "ImageObject", "WebSite", "Organization"}
_MAX_CHARACTERS, _MAX_CANDIDATES = 120, 30


def find_published(page: HtmlElement) -> date | None:
    # A word processor's export says when its file, or the template of that, was first saved.
    is_export = "Office" in page.xpath("string(//meta[@name='generator']/@content)")
    declared = [
        copy(meta)
        for meta in islice(page.iter("meta"), 2000)
        if _YEAR.search(meta.get("content", ""))
        and meta.get("itemprop", "").lower() != "copyrightyear"
        and not (is_export and meta.get("name", "").lower() in ("created", "changed"))
        and not _is_elsewhere(meta)
    ]
    linked = [Element("meta", name="date", content=text) for text in _linked_data_dates(page)]
    canonical = [copy(link) for link in page.iterfind(".//link[@rel='canonical']")]
    return (
        _find([*linked[:1], *declared, *canonical[:1]])
        or _find_shown(page)
        or read_date(page.xpath("string(//meta[@name='citation_publication_date']/@content)"))
    )


def _find(elements: list[HtmlElement]) -> date | None:
    if not elements:
        return None
    reduced = Element("html")
    for element in elements:
        element.tail = None
        reduced.append(element)
    found = find_date(
        reduced,
        extensive_search=False,
        original_date=True,
        deferred_url_extractor=True,
        min_date="1900-01-01",
    )
    return read_date(found)


def _linked_data_dates(page: HtmlElement) -> Iterator[str]:
    for thing in linked_data(page):
        stated = thing.get("datePublished") or thing.get("dateCreated")
        if isinstance(stated, str) and stated.isprintable():
            yield stated[:_MAX_CHARACTERS]


def linked_data(page: HtmlElement) -> Iterator[dict[str, object]]:
    """Yield what JSON-LD says of the page itself, and not of the things nested in it."""
    for script in page.iterfind(".//script[@type='application/ld+json']"):
        try:
            data = json.loads(script.text or "", strict=False)
        except (ValueError, RecursionError):
            continue
        things = data.get("@graph", [data]) if isinstance(data, dict) else data
        for thing in things if isinstance(things, list) else [things]:
            if isinstance(thing, dict) and str(thing.get("@type")) not in _NOT_THE_PAGE:
                yield thing


def _find_shown(page: HtmlElement) -> date | None:
    """Read a byline. Several different dates with no label are those of a list's entries."""
    found: dict[str, list[date]] = {"published": [], "updated": [], "": []}
    for text, label in islice(_shown(page), _MAX_CANDIDATES):
        element = Element("p", {"class": "date"})
        element.text = text
        if stated := _find([element]):
            found[label].append(stated)
    unlabelled = found[""] if len(set(found[""])) == 1 else []
    return next(iter(found["published"] + unlabelled + found["updated"]), None)


def _shown(page: HtmlElement) -> Iterator[tuple[str, str]]:
    """Yield the text of each date that stands apart from the prose, and what it is called."""
    datelines = {_block(element) for element in page.xpath(_DATELINES)}
    marked = (
        element
        for element in page.iter()
        if element.tag == "time" or element in datelines or _DATE_CLASS.search(_called(element))
    )
    for element in islice(marked, 10 * _MAX_CANDIDATES):
        words = text_of(element)
        text, line = element.get("datetime") or words, _line(element)
        if max(len(text), len(line)) > _MAX_CHARACTERS or not _YEAR.search(text):
            continue
        if (
            _AMBIGUOUS.search(text)
            or _OTHER_DATE.search(_called(element))
            or _is_elsewhere(element)
        ):
            continue
        if element in datelines and not re.search(r"\d:\d\d|时间|日期", text):
            continue
        if (label := _label(element, line, line.replace(words, ""))) is not None:
            yield text, label


def _line(element: HtmlElement) -> str:
    """Return the line in which the element is shown, with the term that it defines."""
    block = _block(element)
    if block.tag in ("dd", "td") and (term := block.getprevious()) is not None:
        return f"{text_of(term).rstrip(':')}: {text_of(block)}"
    if element.getparent() is not block or not has(block, *BLOCKS):
        return text_of(block)
    before = element.getprevious()
    opening = block.text if before is None else before.tail
    return one_line(f"{opening or ''}{element.text_content()}{element.tail or ''}")


def _label(element: HtmlElement, line: str, rest: str) -> str | None:
    """Return what kind of date the line gives, or None if it is not the page's own."""
    if found := _LABEL.search(line):
        return "published" if found["first"] or found["chinese"] else "updated"
    if _PUBLISHED_CLASS.search(_called(element)):
        return "published"
    if re.search(r"[^\W\d]\s*[:：]", line) or len(line.split()) > 12:
        return None
    block = _block(element)
    is_byline = _DATE_CLASS.search(names(block)) or within(element, "header") is not None
    most_words = 0 if block.tag in ("p", "li", *HEADINGS) else 3
    return "" if is_byline or len(re.findall(r"[^\W\d]+", rest)) <= most_words else None


def _called(element: HtmlElement) -> str:
    return f"{names(element)} {element.get('itemprop', '').replace('dateP', 'p')}"


def _block(element: HtmlElement) -> HtmlElement:
    return next(
        (part for part in (element, *element.iterancestors()) if part.tag in BLOCKS), element
    )


def _is_elsewhere(element: HtmlElement) -> bool:
    """Tell whether the element dates something else, such as a comment or a row of a table."""
    return any(
        part.tag in ("aside", "nav", "pre", "code", "blockquote", "template", "del", "s")
        or (part.tag == "tr" and len(part) > 1 and within(element, "tr") is part)
        or (
            part.tag not in ("html", "body", "main", "meta")
            and _OTHER_PART.search(_called(part))
            and part.find(".//h1") is None
        )
        for part in (element, *element.iterancestors())
    )
