"""What each step of a run is given, and what it gives back."""

from datetime import date

from footnoted.models.base import Model
from footnoted.models.draft import Section
from footnoted.models.evidence import Finding
from footnoted.models.plan import SectionPlan, SubTask
from footnoted.models.request import Job


class Step(Model):
    job: Job
    today: date  # the day the run started, by workflow time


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
    warnings: list[str] = []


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


class WriteStep(Step):
    """Write one section, or the opening answer when `section.id` is `OPENING`."""

    section: SectionPlan
    outline: list[SectionPlan]  # the report's sections; none for a short answer
    findings: list[Finding]  # all of the run's
    words: int
    written: list[Section] = []  # for the opening: the sections that it sums up
