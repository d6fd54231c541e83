"""Claims, and what checking them against the evidence showed."""

from typing import Literal

from footnoted.models.base import Model

Verdict = Literal["supported", "contradicted", "unconfirmed"]
JudgeName = Literal["rules", "nli", "llm"]
SentenceKind = Literal["fact", "calculation", "absence", "judgement", "background"]
# These kinds are the writer's own words. They are listed apart, and are not counted as claims.
COMMENTARY = ("judgement", "background")
# "report" is the result of another of the report's calculations.
Origin = Literal["source", "question", "report", "constant", "assumption"]


class Quote(Model):
    passage_id: str
    text: str  # verbatim in that passage


class Operand(Model):
    written: str  # as the expression has it
    origin: Origin
    quote: Quote | None = None  # where a source gives it


class Working(Model):
    """An expression that code has evaluated, and the figure of the sentence that it gives."""

    expression: str
    value: float
    result: str  # as the sentence has it; empty for a step on the way to another figure
    operands: list[Operand]


class Search(Model):
    """A search of everything that the run fetched."""

    words: str
    sources: int  # how many were searched


class Judgement(Model):
    """For a judgement or background, "supported" means that it stands."""

    verdict: Verdict
    confidence: float  # the confidence, from 0 to 1, that the claim is true to its evidence
    judge: JudgeName
    supporting: list[Quote] = []  # for a judgement, its premises
    conflicting: list[Quote] = []  # If `supporting` has quotes too, the sources disagree.
    reason: str = ""
    kind: SentenceKind = "fact"
    working: list[Working] = []
    search: Search | None = None  # for the answer to an absence, or a warning against advice
    # The conflicting quotes are from a source that the supporting one has replaced.
    supersedes: bool = False
    # If code overruled a model, these are the figures that it could not place. An empty text
    # stands for the quotes, whose words do not bear on the claim.
    doubted: list[str] = []


class Doubt(Model):
    """A model's verdict that code has overruled, until the model has answered a second question."""

    ruled: Judgement
    figures: list[str] = []  # If there are none, it is the quotes that are in doubt.


class Claim(Model):
    """A sentence, a table's cell or a heading, with its verdict.

    `start` and `end` are offsets in its section's text, and span its citations too.
    """

    start: int
    end: int
    text: str  # without markup or citations
    judgement: Judgement


class CandidateClaim(Model):
    """A claim on its way to a verdict. Passages are named by their ids."""

    start: int
    end: int
    text: str
    context: str = ""  # This helps a reader to understand the claim, and is not itself judged.
    cited: list[str] = []
    nearby: list[str] = []  # the passages that the rest of its paragraph cites
    leads: list[str] = []  # the run's other passages on the same matter, best first
    judgement: Judgement | None = None
    backing: list[str] = []  # the passages that a verdict of "supported" rests on
    section: str = ""  # the id of the section that it stands in
    heading: str = ""  # that section's
    is_cell: bool = False
    is_label: bool = False  # It is a heading or a subheading, which may only name a subject.
    is_heading: bool = False  # It is its section's heading, and its offsets are in that.
    is_settled: bool = False  # Its verdict is that of an earlier check, which tried a rewrite.
    replaces: int | None = None  # If it is part of a rewrite, this is the old claim's `start`.
    expressions: list[str] = []  # the writer's, for the figures that it calculated
    premises: list[str] = []  # the texts of the claims that a judgement rests on
    # With these words, everything fetched is still to be searched before the verdict is final.
    look_for: str = ""
    doubt: Doubt | None = None

    @property
    def passage_ids(self) -> list[str]:
        return [*self.cited, *self.nearby, *self.leads]

    @property
    def supported(self) -> bool:
        return self.judgement is not None and self.judgement.verdict == "supported"


class Rewrite(Model):
    """Markdown to take the place of the claim that begins at `start`."""

    start: int
    text: str
    # These are the claims in `text`. Their offsets assume that no other rewrite is applied.
    claims: list[CandidateClaim]
    section: str = ""
    is_heading: bool = False
