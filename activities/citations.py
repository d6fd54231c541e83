"""Grouping a run's sources into works, so that copies of one work are cited as one source."""

import asyncio

from temporalio import activity

from activities.runtime.context import heartbeating
from activities.runtime.papers import Papers, passage_ids
from activities.runtime.services import Activities
from footnoted.evidence.works import sort_works
from footnoted.models.evidence import Work
from footnoted.models.steps import DedupStep


class Citations(Activities):
    @activity.defn(name="dedup")
    async def dedup(self, step: DedupStep) -> list[Work]:
        async with heartbeating():
            return await asyncio.to_thread(self._group_into_works, step)

    def _group_into_works(self, step: DedupStep) -> list[Work]:
        key, evidence = step.job.key, self._store.evidence
        notes = Papers(self._store, key).notes(step.notebooks)
        passages = evidence.passages(key, [*step.passage_ids, *passage_ids(notes)])
        return sort_works(evidence.sources(key), passages, step.today)[0]
