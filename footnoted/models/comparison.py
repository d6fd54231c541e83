"""A comparison of two runs while it is under way, and the inputs and results of its steps."""

from typing import Any, Literal

from pydantic import ConfigDict, Field

from footnoted.models.base import Model
from footnoted.models.diff import ClaimCause, Compared, Diff, Statement
from footnoted.models.request import ModelTier, OnFault
from footnoted.models.state import RunState
from footnoted.models.steps import Step
from footnoted.models.verdicts import SourcedQuote

Side = Literal["old", "new"]


class DiffOptions(Model):
    model_config = ConfigDict(extra="forbid")

    model: str | None = Field(None, max_length=200)  # The operator must allow it.
    model_tier: ModelTier | None = None
    max_cost: float | None = Field(None, gt=0, allow_inf_nan=False)  # USD
    max_tokens: int | None = Field(None, gt=0, le=10**12)
    on_fault: OnFault | None = None

    @property
    def options(self) -> dict[str, Any]:
        return self.model_dump(include={*DiffOptions.model_fields}, exclude_none=True)


class DiffRequest(DiffOptions):
    """The ids of two finished reports, or of two finished tables."""

    old: str = Field(min_length=1, max_length=1000)
    new: str = Field(min_length=1, max_length=1000)
    webhook: str | None = Field(None, max_length=2000)


class BareDiff(Model):
    """A request as typed into Temporal's CLI or UI."""

    request: DiffRequest
    id: str
    key: str


class Excerpt(Model):
    """A sentence or a table's row in a source."""

    quote: SourcedQuote
    setting: str = ""  # its heading and whatever else a reader needs to understand it


class Difference(Model):
    ours: str  # the claim's value
    theirs: str
    excerpt: int  # where the other run has its value
    quoted: int | None = None  # where the claim's own run has it, if that is known


class Finding(Model):
    """What the other run says of a claim."""

    verdict: Literal["same", "changed", "absent"]
    excerpts: list[int] = []  # those that say the same
    differences: list[Difference] = []
    by: Literal["quote", "rules", "model"] = "rules"


class Fact(Model):
    """A claim or a cell of either run. Excerpts are named by their place in the comparison."""

    side: Side
    claim: str
    context: str = ""
    value: str = ""  # a cell's
    other_cell: Statement | None = None  # the new run's, if it has the cell in other words
    row: str | None = None
    column: str | None = None
    quotes: list[int]
    edited: list[int] = []  # those of its quotes that the other run's sources lack
    leads: list[int] = []  # where the other run speaks of the same thing, the likeliest first
    rivals: list[int] = []  # those of the leads in which another value would be a change
    finding: Finding
    is_open: bool = False  # A model would judge it better than code has.
    is_firm: bool = False  # Its value has plainly changed, unless a passage still has it.
    is_repeated: bool = False  # The other run's report or table has it too.
    is_lead: bool = False  # It is no claim, but a sentence of a passage that set a watch off.
    if_absent: ClaimCause = "not_stated"


class Comparison(Model):
    diff: Diff  # what is settled apart from the facts: the sources, and a table's typed cells
    excerpts: list[Excerpt] = []
    facts: list[Fact] = []
    unasked: list[Side] = []  # the sides whose open facts have yet to go to the model


class Questions(Model):
    """Facts for the model to judge, and the excerpts that they name."""

    facts: dict[int, Fact]
    excerpts: dict[int, Excerpt]
    told: dict[int, list[str]]  # the claims that the other run draws from an excerpt


class Answers(Model):
    findings: dict[int, Finding]


class StartDiffStep(Step):
    compared: Compared


class AdvanceDiffStep(Step):
    comparison: str
    answers: list[str]


class DiffProgress(Model):
    """Batches for the model, or else the name of the finished diff."""

    comparison: str = ""
    batches: list[str] = []
    diff: str | None = None


class DiffState(RunState):
    diff: str = ""  # the name of the stored diff
