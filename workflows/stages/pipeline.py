"""The order of a run's stages, and what each one's result changes in the run's state."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from footnoted.models.draft import Iteration, StopReason
from footnoted.models.event import EventType
from footnoted.models.plan import Plan, SubTask
from footnoted.models.report import Report
from footnoted.models.request import Fork
from footnoted.models.research import ReadResult
from footnoted.models.state import Revision
from footnoted.models.steps import Investigation
from footnoted.models.writing import ReviewResult
from workflows.rules.research import research_share
from workflows.rules.rounds import affords_a_round, stop_reason
from workflows.runtime.budget import BUDGET_SPENT
from workflows.runtime.context import RunContext
from workflows.runtime.plan_review import PlanReviewer
from workflows.runtime.record import archive, from_cache, keep_history_short
from workflows.runtime.steps import event
from workflows.stages.brief import hold_to_brief
from workflows.stages.fork import inherit, translated, understand
from workflows.stages.plan import make_plan
from workflows.stages.research import group_into_works, investigate, take_stock
from workflows.stages.review import early_opinion, review
from workflows.stages.verify import check
from workflows.stages.write import (
    Written,
    add_further,
    is_same_text,
    revise,
    with_outline,
    write,
    write_ends,
)


async def research(context: RunContext, reviewer: PlanReviewer) -> Report:
    state, pipeline = context.state, Pipeline(context)
    rounds_per_history = context.job.pipeline.rounds_per_history
    if not state.iterations and (cached := await from_cache(context)):
        return cached
    if context.job.fork:
        await pipeline.fork(context.job.fork)
        return await archive(context)
    if not state.iterations:  # Otherwise the run has continued as new.
        if await pipeline.gather_evidence(reviewer):
            await pipeline.first_draft()
            await keep_history_short(context, rounds_per_history)
        else:
            state.stop_reason = "no_new_evidence"
    while state.revision and not state.stop_reason:
        await pipeline.next_draft(state.revision)
        await keep_history_short(context, rounds_per_history)
    await pipeline.finish_text()
    return await archive(context)


class Pipeline:
    def __init__(self, context: RunContext) -> None:
        self._context, self._state = context, context.state

    @property
    def _plan(self) -> Plan:
        assert self._state.plan
        return self._state.plan

    async def gather_evidence(self, reviewer: PlanReviewer) -> bool:
        """Plan, research, take stock and research again. Returns whether anything was noted."""
        context, state = self._context, self._state
        planned = await make_plan(context)
        context.set_language(planned.plan.language)
        state.plan = plan = await reviewer.approved(planned.plan)
        context.set_brief(plan.brief)
        first = planned.first_search
        noted = await self._investigate(plan.subtasks, research_share(context.job), first)
        self._add_first_search(first)
        goes_deeper = noted and context.job.chase_gaps and BUDGET_SPENT not in state.caveats
        if goes_deeper and not context.was_told_to_finish():
            await self._follow_up(await take_stock(context, plan))
        if noted:
            state.works = await group_into_works(context)
        return bool(state.works)  # There are none if every note has been withdrawn.

    async def first_draft(self) -> None:
        written = await write(self._context, self._plan)
        self._state.stop_reason = written.stop_reason
        self._state.extractive = written.outline.is_extractive
        await self._check_and_review(written, [])

    async def next_draft(self, revision: Revision) -> None:
        """Do what the last review asked for. A round that adds nothing is the last."""
        context, state = self._context, self._state
        if noted := await self._follow_up([gap.subtask for gap in revision.gaps if gap.subtask]):
            state.works = await group_into_works(context)
        if not (noted or revision.changes):
            self._stop("no_new_evidence")
        elif not (written := await revise(context, self._plan, revision)):
            self._stop("model_down")
        elif await is_same_text(context, written.drafts, revision.drafts):
            self._stop("no_new_evidence")
        else:
            await self._check_and_review(written, revision.drafts)

    async def fork(self, origin: Fork) -> None:
        context, state = self._context, self._state
        old = await inherit(context, origin)
        for field in ("plan", "queries", "retracted", "works", "skipped"):
            setattr(state, field, getattr(old.state, field))
        state.notebooks = [old.notebook]
        if not (old.state.plan and old.draft):
            return
        if origin.step == "verify":
            state.extractive = old.state.extractive
            await self._review((await check(context, [old.draft], [])).drafts, None)
            return
        if translate := old.state.job.language != context.job.language:
            state.plan, brief = await translated(context, old.state.plan)
            context.set_brief(brief)
        if origin.has_new_instructions:
            context.set_brief(await understand(context, old.draft))
        brief = context.job.brief
        shown = brief if brief.is_worth_showing else None
        state.plan = self._plan.model_copy(update={"brief": shown})
        await self.first_draft()
        # Notes stay in the first run's language, which a fork of a fork does not know.
        await self.finish_text(translate=translate or old.state.job.fork is not None)

    async def finish_text(self, *, translate: bool = False) -> None:
        """A reader who has said what the report is to be gets no list of further evidence."""
        if not self._context.job.brief.has_demands:
            await self._cite_enough(translate=translate)
        elif self._state.drafts:
            self._state.drafts = await hold_to_brief(self._context, self._state.drafts)

    async def _cite_enough(self, *, translate: bool) -> None:
        context, state = self._context, self._state
        wanted = min(context.job.pipeline.fewest_cited, len(state.works))
        if state.drafts and state.cited < wanted and state.stop_reason != "model_down":
            drafts = await add_further(context, state.drafts, translate=translate)
            if drafts != state.drafts:
                state.drafts = (await check(context, drafts, state.drafts)).drafts

    def _stop(self, reason: StopReason) -> None:
        """End a round that gave no new text. If the budget ran out in it, that is the cause."""
        self._state.stop_reason = "budget" if BUDGET_SPENT in self._state.caveats else reason

    async def _investigate(
        self, subtasks: Sequence[SubTask], share: float, found: ReadResult | None = None
    ) -> int:
        results = await investigate(self._context, self._plan, subtasks, share, found)
        for result in results:
            self._state.notebooks += result.notebooks
            self._add_sources(result)
        return sum(result.noted for result in results)

    async def _follow_up(self, subtasks: list[SubTask]) -> int:
        if not subtasks or self._context.was_told_to_finish():
            return 0
        plan = self._plan
        self._state.plan = plan.model_copy(update={"subtasks": [*plan.subtasks, *subtasks]})
        return await self._investigate(subtasks, self._context.job.pipeline.shares.follow_up)

    def _add_first_search(self, found: ReadResult) -> None:
        self._context.caveats.add(*found.caveats)
        self._add_sources(Investigation(queries=found.queries, skipped=found.skipped))

    def _add_sources(self, result: Investigation) -> None:
        state = self._state
        state.queries += result.queries
        state.files = result.files or state.files
        state.skipped = list(dict.fromkeys([*state.skipped, *result.skipped]))
        state.retracted = list(dict.fromkeys([*state.retracted, *result.retracted]))

    async def _check_and_review(self, written: Written, earlier: list[str]) -> None:
        plan = with_outline(self._plan, written.outline)
        drafts, opinion = await asyncio.gather(
            self._checked(written, earlier), early_opinion(self._context, plan, written.drafts)
        )
        await self._review(drafts, written.outline.outline, opinion)

    async def _checked(self, written: Written, earlier: list[str]) -> list[str]:
        context, is_down = self._context, written.stop_reason == "model_down"
        self._state.plan = with_outline(self._plan, written.outline)
        checked = await check(context, written.drafts, earlier, without_model=is_down)
        if checked.body_changed and written.outline.needs_ends:
            async with context.stage("write"):
                written = await write_ends(context, replace(written, drafts=checked.drafts))
            checked = await check(context, written.drafts, checked.drafts)
        return checked.drafts

    async def _polish(self, revision: Revision) -> None:
        """Make the changes that the review of an accepted draft asks for. No review follows."""
        context = self._context
        written = await revise(context, self._plan, revision)
        if written and not await is_same_text(context, written.drafts, revision.drafts):
            drafts = await self._checked(written, revision.drafts)
            if BUDGET_SPENT not in self._state.caveats:
                self._state.drafts = drafts

    async def _review(
        self, drafts: list[str], outline: str | None, opinion: ReviewResult | None = None
    ) -> None:
        """Score the text, keep the best so far, and set either `stop_reason` or `revision`."""
        context, state = self._context, self._state
        found = await review(context, self._plan, drafts, opinion)
        iteration = Iteration(
            iteration=context.round,
            scores=found.scores,
            overall=found.scores.overall,
            gaps=[*(gap.missing for gap in found.gaps), *(change.wish for change in found.changes)],
        )
        state.iterations.append(iteration)
        scores = [iteration.overall for iteration in state.iterations]
        if iteration.overall == max(scores):
            state.drafts, state.cited = drafts, found.cited
        message = f"Round {iteration.iteration} scored {iteration.overall:.0f}"
        await context.announce(event(EventType.PROGRESS, message, iteration=iteration.model_dump()))
        is_spent = BUDGET_SPENT in state.caveats
        state.stop_reason = state.stop_reason or stop_reason(scores, context.job, is_spent=is_spent)
        affords = affords_a_round(context.budget.left, state.calls, len(scores), context.job)
        if not (state.stop_reason or affords):
            state.stop_reason = "budget"
            context.caveats.add(BUDGET_SPENT)
        if not state.stop_reason and context.was_told_to_finish():
            state.stop_reason = "finished_early"
        if outline and not state.stop_reason:
            asked = found.model_dump(include={"gaps", "changes"})
            state.revision = Revision(outline=outline, drafts=drafts, **asked)
        is_accepted = state.stop_reason == "quality_threshold" and state.drafts == drafts
        if outline and is_accepted and found.changes and affords:
            await self._polish(
                Revision(outline=outline, drafts=drafts, gaps=[], changes=found.changes)
            )
