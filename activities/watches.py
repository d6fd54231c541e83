"""A watch's check: repeating its searches, and recording what they showed."""

import asyncio
from contextlib import suppress

from temporalio import activity
from temporalio.exceptions import ApplicationError

from activities.archive import within_payload
from activities.looking import Looker
from activities.runtime.context import heartbeating
from activities.runtime.papers import Papers
from activities.runtime.services import Activities
from footnoted.client import checks
from footnoted.client.backend import ClientBackend
from footnoted.errors import NotFound
from footnoted.models.caveat import Caveat
from footnoted.models.check_steps import (
    Appraisal,
    BareCheck,
    CheckStep,
    FailedCheck,
    FinishedCheck,
    Looked,
    Seen,
    Sighting,
)
from footnoted.models.names import FailureType
from footnoted.models.report import Report
from footnoted.models.request import LOCAL_OWNER, Job
from footnoted.models.state import RunState
from footnoted.models.steps import Step
from footnoted.store.schema import now
from footnoted.store.watches import WatchRecord
from footnoted.temporal.connection import TemporalService
from footnoted.temporal.executions import Executions
from footnoted.temporal.schedules import Schedules
from footnoted.watches import baseline, research, results
from footnoted.watches.fingerprints import Fingerprints, short_hash
from footnoted.watches.jobs import job_of_check, research_name, searches_of


class Watches(Activities):
    @activity.defn(name="begin_check")
    async def begin_check(self, bare: BareCheck) -> Job | None:
        """Record a check that Temporal has started. Return None if a scheduled one is not due."""
        client, schedule = activity.client(), bare.request.schedule
        backend = ClientBackend(self._settings, self._store, worker=False, ui=False)
        address = client.service_client.config.target_host
        backend.connected = Executions(TemporalService(client, address, None, embedded=False))
        async with heartbeating():
            try:
                job = await self._begin(backend, bare)
            except NotFound:
                if not schedule:
                    raise
                await Schedules(backend.connected).delete(schedule)
                return None
        if not (job or schedule):
            raise _hopeless(FailureType.CONFLICT, "Another check of the watch is under way.")
        return job

    @activity.defn(name="look")
    async def look(self, step: Step) -> Looked:
        """Find out, with no model, whether anything has changed."""
        async with heartbeating():
            watch = await asyncio.to_thread(results.watch_of, self._store, step.job)
            if watch.checking != step.job.key:
                raise _hopeless(FailureType.CONFLICT, "Another check has taken this one's place.")
            report = await asyncio.to_thread(research.current_report, self._store, watch)
            looker = Looker(self._services, step)
            sighting = await self._sighting(step, watch, report, looker)
            if looker.problem and not sighting.has_changes:
                raise _hopeless(FailureType.SEARCH_FAULT, looker.problem)
            name = await asyncio.to_thread(self._keep, step, sighting, looker)
        unread = (Caveat(text=f"Skipped {c.url}: {c.detail or c.reason}") for c in sighting.unread)
        return Looked(
            sighting=name,
            needs_research=sighting.has_changes or report is None,
            caveats=list(dict.fromkeys([*looker.caveats, *unread])),
        )

    @activity.defn(name="prepare_research")
    async def prepare_research(self, step: CheckStep) -> RunState:
        def prepare() -> RunState:
            queue = activity.info().task_queue
            return research.prepare(self._store, step.job, self._sighted(step), queue, now())

        async with heartbeating():
            return await asyncio.to_thread(prepare)

    @activity.defn(name="appraise_research")
    def appraise_research(self, step: CheckStep) -> Appraisal:
        results.end_research(self._store, step.job)
        return research.appraise(self._store, step.job, self._sighted(step))

    @activity.defn(name="extend_baseline")
    async def extend_baseline(self, step: CheckStep) -> str:
        """Add what the research read, and the hits of its new queries that it left unread."""
        job, store, looker = step.job, self._store, Looker(self._services, step)

        def new_searches() -> list[list[str]]:
            state, old = store.runs.state(research_name(job).key), results.watch_of(store, job)
            return [s for s in searches_of(store, state) if s not in old.searches] if state else []

        def extend(is_whole: bool) -> str:
            sighting, prints = self._sighted(step), Fingerprints(job.query)
            read = store.evidence.everything(research_name(job).key)
            known = {*sighting.seen.texts, *(short_hash(d.source.url) for d in read)}
            pages = (d for d in looker.read.documents.values() if d.source.form != "file")
            unread = [page for page in pages if short_hash(page.source.url) not in known]
            seen = baseline.with_texts(sighting.seen, [*unread, *read], prints)
            seen = seen.model_copy(update={"is_whole": is_whole})
            return store.artifacts.put(job.key, sighting.model_copy(update={"seen": seen}))

        async with heartbeating():
            is_whole = False
            with suppress(ApplicationError):  # The research is paid for, and must not be lost.
                await looker.search(await asyncio.to_thread(new_searches) * looker.searches_web)
                is_whole = not looker.problem
            return await asyncio.to_thread(extend, is_whole)

    @activity.defn(name="archive_check")
    async def archive_check(self, done: FinishedCheck) -> Report:
        async with heartbeating():
            report = await asyncio.to_thread(results.finish, self._store, self._settings, done)
        return within_payload(report)

    @activity.defn(name="fail_check")
    def fail_check(self, failed: FailedCheck) -> None:
        results.fail(self._store, self._settings, failed)

    async def _begin(self, backend: ClientBackend, bare: BareCheck) -> Job | None:
        watch = await asyncio.to_thread(self._named, bare.request.watch)
        if watch.checking != bare.key:  # Otherwise an earlier attempt of this step got that far.
            if bare.request.schedule and _is_overtaken(watch, bare):
                return None
            if earlier := await checks.unfinished_check(backend, watch):
                if not await checks.is_abandoned(backend, earlier):
                    return None
                await checks.stop(backend, earlier, "A later check has taken its place.")
        job, queue = job_of_check(watch, bare.id, bare.key), activity.info().task_queue
        record = await asyncio.to_thread(checks.claim, self._store, watch, job, queue)
        return job if record.job.key == job.key else None

    def _named(self, name: str) -> WatchRecord:
        with suppress(NotFound):
            return self._store.watches.get(name)
        return self._store.watches.named(LOCAL_OWNER, name)

    async def _sighting(
        self, step: Step, watch: WatchRecord, report: RunState | None, looker: Looker
    ) -> Sighting:
        store, prints = self._store, Fingerprints(step.job.query)
        await looker.list_files()
        seen = await asyncio.to_thread(store.watches.seen, watch.job.key)
        if seen is None and report:  # The watch was made from that run.
            held = await asyncio.to_thread(store.evidence.everything, report.job.key)
            seen = await asyncio.to_thread(baseline.with_texts, Seen(), held, prints)
        if seen is None:
            return Sighting(seen=Seen(files=" ".join(looker.read.files.values())))
        quoted = (
            await asyncio.to_thread(baseline.quoted_by, store, report, prints) if report else []
        )
        await looker.search(watch.searches)
        await looker.read_again([each.document for each in quoted])
        found = (step, watch, seen, quoted, looker.read, prints)
        return await asyncio.to_thread(baseline.sighting_of, *found)

    def _keep(self, step: Step, sighting: Sighting, looker: Looker) -> str:
        if sighting.has_changes:
            read = looker.read.documents
            held = [read[url] for url in sighting.held if url in read]
            self._store.evidence.add(step.job.key, held, replaces=True)
        return self._store.artifacts.put(step.job.key, sighting)

    def _sighted(self, step: CheckStep) -> Sighting:
        return Papers(self._store, step.job.key).get(step.sighting, Sighting)


def _is_overtaken(watch: WatchRecord, bare: BareCheck) -> bool:
    """Whether the watch was paused, or has been checked, since this check became due."""
    if watch.state == "paused" and watch.state_since > bare.asked_at:
        return True
    last, due = watch.last_check, max(bare.asked_at, watch.last_due(now()))
    return bool(last and last.outcome != "failed" and last.started_at > due)


def _hopeless(type: FailureType, message: str) -> ApplicationError:
    return ApplicationError(message, type=type, non_retryable=True)
