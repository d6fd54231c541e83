"""Claims, and what checking them against the evidence showed."""

from typing import Literal

from pydantic import Field

from footnoted.models.base import Model

Verdict = Literal["supported", "contradicted", "unconfirmed"]
JudgeName = Literal["rules", "nli", "llm"]


class Quote(Model):
    passage_id: str
    text: str  # verbatim in that passage


class Judgement(Model):
    verdict: Verdict
    confidence: float  # the confidence, from 0 to 1, that the claim is true to its evidence
    judge: JudgeName
    supporting: list[Quote] = []
    conflicting: list[Quote] = []  # If `supporting` has quotes too, the sources disagree.
    reason: str = ""


class Claim(Model):
    """`start` and `end` are offsets in its section's text, and span its citations too."""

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


class CitedQuote(Model):
    citation: int
    text: str
    passage_id: str
    page: int | None = None
    section: list[str] = []


class ClaimDetail(Model):
    claim: str
    verdict: Verdict
    confidence: float
    judge: JudgeName
    reasoning: str = ""
    supporting_citations: list[int] = []
    conflicting_citations: list[int] = []
    quotes: list[CitedQuote] = []  # the supporting ones first
    start: int  # offsets in the result's Markdown
    end: int


class SourceConflict(Model):
    claim: str
    source1: int
    source1_text: str
    source2: int
    source2_text: str


class Verification(Model):
    total_claims: int
    supported_claims: int
    unsupported_claims: list[str]
    overall_confidence: float
    claim_details: list[ClaimDetail]
    conflicts: list[SourceConflict] = Field([], exclude_if=lambda conflicts: not conflicts)
