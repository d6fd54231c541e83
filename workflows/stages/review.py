"""Scoring a draft."""

from activities.writing import Writing
from footnoted.models.plan import Plan
from footnoted.models.writing import ReviewResult, ReviewStep
from workflows.runtime.budget import BUDGET_SPENT
from workflows.runtime.context import RunContext


async def review(context: RunContext, plan: Plan, drafts: list[str]) -> ReviewResult:
    state = context.state
    is_last = state.stop_reason or BUDGET_SPENT in state.caveats
    step = ReviewStep(
        **context.step_fields,
        plan=plan,
        notebooks=state.notebooks,
        drafts=drafts,
        works=state.works,
        tried=state.queries,
        # With no threshold to reach, a model's opinion is not worth the wait.
        without_model=bool(is_last) or not context.job.quality_threshold,
    )
    async with context.stage("review"):
        return await context.model.ask_or_do_without(Writing.review_draft, step, "Review the draft")
