"""What each step of a run is given, and what it gives back."""

from datetime import date
from typing import Generic, TypeVar

from footnoted.models.base import Model
from footnoted.models.caveat import Caveat
from footnoted.models.control import PauseState
from footnoted.models.draft import Section
from footnoted.models.evidence import FileCounts, Finding, Skipped, Work
from footnoted.models.plan import Plan, SectionPlan, SubTask
from footnoted.models.request import Job
from footnoted.models.usage import Allowance, Call
from footnoted.models.verification import CandidateClaim

T = TypeVar("T")


class Asking(Model):
    calls: int = 0  # paid for so far
    repair: str | None = None  # what was wrong with the last reply; a step gets one repair
    cap: int | None = None  # a larger one, for a model that spent its output on reasoning
    context: int | None = None  # a smaller one, after an overflow
    offenders: list[str] = []  # URLs of sources that the provider's content filter refuses
    suspects: list[str] = []  # withheld, to learn whether it is they


class Exchange(Model):
    """An earlier question of the session, and the gist of its report."""

    question: str
    answer: str


class Step(Model):
    job: Job
    today: date  # the day the run started, by workflow time
    earlier: list[Exchange] = []  # oldest first
    asking: Asking = Asking()
    allowance: Allowance = Allowance()
    without_model: bool = False  # the model is down, or the budget is spent


class StepResult(Model, Generic[T]):
    """A reasoning step's result. With no value, `again` says how to ask, if that can help."""

    value: T | None = None
    again: Asking | None = None
    problem: str | None = None  # why there is no value
    over_budget: bool = False  # the call did not fit the allowance, and was not made
    call: Call | None = None  # None when no model was used
    caveats: list[Caveat] = []


class PlanStep(Step):
    previous: Plan | None = None  # the plan that a person wants changed
    feedback: list[str] = []  # all that they have said, oldest first


class InvestigateStep(Step):
    subtask: SubTask
    hold: PauseState = PauseState()
    enough: int | None = None  # passages, after which no gap is worth another paid cycle
    seen: list[str] = []  # passages that the run has drawn findings from already
    tried: list[str] = []  # queries of earlier rounds and earlier questions
    held: list[str] = []  # URLs of the evidence that earlier questions found


class Investigation(Model):
    """What one sub-task found. Findings from before a failure still stand."""

    findings: list[Finding] = []
    queries: list[str] = []
    failure: str | None = None
    unread: list[str] = []  # passages that were found, but that the failure left unread
    retracted: list[str] = []
    skipped: list[Skipped] = []
    files: FileCounts | None = None
    calls: list[Call] = []
    caveats: list[Caveat] = []


class ObserveStep(Step):
    subtask: SubTask
    queries: list[str]
    cycle: int = 1
    seen: list[str] = []  # passages that this sub-task has been shown already
    held: list[str] = []  # URLs to rank too, whose text the run has


class Observation(Model):
    passage_ids: list[str]  # best first
    retracted: list[str] = []  # passages that would be among them, but for a retraction
    answered: bool = True  # False when every back end failed
    skipped: list[Skipped] = []
    files: FileCounts | None = None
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
    unread: list[str] = []  # passages that there was no room for


class DedupStep(Step):
    passage_ids: list[str]


class WriteStep(Step):
    """Write one section, or the opening answer when `section.id` is `OPENING`."""

    section: SectionPlan
    outline: list[SectionPlan]  # the report's sections; none for a short answer
    findings: list[Finding]  # all of the run's
    words: int
    written: list[Section] = []  # for the opening: the sections that it sums up
    gaps: list[str] = []  # what a review found missing from this section's last draft


class TranslateStep(Step):
    texts: list[str]


class DraftReviewStep(Step):
    plan: Plan
    sections: list[Section]
    works: list[Work]  # those that the sections cite
    accuracy: float | None
    tried: list[str]  # queries


class FindStep(Step):
    text: str
    evidence: list[str]  # the ids of the run's passages


class JudgeStep(Step):
    claims: list[CandidateClaim]


class RewriteStep(FindStep):
    claims: list[CandidateClaim]  # those of `text` that failed


class Fetched(Model):
    """What became of an audited report's links."""

    unlinked: list[str]  # the labels of citations that lead to no address
    dead: list[Skipped]


class Audit(Model):
    """All that an audit found. It holds ids and quotes, never a page's text."""

    job: Job
    dead: list[Skipped]
    claims: list[CandidateClaim]
    calls: list[Call]
    caveats: list[Caveat]
    timings: dict[str, float]
