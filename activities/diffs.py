"""Comparing two runs."""

import asyncio

from temporalio import activity

from activities.archive import finish_run, refusing_bad_input
from activities.runtime.context import heartbeating
from activities.runtime.model_calls import run_with_model
from activities.runtime.papers import Papers
from activities.runtime.services import Activities
from footnoted.comparison.asking import ask
from footnoted.comparison.batches import next_batches, with_answers, without_model
from footnoted.comparison.job import diff_job
from footnoted.comparison.outcome import conclude
from footnoted.comparison.runs import compare_by_code, keep_evidence
from footnoted.errors import NotFound
from footnoted.llm.choice import model_for
from footnoted.llm.turn import Turn
from footnoted.models.comparison import (
    AdvanceDiffStep,
    Answers,
    BareDiff,
    Comparison,
    DiffProgress,
    DiffState,
    Questions,
    StartDiffStep,
)
from footnoted.models.diff import Diff
from footnoted.models.report import Report
from footnoted.models.request import Job
from footnoted.models.steps import StepResult
from footnoted.models.writing import BatchResult, BatchStep
from footnoted.render.diff import assemble_diff
from footnoted.store import RunRecord
from footnoted.store.runs import Attached
from footnoted.webhooks.addresses import attached_for


class Diffs(Activities):
    @activity.defn(name="resolve_diff")
    def resolve_diff(self, typed: BareDiff) -> Job:
        """Record a diff from Temporal's own CLI or UI, as a client would have."""
        asked, store = typed.request, self._store
        with refusing_bad_input():
            old, new = self._named(asked.old, typed.key), self._named(asked.new, typed.key)
            job = diff_job(
                store, old, new, asked.options, self._settings, id=typed.id, key=typed.key
            )
            attached = attached_for(Attached(webhook=asked.webhook), self._settings)
        store.runs.create(job, activity.info().task_queue, attached)
        return job

    @activity.defn(name="start_diff")
    async def start_diff(self, step: StartDiffStep) -> DiffProgress:
        job = step.job

        def start() -> DiffProgress:
            comparison = compare_by_code(
                self._store, step.compared, job.owner, with_leads=bool(job.watch)
            )
            # A run that began with a model pauses at its first call, if this worker has none.
            if model_for(job, self._settings, writes=False) or "llm_model" in job.needs:
                comparison = comparison.model_copy(update={"unasked": ["old", "new"]})
            else:
                comparison = without_model(comparison)
            return self._progress(job, comparison)

        async with heartbeating():
            return await asyncio.to_thread(start)

    @activity.defn(name="compare_batch")
    async def compare_batch(self, step: BatchStep) -> StepResult[BatchResult]:
        """Ask about the batch's first claims, up to what one call can take."""
        papers = Papers(self._store, step.job.key)

        async def work(turn: Turn | None) -> BatchResult:
            questions = await asyncio.to_thread(papers.get, step.batch, Questions)
            answers, rest = await ask(turn, questions) if turn else (Answers(findings={}), None)
            done = await asyncio.to_thread(papers.put, answers)
            left = await asyncio.to_thread(papers.put, rest) if rest else None
            return BatchResult(done=done, rest=left)

        return await run_with_model(self._services, step, work, name="compare")

    @activity.defn(name="advance_diff")
    async def advance_diff(self, step: AdvanceDiffStep) -> DiffProgress:
        def advance() -> DiffProgress:
            key, artifacts = step.job.key, self._store.artifacts
            comparison = artifacts.get(key, step.comparison, Comparison)
            comparison = with_answers(comparison, artifacts.many(key, step.answers, Answers))
            if step.without_model:
                comparison = comparison.model_copy(update={"unasked": []})
            return self._progress(step.job, comparison)

        async with heartbeating():
            return await asyncio.to_thread(advance)

    @activity.defn(name="archive_diff")
    async def archive_diff(self, state: DiffState) -> Report:
        def archive() -> Report:
            store, key = self._store, state.job.key
            diff = store.artifacts.get(key, state.diff, Diff)
            passages = store.evidence.passages(key, diff.passage_ids)
            report = assemble_diff(store.runs.report(key), state, diff, passages)
            return finish_run(store, state, report)

        async with heartbeating():
            return await asyncio.to_thread(archive)

    def _named(self, id: str, own_key: str) -> RunRecord:
        # An earlier attempt may have recorded this very diff under the same id.
        for run in self._store.runs.named(id):
            if run.job.key != own_key:
                return run
        raise NotFound(f"There is no run {id}.")

    def _progress(self, job: Job, comparison: Comparison) -> DiffProgress:
        papers = Papers(self._store, job.key)
        comparison, batches = next_batches(comparison, job.pipeline.claims_per_call)
        if batches:
            names = list(map(papers.put, batches))
            return DiffProgress(comparison=papers.put(comparison), batches=names)
        diff = conclude(comparison)
        keep_evidence(self._store, job.key, diff)
        return DiffProgress(diff=papers.put(diff))
