"""The checked sentences, as the result's `verification` object."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple, TypeVar

from footnoted.models.evidence import Passage, locate
from footnoted.models.verdicts import (
    CitedOperand,
    CitedQuote,
    CitedWorking,
    ClaimDetail,
    SourceConflict,
    Verification,
)
from footnoted.models.verification import COMMENTARY, Claim, Judgement, Quote
from footnoted.render.numbering import Numbering

Placed = tuple[Claim, int, int]  # a claim, with its start and end offsets in the report
T = TypeVar("T")
Side = tuple[Hashable, str]  # a source, and its words


class Conflict(NamedTuple):
    claim: str
    pro: Quote
    contra: Quote
    superseded: bool  # The source of `pro` has replaced that of `contra`.


def quotes_of(judged: Judgement) -> list[Quote]:
    """Return every quote of a verdict, with those that give a calculation its figures."""
    operands = (operand for step in judged.working for operand in step.operands)
    return [*judged.supporting, *judged.conflicting, *(o.quote for o in operands if o.quote)]


def conflicts_in(claims: Iterable[Claim]) -> list[Conflict]:
    """Return each conflict between sources once, though two claims may each take a side of it."""
    found = sorted(filter(None, map(_conflict, claims)), key=lambda c: not c.superseded)
    return _once(found, lambda c: (_side(c.pro), _side(c.contra)))


def distinct(conflicts: Iterable[SourceConflict]) -> list[SourceConflict]:
    """Return each conflict once. A result stored by release 1 lists it for each side."""
    return _once(conflicts, lambda c: ((c.source1, c.source1_text), (c.source2, c.source2_text)))


def verification(
    placed: Sequence[Placed], numbering: Numbering, passages: Mapping[str, Passage]
) -> Verification:
    every = [detail_of(claim, start, end, numbering, passages) for claim, start, end in placed]
    details = [detail for detail in every if detail.kind not in COMMENTARY]
    failed = [detail.claim for detail in details if detail.verdict != "supported"]
    earned = [detail.confidence * (detail.verdict == "supported") for detail in details]
    return Verification(
        total_claims=len(details),
        supported_claims=len(details) - len(failed),
        unsupported_claims=failed,
        overall_confidence=round(fmean(earned), 3) if earned else 0,
        claim_details=details,
        commentary=[detail for detail in every if detail.kind in COMMENTARY],
        conflicts=distinct(
            SourceConflict(
                claim=conflict.claim,
                source1=numbering.of(conflict.pro.passage_id),
                source1_text=conflict.pro.text,
                source2=numbering.of(conflict.contra.passage_id),
                source2_text=conflict.contra.text,
                superseded=conflict.superseded,
            )
            for conflict in conflicts_in(claim for claim, _, _ in placed)
        ),
    )


def _conflict(claim: Claim) -> Conflict | None:
    judged = claim.judgement
    # A warning against advice, or the answer to an absence, opposes the writer and not a source.
    if judged.kind not in ("fact", "calculation"):
        return None
    found = (
        Conflict(claim.text, pro, contra, judged.supersedes)
        for pro in judged.supporting
        for contra in judged.conflicting
        if _side(pro)[0] != _side(contra)[0]
    )
    return next(found, None)


def _side(quote: Quote) -> Side:
    return locate(quote.passage_id)[0], quote.text


def _once(conflicts: Iterable[T], sides: Callable[[T], tuple[Side, Side]]) -> list[T]:
    """Drop a conflict whose two quotes are those of an earlier one, or a part or more of them."""
    kept: list[T] = []
    wordings: set[frozenset[str]] = set()
    between: dict[frozenset[Hashable], list[dict[Hashable, str]]] = {}
    for conflict in conflicts:
        said, wording = dict(sides(conflict)), frozenset(text for _, text in sides(conflict))
        earlier = between.setdefault(frozenset(said), [])
        if wording not in wordings and not any(
            all(text in other[source] or other[source] in text for source, text in said.items())
            for other in earlier
        ):
            kept.append(conflict)
            earlier.append(said)
            wordings.add(wording)
    return kept


def detail_of(
    claim: Claim, start: int, end: int, numbering: Numbering, passages: Mapping[str, Passage]
) -> ClaimDetail:
    judged = claim.judgement

    def numbers(quotes: Sequence[Quote]) -> list[int]:
        return list(dict.fromkeys(numbering.of(quote.passage_id) for quote in quotes))

    def cited(quote: Quote) -> CitedQuote:
        return CitedQuote(
            citation=numbering.of(quote.passage_id),
            text=quote.text,
            passage_id=quote.passage_id,
            page=passages[quote.passage_id].page,
            section=passages[quote.passage_id].section,
        )

    return ClaimDetail(
        claim=claim.text,
        verdict=judged.verdict,
        confidence=round(judged.confidence, 3),
        judge=judged.judge,
        reasoning=judged.reason,
        supporting_citations=numbers(judged.supporting),
        conflicting_citations=numbers(judged.conflicting),
        quotes=[cited(quote) for quote in (*judged.supporting, *judged.conflicting)],
        start=start,
        end=end,
        kind=judged.kind,
        working=[
            CitedWorking(
                **step.model_dump(exclude={"operands"}),
                operands=[
                    CitedOperand(
                        written=o.written, origin=o.origin, quote=o.quote and cited(o.quote)
                    )
                    for o in step.operands
                ],
            )
            for step in judged.working
        ],
        search=judged.search,
        supersedes=judged.supersedes,
    )
