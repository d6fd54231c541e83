"""A search that waits out an outage, and tells it from a search that found nothing."""

import asyncio
from collections.abc import Awaitable, Callable, Collection

from temporalio.exceptions import ApplicationError

from activities.runtime.services import Services
from activities.runtime.waiting import Waiter
from footnoted.errors import UsageError
from footnoted.jobs.services import what_is_lacking
from footnoted.models.evidence import Gathered
from footnoted.models.names import FailureType
from footnoted.models.steps import Step

# If the back ends answer other queries, a step's own are given up after this many tries.
_OWN_TRIES = 3


async def search_patiently(
    services: Services,
    step: Step,
    waiter: Waiter,
    search: Callable[[], Awaitable[Gathered]],
    *,
    has_queries: bool,
    given: Collection[str] = (),
) -> Gathered:
    """Raises a `SEARCH_FAULT` if no back end can be searched, and waiting has not helped."""
    job, gatherer, tries = step.job, services.gatherer, 0
    if lacking := what_is_lacking(job, services.settings, for_model=False):
        raise _lasting(lacking)
    while True:
        try:
            gathered = await search()
        except UsageError as error:
            raise _lasting(str(error)) from None
        if not has_queries:  # Reading on says nothing of whether the back ends answer.
            return gathered
        if gathered.answered:
            waiter.answered()
            return gathered
        gatherer.try_again(job)
        if gathered.needs_person:
            raise _lasting(gathered.problem)
        if await gatherer.is_up(job):
            waiter.answered()
            if (tries := tries + 1) == _OWN_TRIES:
                return gathered
        held = await asyncio.to_thread(services.store.evidence.sources, job.key)
        has_answered = any(source.url not in given for source, _ in held)
        if not await waiter.wait(
            gathered.problem,
            "waiting_for_search",
            has_answered=has_answered,
            asked=gathered.retry_after,
        ):
            if given and not has_answered and job.on_fault != "pause":
                return gathered  # The report can rest on the given sources, and will say so.
            raise _lasting(gathered.problem)
        gatherer.try_again(job)


def _lasting(problem: str) -> ApplicationError:
    return ApplicationError(problem, type=FailureType.SEARCH_FAULT, non_retryable=True)
