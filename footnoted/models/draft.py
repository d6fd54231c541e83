"""A report while it is being written, and the scores that a review gives it."""

from collections.abc import Iterable
from statistics import fmean
from typing import Literal

from footnoted.models.base import Model
from footnoted.models.plan import SubTask
from footnoted.models.verification import Claim

# This is the id of the section that opens a report. A short report has no other section.
OPENING = "answer"
CLOSING = "closing"  # the advice, or whatever else draws the sections together
ENDS = (OPENING, CLOSING)
FURTHER = "further"  # This section cites the sources that the writers passed over.
StopReason = Literal[
    "quality_threshold",
    "diminishing_returns",
    "no_new_evidence",
    "max_iterations",
    "budget",
    "model_down",
    "finished_early",
]


class Section(Model):
    """Markdown without its heading. It cites passages as `[@ID]`, numbered only at rendering."""

    id: str
    heading: str
    text: str
    claims: list[Claim] | None = None  # in the order of the text; None until it is checked
    heading_claim: Claim | None = None  # The opening's heading is the report's title.


class Draft(Model):
    """A report's text, or some of it, as it is kept in the store between steps."""

    sections: list[Section]

    @classmethod
    def merged(cls, drafts: Iterable["Draft"]) -> "Draft":
        """Join drafts in order. A later opening or closing replaces the earlier one, and a later
        text for any other section is added to it.
        """
        found: dict[str, Section] = {}
        for section in (section for draft in drafts for section in draft.sections):
            if (old := found.get(section.id)) and section.id not in ENDS:
                text = f"{old.text}\n\n{section.text}".strip()
                section = Section(id=old.id, heading=old.heading, text=text)
            found[section.id] = section
        places = {OPENING: -1, CLOSING: 1, FURTHER: 2}
        ordered = sorted(found.values(), key=lambda section: places.get(section.id, 0))
        return cls(sections=[section for section in ordered if section.text])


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
    subtask: SubTask | None = None  # the research that is to fill it


class Change(Model):
    """Something to be rewritten from the evidence at hand."""

    section: str  # its id
    wish: str


class DraftReview(Model):
    scores: Scores
    gaps: list[Gap]  # the worst first
    changes: list[Change] = []


class Iteration(Model):
    iteration: int
    scores: Scores
    overall: float
    gaps: list[str]
