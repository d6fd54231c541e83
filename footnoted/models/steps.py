"""What each step of a run is given, and what it gives back."""

from datetime import date
from typing import Generic, TypeVar

from footnoted.models.base import Model
from footnoted.models.caveat import Caveat
from footnoted.models.draft import Section
from footnoted.models.evidence import Finding, Skipped
from footnoted.models.plan import SectionPlan, SubTask
from footnoted.models.request import Job
from footnoted.models.usage import Call

T = TypeVar("T")


class Asking(Model):
    """How a model is asked. Asking again is a new activity, so what went wrong travels here."""

    repair: str | None = None  # what was wrong with the last reply


class Step(Model):
    job: Job
    today: date  # the day the run started, by workflow time
    asking: Asking = Asking()


class Answer(Model, Generic[T]):
    """A reasoning step's result. With no value, `again` says how to ask, if that can help."""

    value: T | None = None
    again: Asking | None = None
    problem: str | None = None  # why there is no value
    call: Call | None = None  # None when no model was used
    caveats: list[Caveat] = []


class PlanStep(Step):
    pass


class ObserveStep(Step):
    subtask: SubTask
    queries: list[str]
    cycle: int = 1
    seen: list[str] = []  # passages that this sub-task has been shown already


class Observation(Model):
    passage_ids: list[str]  # best first
    answered: bool = True  # False when every back end failed
    skipped: list[Skipped] = []
    caveats: list[Caveat] = []


class OrientStep(Step):
    subtask: SubTask
    passage_ids: list[str]  # best first
    known: list[Finding] = []  # from this sub-task's earlier cycles
    tried: list[str] = []  # queries
    queries_left: int = 0


class Orientation(Model):
    findings: list[Finding]  # new ones only
    gaps: list[str] = []
    next_queries: list[str] = []
    read: int | None = None  # how many of the passages, from the start, it had room for


class WriteStep(Step):
    """Write one section, or the opening answer when `section.id` is `OPENING`."""

    section: SectionPlan
    outline: list[SectionPlan]  # the report's sections; none for a short answer
    findings: list[Finding]  # all of the run's
    words: int
    written: list[Section] = []  # for the opening: the sections that it sums up


class InvestigateStep(Step):
    subtask: SubTask


class Investigation(Model):
    """What one sub-task found. Findings from before a failure still stand."""

    findings: list[Finding] = []
    queries: list[str] = []
    failure: str | None = None
    skipped: list[Skipped] = []
    calls: list[Call] = []
    caveats: list[Caveat] = []


class DedupStep(Step):
    passage_ids: list[str]
