"""Judging claims against a run's evidence: the cited passages first, then the rest."""

import asyncio
from collections.abc import Iterable, Sequence

from footnoted.errors import FootnotedError, UsageError
from footnoted.llm.turn import Turn
from footnoted.models.evidence import Passage
from footnoted.models.verification import CandidateClaim, Judgement
from footnoted.settings import Settings
from footnoted.verification.confidence import with_confidence
from footnoted.verification.judges import llm
from footnoted.verification.judges.base import Case, Judge
from footnoted.verification.judges.choice import local_judge
from footnoted.verification.judges.quote_check import unheld_figures
from footnoted.verification.judges.quotes import verbatim
from footnoted.verification.judges.rules import RulesJudge, by_rules
from footnoted.verification.kinds import may_be_opinion, stated_as_fact
from footnoted.verification.shortlist import Shortlist

MAX_LEADS = 4
_VERBATIM = "It stands word for word in its source."


class Verifier:
    def __init__(self, passages: Iterable[Passage], settings: Settings) -> None:
        self._settings = settings
        self._retracted: set[str] = set()
        self._passages: dict[str, Passage] = {}
        for passage in passages:
            if passage.source.retracted:
                self._retracted.add(passage.id)
            else:
                self._passages[passage.id] = passage

    async def prepare(self, claims: Sequence[CandidateClaim]) -> list[CandidateClaim]:
        """Find each claim's leads, and judge the claim unless a chat model is to do that.

        Inferences and advice that cite their premises are left out, unless they bring in a figure
        that the premises lack.
        """
        prepared = await asyncio.to_thread(self._prepared, claims)
        judge = self._settings.judge
        if judge == "llm" or (judge == "auto" and self._settings.llm_model):
            return prepared
        try:
            judged = iter(await self._judge_locally([c for c in prepared if not c.judgement]))
        except UsageError as error:
            if judge == "auto":
                return prepared  # `judge_without_model` judges these claims later.
            # A `UsageError` would end the run, although its text has already been paid for.
            raise FootnotedError(str(error)) from None
        return [claim if claim.judgement else next(judged) for claim in prepared]

    async def judge_without_model(self, claims: Sequence[CandidateClaim]) -> list[CandidateClaim]:
        """Judge with the best local judge that works, when the chat model can't be used."""
        try:
            return await self._judge_locally(claims)
        except UsageError:
            return await self._judge_locally(claims, RulesJudge())

    async def _judge_locally(
        self, claims: Sequence[CandidateClaim], judge: Judge | None = None
    ) -> list[CandidateClaim]:
        if not claims:
            return []
        judge = judge or await asyncio.to_thread(local_judge, self._settings)
        first = await judge.judge([self._case(claim, claim.cited) for claim in claims])
        failed = [c for c, j in zip(claims, first, strict=True) if j.verdict != "supported"]
        second = iter(await judge.judge([self._case(c, c.passage_ids) for c in failed]))

        def with_verdict(claim: CandidateClaim, by_cited: Judgement) -> CandidateClaim:
            if by_cited.verdict == "supported":
                return self._with_verdict(claim, by_cited, widen=True)
            by_all = next(second)
            says_more = by_all.verdict != "unconfirmed" or not self.find(claim.cited)
            return self._with_verdict(claim, by_all if says_more else by_cited)

        return await asyncio.to_thread(list, map(with_verdict, claims, first))

    async def judge_by_model(
        self, turn: Turn, claims: Sequence[CandidateClaim]
    ) -> list[CandidateClaim | None]:
        """Judge claims in one call, from the first until the prompt is full.

        The result may be shorter than `claims`. It has None for a claim that is only an opinion.
        """
        questions = await asyncio.to_thread(list, map(self._question, claims))
        judged = await llm.ask(turn, questions)
        return [
            self._with_verdict(claim, judgement) if judgement else None
            for claim, judgement in zip(claims, judged, strict=False)
        ]

    def find(self, ids: Iterable[str]) -> list[Passage]:
        """Look up passages by id. Passages of retracted papers back nothing, and are left out."""
        return [self._passages[id] for id in dict.fromkeys(ids) if id in self._passages]

    def _prepared(self, claims: Sequence[CandidateClaim]) -> list[CandidateClaim]:
        shortlist, prepared = Shortlist(list(self._passages.values())), []
        for claim in claims:
            own = {*claim.cited, *claim.nearby}
            near = shortlist.bearing_on(f"{claim.context} {claim.text}", MAX_LEADS + len(own))
            leads = [passage.id for passage in near if passage.id not in own][:MAX_LEADS]
            prepared.append(self._without_judge(claim.model_copy(update={"leads": leads})))
        return list(filter(None, prepared))

    def _without_judge(self, claim: CandidateClaim) -> CandidateClaim | None:
        """Return the claim, with a judgement if one can be given without a judge.

        Returns None if the claim has nothing to judge.
        """
        cited = self.find(claim.cited)
        close = cited or self.find(claim.nearby)
        if quotes := [quote for passage in close if (quote := verbatim(claim.text, passage))]:
            found = Judgement(
                verdict="supported",
                confidence=1,
                judge="rules",
                supporting=quotes,
                reason=_VERBATIM,
            )
            return self._with_verdict(claim, found, widen=True)
        fact = stated_as_fact(claim.text)
        if fact == claim.text or not cited:
            return claim
        if unheld := unheld_figures(claim.text, self.find([*claim.cited, *claim.nearby])):
            reason = f"Its premises neither hold nor imply {', '.join(unheld)}."
            found = Judgement(verdict="unconfirmed", confidence=0.1, judge="rules", reason=reason)
            return claim.model_copy(update={"judgement": found})
        return claim if fact else None

    def _question(self, claim: CandidateClaim) -> llm.Question:
        cited, others = self.find(claim.cited), self.find([*claim.nearby, *claim.leads])
        passages = cited or self.find(claim.nearby) or others[:2]
        return llm.Question(
            _to_judge(claim),
            passages,
            context=claim.context,
            leads=[passage for passage in others if passage not in passages],
            may_be_opinion=may_be_opinion(claim.text, cites=bool(claim.cited))
            and not unheld_figures(claim.text, passages),
        )

    def _case(self, claim: CandidateClaim, ids: Iterable[str]) -> Case:
        return Case(_to_judge(claim), self.find(ids))

    def _with_verdict(
        self, claim: CandidateClaim, judgement: Judgement, *, widen: bool = False
    ) -> CandidateClaim:
        """Attach the judgement to the claim, with its confidence and the passages that back it.

        With `widen`, the rules add what the rest of the evidence says for and against the claim.
        """
        backing = list(dict.fromkeys(quote.passage_id for quote in judgement.supporting))
        if widen and (wider := by_rules(self._case(claim, claim.passage_ids))).supporting:
            more = [quote for quote in wider.supporting if quote.passage_id not in backing]
            sides = {"supporting": judgement.supporting + more, "conflicting": wider.conflicting}
            judgement = judgement.model_copy(update=sides)
        if not backing and self._retracted.intersection(claim.cited):
            reason = f"It cites a retracted paper. {judgement.reason}"
            judgement = judgement.model_copy(update={"reason": reason})
        with_verdict = {"judgement": with_confidence(judgement, self._passages), "backing": backing}
        return claim.model_copy(update=with_verdict)


def _to_judge(claim: CandidateClaim) -> str:
    """Return the text to judge, without any inference that it draws from cited premises."""
    return (stated_as_fact(claim.text) if claim.cited else "") or claim.text
