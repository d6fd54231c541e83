"""The quote check: a model's verdict stands only if the source has its quotes and the figures."""

import re
from collections.abc import Sequence

from footnoted.models.evidence import Passage
from footnoted.models.verification import Judgement, Quote
from footnoted.text.figures.parsing import Amount
from footnoted.text.reasons import reason
from footnoted.text.sentences import CJK_CHARACTER
from footnoted.verification.judges.base import Case
from footnoted.verification.judges.comparison import Comparison
from footnoted.verification.judges.figure_alignment import FigureAlignment
from footnoted.verification.judges.mentions import words_in, worth
from footnoted.verification.judges.quotes import quote_of, sentences_with
from footnoted.verification.judges.rules import by_source, dissent
from footnoted.verification.judges.sentences import (
    PassageSentence,
    is_foreign,
    parse_text,
    ranked,
    sentences_of,
)
from footnoted.verification.judges.status import with_conflicts

# Quotes bear on a claim if they have this many of its words, or this share of them.
BEARING_WORDS, BEARING_SHARE = 1.8, 0.4
_OMISSION = re.compile(r"\[?(?:\.\.\.+|…+)\]?")
_CODE = re.compile(r"`[^`]*`|\S*[_=(){};]\S*[_=(){};\w]|\b[A-Z]{3,}\b")
_Run = list[PassageSentence]


def check_quotes(case: Case, judgement: Judgement) -> Judgement:
    """Return the judgement with its quotes in the source's exact words.

    The judgement is overruled if the source lacks its quotes, or lacks one of the claim's figures,
    or gives that figure for another thing or period.
    """
    if judgement.verdict == "unconfirmed":
        return _amended(judgement, [], [])
    # An NLI model has scored these very sentences, so they need not have the claim's words.
    confirmed = _runs if judgement.judge == "nli" else _confirmed
    supporting = confirmed(judgement.supporting, case)
    conflicting = confirmed(judgement.conflicting, case)
    if judgement.verdict == "contradicted" and conflicting:
        return _amended(judgement, [], [quote_of(run) for run in conflicting])
    if judgement.verdict == "contradicted" or not supporting:
        # Quotes that the source has, but whose words are others, may still be a fair paraphrase.
        doubted = ["", *unheld_figures(case.claim, case.passages, case.given)]
        why = reason("rules.no_quote", case.claim)
        return _overruled(judgement, why, [], doubted * bool(judgement.supporting))
    quoted = [sentence for run in supporting for sentence in run]
    alignment = _aligned(case, quoted)
    if wrong := min(alignment.wrong, key=lambda wrong: not wrong.rival, default=None):
        rivals = [wrong.rival.sentence.quote] if wrong.rival else []
        doubted = [one.claimed.written for one in alignment.wrong]
        return _overruled(judgement, wrong.reason(case.claim), rivals, doubted)
    # The reader is shown where each amount stands, even if the model did not quote it.
    holders = (p.sentence for f, p in alignment.held.items() if isinstance(f, Amount))
    supporting += [[holder] for holder in dict.fromkeys(holders) if holder not in quoted]
    backers = {run[0].passage.snapshot for run in supporting}
    against = [quote_of(run) for run in conflicting if run[0].passage.snapshot not in backers]
    if not against:
        others = sentences_of(p for p in case.passages if p.snapshot not in backers)
        backer = Comparison(case, quoted)
        against = [quote for other in by_source(case, others) for quote in dissent(other, backer)]
    return with_conflicts(case, _amended(judgement, [*map(quote_of, supporting)], []), against)


def unheld_figures(claim: str, passages: Sequence[Passage], given: str = "") -> list[str]:
    """Return the claim's figures and dates that the passages neither state nor imply."""
    pool = sentences_of(passages)
    near = list(dict.fromkeys([*ranked(parse_text(claim), pool), *pool]))
    alignment = FigureAlignment(Case(claim, passages, given), near)
    return [wrong.claimed.written for wrong in alignment.wrong if not wrong.is_held]


def _aligned(case: Case, quoted: _Run) -> FigureAlignment:
    """Look for the figures in the quotes first, and then in the rest of the passages.

    A model often quotes only one of the sentences that a claim joins.
    """
    claim, lines = parse_text(case.claim), {sentence.line for sentence in quoted}
    rest = [
        sentence
        for sentence in sentences_of(case.passages)
        if sentence.line not in lines
        and (
            sentence.is_row or claim.wording & sentence.terms or is_foreign(claim, sentence.passage)
        )
    ]
    return FigureAlignment(case, [*quoted, *rest], len(quoted))


def _runs(quotes: Sequence[Quote], case: Case) -> list[_Run]:
    """Return the sentences of each quote that the passages have."""
    found = (run for quote in quotes for run in _found(quote, case))
    return list({quote_of(run): run for run in found}.values())


def _confirmed(quotes: Sequence[Quote], case: Case) -> list[_Run]:
    """Return the quotes' sentences, if their words show that they bear on the claim."""
    claim = parse_text(case.claim)
    wording = words_in(" ; ".join(claim.between))
    kept, shared, nearby, is_enough = [], frozenset[str](), frozenset[str](), False
    for run in _runs(quotes, case):
        passage, text = run[0].passage, " ".join(sentence.said.text for sentence in run)
        ours = wording & words_in(text)
        # Words can't show whether a quote in another language, or in code, bears on the claim.
        is_opaque = is_foreign(claim, passage) or _is_code(quote_of(run).text, claim.text)
        held = FigureAlignment(case, sentences_of([passage])).held
        is_held = any(isinstance(f, Amount) or f.month for f in held)
        has_figure = is_held and any(sentence.said.figures for sentence in run)
        if ours or has_figure or is_opaque or (run[0].is_row and wording & run[0].terms):
            kept.append(run)
            around = " ".join([passage.text, passage.header, passage.source.card, *passage.section])
            shared, nearby = shared | ours, nearby | (wording & words_in(around))
            is_enough = is_enough or is_opaque or is_held
    # About half of the pairs of a Chinese claim straddle two words, and can't be expected to match.
    size = worth(wording) * (0.6 if CJK_CHARACTER.search(claim.text) else 1)
    least = min(BEARING_WORDS, BEARING_SHARE * size)
    is_enough = is_enough or worth(shared) >= least or worth(nearby) >= min(least + 1, 0.65 * size)
    return kept if is_enough else []


def _is_code(quote: str, claim: str) -> bool:
    """Whether a quote is mostly code or a setting, or is so for a claim in Chinese."""
    if CJK_CHARACTER.search(claim) and len(CJK_CHARACTER.findall(quote)) < len(quote) / 5:
        return True
    return "|" not in quote and len(_CODE.sub("", quote)) < 0.6 * len(quote)


def _found(quote: Quote, case: Case) -> list[list[PassageSentence]]:
    """Find a quote's sentences in any of the case's passages.

    A model may name the wrong passage, or leave words out and mark the gap with an ellipsis.
    """
    for passage in sorted(case.passages, key=lambda passage: passage.id != quote.passage_id):
        if quote.text.strip() and (start := passage.text.find(quote.text)) >= 0:
            end = start + len(quote.text)
            if run := [
                e for e in sentences_of([passage]) if e.line.start < end and e.line.end > start
            ]:
                return [run]
        pieces = [piece for piece in _OMISSION.split(quote.text) if parse_text(piece).words]
        runs = [sentences_with(piece, passage)[0] for piece in pieces]
        if runs and all(runs):
            return runs
    return []


def _amended(judgement: Judgement, supporting: list[Quote], conflicting: list[Quote]) -> Judgement:
    low, high = (0.5, 1) if judgement.verdict == "supported" else (0, 0.49)
    confidence = min(max(judgement.confidence, low), high)
    return judgement.model_copy(
        update={"supporting": supporting, "conflicting": conflicting, "confidence": confidence}
    )


def _overruled(
    judgement: Judgement, why: str, conflicting: list[Quote], doubted: list[str]
) -> Judgement:
    changes = {
        "verdict": "contradicted" if conflicting else "unconfirmed",
        "confidence": 0.05 if conflicting else 0.2,
        "judge": "rules",
        "supporting": [],
        "conflicting": conflicting,
        "reason": why,
        "doubted": doubted,
    }
    return judgement.model_copy(update=changes)
