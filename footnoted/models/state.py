"""A run's state, and the messages with which its workflow opens, updates and ends its record."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel

from footnoted.models.base import Model
from footnoted.models.caveat import Caveat
from footnoted.models.control import PauseState, PlanReview, SubTaskEdit
from footnoted.models.draft import Change, Gap, Iteration, Section, StopReason
from footnoted.models.event import NewEvent
from footnoted.models.evidence import FileCounts, Finding, Skipped, Work
from footnoted.models.plan import Plan
from footnoted.models.report import Report, Status
from footnoted.models.request import Job, ResearchRequest
from footnoted.models.steps import Exchange, Step
from footnoted.models.usage import Call


class SessionContext(Model):
    """What a follow-up knows of its session. The session's evidence is copied within the store."""

    earlier: list[Exchange] = []
    run_keys: list[str] = []  # those of the runs in `earlier`. Release 1 did not keep them.
    queries: list[str] = []
    urls: list[str] = []


class Opened(SessionContext):
    """`job` has the back ends and settings that the worker chose, if the client left that to it."""

    job: Job | None = None


class Revision(Model):
    """What a review asks of the next round."""

    outline: str
    drafts: list[str]  # the latest text, which the round starts from
    gaps: list[Gap]
    changes: list[Change]


class RunState(BaseModel):
    """The workflow's state. It never holds a page's text.

    While a run goes on, its notes and drafts are in the store, and the state names them. The state
    that is stored with the finished run has them in `findings` and `sections`, as release 1's
    workflow does throughout.
    """

    job: Job
    started: datetime
    # This is the run's pause state, saved here when the workflow continues as new.
    hold: PauseState = PauseState()
    plan_review: PlanReview | None = None
    # This is what the run knows of the earlier questions in its session.
    memory: SessionContext = SessionContext()
    cache_name: str | None = None  # the name under which a complete report is cached
    plan: Plan | None = None
    held: list[str] = []  # URLs of the texts that a watch has handed to its research
    queries: list[str] = []
    notebooks: list[str] = []
    drafts: list[str] = []  # Merged in order, these are the best text so far.
    cited: int = 0  # how many works that text cites
    revision: Revision | None = None  # what the next round does
    findings: list[Finding] = []
    retracted: list[str] = []  # relevant passages of retracted papers
    works: list[Work] = []
    latest: list[Section] = []  # the last round's draft, the opening first
    sections: list[Section] = []  # the best draft
    iterations: list[Iteration] = []
    stop_reason: StopReason | None = None
    extractive: bool = False
    skipped: list[Skipped] = []
    files: FileCounts | None = None
    calls: list[Call] = []
    caveats: list[Caveat] = []
    timings: dict[str, float] = {}

    @property
    def is_checked(self) -> bool:
        return all(section.claims is not None for section in self.sections)


class BareRequest(Model):
    """A request as typed into Temporal's CLI or UI."""

    request: ResearchRequest
    id: str
    key: str


class PlanEdit(Step):
    """The plan under review, and the sub-tasks that a person wants it to have."""

    plan: Plan
    subtasks: list[SubTaskEdit]


class CacheLookup(Model):
    """A look-up in the cache. On a hit, the run has been finished with `report`."""

    name: str | None = None
    report: Report | None = None


class Announcement(Model):
    key: str
    events: list[NewEvent] = []
    status: Status | None = None
    step: str | None = None
    progress: float | None = None


class Ending(Model):
    """A run that stops without a report."""

    key: str
    status: Status
    error: str
    coded: dict[str, Any] = {}  # the error's code and values
