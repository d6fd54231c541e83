"""The order of release 1's stages. Frozen."""

from activities.llm import Reasoning
from footnoted.models.plan import Plan
from footnoted.models.report import Report
from footnoted.models.steps import PlanStep
from workflows.legacy.fork import fork
from workflows.legacy.investigate import investigate
from workflows.legacy.review import review
from workflows.legacy.write import Drafter, cite_enough
from workflows.runtime.budget import BUDGET_SPENT
from workflows.runtime.context import RunContext
from workflows.runtime.plan_review import PlanReviewer
from workflows.runtime.record import archive, from_cache, keep_history_short

# After this many rounds the run continues as new, which keeps it far inside Temporal's limits.
ROUNDS_PER_HISTORY = 8
_PLAN_SHARE = 0.25  # Planning may spend at most this part of the remaining budget.


async def research(context: RunContext, reviewer: PlanReviewer) -> Report:
    state = context.state
    if not state.iterations and (cached := await from_cache(context)):
        return cached
    if context.job.fork:
        await fork(context, context.job.fork)
        return await archive(context)
    while not state.stop_reason:
        state.plan = plan = state.plan or await reviewer.approved(await _plan(context))
        if not await investigate(context, plan):
            state.stop_reason = "no_new_evidence"
        elif draft := await Drafter(context, plan).draft():
            await review(context, plan, draft)
            await keep_history_short(context, ROUNDS_PER_HISTORY)
        else:
            state.stop_reason = "budget" if BUDGET_SPENT in state.caveats else "model_down"
    await cite_enough(context)
    return await archive(context)


async def _plan(context: RunContext) -> Plan:
    async with context.stage("plan"):
        plan = await context.model.portion(_PLAN_SHARE).ask_or_do_without(
            Reasoning.plan, PlanStep(**context.step_fields), "Plan"
        )
    context.set_language(plan.language)
    return plan
