"""The date that a page states about itself.

Given a whole page, htmldate also reads version numbers and the dates of examples and comments. So
it is shown only the parts in which a page dates itself.
"""

import json
import re
from collections.abc import Iterator
from copy import copy
from datetime import date

from htmldate import find_date
from lxml.html import Element, HtmlElement

from footnoted.documents.content import read_date
from footnoted.documents.html.tree import BLOCKS, names, text_of, within

_DATE_CLASS = re.compile(
    r"(?<![a-z])(?:date|dateline|time|timestamp|published|posted|byline|pageinfo|lastmod|updated)"
    r"(?![a-z])|(?:pub|publish|post|entry|article|rev)_?(?:date|time)|(?:post|entry|article)-meta"
)
_OTHER_DATE = re.compile(
    r"(?<![a-z])(?:comments?|commentlist|reply|replies|reviews?|related|sidebar|widget|teaser"
    r"|events?|due|expiry|expires|deadline|birth|start|end|copyright|today|current|clock|picker"
    r"|changelog|timeline|references?|citation)(?![a-z])"
)
_OWN_DATE = re.compile(
    r"publish|posted|updated|modified|edited|revised|written|\bby\b|^date\b|veröffentlicht|publi[éc]"
    r"|发布|发表|更新|来源|公開",
    re.IGNORECASE,
)
_YEAR = re.compile(r"(?<![\d.])(?:19|20)\d\d(?!\d)|(?<=\d\d\.)(?:19|20)\d\d\b")
_AMBIGUOUS = re.compile(r"\b(0?[1-9]|1[0-2])[/-](?!\1\b)(?:0?[1-9]|1[0-2])[/-]\d{4}")
_NOT_THE_PAGE = {"Comment", "Review", "Answer", "ImageObject", "WebSite", "Organization"}
_MAX_CHARACTERS, _MAX_CANDIDATES = 120, 30


def find_published(page: HtmlElement) -> date | None:
    declared = [
        copy(meta)
        for meta in page.iter("meta")
        if _YEAR.search(meta.get("content", ""))
        and meta.get("itemprop", "").lower() != "copyrightyear"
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
    """Yield the dates of the things that JSON-LD describes, but not of those nested in them."""
    for script in page.iterfind(".//script[@type='application/ld+json']"):
        try:
            data = json.loads(script.text or "", strict=False)
        except (ValueError, RecursionError):
            continue
        things = data.get("@graph", [data]) if isinstance(data, dict) else data
        for thing in things if isinstance(things, list) else [things]:
            if isinstance(thing, dict) and str(thing.get("@type")) not in _NOT_THE_PAGE:
                stated = thing.get("datePublished") or thing.get("dateCreated")
                if isinstance(stated, str) and stated.isprintable():
                    yield stated[:_MAX_CHARACTERS]


def _find_shown(page: HtmlElement) -> date | None:
    """Read a byline. Several different dates with no label are those of a list's entries."""
    unlabelled: set[date] = set()
    for _, (text, is_labelled) in zip(range(_MAX_CANDIDATES), _shown(page), strict=False):
        element = Element("p", {"class": "date"})
        element.text = text
        if found := _find([element]):
            if is_labelled:
                return found
            unlabelled.add(found)
    return unlabelled.pop() if len(unlabelled) == 1 else None


def _shown(page: HtmlElement) -> Iterator[tuple[str, bool]]:
    for element in page.iter():
        called = f"{names(element)} {element.get('itemprop', '').replace('dateP', 'p')}"
        if element.tag != "time" and not _DATE_CLASS.search(called):
            continue
        words = text_of(element)
        text = element.get("datetime") or words
        if len(text) > _MAX_CHARACTERS or not _YEAR.search(text) or _AMBIGUOUS.search(text):
            continue
        block = element if element.tag in BLOCKS else within(element, *BLOCKS)
        if block is None or len(block) > 30 or _is_elsewhere(element):
            continue
        line = text_of(block)
        is_labelled = bool(_OWN_DATE.search(f"{line[:_MAX_CHARACTERS]} {called}"))
        is_byline = _DATE_CLASS.search(names(block)) or within(element, "header") is not None
        rest = line.replace(words, "")
        is_alone = not re.search(r"[^\W\d]", rest) or (block.tag != "p" and ":" not in rest)
        if len(line) <= _MAX_CHARACTERS and (is_labelled or is_byline or is_alone):
            yield text, is_labelled


def _is_elsewhere(element: HtmlElement) -> bool:
    """Tell whether the element dates something else, such as a comment or a row of a table."""
    return any(
        part.tag in ("aside", "nav", "pre", "code", "blockquote", "template", "del", "s")
        or (part.tag == "tr" and part.xpath("../tr[3] and not(.//h1)"))
        or (
            part.tag not in ("html", "body", "main", "meta")
            and _OTHER_DATE.search(f"{names(part)} {part.get('itemprop', '')}")
            and part.find(".//h1") is None
        )
        for part in (element, *element.iterancestors())
    )
