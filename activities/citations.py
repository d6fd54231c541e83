"""Dedup: one source per work."""

import asyncio

from temporalio import activity

from activities.context import heartbeating
from footnoted.evidence.works import group_works, holding
from footnoted.models.evidence import Work, locate
from footnoted.models.steps import DedupStep
from footnoted.store import Store


class Citations:
    def __init__(self, store: Store) -> None:
        self._store = store

    @activity.defn(name="dedup")
    async def dedup(self, step: DedupStep) -> list[Work]:
        async with heartbeating():
            sources = await asyncio.to_thread(self._store.evidence.sources, step.job.key)
        works = group_works(sources, step.today)
        return holding(works, {locate(passage_id)[0] for passage_id in step.passage_ids})
