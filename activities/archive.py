"""A run's record in the store, from its opening to its result."""

import asyncio
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager

from temporalio import activity
from temporalio.exceptions import ApplicationError

from activities.runtime.context import heartbeating
from activities.runtime.papers import Papers
from activities.runtime.services import Activities
from footnoted.errors import Conflict, NotFound, UsageError
from footnoted.jobs import forks, report_cache, session_context
from footnoted.jobs.follow_ups import resolve_following
from footnoted.jobs.services import check_given_files, with_services
from footnoted.models.draft import Draft
from footnoted.models.names import FailureType
from footnoted.models.report import Metadata, Report
from footnoted.models.request import LOCAL_OWNER, Job
from footnoted.models.research import Notebook
from footnoted.models.state import Announcement, BareRequest, Ending, Opened, RunState
from footnoted.models.writing import Inherited, TwoTexts
from footnoted.reasoning.estimate import estimate_events
from footnoted.render.result import assemble, evidence_ids, with_lost_calls
from footnoted.store import Store
from footnoted.store.runs import Attached
from footnoted.webhooks.addresses import attached_for

MAX_RESULT_BYTES = 400_000  # Temporal warns about a payload of 512 KiB, and refuses 2 MiB


class Archive(Activities):
    @activity.defn(name="resolve")
    def resolve(self, typed: BareRequest) -> Job:
        """Record a run from Temporal's own CLI or UI, as a client would have."""
        profile = self._store.profiles.get(LOCAL_OWNER).model_dump()
        with refusing_bad_input():
            job = resolve_following(
                self._store,
                typed.request,
                self._settings,
                id=typed.id,
                key=typed.key,
                profile=profile,
            )
            attached = attached_for(Attached(webhook=typed.request.webhook), self._settings)
        self._store.runs.create(job, activity.info().task_queue, attached)
        return job

    @activity.defn(name="open")
    def open(self, job: Job) -> Opened:
        """Check that this worker has the client's store and folders, and load the session.

        The check comes first in a run, so that it fails before anything is spent.
        """
        self._store.runs.expect(job.key)
        if url := self._settings.operator_webhook:  # The client's settings may not have had it.
            self._store.deliveries.tell_operator(job, url)
        # A client that brings the worker has recorded the services. Otherwise it is done here.
        chosen = job if job.needs else with_services(job, self._settings)
        for path in chosen.scope.docs if job.searches else []:
            if not os.access(os.path.expanduser(path), os.R_OK):  # noqa: PTH111 (it never raises)
                raise UsageError(
                    f"The worker can't read {path}. A folder in --docs or FOOTNOTED_DOCS must be "
                    "at the same path on every worker."
                )
        check_given_files(job)
        session = session_context.load_session_context(self._store, chosen)
        return Opened(**dict(session), job=None if job.audit or chosen == job else chosen)

    @activity.defn(name="take_over")
    def take_over(self, job: Job) -> Inherited:
        """Give a fork the evidence, notes and text of the run that it starts from."""
        assert job.fork
        old, papers = forks.inherit(self._store, job, job.fork), Papers(self._store, job.key)
        return Inherited(
            state=old.model_copy(update={"findings": [], "sections": [], "calls": []}),
            notebook=papers.put(Notebook(notes=old.findings)),
            draft=papers.put(Draft(sections=old.sections)) if old.sections else None,
        )

    @activity.defn(name="same_text")
    def same_text(self, texts: TwoTexts) -> bool:
        papers = Papers(self._store, texts.key)
        one, other = (
            [(section.heading, section.text) for section in papers.draft(names).sections]
            for names in (texts.drafts, texts.earlier)
        )
        return one == other

    @activity.defn(name="announce")
    def announce(self, news: Announcement) -> None:
        if news.status or news.step:
            self._store.runs.update(
                news.key, status=news.status, step=news.step, progress=news.progress
            )
        self._store.events.append(news.key, news.events)
        # When planning begins, the cache has had no answer and nothing has been paid for yet.
        if news.step == "plan" and not news.status:
            job = self._store.runs.get(news.key).job
            self._store.events.append(news.key, estimate_events(job, self._settings))

    @activity.defn(name="archive")
    async def archive(self, state: RunState) -> Report:
        async with heartbeating():
            return await asyncio.to_thread(self._finish, state)

    @activity.defn(name="end")
    def end(self, ending: Ending) -> None:
        self._store.runs.end(ending.key, ending.status, ending.error, ending.coded)

    def _finish(self, state: RunState) -> Report:
        key, evidence = state.job.key, self._store.evidence
        if state.notebooks:
            papers = Papers(self._store, key)
            whole = {
                "findings": papers.notes(state.notebooks),
                "sections": papers.draft(state.drafts).sections,
            }
            state = state.model_copy(
                update=whole | {"notebooks": [], "drafts": [], "revision": None}
            )
        passages = evidence.passages(key, evidence_ids(state))
        report = assemble(self._store.runs.report(key), state, evidence.sources(key), passages)
        # Cache the report first, so that whoever sees the run end and asks again gets a hit. The
        # entry counts as a miss until the run is finished.
        report_cache.put(self._store, self._settings, state, report)
        return finish_run(self._store, state, report)


@contextmanager
def refusing_bad_input() -> Iterator[None]:
    """Fail the step for good if a request from Temporal's own CLI or UI can't be used."""
    try:
        yield
    except (UsageError, NotFound, Conflict) as error:
        raise ApplicationError(
            str(error), type=FailureType.INVALID_INPUT, non_retryable=True
        ) from None


def finish_run(store: Store, state: RunState, report: Report) -> Report:
    """Store a run's result with its lost calls, and return what its workflow is to return."""
    report = with_lost_calls(report, store.calls.lost(state.job.key))
    store.runs.finish(state.job.key, report, state)
    return within_payload(report)


def within_payload(report: Report) -> Report:
    """Drop the report's details if it is too large for Temporal. The store keeps all of it."""
    if len(report.model_dump_json().encode()) <= MAX_RESULT_BYTES:
        return report
    brief = report.metadata.model_dump(include={"outcome", "language", "stop_reason"})
    note = "The details are too large for Temporal: see `footnoted show --json`."
    changes: dict[str, object] = {"metadata": Metadata(**brief, warnings=[note])}
    if len(json.dumps(report.result, ensure_ascii=False).encode()) > MAX_RESULT_BYTES:
        changes["result"] = "The result is too large for Temporal: see `footnoted show`."
    return report.model_copy(update=changes)
