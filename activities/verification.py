"""Checking a draft: judging its claims, searching for those in doubt, and rewriting real errors."""

import asyncio
from collections.abc import Iterable, Sequence

from temporalio import activity

from activities.runtime.context import heartbeating
from activities.runtime.model_calls import run_with_model
from activities.runtime.papers import Papers, passage_ids
from activities.runtime.services import Activities
from footnoted.llm.turn import Turn
from footnoted.models.caveat import WEAKER_CHECK
from footnoted.models.request import Job
from footnoted.models.steps import Step, StepResult
from footnoted.models.verification import CandidateClaim, Working
from footnoted.models.writing import (
    AdvanceCheckStep,
    BatchResult,
    BatchStep,
    Check,
    CheckProgress,
    StartCheckStep,
)
from footnoted.text.markdown import cited
from footnoted.verification import check as checks
from footnoted.verification.rewriting import evidence_for, rewrite
from footnoted.verification.searching import Everything
from footnoted.verification.verifier import Verifier, no_verdicts


class Checking(Activities):
    @activity.defn(name="start_check")
    async def start_check(self, step: StartCheckStep) -> CheckProgress:
        papers = Papers(self._store, step.job.key)
        async with heartbeating():
            check, noted = await asyncio.to_thread(self._opened, step)
            verifier = await self._verifier(step, [*check.evidence, *noted])
            claims = await verifier.prepare(check.claims)
            check = check.model_copy(update={"claims": claims, "working": verifier.working})
            may_rewrite = bool(self._settings.llm_model) and not step.without_model
            return await asyncio.to_thread(
                progress, papers, check, step.job, may_rewrite=may_rewrite
            )

    @activity.defn(name="judge_batch")
    async def judge_batch(self, step: BatchStep) -> StepResult[BatchResult]:
        """Judge the batch's first claims, up to what one call can take."""

        async def work(turn: Turn | None) -> BatchResult:
            batch, verifier = await self._batch(step)
            if turn:
                judged = await verifier.judge_by_model(turn, batch.claims)
            else:
                judged = await verifier.judge_without_model(batch.claims)
            return await asyncio.to_thread(self._result, step, batch, judged, verifier)

        result = await run_with_model(self._services, step, work, name="judge")
        if result.value and not result.call:
            return result.model_copy(update={"caveats": [WEAKER_CHECK]})
        return result

    @activity.defn(name="look_again")
    async def look_again(self, step: BatchStep) -> StepResult[BatchResult]:
        """Search everything fetched for each claim, and judge it by what is found."""

        async def work(turn: Turn | None) -> BatchResult:
            batch, sources = await asyncio.to_thread(self._searched, step)
            verifier = await self._verifier(step, _ids(batch), batch.working)
            turn = turn if verifier.asks_a_model else None
            judged = await verifier.look_again(turn, batch.claims, sources)
            return await asyncio.to_thread(self._result, step, batch, judged, verifier)

        return await run_with_model(self._services, step, work, name="judge")

    @activity.defn(name="rewrite_batch")
    async def rewrite_batch(self, step: BatchStep) -> StepResult[BatchResult]:
        papers = Papers(self._store, step.job.key)

        async def work(turn: Turn | None) -> BatchResult:
            batch, verifier = await self._batch(step)
            rewrites = []
            if turn and batch.draft:
                draft = await asyncio.to_thread(papers.draft, [batch.draft])
                texts = {section.id: section.text for section in draft.sections}
                passages = verifier.find(id for c in batch.claims for id in evidence_for(c))
                rewrites = await rewrite(turn, step, texts, batch.claims, passages, batch.working)
            done = Check(
                claims=await verifier.prepare([c for one in rewrites for c in one.claims]),
                rewrites=[one.model_copy(update={"claims": []}) for one in rewrites],
                working=verifier.working,
            )
            return BatchResult(done=await asyncio.to_thread(papers.put, done))

        return await run_with_model(self._services, step, work, writes=True, name="mend")

    @activity.defn(name="advance_check")
    async def advance_check(self, step: AdvanceCheckStep) -> CheckProgress:
        def advance() -> CheckProgress:
            check, *results = self._store.artifacts.many(
                step.job.key, [step.check, *step.results], Check
            )
            papers, merged = Papers(self._store, step.job.key), checks.merged(check, results)
            may_rewrite = step.may_rewrite and bool(self._settings.llm_model)
            return progress(papers, merged, step.job, may_rewrite=may_rewrite)

        async with heartbeating():
            return await asyncio.to_thread(advance)

    def _opened(self, step: StartCheckStep) -> tuple[Check, list[str]]:
        """Return a new check of the draft, and the passages that the run's notes point at."""
        papers, question = Papers(self._store, step.job.key), step.job.request_text
        draft = papers.draft(step.drafts)
        claims = checks.claims_in(draft, question)
        if step.checked:
            sources = len(self._store.evidence.sources(step.job.key))
            earlier = papers.draft(step.checked)
            claims = checks.with_earlier_verdicts(claims, earlier, question, sources)
        told = list(dict.fromkeys(id for section in draft.sections for id in cited(section.text)))
        check = Check(draft=papers.put(draft), claims=claims, evidence=told, tasks=checks.ALL_TASKS)
        return check, passage_ids(papers.notes(step.notebooks))

    def _searched(self, step: BatchStep) -> tuple[Check, int]:
        """Return the batch, with what a search finds as its leads, and the count of sources."""
        batch = Papers(self._store, step.job.key).get(step.batch, Check)
        documents = self._store.evidence.everything(step.job.key)
        everything, told = Everything(documents), set(batch.evidence)
        claims = [c.model_copy(update={"leads": everything.leads(c, told)}) for c in batch.claims]
        return batch.model_copy(update={"claims": claims}), len(documents)

    def _result(
        self, step: BatchStep, batch: Check, judged: list[CandidateClaim], verifier: Verifier
    ) -> BatchResult:
        """Store the verdicts, and as a new batch the claims that the call did not settle."""
        papers, left_out = Papers(self._store, step.job.key), verifier.left_out
        rest = [c for at, c in enumerate(batch.claims) if at in left_out or at >= len(judged)]
        judged = [claim for at, claim in enumerate(judged) if at not in left_out]
        if not judged:
            raise no_verdicts(step.asking)
        papers.keep_cards(verifier.quoted_cards(judged))
        return BatchResult(
            done=papers.put(Check(claims=judged, working=verifier.working)),
            rest=papers.put(batch.model_copy(update={"claims": rest})) if rest else None,
        )

    async def _batch(self, step: BatchStep) -> tuple[Check, Verifier]:
        batch = await asyncio.to_thread(Papers(self._store, step.job.key).get, step.batch, Check)
        return batch, await self._verifier(step, _ids(batch), batch.working)

    async def _verifier(
        self, step: Step, ids: Iterable[str], working: Sequence[Working] = ()
    ) -> Verifier:
        passages = await asyncio.to_thread(Papers(self._store, step.job.key).passages, ids)
        return await asyncio.to_thread(
            Verifier, passages, self._settings, step.job.request_text, working, step.job.language
        )


def progress(papers: Papers, check: Check, job: Job, *, may_rewrite: bool) -> CheckProgress:
    """Store the batches of the check's next task that has any claims, or else its result."""
    for at, task in enumerate(check.tasks):
        if (claims := checks.waiting(check, task)) and (may_rewrite or task != "rewrite"):
            shared = check.model_copy(update={"rewrites": [], "tasks": []})
            return CheckProgress(
                check=papers.put(check.model_copy(update={"tasks": check.tasks[at + 1 :]})),
                task=task,
                batches=[
                    papers.put(shared.model_copy(update={"claims": batch}))
                    for batch in checks.batches(claims, task, job.pipeline)
                ],
            )
    if check.draft is None:
        return CheckProgress(check=papers.put(check))
    draft, body_changed = checks.finished(check, papers.draft([check.draft]))
    return CheckProgress(check="", draft=papers.put(draft), body_changed=body_changed)


def _ids(batch: Check) -> list[str]:
    operands = (o.quote.passage_id for one in batch.working for o in one.operands if o.quote)
    own = (id for claim in batch.claims for id in (*evidence_for(claim), *claim.backing))
    return [*own, *batch.evidence, *operands]
