"""The inputs and results of a run's steps, and of the child workflow that researches a sub-task."""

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
    """How to ask the model for a step, given what the step's earlier calls showed."""

    calls: int = 0  # the paid calls that the step has made so far
    # This says what was wrong with the last reply. A step gets only one such repair.
    repair: str | None = None
    cap: int | None = None  # a larger output cap, for a model that spent its output on reasoning
    context: int | None = None  # a smaller context size, after a prompt overflowed
    offenders: list[str] = []  # URLs of sources that the provider's content filter refuses
    suspects: list[str] = []  # URLs that are withheld, to learn whether the filter refuses them


class Exchange(Model):
    """An earlier question of the session, and the gist of its report."""

    question: str
    answer: str
    sources: list[str] = []  # those that were given with the question
    key: str | None = None  # the run's, which holds their text


class Wait(Model):
    """The time that a step spent waiting out one fault or rate limit."""

    cause: str
    seconds: float


class Step(Model):
    job: Job
    today: date  # the day the run started, by workflow time
    earlier: list[Exchange] = []  # oldest first
    # This says how to ask the model. When a step is asked again, it is the last result's `again`.
    asking: Asking = Asking()
    allowance: Allowance = Allowance()
    without_model: bool = False  # This is set when the model is down or the budget is spent.
    step_id: str | None = None  # Every activity that tries this step has the same one.
    resumes: int = 0  # how often the run has been resumed
    finishing: bool = False  # The run was told to finish, so no fault is waited out.


class StepResult(Model, Generic[T]):
    """The result of a step that may ask a model."""

    value: T | None = None
    # With no value, this is the `asking` for another try. It is None if another try can't help.
    again: Asking | None = None
    problem: str | None = None  # why there is no value
    over_budget: bool = False  # The call did not fit the allowance, and was not made.
    call: Call | None = None  # None when no model was used
    waits: list[Wait] = []
    caveats: list[Caveat] = []


class PlanStep(Step):
    previous: Plan | None = None  # the plan that a person wants changed
    feedback: list[str] = []  # all that the person has said, oldest first
    reading: str | None = None  # what a first search for the question found
    # The activity fills in how each given source begins, since a history holds no page's text.
    openings: list[str] = []


class InvestigateStep(Step):
    subtask: SubTask
    # This is the run's pause state when the child workflow starts.
    hold: PauseState = PauseState()
    # Once the findings cite this many passages, no gap is worth another paid cycle.
    enough: int | None = None
    seen: list[str] = []  # passages that the run has drawn findings from already
    tried: list[str] = []  # queries of earlier rounds and earlier questions
    held: list[str] = []  # URLs of the evidence that earlier questions found
    # These are the run's notebooks so far. Release 1's workflow has none, and gives None.
    notebooks: list[str] | None = None
    others: list[str] = []  # the names of the sub-tasks that run beside this one
    given: list[list[str]] = []  # the URLs of given sources to read first, in a list for each turn


class Investigation(Model):
    """What one sub-task found. Findings from before a failure still stand."""

    notebooks: list[str] = []
    noted: int = 0  # how many notes they hold
    noted_given: int = 0  # how many of those were taken in the turns for given sources
    findings: list[Finding] = []  # Release 1 has its notes here.
    queries: list[str] = []
    failure: str | None = None
    search_problem: str | None = None  # why some of its searches got no answer at all
    reading: str | None = None  # what was found, but that the failure left unread
    unread: list[str] = []  # the same in release 1, as passages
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
    held: list[str] = []  # URLs whose text the run has already, to be ranked with the new ones


class Observation(Model):
    passage_ids: list[str]  # best first
    retracted: list[str] = []  # passages that were left out because their paper is retracted
    answered: bool = True  # False when every back end failed
    skipped: list[Skipped] = []
    files: FileCounts | None = None
    caveats: list[Caveat] = []


class OrientStep(Step):
    subtask: SubTask
    passage_ids: list[str]  # best first
    known: list[Finding] = []  # the findings of this sub-task's earlier cycles
    tried: list[str] = []  # queries
    queries_left: int = 0
    is_given: bool = False  # The passages are from sources that a person gave.


class Orientation(Model):
    findings: list[Finding]  # only the findings that are new in this cycle
    gaps: list[str] = []
    next_queries: list[str] = []
    unread: list[str] = []  # passages that there was no room for


class DedupStep(Step):
    passage_ids: list[str] = []
    notebooks: list[str] = []  # The passages of their notes count too.


class WriteStep(Step):
    """Write one section, or the opening answer when `section.id` is `OPENING`."""

    section: SectionPlan
    outline: list[SectionPlan]  # the report's sections; none for a short answer
    findings: list[Finding]  # all of the run's findings
    words: int
    written: list[Section] = []  # for the opening: the sections that it sums up
    gaps: list[str] = []  # what a review found missing from this section's last draft


class TranslateStep(Step):
    texts: list[str]


class DraftReviewStep(Step):
    plan: Plan
    sections: list[Section]
    works: list[Work]  # the works that the sections cite
    accuracy: float | None
    tried: list[str]  # queries


class FindStep(Step):
    text: str
    evidence: list[str]  # the ids of the run's passages


class JudgeStep(Step):
    claims: list[CandidateClaim]


class RewriteStep(FindStep):
    claims: list[CandidateClaim]  # the claims in `text` that failed their check


class Fetched(Model):
    """What became of an audited report's links."""

    unlinked: list[str]  # the labels of citations that lead to no address
    dead: list[Skipped]


class Audit(Model):
    """All that an audit found. It holds ids and quotes, never a page's text."""

    job: Job
    dead: list[Skipped]
    claims: list[CandidateClaim]
    check: str | None = None  # the finished check in the store, if `claims` are still there
    calls: list[Call]
    caveats: list[Caveat]
    timings: dict[str, float]
