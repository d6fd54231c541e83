"""Sources, the passages cut from their stored text, and the findings drawn from those."""

import hashlib
from datetime import date
from functools import cached_property
from typing import Literal

from footnoted.models.base import Model

# A source is rated low below the first of these, and high from the second up.
LOW_CREDIBILITY, HIGH_CREDIBILITY = 0.5, 0.75


class Unread(Model):
    """A part of a document that could not be read."""

    part: str  # such as "pages 2 and 3" or "the attachment plan.dwg"
    reason: str


class Source(Model):
    """A document's card: what identifies it and dates it, and how far it can be trusted."""

    url: str  # a local file has its file: URL
    title: str = ""
    domain: str = ""  # the host without "www."; "local" for a file
    doi: str | None = None
    published: date | None = None
    authors: list[str] = []
    venue: str | None = None
    identifier: str | None = None  # the number that it gives itself, such as "RFC 2119"
    status: str | None = None  # as it states it, such as "Superseded by RFC 8174"
    version: str | None = None
    properties: dict[str, str] = {}  # the rest of its front matter
    unread: list[Unread] = []
    ocr_pages: list[int] = []  # the pages, counted from 1, whose text was recognised in a scan
    # These are the fragments of its address that lead to its sections, by heading.
    anchors: dict[str, str] = {}
    retracted: bool = False
    # "excerpt": the page could not be read, and the search engine's text stands in for it.
    form: Literal["page", "file", "excerpt"] = "page"
    credibility: float = 0.6
    relevance: float = 0  # the best score, from 0 to 1, that any ranking in the run gave it
    sketch: str = ""  # hashes of the page's sentences, used to recognise syndicated copies


class Document(Model):
    """A source with its text. The text stays in the store and never enters a history."""

    source: Source
    text: str
    page_starts: list[int] = []  # for a PDF, the offset in `text` at which each page starts

    @cached_property
    def snapshot(self) -> str:
        """The name under which the text is stored."""
        return hashlib.sha256(self.text.encode()).hexdigest()[:16]

    def with_source(self, **changes: object) -> "Document":
        return self.model_copy(update={"source": self.source.model_copy(update=changes)})


class Passage(Model):
    """A span of the stored text that `snapshot` names. `text` is exactly its `[start:end]`."""

    snapshot: str
    start: int
    end: int
    text: str
    page: int | None = None
    source: Source
    twins: list[str] = []  # ids of passages that say the same, and share the credit for it

    @property
    def id(self) -> str:
        """An id that stays the same across child workflows, rounds and forks."""
        return f"{self.snapshot}-{self.start}-{self.end}"


def locate(passage_id: str) -> tuple[str, int, int]:
    """Return the snapshot and the offsets that a passage id stands for."""
    snapshot, start, end = passage_id.split("-")
    return snapshot, int(start), int(end)


class Finding(Model):
    subtask_id: str
    text: str
    passage_ids: list[str]
    weight: float = 0  # how much it matters to the question, comparable across sub-tasks


class Work(Model):
    """One entry of the Sources list, however many addresses and copies it was found under."""

    source: Source
    snapshots: list[str]
    quality: float


class Skipped(Model):
    url: str
    reason: str


class FileCounts(Model):
    """The files of a run's folders."""

    indexed: int = 0
    unreadable: int = 0
    used: int = 0  # This counts the files that the report cites, so it is set only at the end.


class Gathered(Model):
    """What some queries brought in. If it has no documents and `answered` is False, they failed."""

    documents: list[Document] = []  # best first, by the back ends' fused order
    skipped: list[Skipped] = []
    answered: bool = True
    warnings: list[str] = []
    files: FileCounts | None = None  # None when the run has no folders
