"""Scoring a draft."""

from activities.writing import Writing
from footnoted.models.plan import Plan
from footnoted.models.writing import ReviewResult, ReviewStep
from workflows.runtime.budget import BUDGET_SPENT
from workflows.runtime.context import RunContext


async def review(
    context: RunContext, plan: Plan, drafts: list[str], opinion: ReviewResult | None
) -> ReviewResult:
    """With an `opinion` of the text before its check, only the check's results are added."""
    async with context.stage("review"):
        by_code = bool(opinion) or not _wants_opinion(context)
        found = await _review(context, plan, drafts, without_model=by_code)
    if not opinion:
        return found
    scores = opinion.scores.model_copy(update={"accuracy": found.scores.accuracy})
    return opinion.model_copy(update={"scores": scores, "cited": found.cited})


async def early_opinion(context: RunContext, plan: Plan, drafts: list[str]) -> ReviewResult | None:
    """Have the model review a text while it is being checked, since it is shown no verdicts.

    Under a budget the check comes first, and the review gets what is left.
    """
    job = context.job
    if job.max_cost or job.max_tokens or context.state.extractive or not _wants_opinion(context):
        return None
    return await _review(context, plan, drafts, without_model=False)


def _wants_opinion(context: RunContext) -> bool:
    """With no threshold to reach or no round to follow, a model's is not worth the wait."""
    is_last = context.state.stop_reason or BUDGET_SPENT in context.state.caveats
    return bool(context.job.quality_threshold) and not is_last


async def _review(
    context: RunContext, plan: Plan, drafts: list[str], *, without_model: bool
) -> ReviewResult:
    state = context.state
    step = ReviewStep(
        **context.step_fields,
        plan=plan,
        notebooks=state.notebooks,
        drafts=drafts,
        works=state.works,
        tried=state.queries,
        without_model=without_model,
    )
    return await context.model.ask_or_do_without(Writing.review_draft, step, "Review the draft")
