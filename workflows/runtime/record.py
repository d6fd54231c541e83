"""Answering a run from the cache, carrying it into a new history, and storing its result."""

from collections.abc import Awaitable, Callable
from typing import Any, NoReturn

from temporalio import workflow
from temporalio.exceptions import FailureError

from activities.archive import Archive
from activities.cache import Caching
from footnoted.models.caveat import Caveat
from footnoted.models.report import Report
from workflows.runtime import policies
from workflows.runtime.context import RunContext
from workflows.runtime.steps import execute, message_or_raise


async def from_cache(context: RunContext) -> Report | None:
    job = context.job
    if not job.use_cache or job.review_plan or job.fork or context.state.memory.earlier:
        return None
    await context.pause.wait_until_running()
    try:
        found = await execute(Caching.recall, job, policies.CACHE, "Look in the cache")
    except FailureError as error:
        context.caveats.add(Caveat(text=f"The cache could not be read: {message_or_raise(error)}"))
        return None
    context.state.cache_name = found.name
    return found.report


async def keep_history_short(context: RunContext, rounds_per_history: int) -> None:
    """Continue as new if the run has another round to go, and its history has grown long."""
    state = context.state
    due = len(state.iterations) % rounds_per_history == 0
    if not state.stop_reason and (due or workflow.info().is_continue_as_new_suggested()):
        await continue_as_new(context)


async def continue_as_new(context: RunContext) -> NoReturn:
    await workflow.wait_condition(workflow.all_handlers_finished)
    context.state.hold = context.pause.state
    workflow.continue_as_new(context.state, task_timeout=policies.TASK_TIMEOUT)


async def archive(
    context: RunContext, activity: Callable[[Any, Any], Awaitable[Report]] = Archive.archive
) -> Report:
    await context.pause.wait_until_running()
    state = context.state
    state.latest = []
    state.timings["total"] = round((workflow.now() - state.started).total_seconds(), 3)
    report = await execute(activity, state, policies.ARCHIVE, "Render and store")
    await workflow.wait_condition(workflow.all_handlers_finished)
    return report
