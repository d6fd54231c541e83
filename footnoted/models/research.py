"""What researchers ask for, are shown and note, and the steps in which they do it."""

from collections.abc import Iterable

from footnoted.models.base import Model
from footnoted.models.caveat import Caveat
from footnoted.models.evidence import FileCounts, Finding, Skipped
from footnoted.models.plan import Plan, SubTask
from footnoted.models.steps import Step, Wait


def is_web_address(source: str) -> bool:
    """Any other source of a job is a person's own file: an absolute path, or `upload:ID`."""
    return source.startswith(("http://", "https://"))


class Given(Model):
    """The given sources that a run could read. It is kept in the store."""

    urls: list[str]


class Find(Model):
    """Words to look for within one document."""

    url: str
    words: str


class Lookup(Model):
    """What a researcher wants to see next, and why."""

    queries: list[str] = []
    spans: list[str] = []  # sections or whole documents, in the form of passage ids
    finds: list[Find] = []
    links: list[str] = []  # addresses that a fetched page links
    given: list[str] = []  # the URLs of given sources, to be shown as fully as they fit
    why: str = ""

    @property
    def is_empty(self) -> bool:
        return not (self.queries or self.spans or self.finds or self.links or self.given)


class Reading(Model):
    """What one turn of a researcher is to be shown. It is kept in the store."""

    passage_ids: list[str]  # the most wanted first
    hits: list[str] = []  # the best matches of the search, without the text around them
    is_cut: bool = False  # More was asked for than fits one turn.
    urls: list[str] = []  # the documents at hand, the most relevant first
    unmatched: list[Find] = []


class Notebook(Model):
    """What one turn of a researcher read and noted. It is kept in the store."""

    subtask_id: str = ""
    notes: list[Finding] = []
    withdrawn: list[Finding] = []  # earlier notes, by anyone, that proved wrong or out of date
    shown: list[str] = []  # passages
    urls: list[str] = []
    open: list[str] = []  # what the researcher still lacked


def standing_notes(notebooks: Iterable[Notebook]) -> list[Finding]:
    """Return the notes that nobody has withdrawn, each once and in order."""
    notebooks = list(notebooks)
    withdrawn = {note.id for notebook in notebooks for note in notebook.withdrawn}
    notes = {note.id: note for notebook in notebooks for note in notebook.notes}
    return [note for id, note in notes.items() if id not in withdrawn]


class ReadStep(Step):
    subtask: SubTask | None = None  # None for the first search, which the planner sees
    lookup: Lookup = Lookup()
    turn: int = 1
    notebooks: list[str] = []  # those of earlier researchers, and this one's own
    held: list[str] = []  # URLs whose text the run has already, to be ranked with the new ones


class ReadResult(Model):
    reading: str | None  # None if there is nothing to read
    queries: list[str] = []  # those that the step chose itself
    searched: list[str] | None = None  # the queries as they were sent; None in older histories
    urls: list[str] = []
    given: list[list[str]] = []  # the URLs of given sources, in a list for each turn of reading
    is_cut: bool = False  # More was asked for than fits one turn.
    retracted: list[str] = []  # passages that were left out because their paper is retracted
    answered: bool = True  # False when every back end failed
    problem: str = ""  # why they failed
    waits: list[Wait] = []
    skipped: list[Skipped] = []
    files: FileCounts | None = None
    caveats: list[Caveat] = []


class NotesStep(Step):
    subtask: SubTask
    reading: str
    turn: int = 1
    notebooks: list[str] = []
    others: list[str] = []
    tried: list[str] = []  # queries
    tried_by_others: list[str] = []
    queries_left: int = 0
    turns_left: int = 0
    is_given: bool = False  # The reading is from sources that a person gave.


class NotesResult(Model):
    notebook: str
    noted: int
    passages: int  # how many this researcher's notes point at, with those of its earlier turns
    next: Lookup = Lookup()


class StockStep(Step):
    plan: Plan
    notebooks: list[str]
    tried: list[str]
