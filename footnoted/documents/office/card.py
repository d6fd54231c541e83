"""The card of an office file, from the properties that the file declares."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date, timedelta

from footnoted.documents.card import completed, stated_date
from footnoted.documents.content import Content, one_line, read_date
from footnoted.documents.defaults import is_default
from footnoted.documents.office.package import Package, all_text, local_name
from footnoted.documents.paper import split_names
from footnoted.evidence.identity import find_doi

Properties = Iterable[tuple[str, str]]
_FIELDS = {
    "title": "title",
    "author": "creator|initial-creator|authors?",
    "identifier": "identifier|doi|isbn|reference|doc(?:ument)? ?(?:number|no|id)",
    "status": "(?:content|document )?status",
    "version": "(?:document )?version",
    "published": "date|issued|published|publication date",
    "created": "created|creation-date",
    "modified": "modified",
}
_FIELD = re.compile("|".join(f"(?P<{name}>{names})" for name, names in _FIELDS.items()), re.I)
_DESCRIPTIVE = {"subject", "keywords", "keyword", "description", "category", "publisher"}
_GENERATOR = re.compile("python-|openpyxl", re.IGNORECASE)
# These are when the blank files of python-docx, python-pptx, Excel and PowerPoint were made.
_TEMPLATE_TIMES = (
    *("2013-12-23T23:15", "2013-01-27T09:14", "2006-09-16T00:00", "2006-08-16T00:00"),
    *("2015-06-05T18:1", "1996-10-14T23:33", "2006-09-13T11:21"),
)
_HOUSEKEEPING = re.compile(
    r"_|msip|mediaservice|contenttype|kso|icv$|grammarly|zotero|mendeley|appversion|info \d"
    r"|presentationformat|generator|docsecurity|hyperlinkschanged|linksuptodate|scalecrop"
    r"|sharedoc|xd_|complianceasset|order$",
    re.IGNORECASE,
)
_EARLIEST_FILE = date(1985, 1, 1)


def ooxml_properties(package: Package) -> Iterator[tuple[str, str]]:
    for element in package.xml(package.part("", "core-properties") or "docProps/core.xml"):
        if is_descriptive(local_name(element)):
            yield local_name(element), all_text(element)
    for element in package.xml("docProps/custom.xml"):
        yield element.get("name", ""), all_text(element)


def is_descriptive(name: str) -> bool:
    """Tell whether a standard property describes the document, and not how it was edited."""
    return name in _DESCRIPTIVE or bool(_FIELD.fullmatch(name))


def card(properties: Properties, body: str) -> Content:
    """Return a file's text with its properties, sorted into the fields of a card."""
    fields: dict[str, list[str]] = {name: [] for name in _FIELDS}
    rest: dict[str, list[str]] = {}
    is_generated = False
    for given, text in ((one_line(name), one_line(text)) for name, text in properties):
        name = given.removeprefix("OOXMLCoreProperty")  # LibreOffice keeps Word's own in this way.
        field = _FIELD.fullmatch(name)
        kind = field.lastgroup if field else None
        is_unset = is_default(text) and (kind or name in _DESCRIPTIVE)
        is_generated |= kind == "author" and bool(_GENERATOR.match(text))
        if text and name and not is_unset and not _HOUSEKEEPING.match(name):
            (fields[kind] if kind else rest.setdefault(name, [])).append(text)
    first = {name: values[0] if values else "" for name, values in fields.items()}
    created = None if is_generated else _created(first["created"], first["modified"])
    stated = stated_date(first["published"]) or read_date(first["published"])
    content = Content(
        body,
        title=first["title"],
        # Programs write the year 101 or 1 for a date that is not known.
        published=stated if stated and stated.year > 1000 else None,
        authors=list(dict.fromkeys(split_names(";".join(fields["author"])))),
        doi=find_doi(" ".join(fields["identifier"])),
        identifier=first["identifier"] or None,
        status=first["status"] or None,
        version=first["version"] or None,
        properties={name: ", ".join(values) for name, values in rest.items()},
    )
    # The day on which the file was made counts only if the document gives itself no other date.
    return replace(content, published=completed(content).published or created)


def _created(created: str, modified: str) -> date | None:
    """Return the day on which the file was made, unless it seems to be that of a template.

    A copy keeps its original's date, so a file that was saved much later is left undated.
    """
    made, saved = read_date(created), read_date(modified)
    if not made or made < _EARLIEST_FILE or created.startswith(_TEMPLATE_TIMES):
        return None
    return None if saved and saved - made > timedelta(days=90) else made
