"""Scoring a draft, keeping the best one, and deciding whether another round is worth it."""

from activities.llm import Reasoning
from footnoted.models.draft import DraftReview, Iteration, Section
from footnoted.models.event import EventType
from footnoted.models.evidence import locate
from footnoted.models.plan import Plan
from footnoted.models.steps import DraftReviewStep
from footnoted.reasoning.planning import with_gaps
from footnoted.reasoning.stopping import accuracy, stop_reason
from footnoted.text.markdown import cited
from workflows.desk import Desk
from workflows.ledger import BUDGET_SPENT
from workflows.steps import event


async def review(desk: Desk, plan: Plan, draft: list[Section]) -> None:
    """Sets `stop_reason`, or else adds the next round's sub-tasks to the plan."""
    state = desk.state
    async with desk.step("review"):
        found = await _scored(desk, plan, draft)
    iteration = Iteration(
        iteration=desk.round,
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
    await desk.announce(event(EventType.PROGRESS, message, iteration=iteration.model_dump()))
    state.stop_reason = state.stop_reason or stop_reason(scores, desk.job)
    if not state.stop_reason and not _affords_a_round(desk):
        state.stop_reason = "budget"
        desk.ledger.note(BUDGET_SPENT)
    if not state.stop_reason:
        state.plan = with_gaps(plan, found.gaps, desk.round, desk.job)


async def _scored(desk: Desk, plan: Plan, draft: list[Section]) -> DraftReview:
    snapshots = {locate(id)[0] for section in draft for id in cited(section.text)}
    last = desk.state.stop_reason or BUDGET_SPENT in desk.state.caveats
    step = DraftReviewStep(
        **desk.basis,
        plan=plan,
        sections=[section.model_copy(update={"claims": None}) for section in draft],
        works=[work for work in desk.state.works if snapshots.intersection(work.snapshots)],
        accuracy=accuracy(draft),
        tried=desk.state.queries,
        # With no threshold to reach, a model's opinion is not worth the wait.
        without_model=bool(last) or not desk.job.quality_threshold,
    )
    return await desk.ledger.ask_or_do_without(Reasoning.review, step, "Review the draft")


def _affords_a_round(desk: Desk) -> bool:
    """A later round rewrites only some sections, and costs about half of an average one."""
    if BUDGET_SPENT in desk.state.caveats:
        return False
    rounds = len(desk.state.iterations)
    return not desk.ledger.left.times(2 * rounds).less(desk.state.calls).overdrawn
