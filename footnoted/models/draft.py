"""A report while it is being written, and the scores that a review gives it."""

from statistics import fmean
from typing import Literal

from footnoted.models.base import Model
from footnoted.models.verification import Claim

# This is the id of the section that opens a report. A short report has no other section.
OPENING = "answer"
StopReason = Literal[
    "quality_threshold",
    "diminishing_returns",
    "no_new_evidence",
    "max_iterations",
    "budget",
    "model_down",
]


class Section(Model):
    """Markdown without its heading. It cites passages as `[@ID]`, numbered only at rendering."""

    id: str
    heading: str
    text: str
    claims: list[Claim] | None = None  # in the order of the text; None until it is checked
    heading_claim: Claim | None = None  # The opening's heading is the report's title.


class Scores(Model):
    """Each from 0 to 100."""

    completeness: float
    accuracy: float | None  # the share of supported claims; None when they were not checked
    depth: float
    source_quality: float
    coherence: float
    relevance: float

    @property
    def overall(self) -> float:
        return round(fmean(score for _, score in self if score is not None), 1)


class Gap(Model):
    missing: str
    queries: list[str]
    heading: str = ""  # This names the section that the gap belongs in, which may be a new one.


class DraftReview(Model):
    scores: Scores
    gaps: list[Gap]  # the worst first


class Iteration(Model):
    iteration: int
    scores: Scores
    overall: float
    gaps: list[str]
