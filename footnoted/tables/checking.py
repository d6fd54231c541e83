"""Judging a row's cells, each as a claim, as a report's sentences are judged."""

import asyncio
from collections.abc import Sequence

from footnoted.llm.prompting import render
from footnoted.llm.turn import Turn
from footnoted.models.columns import Column, Row
from footnoted.models.evidence import Passage
from footnoted.models.row_steps import OpenCell, RowDraft
from footnoted.models.steps import Step
from footnoted.models.table import Cell
from footnoted.models.verdicts import SourcedQuote
from footnoted.models.verification import CandidateClaim, Judgement, Quote
from footnoted.render.messages import verdict_reason
from footnoted.settings import Settings
from footnoted.tables.backing import cited_working, sourced
from footnoted.tables.drafts import columns_of
from footnoted.tables.reasons import said
from footnoted.tables.values import without_unit
from footnoted.verification.verifier import Verifier, no_verdicts


def claim_of(row: Row, column: Column, cell: Cell, cited: Sequence[Passage]) -> CandidateClaim:
    """Word a cell as the judges know a cell of a report's table."""
    text = f"{row.name} — {without_unit(column.name)}: {cell.text}"
    details = (f"{name}: {value}" for name, value in row.details.items() if value)
    return CandidateClaim(
        start=0,
        end=len(text),
        text=text,
        context="; ".join(filter(None, [column.description, *details]))[:1000],
        cited=list(dict.fromkeys(passage.id for passage in cited)),
        is_cell=True,
        expressions=[step.expression for step in cell.working],
    )


def passages_for(draft: RowDraft) -> list[str]:
    """Return what the waiting cells cite, and all else that was read for them."""
    own = (id for claim in draft.claims.values() for id in claim.passage_ids)
    return [*own, *(id for name in draft.claims for id in draft.seen.get(name, ()))]


class CellChecker:
    def __init__(
        self, step: Step, row: Row, passages: Sequence[Passage], settings: Settings
    ) -> None:
        self._step, self._row, self._language = step, row, step.job.language
        self._passages = {passage.id: passage for passage in passages}
        # The figures in the names of the row and the columns are the reader's, and need no source.
        names = "; ".join([row.name, *columns_of(step.job)])
        request = "\n".join([step.job.request_text, names, render("cell_scope", step, row=row)])
        self._verifier = Verifier(passages, settings, request, language=self._language)
        self.cards: list[Passage] = []  # those that verdicts quote, which the run has to store

    async def check(self, turn: Turn | None, draft: RowDraft) -> RowDraft:
        """Judge the waiting cells. Those that one call does not settle go on waiting."""
        claims = draft.claims
        unjudged = {name: claim for name, claim in claims.items() if not claim.judgement}
        if not turn:
            prepared = await asyncio.to_thread(self._verifier.with_leads, [*unjudged.values()])
            verdicts = await self._verifier.judge_without_model(prepared)
            judged = claims | dict(zip(unjudged, verdicts, strict=True))
        else:
            judged = await self._ask(turn, unjudged or claims, again=not unjudged)
        self.cards = self._verifier.quoted_cards(judged.values())
        self._passages |= {card.id: card for card in self.cards}
        for name, claim in judged.items():
            if turn and claim.doubt:
                draft = draft.but(claims=draft.claims | {name: claim})
            else:
                draft = self._settled(draft, name, claim, by_model=bool(turn))
        return draft

    async def _ask(
        self, turn: Turn, claims: dict[str, CandidateClaim], *, again: bool
    ) -> dict[str, CandidateClaim]:
        """With `again`, the model is asked for the figures that code could not place."""
        verifier, asked = self._verifier, list(claims.values())
        if again:
            unled = [claim.model_copy(update={"leads": []}) for claim in asked]
            answers = await verifier.look_again(turn, unled, sources=0)
        else:
            asked = await asyncio.to_thread(verifier.with_leads, asked)
            answers = await verifier.judge_by_model(turn, asked)
        pairs = enumerate(zip(claims, answers, strict=False))
        if judged := {name: claim for at, (name, claim) in pairs if at not in verifier.left_out}:
            return judged
        raise no_verdicts(self._step.asking)

    def _settled(
        self, draft: RowDraft, name: str, claim: CandidateClaim, *, by_model: bool
    ) -> RowDraft:
        assert claim.judgement
        cell = self._with_verdict(draft.cells[name], claim.judgement, draft.strangers)
        waiting = {other: one for other, one in draft.claims.items() if other != name}
        draft = draft.but(cells=draft.cells | {name: cell}, claims=waiting)
        # A local judge leaves many right cells unconfirmed, which another call would not change.
        has_failed = cell.verdict == "contradicted" or (by_model and cell.verdict != "supported")
        if not has_failed or name in draft.retried:
            return draft
        again = OpenCell(
            remark=f'You gave "{cell.text[:200]}", which failed its check. {cell.reason}',
            passage_ids=[*claim.cited, *(quote.passage_id for quote in cell.conflicting)],
            has_failed_check=True,
        )
        return draft.but(open=draft.open | {name: again}, retried=[*draft.retried, name])

    def _with_verdict(self, cell: Cell, judged: Judgement, strangers: Sequence[str]) -> Cell:
        verdict, confidence = judged.verdict, judged.confidence
        reason = verdict_reason(judged.reason, self._language)
        steps = [] if cell.working else judged.working
        operands = [one.quote for step in steps for one in step.operands if one.quote]
        own = [*cell.quotes, *(self._sourced(quote) for quote in operands)]
        quotes = self._merged(own, judged.supporting)
        # A writer's own judgement may stand with no quote, but a cell may not.
        if verdict == "supported" and not (judged.supporting or judged.working):
            verdict, confidence, reason = "unconfirmed", 0.25, said("unbacked", self._language)
        elif verdict == "supported" and all(quote.url in strangers for quote in quotes):
            reason = said("stranger", self._language, name=self._row.name)
            verdict, confidence = "unconfirmed", 0.25
        working = cell.working or [cited_working(one, self._passages) for one in steps]
        changes = {
            "verdict": verdict,
            "confidence": round(confidence, 3),
            "judge": judged.judge,
            "reason": reason,
            "quotes": quotes,
            "conflicting": [self._sourced(quote) for quote in judged.conflicting],
            "kind": "calculation" if working else "fact",
            "working": working,
        }
        return cell.model_copy(update=changes)

    def _merged(self, own: Sequence[SourcedQuote], more: Sequence[Quote]) -> list[SourcedQuote]:
        quotes = list({(quote.passage_id, quote.text): quote for quote in own}.values())
        for quote in map(self._sourced, more):
            if not any(quote.url == kept.url and quote.text in kept.text for kept in quotes):
                quotes.append(quote)
        return quotes

    def _sourced(self, quote: Quote) -> SourcedQuote:
        return sourced(quote, self._passages[quote.passage_id])
