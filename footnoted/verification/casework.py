"""From claims and a run's evidence to verdicts: the cited passages first, then the rest."""

import asyncio
from collections.abc import Iterable, Sequence

from footnoted.llm.turn import Turn
from footnoted.models.evidence import Passage
from footnoted.models.verification import Judgement, Statement
from footnoted.settings import Settings
from footnoted.verification import llm
from footnoted.verification.figures import figures
from footnoted.verification.judge import Case, Judge
from footnoted.verification.local import local_judge
from footnoted.verification.phrasing import may_be_opinion, stated_as_fact
from footnoted.verification.quoting import Quotable
from footnoted.verification.rules import by_rules
from footnoted.verification.shortlist import Shortlist
from footnoted.verification.weighing import together, weighed

MAX_LEADS = 4
_VERBATIM = "It stands word for word in its source."


class Casework:
    def __init__(self, passages: Iterable[Passage], settings: Settings) -> None:
        self._settings, self._quotable = settings, Quotable()
        self._retracted: set[str] = set()
        self._passages: dict[str, Passage] = {}
        for passage in passages:
            if passage.source.retracted:
                self._retracted.add(passage.id)
            else:
                self._passages[passage.id] = passage

    async def open(self, claims: Sequence[Statement]) -> list[Statement]:
        """The claims with their leads, and with a judgement unless a chat model is to give it.

        Inferences and advice are left out, unless they bring in a figure.
        """
        opened = await asyncio.to_thread(self._opened, claims)
        judge = self._settings.judge
        if judge == "llm" or (judge == "auto" and self._settings.llm_model):
            return opened
        judged = iter(await self.judge_locally([c for c in opened if not c.judgement]))
        return [claim if claim.judgement else next(judged) for claim in opened]

    async def judge_locally(self, claims: Sequence[Statement]) -> list[Statement]:
        if not claims:
            return []
        judge: Judge = await asyncio.to_thread(local_judge, self._settings)
        cases = [
            Case(_to_judge(claim), self.find(ids))
            for claim in claims
            for ids in (claim.cited, [*claim.nearby, *claim.leads])
        ]
        judged = await judge.judge(cases)
        return await asyncio.to_thread(list, map(self._joined, claims, judged[::2], judged[1::2]))

    async def judge_by_model(
        self, turn: Turn, claims: Sequence[Statement]
    ) -> list[Statement | None]:
        """As many from the start as fit one call. None stands for what was only an opinion."""
        questions = await asyncio.to_thread(list, map(self._question, claims))
        judged = await llm.ask(turn, questions)
        return [
            self._closed(claim, judgement, judgement) if judgement else None
            for claim, judgement in zip(claims, judged, strict=False)
        ]

    def find(self, ids: Iterable[str]) -> list[Passage]:
        """Without those of retracted papers, which back nothing."""
        return [self._passages[id] for id in dict.fromkeys(ids) if id in self._passages]

    def _opened(self, claims: Sequence[Statement]) -> list[Statement]:
        shortlist, opened = Shortlist(list(self._passages.values())), []
        for claim in claims:
            own = {*claim.cited, *claim.nearby}
            near = shortlist.bearing_on(f"{claim.context} {claim.text}", MAX_LEADS + len(own))
            leads = [passage.id for passage in near if passage.id not in own][:MAX_LEADS]
            opened.append(self._settled(claim.model_copy(update={"leads": leads})))
        return list(filter(None, opened))

    def _settled(self, claim: Statement) -> Statement | None:
        """With its judgement, if that takes no judge. None if there is nothing to judge."""
        cited = self.find(claim.cited)
        if verbatim := [p for p in cited if self._quotable.says_verbatim(claim.text, p)]:
            quotes = [self._quotable.nearest(claim.text, [p])[0].quote for p in verbatim]
            found = Judgement(
                verdict="supported",
                confidence=1,
                judge="rules",
                supporting=quotes,
                reason=_VERBATIM,
            )
            others = Case(claim.text, self.find([*claim.nearby, *claim.leads]))
            return self._joined(claim, found, by_rules(others))
        fact = stated_as_fact(claim.text)
        if fact == claim.text or not cited:
            return claim
        if unheld := unheld_figures(claim.text, self.find([*claim.cited, *claim.nearby])):
            reason = f"Its premises neither hold nor imply {', '.join(unheld)}."
            found = Judgement(verdict="unconfirmed", confidence=0.1, judge="rules", reason=reason)
            return claim.model_copy(update={"judgement": found})
        return claim if fact else None

    def _question(self, claim: Statement) -> llm.Question:
        cited, others = self.find(claim.cited), self.find([*claim.nearby, *claim.leads])
        passages = cited or others[:3]
        return llm.Question(
            _to_judge(claim),
            passages,
            context=claim.context,
            leads=[passage for passage in others if passage not in passages],
            may_be_opinion=may_be_opinion(claim.text, cites=bool(claim.cited))
            and not unheld_figures(claim.text, passages),
        )

    def _joined(self, claim: Statement, cited: Judgement, elsewhere: Judgement) -> Statement:
        decisive = cited if cited.verdict == "supported" else elsewhere
        return self._closed(claim, together(claim, cited, elsewhere, self._passages), decisive)

    def _closed(self, claim: Statement, judgement: Judgement, decisive: Judgement) -> Statement:
        backing = []
        if judgement.verdict == "supported":
            backing = list(dict.fromkeys(quote.passage_id for quote in decisive.supporting))
        elif self._retracted.intersection(claim.cited):
            reason = f"It cites a retracted paper. {judgement.reason}"
            judgement = judgement.model_copy(update={"reason": reason})
        closed = {"judgement": weighed(judgement, self._passages), "backing": backing}
        return claim.model_copy(update=closed)


def _to_judge(claim: Statement) -> str:
    """Of a fact that runs on into an inference from cited premises, only the fact."""
    return (stated_as_fact(claim.text) if claim.cited else "") or claim.text


def unheld_figures(claim: str, passages: Sequence[Passage]) -> list[str]:
    held = figures(" ".join(passage.text for passage in passages))
    return [str(figure) for figure in figures(claim) if figure not in held]
