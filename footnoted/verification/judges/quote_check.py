"""The quote check: a model's verdict stands only if the source has its quotes and the figures."""

import re
from collections.abc import Sequence

from footnoted.models.evidence import Passage
from footnoted.models.verification import Judgement, Quote
from footnoted.text.figures.matching import holds
from footnoted.verification.judges.base import Case
from footnoted.verification.judges.comparison import Comparison, Difference
from footnoted.verification.judges.figure_alignment import FigureAlignment
from footnoted.verification.judges.quotes import quote_of, sentences_with
from footnoted.verification.judges.rules import by_source, contradiction, dissent
from footnoted.verification.judges.sentences import (
    PassageSentence,
    is_foreign,
    parse_text,
    sentences_of,
    total_weight,
)

# Quotes bear on a claim if they have this share of its wording, or at least three of its words.
BEARING = 0.2
_OMISSION = re.compile(r"\[?(?:\.\.\.+|…+)\]?")


def check_quotes(case: Case, judgement: Judgement) -> Judgement:
    """Return the judgement with its quotes in the source's exact words.

    The judgement is overruled if the source lacks its quotes or the claim's figures.
    """
    supporting = _confirmed(judgement.supporting, case)
    conflicting = _confirmed(judgement.conflicting, case)
    if judgement.verdict == "unconfirmed":
        return _amended(judgement, [], [])
    if judgement.verdict == "contradicted" and conflicting:
        return _amended(judgement, [], [quote_of(run) for run in conflicting])
    if judgement.verdict == "contradicted" or not supporting:
        reason = "The judge's quote is not in the source, or is about something else."
        return _keeping(_overruled(reason), judgement)
    quoted = [sentence for run in supporting for sentence in run]
    comparisons = by_source(case.claim, sentences_of(case.passages))
    backers = {sentence.passage.snapshot for sentence in quoted}
    if overruled := _overruled_by_figures(
        case, quoted, [c for c in comparisons if c.snapshot in backers]
    ):
        return _keeping(overruled, judgement)
    backer = Comparison(case.claim, quoted)
    against = [quote_of(run) for run in conflicting if run[0].passage.snapshot not in backers]
    against = against or [
        q for c in comparisons if c.snapshot not in backers for q in dissent(c, backer)
    ]
    return _amended(judgement, [quote_of(run) for run in supporting], against)


def unheld_figures(claim: str, passages: Sequence[Passage]) -> list[str]:
    """Return the claim's figures and dates that the passages neither state nor imply."""
    text, pool = parse_text(claim), sentences_of(passages)
    near = [*Comparison(claim, pool).candidates, *pool] if pool else []
    return [wrong.written for wrong in FigureAlignment(text, near, pool).wrong if not wrong.is_held]


def _overruled_by_figures(
    case: Case, quoted: list[PassageSentence], backers: list[Comparison]
) -> Judgement | None:
    """Overrule the judgement unless one source, or all passages together, have the figures."""
    claim = parse_text(case.claim)
    if not FigureAlignment(claim, quoted, quoted).wrong or any(not c.wrong_figure for c in backers):
        return None
    together = Comparison(case.claim, sentences_of(case.passages))
    difference: Difference | None = together.wrong_figure
    if not difference:
        return None
    quotes = contradiction(together, difference)
    return _overruled(difference.reason, quotes)


def _confirmed(quotes: Sequence[Quote], case: Case) -> list[list[PassageSentence]]:
    """Return the sentences of each quote that the passages have, if they bear on the claim."""
    claim = parse_text(case.claim)
    runs = {
        quote_of(run).text + run[0].passage.id: run
        for quote in quotes
        for run in _found(quote, case)
    }
    kept, shared = [], frozenset[str]()
    has_figure = is_translated = False
    for run in runs.values():
        ours = claim.wording & frozenset().union(*(sentence.said.terms for sentence in run))
        figure = any(holds(f, own) for e in run for f in e.said.figures for own in claim.figures)
        foreign = is_foreign(claim, run[0].passage)
        if ours or figure or foreign:
            kept.append(run)
            shared, has_figure, is_translated = (
                shared | ours,
                has_figure or figure,
                is_translated or foreign,
            )
    bears = total_weight(shared) + has_figure >= min(3, BEARING * total_weight(claim.wording))
    return kept if bears or is_translated else []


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


def _overruled(reason: str, conflicting: Sequence[Quote] = ()) -> Judgement:
    return Judgement(
        verdict="contradicted" if conflicting else "unconfirmed",
        confidence=0.05 if conflicting else 0.2,
        judge="rules",
        conflicting=list(conflicting),
        reason=reason,
    )


def _keeping(overruled: Judgement, original: Judgement) -> Judgement:
    kept = ("kind", "working", "search", "supersedes")
    return overruled.model_copy(update={name: getattr(original, name) for name in kept})
