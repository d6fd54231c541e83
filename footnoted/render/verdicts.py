"""The checked claims, as the result's `verification` object."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from footnoted.models.evidence import Passage
from footnoted.models.verdicts import CitedQuote, ClaimDetail, SourceConflict, Verification
from footnoted.models.verification import Claim, Quote
from footnoted.render.numbering import Numbering

Placed = tuple[Claim, int, int]  # a claim, with its start and end offsets in the report


def disagreement(claim: Claim) -> tuple[Quote, Quote] | None:
    """Return a quote for the claim and one against it from a different text, if there are any."""
    pairs = (
        (pro, contra)
        for pro in claim.judgement.supporting
        for contra in claim.judgement.conflicting
        if pro.passage_id.split("-")[0] != contra.passage_id.split("-")[0]
    )
    return next(pairs, None)


def verification(
    placed: Sequence[Placed], numbering: Numbering, passages: Mapping[str, Passage]
) -> Verification:
    details = [_detail(claim, start, end, numbering, passages) for claim, start, end in placed]
    failed = [detail.claim for detail in details if detail.verdict != "supported"]
    earned = [detail.confidence * (detail.verdict == "supported") for detail in details]
    return Verification(
        total_claims=len(details),
        supported_claims=len(details) - len(failed),
        unsupported_claims=failed,
        overall_confidence=round(fmean(earned), 3) if earned else 0,
        claim_details=details,
        conflicts=[
            SourceConflict(
                claim=claim.text,
                source1=numbering.of(sides[0].passage_id),
                source1_text=sides[0].text,
                source2=numbering.of(sides[1].passage_id),
                source2_text=sides[1].text,
            )
            for claim, _, _ in placed
            if (sides := disagreement(claim))
        ],
    )


def _detail(
    claim: Claim, start: int, end: int, numbering: Numbering, passages: Mapping[str, Passage]
) -> ClaimDetail:
    judged = claim.judgement

    def numbers(quotes: Sequence[Quote]) -> list[int]:
        return list(dict.fromkeys(numbering.of(quote.passage_id) for quote in quotes))

    return ClaimDetail(
        claim=claim.text,
        verdict=judged.verdict,
        confidence=round(judged.confidence, 3),
        judge=judged.judge,
        reasoning=judged.reason,
        supporting_citations=numbers(judged.supporting),
        conflicting_citations=numbers(judged.conflicting),
        quotes=[
            CitedQuote(
                citation=numbering.of(quote.passage_id),
                text=quote.text,
                passage_id=quote.passage_id,
                page=passages[quote.passage_id].page,
                section=passages[quote.passage_id].section,
            )
            for quote in (*judged.supporting, *judged.conflicting)
        ],
        start=start,
        end=end,
    )
