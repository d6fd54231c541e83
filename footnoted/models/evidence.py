"""Sources, the passages cut from their stored text, and the findings drawn from those."""

import hashlib
import re
from datetime import date
from functools import cached_property, lru_cache, partial
from typing import Literal, NamedTuple

from pydantic import Field, InstanceOf

from footnoted.models.base import Model
from footnoted.models.caveat import Caveat

# A source is rated low below the first of these, and high from the second up.
LOW_CREDIBILITY, HIGH_CREDIBILITY = 0.5, 0.75
# This matches a file's extension, and a hash, whose letters and digits would match by chance.
_NOT_A_NAME = re.compile(r"\.[A-Za-z]\w*$|(?<![^\W_])(?=[\d-]*[a-f])(?=[a-f-]*\d)[\da-f-]{12,}")


class Unread(Model):
    """A part of a document that could not be read."""

    part: str  # such as "pages 2 and 3" or "the attachment plan.dwg"
    reason: str


class Source(Model):
    """A document's card: what identifies it and dates it, and how far it can be trusted."""

    url: str  # A local file has its file: URL, and a plug-in's document may have any scheme.
    title: str = ""
    domain: str = ""  # the host without "www."; "local" for a file
    via: list[str] = []  # other hosts that its text came through, as after a redirect
    doi: str | None = None
    published: date | None = None
    authors: list[str] = []
    venue: str | None = None
    file_name: str = ""  # a local file's path within the folder that was searched
    language: str = "en"  # which decides how its words are stemmed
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

    @property
    def names(self) -> str:
        """The words by which a search can ask for the source as a whole."""
        stem = _NOT_A_NAME.sub("", self.file_name)
        return " ".join(dict.fromkeys(filter(None, [self.title, stem, self.identifier])))

    @property
    def details(self) -> list[tuple[str, str]]:
        """What the card says besides the source's names, as labels and values."""
        stated = [
            ("Authors", "; ".join(self.authors)),
            ("Published", str(self.published or "")),
            ("Venue", self.venue),
            ("DOI", self.doi),
            ("Identifier", self.identifier),
            ("Status", self.status),
            ("Version", self.version),
            *self.properties.items(),
        ]
        return [(label, value) for label, value in stated if value]

    @property
    def card(self) -> str:
        """The card as Markdown. It is stored as a text of its own, so that it can be cited."""
        fields = [("Title", self.title), ("File", self.file_name or self.url), *self.details]
        return "\n".join(f"- {label}: {value}" for label, value in fields if value)


class PassageTerms(NamedTuple):
    """A passage's place in its document, and the terms that find it."""

    start: int
    end: int
    # Each term has a space of its own on both sides, so that `str.count` can count it.
    terms: str


class TermIndex:
    """A document's passages, with the counts of the terms that searches have asked for."""

    def __init__(self, passages: list[PassageTerms]) -> None:
        self.passages = passages
        self.lengths = [passage.terms.count(" ") // 2 for passage in passages]
        # The searches of a run mostly repeat its question's terms.
        self.counts = lru_cache(maxsize=200)(partial(_counts, passages))


def _counts(passages: list[PassageTerms], term: str) -> dict[int, int]:
    """Return how often each passage that has the term has it, by the passage's position."""
    return {
        at: count
        for at, (_, _, terms) in enumerate(passages)
        # The first test is the faster, and rules out most passages.
        if term in terms and (count := terms.count(f" {term} "))
    }


class Document(Model):
    """A source with its text. The text stays in the store and never enters a history."""

    source: Source
    text: str
    page_starts: list[int] = []  # for a PDF, the offset in `text` at which each page starts
    # The folder index fills this in, so that a search need not split the text again.
    indexed: InstanceOf[TermIndex] | None = Field(None, exclude=True)

    @cached_property
    def snapshot(self) -> str:
        """The name under which the text is stored.

        Notes made from one template can differ only in their properties, and are still two notes.
        """
        properties = "".join(f"\0{name}\0{value}" for name, value in self.source.properties.items())
        return hashlib.sha256((self.text + properties).encode()).hexdigest()[:16]

    def card(self) -> "Document":
        return Document(source=self.source, text=self.source.card)

    def with_source(self, **changes: object) -> "Document":
        return self.model_copy(update={"source": self.source.model_copy(update=changes)})


class Passage(Model):
    """A span of the stored text that `snapshot` names. `text` is exactly its `[start:end]`."""

    snapshot: str
    start: int
    end: int
    text: str
    page: int | None = None
    section: list[str] = []  # the headings above it, the outermost first
    header: str = ""  # if it starts within a table or a list, their header row and lead-in
    source: Source
    twins: list[str] = []  # ids of passages that say the same, and share the credit for it

    @property
    def id(self) -> str:
        """An id that stays the same across child workflows, rounds and forks."""
        return f"{self.snapshot}-{self.start}-{self.end}"

    @property
    def is_card(self) -> bool:
        return self.text.startswith(("- Title: ", "- File: ")) and self.text == self.source.card

    @property
    def ocr(self) -> bool:
        """Whether the text was recognised in a scan, and so may have misread characters."""
        return self.page in self.source.ocr_pages


def locate(passage_id: str) -> tuple[str, int, int]:
    """Return the snapshot and the offsets that a passage id stands for."""
    snapshot, start, end = passage_id.split("-")
    return snapshot, int(start), int(end)


class Finding(Model):
    """A researcher's note, which points at the passages that state it."""

    subtask_id: str
    text: str
    passage_ids: list[str]
    weight: float = 0  # how much it matters to the question, comparable across sub-tasks

    @property
    def id(self) -> str:
        said = "\0".join([self.subtask_id, self.text, *self.passage_ids])
        return hashlib.sha256(said.encode()).hexdigest()[:12]


class Work(Model):
    """One entry of the Sources list, however many addresses and copies it was found under."""

    source: Source
    snapshots: list[str]
    quality: float


class Skipped(Model):
    url: str
    reason: str

    @property
    def warning(self) -> str:
        return f"Skipped {self.url}: {self.reason}"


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
    problem: str = ""  # why no back end answered, and what to do about it
    needs_person: bool = False  # Waiting can't help any back end, as with a wrong key.
    retry_after: float | None = None  # the seconds that the first back end to return asked for
    warnings: list[str] = []
    caveats: list[Caveat] = []  # the unread files that the report names at its head
    files: FileCounts | None = None  # None when the run has no folders
