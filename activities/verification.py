"""Finding a text's claims, judging them and rewriting those that fail."""

import asyncio
from collections.abc import Iterable, Sequence

from temporalio import activity

from activities.runtime.context import heartbeating
from activities.runtime.model_calls import run_with_model
from activities.runtime.services import Activities
from footnoted.llm.turn import Turn
from footnoted.models.caveat import Caveat
from footnoted.models.evidence import Passage
from footnoted.models.steps import FindStep, JudgeStep, RewriteStep, Step, StepResult
from footnoted.models.verification import CandidateClaim, Rewrite
from footnoted.text.markdown import cited
from footnoted.verification.claims import find_claims
from footnoted.verification.rewriting import rewrite
from footnoted.verification.verifier import Verifier

WEAKER = Caveat(text="Some claims were checked by a weaker judge.", kind="weaker_check")


class Checking(Activities):
    @activity.defn(name="find_claims")
    async def find_claims(self, step: FindStep) -> list[CandidateClaim]:
        async with heartbeating():
            claims = await asyncio.to_thread(find_claims, step.text)
            verifier = await self._verifier(step, [*cited(step.text), *step.evidence])
            return await verifier.prepare(claims)

    @activity.defn(name="judge")
    async def judge(self, step: JudgeStep) -> StepResult[list[CandidateClaim | None]]:
        """Judge the first claims, up to what one call can take. A mere opinion becomes None."""

        async def work(turn: Turn | None) -> list[CandidateClaim | None]:
            verifier = await self._verifier(step, _ids(step.claims))
            if turn:
                return await verifier.judge_by_model(turn, step.claims)
            return [*await verifier.judge_without_model(step.claims)]

        judged = await run_with_model(self._services, step, work)
        if judged.value and not judged.call:
            return judged.model_copy(update={"caveats": [WEAKER]})
        return judged

    @activity.defn(name="mend")
    async def rewrite_claims(self, step: RewriteStep) -> StepResult[list[Rewrite]]:
        async def work(turn: Turn | None) -> list[Rewrite]:
            if not turn:
                return []
            verifier = await self._verifier(step, [*cited(step.text), *step.evidence])
            passages = verifier.find(_ids(step.claims))
            return [
                new.model_copy(update={"claims": await verifier.prepare(new.claims)})
                for new in await rewrite(turn, step, step.text, step.claims, passages)
            ]

        return await run_with_model(self._services, step, work, writes=True)

    async def _verifier(self, step: Step, ids: Iterable[str]) -> Verifier:
        load = self._store.evidence.passages
        passages: list[Passage] = await asyncio.to_thread(load, step.job.key, dict.fromkeys(ids))
        return Verifier(passages, self._settings)


def _ids(claims: Sequence[CandidateClaim]) -> list[str]:
    return [id for claim in claims for id in claim.passage_ids]
