"""The order of release 1's stages. Frozen."""

from temporalio import workflow
from temporalio.exceptions import FailureError

from activities.archive import Archive
from activities.cache import Caching
from footnoted.models.caveat import Caveat
from footnoted.models.report import Report
from workflows.legacy.fork import fork
from workflows.legacy.investigate import investigate
from workflows.legacy.plan import Planner
from workflows.legacy.review import review
from workflows.legacy.write import Drafter, cite_enough
from workflows.runtime import policies
from workflows.runtime.budget import BUDGET_SPENT
from workflows.runtime.context import RunContext
from workflows.runtime.steps import execute, message_or_raise

# After this many rounds the run continues as new, which keeps it far inside Temporal's limits.
ROUNDS_PER_HISTORY = 8


async def research(context: RunContext, planner: Planner) -> Report:
    state = context.state
    if not state.iterations and (cached := await _from_cache(context)):
        return cached
    if context.job.fork:
        await fork(context, context.job.fork)
        return await _archive(context)
    while not state.stop_reason:
        state.plan = plan = state.plan or await planner.approved_plan()
        if not await investigate(context, plan):
            state.stop_reason = "no_new_evidence"
        elif draft := await Drafter(context, plan).draft():
            await review(context, plan, draft)
            await _keep_history_short(context)
        else:
            state.stop_reason = "budget" if BUDGET_SPENT in state.caveats else "model_down"
    await cite_enough(context)
    return await _archive(context)


async def _from_cache(context: RunContext) -> Report | None:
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


async def _keep_history_short(context: RunContext) -> None:
    state = context.state
    due = len(state.iterations) % ROUNDS_PER_HISTORY == 0
    if not state.stop_reason and (due or workflow.info().is_continue_as_new_suggested()):
        await workflow.wait_condition(workflow.all_handlers_finished)
        state.hold = context.pause.state
        workflow.continue_as_new(state, task_timeout=policies.TASK_TIMEOUT)


async def _archive(context: RunContext) -> Report:
    await context.pause.wait_until_running()
    state = context.state
    state.latest = []
    state.timings["total"] = round((workflow.now() - state.started).total_seconds(), 3)
    report = await execute(Archive.archive, state, policies.ARCHIVE, "Render and store")
    await workflow.wait_condition(workflow.all_handlers_finished)
    return report
