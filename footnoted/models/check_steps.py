"""What a watch remembers of its sources, and the inputs and results of a check's steps."""

from datetime import datetime

from pydantic import ConfigDict, Field

from footnoted.models.base import Model
from footnoted.models.caveat import Caveat
from footnoted.models.diff import Compared, SourceChange
from footnoted.models.state import RunState
from footnoted.models.steps import Step
from footnoted.models.usage import Call
from footnoted.models.verdicts import SourcedQuote


class SeenText(Model):
    snapshot: str = ""  # It is empty if the source is gone, or only an excerpt of it was read.
    sentences: str = ""  # their hashes, separated by spaces
    retracted: bool = False


class Seen(Model):
    """A watch's baseline. It holds only hashes, so it can outlive the runs that read the texts."""

    texts: dict[str, SeenText] = {}  # by the hash of the address, the most recently read last
    files: str = ""  # a hash of the address and the version of each file in the folders
    is_whole: bool = False  # Every hit of the searches was read, and not only the best.


class Sighting(Model):
    """What a check found before any model was asked. It is kept in the store."""

    seen: Seen = Seen()  # the next baseline
    passages: list[SourcedQuote] = []  # the new relevant ones, best first
    leads: dict[str, list[str]] = {}  # their ids, by sub-task
    sources: list[SourceChange] = []  # cited ones that changed where quoted, or were lost
    unread: list[SourceChange] = []  # cited ones that could not be read, and may still be there
    held: list[str] = []  # URLs of the texts that research starts with

    @property
    def has_changes(self) -> bool:
        return bool(self.passages or self.sources)


class CheckRequest(Model):
    """The workflow's input when a Schedule, or Temporal's CLI or UI, starts it."""

    model_config = ConfigDict(extra="forbid")

    watch: str = Field(min_length=1, max_length=200)  # its key, or its id if its owner is local
    schedule: str | None = None


class BareCheck(Model):
    request: CheckRequest
    id: str
    key: str
    asked_at: datetime  # This is long ago if the workflow has waited for a worker.


class Looked(Model):
    sighting: str
    needs_research: bool
    caveats: list[Caveat] = []


class CheckStep(Step):
    sighting: str


class Appraisal(Model):
    """What a check makes of its research."""

    calls: list[Call] = []
    problem: str | None = None  # why the research can't be relied on
    is_adopted: bool = False  # It becomes the watch's report.
    compared: Compared | None = None  # None if there is no earlier report


class FinishedCheck(Model):
    state: RunState
    sighting: str
    is_adopted: bool = False
    diff: str | None = None


class FailedCheck(Model):
    state: RunState
    error: str
    is_cancelled: bool
