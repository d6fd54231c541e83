"""Having a person review the plan."""

from typing import Literal

from temporalio import workflow
from temporalio.exceptions import ApplicationError

from activities.llm import Reasoning
from footnoted.models.brief import Brief
from footnoted.models.control import PlanDecision, PlanReview, PlanReviewTurn
from footnoted.models.event import EventType, NewEvent
from footnoted.models.names import FailureType
from footnoted.models.plan import Plan
from footnoted.models.steps import PlanStep
from footnoted.text.markdown import escape
from workflows.runtime.context import RunContext
from workflows.runtime.steps import event

MAX_ROUNDS = 10
MAX_FEEDBACK_BYTES = 10_240


class PlanReviewer:
    def __init__(self, context: RunContext) -> None:
        self._context = context
        self._changing = False

    async def approved(self, plan: Plan) -> Plan:
        """Return the plan as a person has approved it, or at once if the job asks for no review."""
        context = self._context
        if not context.job.review_plan:
            return plan
        text = plan_text(plan)
        context.state.plan_review = PlanReview(
            query=context.job.query, current_plan=text, plan=plan, rounds=[_turn("assistant", text)]
        )
        context.current_stage = "waiting for the plan's approval"
        await context.announce(
            self._event(EventType.RESEARCH_PLAN_READY), step=context.current_stage
        )
        try:
            await workflow.wait_condition(
                lambda: self._review.status == "approved" and not self._changing,
                timeout=context.job.review_timeout,
                timeout_summary="Plan review",
            )
        except TimeoutError:
            message = "research plan review timed out"
            raise ApplicationError(
                message, type=FailureType.WAITED_TOO_LONG, non_retryable=True
            ) from None
        return self._review.plan

    def validate(self, decision: PlanDecision) -> None:
        """Refuse a decision that can't be taken. The failure's type picks the client's error."""
        review, feedback = self._review, decision.feedback
        if feedback is not None and not 0 < len(feedback.strip().encode()) <= MAX_FEEDBACK_BYTES:
            raise ApplicationError(
                "Feedback must be 1 byte to 10 KB of text.", type=FailureType.USAGE_ERROR
            )
        conflicts = {
            "The plan has changed since that version.": decision.version
            not in (None, review.version),
            "The plan is being changed.": self._changing and review.status != "approved",
            "The plan has been approved.": feedback and review.status == "approved",
            f"A review has at most {MAX_ROUNDS} rounds.": feedback and review.round >= MAX_ROUNDS,
        }
        if conflict := next((text for text, holds in conflicts.items() if holds), None):
            raise ApplicationError(conflict, type=FailureType.CONFLICT)

    async def decide(self, decision: PlanDecision) -> PlanReview:
        if self._review.status == "reviewing":
            self._changing = True
            try:
                await (self._revise(decision.feedback) if decision.feedback else self._approve())
            finally:
                self._changing = False
        return self._review

    async def _approve(self) -> None:
        self._context.state.plan_review = self._review.model_copy(update={"status": "approved"})
        await self._context.announce(self._event(EventType.RESEARCH_PLAN_APPROVED))

    async def _revise(self, feedback: str) -> None:
        context, review = self._context, self._review
        rounds = [*review.rounds, _turn("user", feedback)]
        wishes = [turn.message for turn in rounds if turn.role == "user"]
        step = PlanStep(**context.step_fields, previous=review.plan, feedback=wishes)
        model = context.model.portion(context.job.pipeline.shares.plan)
        plan = await model.ask(Reasoning.plan, step, "Revise the plan")
        text = plan_text(plan)
        context.state.plan_review = PlanReview(
            round=review.round + 1,
            version=review.version + 1,
            query=review.query,
            current_plan=text,
            plan=plan,
            rounds=[*rounds, _turn("assistant", text)],
        )
        said = event(EventType.REVIEW_USER_FEEDBACK, feedback)
        await context.announce(said, self._event(EventType.RESEARCH_PLAN_UPDATED))

    @property
    def _review(self) -> PlanReview:
        if self._context.state.plan_review is None:
            raise no_plan()
        return self._context.state.plan_review

    def _event(self, type: EventType) -> NewEvent:
        return event(type, self._review.current_plan, review=self._review.model_dump(mode="json"))


def no_plan() -> ApplicationError:
    return ApplicationError("The run has no plan to review.", type=FailureType.USAGE_ERROR)


def _turn(role: Literal["user", "assistant"], message: str) -> PlanReviewTurn:
    return PlanReviewTurn(role=role, message=message, timestamp=workflow.now())


def plan_text(plan: Plan) -> str:
    lines = [f"**{escape(plan.title)}**", ""]
    for number, task in enumerate(plan.subtasks, 1):
        objective = f": {escape(task.research_objective)}" * (task.research_objective != task.name)
        lines.append(f"{number}. {escape(task.name)}{objective}")
        lines += (f"   - {escape(query)}" for query in task.search_queries)
    return "\n".join([*lines, *_brief_lines(plan.brief or Brief())])


def _brief_lines(brief: Brief) -> list[str]:
    asked = [f"{each.question} (If you don't say: {each.assumption})" for each in brief.questions]
    return [
        line
        for title, items in (("The report", brief.demands), ("Questions for you", asked))
        if items
        for line in ("", f"**{title}**", "", *(f"- {escape(item)}" for item in items))
    ]
