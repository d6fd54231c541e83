"""`Content`, the text and metadata read from a page or a file, and helpers that clean text."""

import html
import re
from dataclasses import dataclass, field
from datetime import date
from itertools import islice
from typing import Literal

from footnoted.evidence.identity import doi_of, domain_of
from footnoted.models.evidence import Document, Source, Unread
from footnoted.text.language import detect_document

_CONTROL = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f\xad\u200b\ufeff\ud800-\udfff]")
_DATE = re.compile(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?|$)")
_RETRACTED = re.compile(r"^\[?(?:retracted|withdrawn)(?: article| chapter)?[:\]]", re.IGNORECASE)
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_MAX_TITLE_CHARACTERS = 300
# A paper can have thousands of authors, which is too many to store in a workflow's history.
_MAX_AUTHORS = 30
MAX_PROPERTIES, MAX_PROPERTY_CHARACTERS = 40, 300
_MAX_UNREAD, _MAX_ANCHORS = 20, 1000
MAX_TEXT_CHARACTERS = 20_000_000


class Unreadable(Exception):
    """A source cannot be read. The message is the reason that the user sees beside the source."""


class NotServed(Unreadable):
    """The site failed to give us the page, though nothing forbids reading it and it is not gone."""


@dataclass(frozen=True)
class Content:
    """What every reader returns: Markdown in the forms of `markup`, and the card's fields."""

    text: str
    title: str = ""
    published: date | None = None
    authors: list[str] = field(default_factory=list)
    doi: str | None = None
    page_starts: list[int] = field(default_factory=list)
    venue: str | None = None
    pdf_url: str | None = None  # where a paper's landing page says its full text is
    identifier: str | None = None
    status: str | None = None
    version: str | None = None
    properties: dict[str, str] = field(default_factory=dict)
    unread: list[Unread] = field(default_factory=list)
    ocr_pages: list[int] = field(default_factory=list)
    anchors: dict[str, str] = field(default_factory=dict)

    def document(self, url: str, form: Literal["page", "file", "excerpt"]) -> Document:
        """Build a document with no credibility rating yet, since the ratings depend on the run."""
        source = Source(
            url=url,
            title=one_line(_RETRACTED.sub("", self.title))[:_MAX_TITLE_CHARACTERS],
            domain=domain_of(url),
            doi=self.doi or doi_of(url),
            published=self.published,
            authors=[one_line(name)[:100] for name in self.authors[:_MAX_AUTHORS]],
            language=detect_document(self.text),
            venue=_short(self.venue) or None,
            identifier=_short(self.identifier) or None,
            status=_short(self.status) or None,
            version=_short(self.version) or None,
            properties={
                _short(name): _short(value)
                for name, value in islice(self.properties.items(), MAX_PROPERTIES)
            },
            unread=[
                Unread(part=_short(unread.part), reason=_short(unread.reason))
                for unread in self.unread[:_MAX_UNREAD]
            ],
            ocr_pages=self.ocr_pages,
            anchors={
                _short(heading): _short(anchor)
                for heading, anchor in islice(self.anchors.items(), _MAX_ANCHORS)
            },
            # Publishers put "Retracted:" or the like before the title of a retracted paper.
            retracted=bool(_RETRACTED.match(self.title)),
            form=form,
        )
        return Document(source=source, text=self.text, page_starts=self.page_starts)


def one_line(text: str) -> str:
    return " ".join(_CONTROL.sub("", text).split())


def _short(text: str | None) -> str:
    return one_line(text or "")[:MAX_PROPERTY_CHARACTERS]


def untagged(markup: str) -> str:
    return html.unescape(_TAG.sub("", markup))


def check_text_size(characters: int) -> None:
    if characters > MAX_TEXT_CHARACTERS:
        raise Unreadable(f"more than {MAX_TEXT_CHARACTERS:,} characters of text")


def paragraphs(text: str) -> str:
    """Make each line a paragraph, but keep the rows of a table together."""
    pieces: list[str] = []
    for line in filter(None, map(one_line, text.splitlines())):
        if pieces:
            pieces.append("\n" if line[0] == pieces[-1][0] == "|" else "\n\n")
        pieces.append(line)
    return "".join(pieces)


def read_date(text: str | None) -> date | None:
    """Parse the date at the start of a metadata field. A year or month gives its first day."""
    found = _DATE.match(text or "")
    try:
        return date(*map(int, found.groups("1"))) if found else None
    except ValueError:
        return None
