"""An audit's own steps. Its claims are judged by the activities that judge a draft's."""

import asyncio
from contextlib import closing

from temporalio import activity

from activities.archive import within_payload
from activities.runtime.context import EventLog, heartbeating
from activities.runtime.papers import Papers
from activities.runtime.services import Activities, Services
from activities.verification import progress
from footnoted.documents.content import Unreadable
from footnoted.models.event import EventType
from footnoted.models.evidence import Skipped
from footnoted.models.report import Report
from footnoted.models.request import Job
from footnoted.models.steps import Audit, Fetched
from footnoted.models.verification import CandidateClaim
from footnoted.models.writing import Check, CheckProgress
from footnoted.render.audit import assemble, quoted_ids
from footnoted.render.result import with_lost_calls
from footnoted.sources.web.reader import Reader
from footnoted.verification.audit.job import claims_and_passages, read_linked_file
from footnoted.verification.audit.links import LinkedText
from footnoted.verification.check import JUDGING, final_claims
from footnoted.verification.verifier import Verifier


class Auditing(Activities):
    @activity.defn(name="fetch_links")
    async def fetch_links(self, job: Job) -> Fetched:
        """Fetch the report's links. Each is stored as it arrives, so a retry fetches the rest."""
        async with heartbeating():
            linked = await asyncio.to_thread(_linked, job)
            held = await asyncio.to_thread(self._store.evidence.documents, job.key, linked.urls)
            with closing(Reader(self._settings)) as reader:
                fetching = (self._fetch(reader, job, url) for url in linked.urls if url not in held)
                dead = list(filter(None, await asyncio.gather(*fetching)))
            read = len(linked.urls) - len(dead)
            await EventLog(self._store, job.key).add(
                "read", EventType.PROGRESS, f"Read {read} of {len(linked.urls)} links"
            )
        return Fetched(dead=dead, unlinked=list(linked.unlinked))

    @activity.defn(name="start_audit")
    async def start_audit(self, job: Job) -> CheckProgress:
        async with heartbeating():
            claims, verifier = await linked_claims(self._services, job)
            check = Check(claims=claims, working=verifier.working, tasks=JUDGING)
            papers = Papers(self._store, job.key)
            return await asyncio.to_thread(progress, papers, check, job, may_rewrite=False)

    @activity.defn(name="archive_audit")
    async def archive_audit(self, audit: Audit) -> Report:
        async with heartbeating():
            return await asyncio.to_thread(self._finish, audit)

    async def _fetch(self, reader: Reader, job: Job, url: str) -> Skipped | None:
        try:
            if url.startswith("file:"):
                document = await asyncio.to_thread(read_linked_file, url)
            else:
                document = await reader.page(url)
        except Unreadable as error:
            return Skipped(url=url, reason=str(error))
        await asyncio.to_thread(self._store.evidence.add, job.key, [document])
        return None

    def _finish(self, audit: Audit) -> Report:
        key, evidence, runs = audit.job.key, self._store.evidence, self._store.runs
        if audit.check:
            check = self._store.artifacts.get(key, audit.check, Check)
            audit = audit.model_copy(update={"claims": list(final_claims(check))})
        quoted = evidence.passages(key, quoted_ids(audit))
        linked = _linked(runs.get(key).job)  # Only the stored job has the report's text.
        report = assemble(runs.report(key), audit, evidence.sources(key), quoted, linked)
        report = with_lost_calls(report, self._store.calls.lost(key))
        runs.finish(key, report)
        # The store has the passages. The history gets only the quotes.
        bare = [cited.model_copy(update={"passages": []}) for cited in report.metadata.citations]
        metadata = report.metadata.model_copy(update={"citations": bare})
        return within_payload(report.model_copy(update={"metadata": metadata}))


async def linked_claims(services: Services, job: Job) -> tuple[list[CandidateClaim], Verifier]:
    """Return the report's claims, prepared for judging against the sources that it links."""
    linked = await asyncio.to_thread(_linked, job)
    held = await asyncio.to_thread(services.store.evidence.documents, job.key, linked.urls)
    claims, passages = await asyncio.to_thread(claims_and_passages, linked, held)
    verifier = Verifier(passages, services.settings)
    return await verifier.prepare(claims), verifier


def _linked(job: Job) -> LinkedText:
    assert job.audit
    return LinkedText(job.audit.text, job.audit.url)
