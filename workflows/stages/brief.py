"""Holding the finished text to what the reader asked of it."""

from activities.brief import Briefing
from footnoted.models.writing import BriefReview, DraftStep
from workflows.runtime.budget import BUDGET_SPENT
from workflows.runtime.context import RunContext
from workflows.stages.verify import check
from workflows.stages.write import edit_to_brief, is_same_text


async def hold_to_brief(context: RunContext, drafts: list[str]) -> list[str]:
    """Edit the text until it meets the brief. Whatever it still misses becomes a caveat."""
    state = context.state
    found = await _review(context, drafts)
    for _ in range(context.job.pipeline.brief_edits):
        cannot_edit = state.extractive or BUDGET_SPENT in state.caveats or _is_down(context)
        if cannot_edit or not (found.is_off_length or found.changes):
            break
        edited = await edit_to_brief(context, drafts, found.changes)
        if await is_same_text(context, edited, drafts):
            break
        drafts = (await check(context, edited, drafts)).drafts
        found = await _review(context, drafts)
    context.caveats.add(*found.unmet)
    return found.drafts


async def _review(context: RunContext, drafts: list[str]) -> BriefReview:
    by_code = _is_down(context) or not context.job.brief.requirements
    step = DraftStep(**context.step_fields, notebooks=[], drafts=drafts, without_model=by_code)
    async with context.stage("review"):
        return await context.model.ask_or_do_without(
            Briefing.review_brief, step, "Review the brief"
        )


def _is_down(context: RunContext) -> bool:
    return context.state.stop_reason == "model_down"
