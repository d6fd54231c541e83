"""Submit research, and find the runs that an owner has."""

import asyncio
from collections.abc import AsyncIterator, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, closing
from typing import Any, Self, TypeVar

from footnoted.client import removal
from footnoted.client.backend import CLOSING_SECONDS, ClientBackend, log
from footnoted.client.estimates import estimate_request
from footnoted.client.owner import OwnerProfile, OwnerSessions
from footnoted.client.run import Run
from footnoted.client.uploads import OwnerUploads
from footnoted.client.watches import OwnerWatches
from footnoted.client.webhooks import OwnerWebhooks
from footnoted.errors import Conflict, FootnotedError, NotFound, UsageError
from footnoted.jobs.dependents import dependents
from footnoted.jobs.options import check_name, request_from, run_id, run_key
from footnoted.models.estimate import Estimate
from footnoted.models.report import Report, Status
from footnoted.models.request import LOCAL_OWNER, Job, ResearchRequest
from footnoted.settings import Settings
from footnoted.store import RunRecord
from footnoted.store.runs import Attached
from footnoted.store.schema import digest

T = TypeVar("T")


class ResearchClient:
    """One owner's view of the runs. Another owner's run is `NotFound`."""

    def __init__(
        self, backend: ClientBackend, owner: str = LOCAL_OWNER, max_runs: int | None = None
    ) -> None:
        self.backend = backend
        self.owner = owner
        self.profile = OwnerProfile(backend.store, owner, backend.settings.home)
        self.sessions = OwnerSessions(backend.store, owner)
        self.uploads = OwnerUploads(backend.store, owner, backend.settings)
        self.watches = OwnerWatches(backend, owner)
        self.webhooks = OwnerWebhooks(backend, owner, self._named)
        self._max_runs = max_runs  # the most runs that an owner may have unfinished at once
        self._runs = backend.store.runs

    @classmethod
    @asynccontextmanager
    async def connect(
        cls,
        settings: Settings | None = None,
        *,
        owner: str = LOCAL_OWNER,
        worker: bool | None = None,
    ) -> AsyncIterator[Self]:
        """Use the Temporal service at TEMPORAL_ADDRESS, or else the embedded one.

        With `worker`, this client's runs are served by a process with its own settings, which
        stops when the client closes. Without, they go to the workers on `settings.task_queue`.
        The default is to bring a worker only when embedded.
        """
        async with ClientBackend.open(settings or Settings.load(), worker=worker) as backend:
            yield cls(backend, owner)

    def for_owner(self, owner: str) -> Self:
        """Return a client for another owner, which shares this client's connections."""
        return type(self)(self.backend, owner, self._max_runs)

    async def submit(
        self,
        question: str | ResearchRequest,
        *,
        id: str | None = None,
        idempotency_key: str | None = None,
        **options: Any,
    ) -> Run:
        """Start a run. Options are the fields of `ResearchRequest`, or `strategy` and `session`.

        Submissions with the same `idempotency_key` return the same run, for as long as it is kept.
        """
        from footnoted.jobs.follow_ups import resolve_following
        from footnoted.jobs.services import with_services
        from footnoted.llm.choice import check_job

        name, request = self._new_id(id, idempotency_key), request_from(question, options)
        job = await asyncio.to_thread(
            resolve_following,
            self.backend.store,
            request,
            self.backend.settings,
            id=name,
            key=run_key(name),
            owner=self.owner,
            profile=(await self.profile.get()).model_dump(),
        )
        await asyncio.to_thread(check_job, job, self.backend.settings)
        if self.backend.brings_worker:
            job = with_services(job, self.backend.settings)
        attached = Attached(webhook=request.webhook)
        return await self.launch(job, once=bool(idempotency_key), attached=attached)

    async def table(
        self,
        topic: str,
        *,
        id: str | None = None,
        idempotency_key: str | None = None,
        **options: Any,
    ) -> Run:
        """Start a research table. Its options are `rows`, `columns` and most of `submit`'s."""
        from footnoted.jobs.services import with_services
        from footnoted.llm.choice import check_job
        from footnoted.tables.job import table_job, table_request

        name, backend = self._new_id(id, idempotency_key), self.backend
        request = await asyncio.to_thread(table_request, topic, options)
        job, attached = await asyncio.to_thread(
            table_job,
            backend.store,
            request,
            backend.settings,
            id=name,
            key=run_key(name),
            owner=self.owner,
        )
        await asyncio.to_thread(check_job, job, backend.settings)
        if backend.brings_worker:
            job = with_services(job, backend.settings)
        return await self.launch(job, once=bool(idempotency_key), attached=attached)

    async def estimate(self, question: str | ResearchRequest, **options: Any) -> Estimate | None:
        """Return what `submit`, or with `columns` what `table`, is likely to cost. Nothing starts.

        It goes by this client's model and prices, and is None if no model is set.
        """
        store, settings = self.backend.store, self.backend.settings
        return await asyncio.to_thread(
            estimate_request, store, settings, self.owner, question, options
        )

    async def fork(
        self,
        id: str,
        step: str = "write",
        *,
        new_id: str | None = None,
        idempotency_key: str | None = None,
        webhook: str | None = None,
        **options: Any,
    ) -> Run:
        """Start a new run that writes or verifies again from a finished run's evidence."""
        from footnoted.jobs.forks import as_finished, fork_job
        from footnoted.llm.choice import check_job

        old, name = (await self._named(id))[0], self._new_id(new_id, idempotency_key)
        old = await asyncio.to_thread(as_finished, self.backend.store, old)
        job = await asyncio.to_thread(
            fork_job, old, step, options, self.backend.settings, id=name, key=run_key(name)
        )
        await asyncio.to_thread(check_job, job, self.backend.settings)
        return await self.launch(job, once=bool(idempotency_key), attached=_telling(webhook))

    async def diff(
        self,
        old: str,
        new: str,
        *,
        id: str | None = None,
        idempotency_key: str | None = None,
        webhook: str | None = None,
        **options: Any,
    ) -> Run:
        """Start a run that tells what changed between two finished reports, or two tables."""
        from footnoted.comparison.job import diff_job

        name, backend = self._new_id(id, idempotency_key), self.backend
        earlier, later = (await self._named(old))[0], (await self._named(new))[0]
        job = await asyncio.to_thread(
            diff_job, backend.store, earlier, later, options, backend.settings, id=name
        )
        return await self.launch(job, once=bool(idempotency_key), attached=_telling(webhook))

    async def launch(
        self, job: Job, *, once: bool = False, attached: Attached | None = None
    ) -> Run:
        """Start a job whose options are resolved.

        With `once`, if a run has the job's id already, that run is returned instead. The run is
        stored before its workflow is started, so a start that gets lost can be made again.
        """
        from footnoted.webhooks.addresses import attached_for, check_operator_webhook

        settings = self.backend.settings
        attached = await asyncio.to_thread(attached_for, attached or Attached(), settings)
        if self.backend.brings_worker:
            await asyncio.to_thread(check_operator_webhook, settings)
            await self.backend.serve(self.backend.task_queue)
        temporal = await self.backend.temporal()

        from footnoted.temporal.executions import Unreachable  # slow, so the worker starts first

        if not once:
            await self._free(job.id)
        record = await asyncio.to_thread(
            self._runs.admit,
            job,
            self.backend.task_queue,
            once=once,
            limit=self._max_runs,
            attached=attached,
        )
        if record.job.key != job.key:
            earlier = Run(self.backend, record, repeated=True)
            if record.status is Status.QUEUED:
                await earlier.reconcile()
            return earlier
        try:
            await temporal.start(record)
        except Unreachable as error:
            raise Unreachable(f"{error}\nTry again with: footnoted resume {job.id}") from error
        except FootnotedError:
            await asyncio.to_thread(self._runs.delete, job.key, started=False)
            raise
        self.backend.wait_for_on_close(record)
        return Run(self.backend, record)

    async def get(self, id: str) -> Run:
        """Return the newest run with this id. To get an earlier one, pass its key."""
        return Run(self.backend, (await self._named(id))[0])

    async def resume(self, id: str, *, finish: bool = False) -> Run:
        run = await self.get(id)
        await run.resume(finish=finish)
        return run

    async def cancel(self, id: str, reason: str = "Cancelled.") -> None:
        await (await self.get(id)).cancel(reason)

    async def delete(self, id: str, *, with_dependents: bool = False) -> int:
        """Remove the runs with this id from the store, the cache and Temporal. Return their number.

        One that has not ended is cancelled. Their `dependents` are removed and counted only if
        asked. After `Unavailable`, call this again to finish the work.
        """
        done = await removal.delete_named(self.backend, self.owner, id, with_dependents)
        if done.dependents:
            log.warning("Parts of %s remain in: %s", id, ", ".join(done.dependents))
        done.check("Delete the run again to finish.")
        return len(done.deleted)

    async def dependents(self, id: str) -> Sequence[RunRecord]:
        """Return the follow-ups, forks and cache hits that hold parts of the runs with this id."""
        return await asyncio.to_thread(dependents, self.backend.store, await self._named(id))

    async def list(
        self,
        *,
        status: Status | None = None,
        session: str | None = None,
        search: str = "",
        limit: int | None = 20,
        offset: int = 0,
    ) -> Sequence[RunRecord]:
        """Return runs, newest first. With `search`, a run's question must hold all of its words."""
        check_name("session", session)
        return await asyncio.to_thread(
            self._runs.newest,
            self.owner,
            status=status,
            session_id=session,
            search=search,
            limit=limit,
            offset=offset,
        )

    async def count(
        self, *, status: Status | None = None, session: str | None = None, search: str = ""
    ) -> int:
        check_name("session", session)
        return await asyncio.to_thread(
            self._runs.count, self.owner, status=status, session_id=session, search=search
        )

    def _new_id(self, id: str | None, idempotency_key: str | None) -> str:
        if id and idempotency_key:
            raise UsageError("Give an id or an idempotency key, not both.")
        derived = idempotency_key and f"task-{digest(repr((self.owner, idempotency_key)))[:20]}"
        return derived or run_id(id)

    async def _named(self, id: str) -> Sequence[RunRecord]:
        if runs := await asyncio.to_thread(self._runs.named, id, self.owner):
            return runs
        raise NotFound(f"There is no run {id}.")

    async def _free(self, id: str) -> None:
        """Make an id ready for reuse, or raise `Conflict` if its last run has not ended."""
        try:
            earlier = (await self._named(id))[0]
            status = (await Run(self.backend, earlier).report()).status
        except NotFound:  # A submission that loses the id to another deletes its own run.
            return
        if not status.ended:
            raise Conflict(
                f"The run {id} has not ended. Go on with `footnoted resume {id}`, "
                f"stop it with `footnoted cancel {id}`, or choose another id."
            )
        # The workflow may still be open, if its worker was stopped just after storing the result.
        temporal = await self.backend.temporal()
        wait = 0 if await self.backend.lacks_worker(earlier.task_queue) else CLOSING_SECONDS
        if not await temporal.closes_within(earlier, wait):
            await temporal.terminate(earlier, "The run has ended, and its id is used again.")


def _telling(webhook: str | None) -> Attached:
    """Check the option's type as that of a request."""
    return Attached(webhook=request_from("?", {"webhook": webhook}).webhook)


def research(
    question: str,
    *,
    settings: Settings | None = None,
    worker: bool | None = None,
    **options: Any,
) -> Report:
    """Research a question and wait for the report. The options are those of `submit`."""

    async def ask() -> Report:
        async with ResearchClient.connect(settings, worker=worker) as client:
            return await (await client.submit(question, **options)).result()

    return blocking(ask())


def estimate(question: str, *, settings: Settings | None = None, **options: Any) -> Estimate | None:
    """Return what `research`, or with `columns` what `table`, is likely to cost. Nothing starts."""

    async def ask() -> Estimate | None:
        async with ResearchClient.connect(settings) as client:
            return await client.estimate(question, **options)

    return blocking(ask())


def blocking(work: Coroutine[Any, Any, T]) -> T:
    """Wait for the work, whether or not this thread has a running loop."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _beside_a_running_loop(work)
    return asyncio.run(work)


def _beside_a_running_loop(work: Coroutine[Any, Any, T]) -> T:
    """Run the work in a thread and a loop of its own, as a notebook has a loop running already."""
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)
    with closing(loop), ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(loop.run_until_complete, task).result()
        finally:
            # After an interrupt, this cancels the work so that it stops spending.
            loop.call_soon_threadsafe(task.cancel)
