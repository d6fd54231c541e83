"""The verdicts on a report's sentences, as its result gives them."""

from pydantic import Field

from footnoted.models.base import Model
from footnoted.models.evidence import Passage
from footnoted.models.verification import JudgeName, Origin, Search, SentenceKind, Verdict


class CitedQuote(Model):
    citation: int
    text: str
    passage_id: str
    page: int | None = None
    section: list[str] = []


class SourcedQuote(CitedQuote):
    """A quote that names its own source. Its `citation` is 0 until the sources are numbered."""

    citation: int = 0
    url: str
    title: str = ""

    @classmethod
    def of(cls, text: str, passage: Passage) -> "SourcedQuote":
        return cls(
            text=text,
            passage_id=passage.id,
            page=passage.page,
            section=passage.section,
            url=passage.source.url,
            title=passage.source.title or passage.source.file_name,
        )


class CitedOperand(Model):
    written: str
    origin: Origin
    quote: CitedQuote | None = None


class CitedWorking(Model):
    expression: str
    value: float
    result: str
    operands: list[CitedOperand]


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
    kind: SentenceKind = "fact"
    working: list[CitedWorking] = []
    search: Search | None = None
    supersedes: bool = False  # The conflicting quotes are from a source that has been replaced.


class SourceConflict(Model):
    claim: str
    source1: int
    source1_text: str
    source2: int
    source2_text: str
    superseded: bool = False  # The first source has replaced the second.


class Verification(Model):
    total_claims: int
    supported_claims: int
    unsupported_claims: list[str]
    overall_confidence: float
    claim_details: list[ClaimDetail]  # facts, calculations and absences, as the counts are
    commentary: list[ClaimDetail] = []  # judgement and background
    conflicts: list[SourceConflict] = Field([], exclude_if=lambda conflicts: not conflicts)

    @property
    def sentences(self) -> list[ClaimDetail]:
        """Everything that has a verdict: the claims, and then the commentary."""
        return [*self.claim_details, *self.commentary]
