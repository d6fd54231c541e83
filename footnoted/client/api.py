"""Submit research, and find the runs that an owner has."""

import asyncio
import secrets
from collections.abc import AsyncIterator, Coroutine, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, closing, suppress
from typing import Any, Self

from footnoted.client.backend import CLOSING_SECONDS, Backend
from footnoted.client.run import Run
from footnoted.errors import Conflict, FootnotedError, NotFound
from footnoted.models.report import Report, Status
from footnoted.models.request import LOCAL_OWNER, Job, ResearchRequest
from footnoted.options import check_name, is_identifier, request_from, run_id
from footnoted.settings import Settings
from footnoted.store import RunRecord


class ResearchClient:
    """One owner's view of the runs. Another owner's run is `NotFound`."""

    def __init__(self, backend: Backend, owner: str = LOCAL_OWNER) -> None:
        self.backend = backend
        self.owner = owner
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
        async with Backend.open(settings or Settings.load(), worker=worker) as backend:
            yield cls(backend, owner)

    def for_owner(self, owner: str) -> Self:
        """Another owner's view, on the same connections."""
        return type(self)(self.backend, owner)

    async def submit(
        self,
        question: str | ResearchRequest,
        *,
        id: str | None = None,
        profile: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> Run:
        """Start a run. Options are the fields of `ResearchRequest`, or `strategy` and `session`."""
        from footnoted.presets import resolve
        from footnoted.sources import choose

        name = run_id(id)
        job = await asyncio.to_thread(
            resolve,
            request_from(question, options),
            self.backend.settings,
            id=name,
            key=f"{name[:100]}.{secrets.token_hex(6)}",
            owner=self.owner,
            profile=profile,
        )
        queue = self.backend.task_queue
        if self.backend.brings_worker:
            choose(job.scope, self.backend.settings)  # refuses what the worker could not search
            await self.backend.serve(queue)
        await self.backend.temporal()
        if id is not None:
            await self._free(id)
        return Run(self.backend, await self._start(job, queue))

    async def get(self, id: str) -> Run:
        """The newest run with this id. An earlier one is found by its key."""
        return Run(self.backend, (await self._named(id))[0])

    async def resume(self, id: str) -> Run:
        run = await self.get(id)
        await run.resume()
        return run

    async def cancel(self, id: str, reason: str = "Cancelled.") -> None:
        await (await self.get(id)).cancel(reason)

    async def delete(self, id: str) -> int:
        """Remove the runs with this id, cancelling any that has not ended. Gives their number."""
        records = await self._named(id)
        for record in records:
            with suppress(Conflict):
                await Run(self.backend, record).cancel("Deleted.")
            await asyncio.to_thread(self._runs.delete, record.job.key)
        return len(records)

    async def list(
        self,
        *,
        status: Status | None = None,
        session: str | None = None,
        limit: int = 20,
        offset: int = 0,
    ) -> Sequence[RunRecord]:
        """Newest first."""
        check_name("session", session)
        return await asyncio.to_thread(
            self._runs.newest,
            self.owner,
            status=status,
            session_id=session,
            limit=limit,
            offset=offset,
        )

    async def count(self, *, status: Status | None = None, session: str | None = None) -> int:
        check_name("session", session)
        return await asyncio.to_thread(
            self._runs.count, self.owner, status=status, session_id=session
        )

    async def _named(self, id: str) -> Sequence[RunRecord]:
        if is_identifier(id) and (
            runs := await asyncio.to_thread(self._runs.named, id, self.owner)
        ):
            return runs
        raise NotFound(f"There is no run {id}.")

    async def _free(self, id: str) -> None:
        """An id can be used again once its run has ended."""
        try:
            earlier = (await self._named(id))[0]
        except NotFound:
            return
        if not (await Run(self.backend, earlier).report()).status.ended:
            raise Conflict(
                f"The run {id} has not ended. Go on with `footnoted resume {id}`, "
                f"stop it with `footnoted cancel {id}`, or choose another id."
            )
        # Its worker may have been stopped between storing the result and closing the workflow.
        temporal = await self.backend.temporal()
        wait = 0 if await self.backend.lacks_worker(earlier.task_queue) else CLOSING_SECONDS
        if not await temporal.closes_within(earlier, wait):
            await temporal.terminate(earlier, "The run has ended, and its id is used again.")

    async def _start(self, job: Job, queue: str) -> RunRecord:
        """The store is written first: a start that is lost after that can be made again."""
        from footnoted.client.executions import Unreachable

        await asyncio.to_thread(self._runs.create, job, queue)
        record = await asyncio.to_thread(self._runs.get, job.key)
        try:
            await (await self.backend.temporal()).start(record)
        except Unreachable as error:
            raise Unreachable(f"{error}\nTry again with: footnoted resume {job.id}") from error
        except FootnotedError:
            await asyncio.to_thread(self._runs.delete, job.key)
            raise
        self.backend.see_out(record)
        return record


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

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _beside_a_running_loop(ask())
    return asyncio.run(ask())


def _beside_a_running_loop(work: Coroutine[Any, Any, Report]) -> Report:
    """A notebook has a loop running already, so the work gets a thread and a loop of its own."""
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)
    with closing(loop), ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(loop.run_until_complete, task).result()
        finally:
            loop.call_soon_threadsafe(task.cancel)  # so that an interrupt stops the spending
