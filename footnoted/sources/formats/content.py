"""What reading a page or a file gives."""

import re
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from footnoted.evidence.credibility import credibility_of
from footnoted.evidence.identity import doi_of, domain_of
from footnoted.models.evidence import Document, Source

_CONTROL = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\u200b\ufeff\ud800-\udfff]")
_DATE = re.compile(r"(\d{4})[-/](\d\d?)[-/](\d\d?)")
_MAX_TITLE_CHARACTERS = 300


class Unreadable(Exception):
    """The message is the reason that the user sees beside the source."""


@dataclass(frozen=True)
class Content:
    text: str
    title: str = ""
    published: date | None = None
    authors: list[str] = field(default_factory=list)
    doi: str | None = None
    page_starts: list[int] = field(default_factory=list)

    def document(self, url: str, form: Literal["page", "file", "excerpt"]) -> Document:
        domain = domain_of(url)
        source = Source(
            url=url,
            title=one_line(self.title)[:_MAX_TITLE_CHARACTERS],
            domain=domain,
            doi=self.doi or doi_of(url),
            published=self.published,
            authors=self.authors,
            form=form,
            credibility=credibility_of(domain),
        )
        return Document(source=source, text=self.text, page_starts=self.page_starts)


def one_line(text: str) -> str:
    return " ".join(_CONTROL.sub("", text).split())


def paragraphs(text: str) -> str:
    """Make each line a paragraph, but keep the rows of a table together."""
    pieces: list[str] = []
    for line in filter(None, map(one_line, text.splitlines())):
        if pieces:
            pieces.append("\n" if line[0] == pieces[-1][0] == "|" else "\n\n")
        pieces.append(line)
    return "".join(pieces)


def read_date(text: str | None) -> date | None:
    """The day that a metadata field starts with, if it is one."""
    found = _DATE.match(text or "")
    try:
        return date(*map(int, found.groups())) if found else None
    except ValueError:
        return None
