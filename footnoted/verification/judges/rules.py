"""The judge that needs no model: figures, names, negation and overlap."""

import asyncio
import re
from collections.abc import Sequence

from footnoted.models.verification import Judgement, Quote, Verdict
from footnoted.text.figures.dates import Date
from footnoted.text.reasons import reason
from footnoted.verification.judges.base import Case
from footnoted.verification.judges.comparison import Comparison, Difference
from footnoted.verification.judges.quotes import copied_from
from footnoted.verification.judges.sentences import (
    PassageSentence,
    parse_text,
    ranked,
    sentences_of,
    total_weight,
)
from footnoted.verification.judges.status import lapsed, with_conflicts
from footnoted.verification.kinds import leans_back

# A claim is supported only if its best three sentences have this share of its wording.
SUPPORT = 0.6
# A negation is taken to be about the claim if its sentence has this share of the claim's wording.
REVERSAL = 0.6
# A sentence can contradict a claim only if it has this share of the claim's wording.
CONTRADICTION = 0.8
# The claim must also have this share of the contradicting sentence's wording.
LIKENESS = 0.3
# A claim is compared with at most this many sources, and the closest ones are chosen.
MAX_SOURCES = 8
_TICK = re.compile(r"ticked|checked|勾选", re.IGNORECASE)


class RulesJudge:
    async def judge(self, cases: Sequence[Case]) -> list[Judgement]:
        return await asyncio.to_thread(lambda: [by_rules(case) for case in cases])


def by_rules(case: Case) -> Judgement:
    """Judge the claim against each source alone, because sources may disagree.

    If no source supports or contradicts the claim, it is judged against all of them together.
    """
    claim, about_a_box = case.claim, _TICK.search(case.claim)
    pool = [e for e in sentences_of(case.passages) if about_a_box or not e.is_unticked]
    if not pool or not parse_text(claim).words:
        return _judgement("unconfirmed", 0, reason("rules.nothing", claim))
    marks = {id(passage): lapsed(claim, passage) for passage in case.passages}
    current = [sentence for sentence in pool if not marks[id(sentence.passage)]]
    judged = _among(case, current or pool)
    if judged.verdict == "supported" and current:
        outdated = by_source(case, [sentence for sentence in pool if marks[id(sentence.passage)]])
        backer = Comparison(case, current) if outdated else None
        against = [q for other in outdated if backer for q in dissent(other, backer)]
        return with_conflicts(case, judged, [*judged.conflicting, *against])
    if (len(current) < len(pool) and judged.verdict != "contradicted") or not current:
        backing = {quote.passage_id for quote in _among(case, pool).supporting}
        status = next(filter(None, (marks[id(p)] for p in case.passages if p.id in backing)), "")
        if status:
            return _judgement("unconfirmed", 0.2, reason("rules.not_current", claim, status=status))
    return judged


def _among(case: Case, pool: Sequence[PassageSentence]) -> Judgement:
    found = [(comparison, judge_one(comparison)) for comparison in by_source(case, pool)]
    backing = [pair for pair in found if pair[1].verdict == "supported"]
    if backing:
        backing.sort(key=lambda pair: -pair[1].confidence)
        quotes = [quote for _, judgement in backing for quote in judgement.supporting]
        others = [comparison for comparison, j in found if j.verdict == "contradicted"]
        conflicting = [quote for other in others for quote in dissent(other, backing[0][0])]
        return backing[0][1].model_copy(update={"supporting": quotes, "conflicting": conflicting})
    if against := [judgement for _, judgement in found if judgement.verdict == "contradicted"]:
        return against[0]
    return judge_one(Comparison(case, pool)) if len(found) > 1 else found[0][1]


def by_source(case: Case, pool: Sequence[PassageSentence]) -> list[Comparison]:
    """Compare the claim with each of the closest sources, in the order they were given."""
    sources: dict[str, list[PassageSentence]] = {}
    for sentence in pool:
        sources.setdefault(sentence.passage.snapshot, []).append(sentence)
    if len(sources) > MAX_SOURCES:
        closest = dict.fromkeys(e.passage.snapshot for e in ranked(parse_text(case.claim), pool))
        sources = {name: own for name, own in sources.items() if name in [*closest][:MAX_SOURCES]}
    return [Comparison(case, own) for own in sources.values()]


def judge_one(comparison: Comparison) -> Judgement:
    claim = comparison.text
    if copied := copied_from(comparison):
        return _judgement("supported", 0.99, reason("rules.same_words", claim), copied)
    if not comparison.foreign and (most := comparison.share(comparison.candidates)) < SUPPORT:
        return _judgement("unconfirmed", 0.5 * most, reason("rules.too_little", claim))
    if comparison.foreign and comparison.overlap < SUPPORT:
        return _across_languages(comparison)
    overlap = comparison.overlap
    if difference := first_difference(comparison):
        if quotes := contradiction(comparison, difference):
            return _judgement("contradicted", 0.05, difference.reason, quotes)
        return _judgement("unconfirmed", 0.3 * overlap, difference.reason)
    if overlap < SUPPORT:
        return _judgement("unconfirmed", 0.8 * overlap, reason("rules.too_little", claim))
    quotes = [sentence.quote for sentence in comparison.cover]
    why = reason("rules.overlap", claim, share=overlap)
    return _judgement("supported", 0.5 + overlap - SUPPORT, why, quotes)


def first_difference(comparison: Comparison) -> Difference | None:
    is_close = comparison.share([comparison.closest]) >= REVERSAL
    reversal = comparison.reversal
    return (
        comparison.wrong_figure
        or (reversal if reversal and (is_close or reversal.unfounded) else None)
        or comparison.missing_name
        or comparison.swapped_name
    )


def contradiction(comparison: Comparison, difference: Difference) -> list[Quote]:
    """Quote the rival sentence, if it is about the same thing and differs in this one point."""
    rival, claim = difference.rival, comparison.claim
    if not rival or len(comparison.alignment.wrong) > (2 if comparison.is_copy else 1):
        return []
    years = [
        {figure.year for figure in side.figures if isinstance(figure, Date) and figure.year}
        for side in (claim, rival.said)
    ]
    wrong = comparison.alignment.wrong
    about_a_date = wrong and wrong[0].rival and isinstance(wrong[0].claimed.figure, Date)
    same_thing = (
        claim.share_in(rival.terms) >= CONTRADICTION
        and total_weight(claim.wording) >= 1
        and (comparison.is_copy or rival.said.share_in(claim.terms) >= LIKENESS)
        and claim.named <= rival.terms
        and (about_a_date or not years[0] or not years[1] or years[0] <= years[1])
        and not (wrong and (comparison.reversal or comparison.swapped_name))
    )
    return [rival.quote] if same_thing else []


def dissent(other: Comparison, backer: Comparison) -> list[Quote]:
    """Quote what the `other` source says against a claim that the `backer` supports.

    Many pages have the same sentence about different things or years, so this test is stricter than
    `contradiction`.
    """
    difference = first_difference(other)
    if not difference or not difference.rival or difference is other.swapped_name:
        return []
    claim, rival = other.claim, difference.rival
    unsaid = rival.said.wording - claim.wording - backer.closest.terms
    dated = [any(isinstance(f, Date) for f in side.figures) for side in (claim, rival.said)]
    same_occasion = (
        total_weight(unsaid) <= max(3, total_weight(claim.wording))
        and (dated[0] or not dated[1])
        and not (dated[0] and _is_a_series(other))
        and not leans_back(claim.text)
    )
    return contradiction(other, difference) if same_occasion else []


def _is_a_series(comparison: Comparison) -> bool:
    """Whether the source gives another date for something that can happen more than once.

    Sales of 5 million in 2020 don't rule out as many in 2021, and one win doesn't rule out another.
    """
    rivals = [wrong.claimed.figure for wrong in comparison.alignment.wrong if wrong.rival]
    figures = comparison.claim.figures
    return any(isinstance(f, Date) for f in rivals) and not all(
        isinstance(f, Date) for f in figures
    )


def _across_languages(comparison: Comparison) -> Judgement:
    """Judge a claim by its figures, because the rules can't translate the source's words.

    The claim is supported if one sentence has all of its figures, and one of them is distinctive: a
    date with a day, an amount with a unit, or a number of 100 or more.
    """
    if difference := comparison.wrong_figure:
        return _judgement("unconfirmed", 0.1, difference.reason)
    held = comparison.alignment.held
    telling = any(
        figure.day if isinstance(figure, Date) else figure.dimension or abs(figure.value) >= 100
        for figure in held
    )
    if (
        telling
        and not comparison.missing_name
        and len({place.sentence for place in held.values()}) == 1
        and not comparison.reversal
    ):
        why = reason("rules.foreign_figures", comparison.text)
        return _judgement("supported", 0.5, why, [comparison.cover[0].quote])
    return _judgement("unconfirmed", 0.4, reason("rules.foreign", comparison.text))


def _judgement(
    verdict: Verdict, confidence: float, why: str, quotes: Sequence[Quote] = ()
) -> Judgement:
    return Judgement(
        verdict=verdict,
        confidence=round(confidence, 3),
        judge="rules",
        supporting=list(quotes) if verdict == "supported" else [],
        conflicting=list(quotes) if verdict == "contradicted" else [],
        reason=why,
    )
