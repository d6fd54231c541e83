"""What a page declares about itself: its title, authors, date and place of publication."""

import logging
from copy import copy

from lxml.html import Element, HtmlElement
from trafilatura import extract_metadata

from footnoted.documents.content import Content, one_line
from footnoted.documents.defaults import is_default
from footnoted.documents.html.dates import find_published, linked_data
from footnoted.documents.html.tree import text_of
from footnoted.evidence.identity import find_doi

_DOI_FIELDS = ("citation_doi", "prism.doi", "bepress_citation_doi", "dc.identifier", "doi")
_AUTHOR_FIELDS = ("author", "dc.creator", "dcterms.creator")
_MAX_ELEMENTS = 12_000

# It would log the empty date format that is given below as an error, for every page.
logging.getLogger("htmldate.validators").setLevel(logging.CRITICAL)


def read_card(page: HtmlElement) -> Content:
    """Return the card's fields, with no text."""
    meta: dict[str, list[str]] = {}
    for tag in page.iter("meta"):
        if value := one_line(tag.get("content", "")):
            meta.setdefault(tag.get("name", "").lower(), []).append(value)

    def first(*fields: str) -> str | None:
        return next((meta[name][0] for name in fields if name in meta), None)

    # An empty format turns off trafilatura's search for a date, which reads the whole text.
    found = extract_metadata(_top(page), date_config={"outputformat": ""})
    # trafilatura discards a name that has no space in it, as Chinese names have none.
    declared = next((meta[name] for name in _AUTHOR_FIELDS if name in meta), [])
    if found.author and (len(declared) < 2 and all(" " in name for name in declared)):
        declared = found.author.split(";")
    names = map(one_line, meta.get("citation_author") or declared or _linked_authors(page))
    title = (
        first("citation_title") or found.title or "".join(map(text_of, page.xpath("head/title")))
    )
    for control in page.xpath("(//h1)[1]//button | (//h1)[1]//a[starts-with(@href, '#')]")[:5]:
        if control.tag == "button" or len(text_of(control)) < 2:
            title = title.removesuffix(text_of(control)).rstrip()
    return Content(
        "",
        title=title,
        published=find_published(page),
        authors=[name for name in names if name and not is_default(name)],
        doi=find_doi(" ".join(value for name in _DOI_FIELDS for value in meta.get(name, []))),
        venue=first("citation_journal_title", "citation_conference_title"),
        pdf_url=first("citation_pdf_url"),
        identifier=first("citation_technical_report_number"),
        status=first("status", "dc.status"),
    )


def _linked_authors(page: HtmlElement) -> list[str]:
    stated = next((thing["author"] for thing in linked_data(page) if "author" in thing), [])
    authors = stated if isinstance(stated, list) else [stated]
    names = (author.get("name") if isinstance(author, dict) else author for author in authors)
    return [name for name in names if isinstance(name, str) and "/" not in name]


def _top(page: HtmlElement) -> HtmlElement:
    """Return the page, or only its head and first heading if it is too large to search."""
    if page.xpath("count(//*)") <= _MAX_ELEMENTS:
        return page
    top = Element("html")
    top.extend(map(copy, page.xpath("head | (//h1)[1]")))
    return top
