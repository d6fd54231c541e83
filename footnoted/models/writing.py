"""A report's outline, and the steps that write, edit, check and review its draft."""

from typing import Literal

from footnoted.models.base import Model
from footnoted.models.caveat import Caveat
from footnoted.models.draft import Change, DraftReview
from footnoted.models.evidence import Work
from footnoted.models.plan import Plan, SectionPlan
from footnoted.models.state import Revision, RunState
from footnoted.models.steps import Step
from footnoted.models.verification import CandidateClaim, Rewrite, Working


class SectionBrief(Model):
    """What a writer is told about one section."""

    id: str
    heading: str
    point: str = ""  # what the section is to establish
    notes: list[str] = []  # their ids
    spare: list[str] = []  # those of them that the lead did not ask for
    words: int


class ReportOutline(Model):
    """It is kept in the store. The opening's heading is the report's title."""

    thesis: str = ""  # the lead's reasoning, which every writer is shown
    sections: list[SectionBrief]  # in the reader's order, with the opening and any closing
    # Each part is what one call writes. A section with more notes than the model's context holds
    # is in several parts, with some of its notes in each.
    parts: list[list[SectionBrief]] = []


class OutlineStep(Step):
    plan: Plan
    notebooks: list[str]
    revision: Revision | None = None  # If this is set, only the new notes need a place.
    as_one_answer: bool = False  # The budget can't pay for sections.


class PartSummary(Model):
    name: str
    words: int


class OutlineResult(Model):
    outline: str
    title: str
    structure: list[SectionPlan]
    parts: list[PartSummary]
    needs_ends: bool  # The opening is in none of the parts, and is written from them.
    # There is no model. The one part is the whole report, even in a revision.
    is_extractive: bool = False


class DraftStep(Step):
    notebooks: list[str]
    drafts: list[str] = []  # These are merged, in order, into the text so far.


class EndsStep(DraftStep):
    outline: str


class PartStep(EndsStep):
    part: int
    as_list: bool = False  # No model could write the part, so its notes are listed.


class EditStep(DraftStep):
    revision: Revision | None = None
    # If this is set, the text is finished, and is only brought to its length and these wishes.
    to_brief: list[Change] | None = None


class FurtherStep(DraftStep):
    works: list[Work]
    translate: bool = False  # The notes may be in another language than the report.


class UnderstandStep(Step):
    draft: str  # the text that a fork starts from


class BriefReview(Model):
    drafts: list[str]  # the text, with a place for each required section that it lacks
    is_off_length: bool = False
    changes: list[Change] = []
    unmet: list[Caveat] = []


class TwoTexts(Model):
    key: str  # the run's
    drafts: list[str]
    earlier: list[str]


class ReviewStep(DraftStep):
    plan: Plan
    works: list[Work]
    tried: list[str]


class ReviewResult(DraftReview):
    cited: int  # how many works the draft cites


Task = Literal["judge", "look_again", "rewrite"]


class Check(Model):
    """A check under way, or a batch of its claims. It is kept in the store."""

    draft: str | None = None  # None in an audit
    claims: list[CandidateClaim] = []
    rewrites: list[Rewrite] = []  # Their claims are in `claims`, where they are judged.
    working: list[Working] = []  # the report's calculations that code has confirmed
    evidence: list[str] = []  # the passages that the report cites
    tasks: list[Task] = []  # what is still to be done, in order


class StartCheckStep(Step):
    drafts: list[str]
    notebooks: list[str]
    checked: list[str] = []  # an earlier text, whose verdicts hold for unchanged sentences


class BatchStep(Step):
    batch: str


class BatchResult(Model):
    done: str
    rest: str | None = None  # the claims that the call had no room for


class AdvanceCheckStep(Step):
    check: str
    results: list[str]
    may_rewrite: bool


class CheckProgress(Model):
    """The check's next task with its batches, or else its result."""

    check: str
    task: Task | None = None
    batches: list[str] = []
    draft: str | None = None
    body_changed: bool = False  # A sentence outside the opening and the closing was rewritten.


class Inherited(Model):
    """The state of the run that a fork starts from, with its notes and text kept for the fork."""

    state: RunState
    notebook: str
    draft: str | None
