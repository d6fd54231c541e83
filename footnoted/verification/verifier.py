"""Judging claims against a run's evidence: the cited passages first, then the rest."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import replace

from footnoted.errors import FootnotedError, UsageError
from footnoted.llm.faults import Unusable
from footnoted.llm.turn import Turn
from footnoted.models.evidence import Passage
from footnoted.models.steps import Asking
from footnoted.models.verification import (
    COMMENTARY,
    CandidateClaim,
    Judgement,
    Search,
    SentenceKind,
    Working,
)
from footnoted.settings import Settings
from footnoted.text.figures.parsing import figures
from footnoted.text.reasons import reason
from footnoted.verification.confidence import with_confidence
from footnoted.verification.judges import llm
from footnoted.verification.judges.base import Case, Judge
from footnoted.verification.judges.calculated import as_calculation, calculate, unheld
from footnoted.verification.judges.choice import local_judge
from footnoted.verification.judges.llm_prompt import Question, Setting
from footnoted.verification.judges.quotes import nearest, share, verbatim
from footnoted.verification.judges.rules import RulesJudge, by_rules
from footnoted.verification.kinds import is_signpost, lacking, stated_as_fact
from footnoted.verification.shortlist import Shortlist

MAX_LEADS = 4
# With no model to ask, a sentence that has this share of an absence's words is taken to answer it.
_ANSWERS = 0.8


class Verifier:
    def __init__(
        self,
        passages: Iterable[Passage],
        settings: Settings,
        request: str = "",
        working: Sequence[Working] = (),
        language: str | None = None,
    ) -> None:
        """`request` is the user's question, and `working` the calculations confirmed so far.

        A model gives its reasons in `language`, or else in each claim's own.
        """
        self._language = language
        self._settings, self._request, self.working = settings, request, list(working)
        # These are the positions, among the claims last asked, that the model's reply left out.
        self.left_out: set[int] = set()
        self._retracted: set[str] = set()
        self._passages: dict[str, Passage] = {}
        for passage in passages:
            if passage.source.retracted:
                self._retracted.add(passage.id)
            else:
                self._passages[passage.id] = passage
        self._cards = {card.id: card for card in llm.cards_of(self._passages.values())}

    @property
    def asks_a_model(self) -> bool:
        judge = self._settings.judge
        return judge == "llm" or (judge == "auto" and bool(self._settings.llm_model))

    async def prepare(self, claims: Sequence[CandidateClaim]) -> list[CandidateClaim]:
        """Find each claim's leads, and judge the claim unless a chat model is to do that."""
        prepared = await asyncio.to_thread(self._prepared, claims)
        if self.asks_a_model:
            return prepared
        try:
            judged = iter(await self._judge_locally([c for c in prepared if not c.judgement]))
        except UsageError as error:
            if self._settings.judge == "auto":
                return prepared  # `judge_without_model` judges these claims later.
            # A `UsageError` would end the run, although its text has already been paid for.
            raise FootnotedError(str(error)) from None
        return [claim if claim.judgement else next(judged) for claim in prepared]

    def with_leads(self, claims: Sequence[CandidateClaim]) -> list[CandidateClaim]:
        """Find each claim's leads, and judge none of them, not even a verbatim one."""
        shortlist = Shortlist(list(self._passages.values()))
        return [c.model_copy(update={"leads": _leads(c, shortlist)}) for c in claims]

    async def judge_without_model(self, claims: Sequence[CandidateClaim]) -> list[CandidateClaim]:
        """Judge with the best local judge that works, when the chat model can't be used."""
        try:
            return await self._judge_locally(claims)
        except UsageError:
            return await self._judge_locally(claims, RulesJudge())

    async def judge_by_model(
        self, turn: Turn, claims: Sequence[CandidateClaim]
    ) -> list[CandidateClaim]:
        """Judge claims in one call, from the first until the prompt is full."""
        questions = await asyncio.to_thread(list, map(self._question, claims))
        answers = await self._ask(turn, questions, again=False)
        judged = []
        for claim, answer in zip(claims, answers, strict=False):
            found = answer.judgement
            premises = [claims[at] for at in answer.premises if claims[at] is not claim]
            is_open = found.verdict == "unconfirmed" and found.kind not in COMMENTARY
            is_open |= found.verdict == "supported" and found.kind == "absence"
            is_open |= answer.doubt is not None
            is_advice = found.verdict == "supported" and found.kind == "judgement"
            changes = {
                "look_for": answer.search or claim.text if is_open else answer.search * is_advice,
                "doubt": answer.doubt,
                "premises": [premise.text for premise in premises],
                "nearby": list(
                    dict.fromkeys([*(i for p in premises for i in p.cited), *claim.nearby])
                ),
            }
            judged.append(self._with_verdict(claim.model_copy(update=changes), found))
        return judged

    async def look_again(
        self, turn: Turn | None, claims: Sequence[CandidateClaim], sources: int
    ) -> list[CandidateClaim]:
        """Settle claims whose `leads` are what a search of all `sources` found for them."""
        if turn is None:
            found = await asyncio.to_thread(list, map(self._sought_locally, claims))
        else:
            questions = [self._second_question(claim) for claim in claims]
            found = [answer.judgement for answer in await self._ask(turn, questions, again=True)]
        settled = []
        for claim, new in zip(claims, found, strict=False):
            first = claim.judgement
            assert first
            if first.kind in ("absence", "judgement"):
                if new.kind != first.kind or (new.verdict != "supported" and not new.conflicting):
                    new = first  # Only a quote can overturn either.
                said = new.reason
                if new.kind == "absence" and new.verdict == "supported":
                    said = reason("model.absence", claim.text)
                search = Search(words=claim.look_for, sources=sources)
                new = new.model_copy(update={"search": search, "reason": said})
            elif new.kind not in ("fact", "calculation"):
                new = first  # A fact that failed is not cleared by being called something else.
            elif claim.doubt and new.verdict != "supported":
                new = first
            done = claim.model_copy(update={"look_for": "", "doubt": None})
            settled.append(self._with_verdict(done, new))
        return settled

    def find(self, ids: Iterable[str]) -> list[Passage]:
        """Look up passages by id. Passages of retracted papers back nothing, and are left out."""
        return [self._passages[id] for id in dict.fromkeys(ids) if id in self._passages]

    def quoted_cards(self, claims: Iterable[CandidateClaim]) -> list[Passage]:
        """Return the cards that verdicts quote, which the run has to store."""
        judgements = [claim.judgement for claim in claims if claim.judgement]
        ids = {q.passage_id for j in judgements for q in (*j.supporting, *j.conflicting)}
        return [card for id, card in self._cards.items() if id in ids]

    async def _ask(self, turn: Turn, questions: list[Question], *, again: bool) -> list[llm.Answer]:
        setting = Setting(self._request, self.working, again=again, language=self._language)
        # A search may have found another company's table, which has an operand's digits by chance.
        found = {passage.id for question in questions for passage in question.found}
        known = {p.snapshot for p in self._passages.values() if p.id not in found}
        others = [passage for passage in self._passages.values() if passage.snapshot in known]
        answers = await llm.ask(turn, questions, setting, others)
        self.working += (one for answer in answers for one in answer.judgement.working)
        self.left_out = {at for at, answer in enumerate(answers) if answer.is_left_out}
        return answers

    def _prepared(self, claims: Sequence[CandidateClaim]) -> list[CandidateClaim]:
        shortlist, prepared = Shortlist(list(self._passages.values())), []
        for claim in claims:
            if not claim.judgement:
                leads = _leads(claim, shortlist)
                claim = self._if_verbatim(claim.model_copy(update={"leads": leads}))
            prepared.append(claim)
        self._confirm_working(prepared)
        return prepared

    def _confirm_working(self, claims: Sequence[CandidateClaim]) -> None:
        """Recompute the writer's calculations first, since any sentence may use their results.

        The opening comes before the body that works its figures out, so this takes several passes.
        """
        self.working += (one for c in claims if c.judgement for one in c.judgement.working)
        left = [claim for claim in claims if not claim.judgement]
        others = list(self._passages.values())
        while left:
            failed = []
            for claim in left:
                case = self._case(claim, [*claim.cited, *claim.nearby])
                found = calculate(case, claim.expressions, (), others, self.working)
                self.working += [one for one in found.working if one not in self.working]
                failed += [claim] * bool(found.problem)
            left = failed if len(failed) < len(left) else []

    def _if_verbatim(self, claim: CandidateClaim) -> CandidateClaim:
        close = self.find(claim.cited) or self.find(claim.nearby)
        if not (quotes := [quote for passage in close if (quote := verbatim(claim.text, passage))]):
            return claim
        said = reason("model.verbatim", claim.text)
        found = Judgement(
            verdict="supported", confidence=1, judge="rules", supporting=quotes, reason=said
        )
        return self._with_verdict(claim, found, widen=True)

    async def _judge_locally(
        self, claims: Sequence[CandidateClaim], judge: Judge | None = None
    ) -> list[CandidateClaim]:
        sorted_out = await asyncio.to_thread(list, map(self._unless_a_fact, claims))
        if not (facts := [claim for claim in sorted_out if not claim.judgement]):
            return sorted_out
        judge = judge or await asyncio.to_thread(local_judge, self._settings)
        first = await judge.judge([self._stated(claim, claim.cited) for claim in facts])
        failed = [c for c, j in zip(facts, first, strict=True) if j.verdict != "supported"]
        second = iter(await judge.judge([self._stated(c, c.passage_ids) for c in failed]))

        def with_verdict(claim: CandidateClaim, by_cited: Judgement) -> CandidateClaim:
            if by_cited.verdict == "supported":
                return self._with_verdict(claim, by_cited, widen=True)
            by_all = next(second)
            says_more = by_all.verdict != "unconfirmed" or not self.find(claim.cited)
            return self._with_verdict(claim, by_all if says_more else by_cited)

        judged = iter(await asyncio.to_thread(list, map(with_verdict, facts, first)))
        return [claim if claim.judgement else next(judged) for claim in sorted_out]

    def _unless_a_fact(self, claim: CandidateClaim) -> CandidateClaim:
        """Judge a claim whose wording shows it to be of another kind, and leave a fact as it is."""

        def standing(kind: SentenceKind, name: str = "") -> Judgement:
            said = reason(f"model.{name or kind}", claim.text)
            return Judgement(
                verdict="supported", confidence=0.6, judge="rules", kind=kind, reason=said
            )

        case = self._case(claim, [*claim.cited, *claim.nearby])
        others = list(self._passages.values())
        calculated = calculate(case, claim.expressions, (), others, self.working)
        if calculated.working or calculated.problem:
            found = as_calculation(case, standing("calculation"), calculated)
        elif (words := lacking(claim.text)) is not None:
            claim = claim.model_copy(update={"look_for": words})
            found = standing("absence", "absence_unsearched")
        elif is_signpost(claim.text) or (claim.is_label and not figures(claim.text)):
            found = standing("background")
        elif (fact := stated_as_fact(claim.text)) == claim.text:
            return claim
        elif wrong := unheld(case):
            said = reason("model.unheld", claim.text, figures=", ".join(wrong))
            found = Judgement(verdict="unconfirmed", confidence=0.1, judge="rules", reason=said)
        elif fact:
            return claim
        else:
            found = standing("judgement")
        return self._with_verdict(claim, found)

    def _sought_locally(self, claim: CandidateClaim) -> Judgement:
        first, words = claim.judgement, claim.look_for
        assert first
        best = nearest(words, self.find(claim.leads))[:1]
        if first.kind != "absence" or not best or share(words, best[0]) < _ANSWERS:
            return first
        found = {"verdict": "unconfirmed", "confidence": 0.3, "conflicting": [best[0].quote]}
        return first.model_copy(update=found | {"reason": reason("model.answered", claim.text)})

    def _question(self, claim: CandidateClaim) -> Question:
        cited, others = self.find(claim.cited), self.find([*claim.nearby, *claim.leads])
        # An uncited sentence is mostly the writer's own, so it is not worth passages of its own.
        passages = cited or self.find(claim.nearby)
        return Question(
            claim.text,
            passages,
            context=claim.context,
            leads=[passage for passage in others if passage not in passages],
            heading=claim.heading,
            expressions=claim.expressions,
        )

    def _second_question(self, claim: CandidateClaim) -> Question:
        first, doubt = claim.judgement, claim.doubt
        assert first
        own = [] if first.kind in ("absence", "judgement") else claim.cited or claim.nearby
        own = [*own, *(quote.passage_id for quote in (doubt.ruled.supporting if doubt else ()))]
        is_faulted = first.kind == "calculation" and first.judge == "rules" and not doubt
        return replace(
            self._question(claim),
            passages=self.find(own),
            leads=(),
            found=self.find(id for id in claim.leads if id not in own),
            kind=first.kind,
            doubt=doubt,
            fault=first.reason * is_faulted,
        )

    def _case(self, claim: CandidateClaim, ids: Iterable[str]) -> Case:
        given = "\n".join([self._request, *(one.result for one in self.working)]).strip()
        return Case(claim.text, self.find(ids), given, claim.context)

    def _stated(self, claim: CandidateClaim, ids: Iterable[str]) -> Case:
        """Return the case without any inference that the claim draws from its fact."""
        return replace(self._case(claim, ids), claim=stated_as_fact(claim.text) or claim.text)

    def _with_verdict(
        self, claim: CandidateClaim, judgement: Judgement, *, widen: bool = False
    ) -> CandidateClaim:
        """Attach the judgement to the claim, with its confidence and the passages that back it.

        With `widen`, the rules add what the rest of the evidence says for and against the claim.
        """
        backing = list(dict.fromkeys(quote.passage_id for quote in judgement.supporting))
        if widen and (wider := by_rules(self._stated(claim, claim.passage_ids))).supporting:
            more = [quote for quote in wider.supporting if quote.passage_id not in backing]
            sides = {"supporting": judgement.supporting + more, "conflicting": wider.conflicting}
            judgement = judgement.model_copy(update=sides | {"supersedes": wider.supersedes})
        if judgement.verdict != "supported" and self._retracted.intersection(claim.cited):
            said = reason("model.retracted", claim.text)
            if not judgement.reason.startswith(said):
                judgement = judgement.model_copy(update={"reason": f"{said} {judgement.reason}"})
        if judgement.supporting and judgement is not claim.judgement:
            judgement = with_confidence(judgement, self._cards | self._passages)
        return claim.model_copy(update={"judgement": judgement, "backing": backing})


def _leads(claim: CandidateClaim, shortlist: Shortlist) -> list[str]:
    own = {*claim.cited, *claim.nearby}
    near = shortlist.bearing_on(f"{claim.context} {claim.text}", MAX_LEADS + len(own))
    return [passage.id for passage in near if passage.id not in own][:MAX_LEADS]


def no_verdicts(asking: Asking) -> Unusable:
    """The model is asked once more. After that, the workflow does without it."""
    problem = "it had a verdict for none of the claims"
    again = asking.model_copy(update={"calls": asking.calls + 1, "repair": problem})
    said = f"The model's reply could not be used: {problem}."
    return Unusable(said, None if asking.repair else again)
