"""Answering a repeated question from the cache."""

import asyncio

from temporalio import activity
from temporalio.exceptions import ApplicationError

from activities.archive import within_payload
from activities.runtime.context import heartbeating
from activities.runtime.services import Activities
from footnoted.jobs import report_cache
from footnoted.jobs.services import what_is_lacking
from footnoted.models.names import FailureType
from footnoted.models.request import Job
from footnoted.models.state import CacheLookup


class Caching(Activities):
    @activity.defn(name="recall")
    async def recall(self, job: Job) -> CacheLookup:
        if not (self._settings.cache_seconds and self._settings.cache_reports):
            return CacheLookup()
        if what_is_lacking(job, self._settings, for_model=False):
            return CacheLookup()  # The first search will pause the run, and name the setting.
        async with heartbeating():
            return await asyncio.to_thread(self._look_up, job)

    def _look_up(self, job: Job) -> CacheLookup:
        name = report_cache.entry_name(job, self._settings)
        if report := report_cache.look_up(self._store, self._settings, job, name):
            return CacheLookup(report=within_payload(report))
        if trouble := self._store.cache.trouble:
            raise ApplicationError(trouble, type=FailureType.CACHE_DOWN, non_retryable=True)
        return CacheLookup(name=name)
