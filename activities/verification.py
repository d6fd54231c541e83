"""Finding a text's claims, judging them and rewriting those that fail."""

import asyncio
from collections.abc import Iterable, Sequence

from temporalio import activity

from activities.runtime.context import heartbeating
from activities.runtime.model_calls import answer
from activities.runtime.services import Activities
from footnoted.llm.turn import Turn
from footnoted.models.caveat import Caveat
from footnoted.models.evidence import Passage
from footnoted.models.steps import Answer, FindStep, JudgeStep, MendStep, Step
from footnoted.models.verification import Rewrite, Statement
from footnoted.text.markdown import cited
from footnoted.verification.claims import find_claims
from footnoted.verification.rewriting import rewrite
from footnoted.verification.verifier import Casework

WEAKER = Caveat(text="Some claims were checked by a weaker judge.", kind="weaker_check")


class Checking(Activities):
    @activity.defn(name="find_claims")
    async def find_claims(self, step: FindStep) -> list[Statement]:
        async with heartbeating():
            claims = await asyncio.to_thread(find_claims, step.text)
            casework = await self._casework(step, [*cited(step.text), *step.evidence])
            return await casework.open(claims)

    @activity.defn(name="judge")
    async def judge(self, step: JudgeStep) -> Answer[list[Statement | None]]:
        """Gives as many claims from the start as fit one call, and None for a mere opinion."""

        async def work(turn: Turn | None) -> list[Statement | None]:
            casework = await self._casework(step, _ids(step.claims))
            if turn:
                return await casework.judge_by_model(turn, step.claims)
            return [*await casework.stand_in(step.claims)]

        judged = await answer(self._services, step, work)
        if judged.value and not judged.call:
            return judged.model_copy(update={"caveats": [WEAKER]})
        return judged

    @activity.defn(name="mend")
    async def mend(self, step: MendStep) -> Answer[list[Rewrite]]:
        async def work(turn: Turn | None) -> list[Rewrite]:
            if not turn:
                return []
            casework = await self._casework(step, [*cited(step.text), *step.evidence])
            passages = casework.find(_ids(step.claims))
            return [
                new.model_copy(update={"claims": await casework.open(new.claims)})
                for new in await rewrite(turn, step, step.text, step.claims, passages)
            ]

        return await answer(self._services, step, work, writes=True)

    async def _casework(self, step: Step, ids: Iterable[str]) -> Casework:
        load = self._store.evidence.passages
        passages: list[Passage] = await asyncio.to_thread(load, step.job.key, dict.fromkeys(ids))
        return Casework(passages, self._settings)


def _ids(claims: Sequence[Statement]) -> list[str]:
    return [id for claim in claims for id in claim.passage_ids]
