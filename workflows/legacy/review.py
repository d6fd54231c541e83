"""Scoring a draft, keeping the best one, and deciding on another round. Frozen."""

from activities.legacy import Legacy
from footnoted.models.draft import DraftReview, Iteration, Section
from footnoted.models.event import EventType
from footnoted.models.evidence import locate
from footnoted.models.plan import Plan
from footnoted.models.steps import DraftReviewStep
from footnoted.text.markdown import cited
from workflows.legacy.rules.rounds import accuracy, stop_reason, with_gaps
from workflows.runtime.budget import BUDGET_SPENT
from workflows.runtime.context import RunContext
from workflows.runtime.steps import event


async def review(context: RunContext, plan: Plan, draft: list[Section]) -> None:
    """Set `stop_reason`, or else add the next round's sub-tasks to the plan."""
    state = context.state
    async with context.stage("review"):
        found = await _scored(context, plan, draft)
    iteration = Iteration(
        iteration=context.round,
        scores=found.scores,
        overall=found.scores.overall,
        gaps=[gap.missing for gap in found.gaps],
    )
    state.iterations.append(iteration)
    scores = [iteration.overall for iteration in state.iterations]
    state.latest = draft
    if iteration.overall == max(scores):
        state.sections = draft
    message = f"Round {iteration.iteration} scored {iteration.overall:.0f}"
    await context.announce(event(EventType.PROGRESS, message, iteration=iteration.model_dump()))
    state.stop_reason = state.stop_reason or stop_reason(scores, context.job)
    if not state.stop_reason and not _affords_a_round(context):
        state.stop_reason = "budget"
        context.caveats.add(BUDGET_SPENT)
    if not state.stop_reason:
        state.plan = with_gaps(plan, found.gaps, context.round, context.job)


async def _scored(context: RunContext, plan: Plan, draft: list[Section]) -> DraftReview:
    snapshots = {locate(id)[0] for section in draft for id in cited(section.text)}
    last = context.state.stop_reason or BUDGET_SPENT in context.state.caveats
    step = DraftReviewStep(
        **context.step_fields,
        plan=plan,
        sections=[section.model_copy(update={"claims": None}) for section in draft],
        works=[work for work in context.state.works if snapshots.intersection(work.snapshots)],
        accuracy=accuracy(draft),
        tried=context.state.queries,
        # With no threshold to reach, a model's opinion is not worth the wait.
        without_model=bool(last) or not context.job.quality_threshold,
    )
    return await context.model.ask_or_do_without(Legacy.review, step, "Review the draft")


def _affords_a_round(context: RunContext) -> bool:
    """A later round rewrites only some sections, so it costs about half of an average round."""
    if BUDGET_SPENT in context.state.caveats:
        return False
    rounds = len(context.state.iterations)
    return not context.budget.left.times(2 * rounds).less(context.state.calls).overdrawn
