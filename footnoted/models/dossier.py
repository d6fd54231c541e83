"""Everything that a run has gathered so far, and the notices that it sends on the way."""

from datetime import datetime

from pydantic import BaseModel

from footnoted.models.base import Model
from footnoted.models.caveat import Caveat
from footnoted.models.draft import Section
from footnoted.models.event import NewEvent
from footnoted.models.evidence import Finding, Skipped, Work
from footnoted.models.plan import Plan
from footnoted.models.report import Status
from footnoted.models.request import Job, ResearchRequest
from footnoted.models.usage import Call


class Dossier(BaseModel):
    """The workflow's state. It holds ids, findings and drafts, never a page's text."""

    job: Job
    started: datetime
    plan: Plan | None = None
    queries: list[str] = []
    findings: list[Finding] = []
    works: list[Work] = []
    sections: list[Section] = []  # the opening first
    extractive: bool = False
    skipped: list[Skipped] = []
    calls: list[Call] = []
    caveats: list[Caveat] = []
    timings: dict[str, float] = {}


class Unresolved(Model):
    """A request as typed into Temporal's CLI or UI."""

    request: ResearchRequest
    id: str
    key: str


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
