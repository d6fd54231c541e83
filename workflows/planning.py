"""Making the plan, and having a person review it."""

from typing import Literal

from temporalio import workflow
from temporalio.exceptions import ApplicationError

from activities.llm import Reasoning
from footnoted.models.control import PlanDecision, PlanReview, PlanReviewTurn
from footnoted.models.event import EventType, NewEvent
from footnoted.models.plan import Plan
from footnoted.models.steps import PlanStep
from footnoted.render.plan import plan_text
from workflows.desk import Desk
from workflows.steps import WAITED_TOO_LONG, event

MAX_ROUNDS = 10
MAX_FEEDBACK_BYTES = 10_240
_SHARE = 0.25  # of the budget, at most


class Planner:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._changing = False

    async def approved_plan(self) -> Plan:
        desk = self._desk
        async with desk.step("plan"):
            plan = await desk.ledger.portion(_SHARE).ask_or_do_without(
                Reasoning.plan, PlanStep(**desk.basis), "Plan"
            )
        if not desk.job.review_plan:
            return plan
        text = plan_text(plan)
        desk.state.plan_review = PlanReview(
            query=desk.job.query, current_plan=text, plan=plan, rounds=[_turn("assistant", text)]
        )
        desk.doing = "waiting for the plan's approval"
        await desk.announce(self._news(EventType.RESEARCH_PLAN_READY), step=desk.doing)
        try:
            await workflow.wait_condition(
                lambda: self._review.status == "approved" and not self._changing,
                timeout=desk.job.review_timeout,
                timeout_summary="Plan review",
            )
        except TimeoutError:
            message = "research plan review timed out"
            raise ApplicationError(message, type=WAITED_TOO_LONG, non_retryable=True) from None
        return self._review.plan

    def validate(self, decision: PlanDecision) -> None:
        """The failure's type is the name of the error that the client raises."""
        review, feedback = self._review, decision.feedback
        if feedback is not None and not 0 < len(feedback.strip().encode()) <= MAX_FEEDBACK_BYTES:
            raise ApplicationError("Feedback must be 1 byte to 10 KB of text.", type="UsageError")
        conflicts = {
            "The plan has changed since that version.": decision.version
            not in (None, review.version),
            "The plan is being changed.": self._changing and review.status != "approved",
            "The plan has been approved.": feedback and review.status == "approved",
            f"A review has at most {MAX_ROUNDS} rounds.": feedback and review.round >= MAX_ROUNDS,
        }
        if conflict := next((text for text, holds in conflicts.items() if holds), None):
            raise ApplicationError(conflict, type="Conflict")

    async def decide(self, decision: PlanDecision) -> PlanReview:
        if self._review.status == "reviewing":
            self._changing = True
            try:
                await (self._revise(decision.feedback) if decision.feedback else self._approve())
            finally:
                self._changing = False
        return self._review

    async def _approve(self) -> None:
        self._desk.state.plan_review = self._review.model_copy(update={"status": "approved"})
        await self._desk.announce(self._news(EventType.RESEARCH_PLAN_APPROVED))

    async def _revise(self, feedback: str) -> None:
        desk, review = self._desk, self._review
        rounds = [*review.rounds, _turn("user", feedback)]
        wishes = [turn.message for turn in rounds if turn.role == "user"]
        step = PlanStep(**desk.basis, previous=review.plan, feedback=wishes)
        plan = await desk.ledger.portion(_SHARE).ask(Reasoning.plan, step, "Revise the plan")
        text = plan_text(plan)
        desk.state.plan_review = PlanReview(
            round=review.round + 1,
            version=review.version + 1,
            query=review.query,
            current_plan=text,
            plan=plan,
            rounds=[*rounds, _turn("assistant", text)],
        )
        said = event(EventType.REVIEW_USER_FEEDBACK, feedback)
        await desk.announce(said, self._news(EventType.RESEARCH_PLAN_UPDATED))

    @property
    def _review(self) -> PlanReview:
        if self._desk.state.plan_review is None:
            raise no_plan()
        return self._desk.state.plan_review

    def _news(self, type: EventType) -> NewEvent:
        return event(type, self._review.current_plan, review=self._review.model_dump(mode="json"))


def no_plan() -> ApplicationError:
    return ApplicationError("The run has no plan to review.", type="UsageError")


def _turn(role: Literal["user", "assistant"], message: str) -> PlanReviewTurn:
    return PlanReviewTurn(role=role, message=message, timestamp=workflow.now())
