"""Having a person review the plan."""

from typing import Literal

from temporalio import workflow
from temporalio.exceptions import ApplicationError

from activities.llm import Reasoning
from activities.plans import Plans
from footnoted.models.brief import Brief
from footnoted.models.control import PlanDecision, PlanReview, PlanReviewTurn, SubTaskEdit
from footnoted.models.event import EventType, NewEvent
from footnoted.models.names import FailureType
from footnoted.models.plan import Plan
from footnoted.models.plan_edit import edit_problem, most_subtasks
from footnoted.models.state import PlanEdit
from footnoted.models.steps import PlanStep
from footnoted.text.markdown import escape
from workflows.runtime.context import RunContext
from workflows.runtime.steps import event, execute_local

MAX_ROUNDS = 10
MAX_EDITS = 100  # Edits cost nothing, but each one adds to the history.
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
            query=context.job.query,
            current_plan=text,
            plan=plan,
            rounds=[_turn("assistant", text)],
            max_subtasks=most_subtasks(context.job),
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
        review, feedback, edits = self._review, decision.feedback, decision.subtasks
        if feedback is not None and edits is not None:
            raise _refusal("Give either feedback or sub-tasks, not both.")
        if feedback is not None and not 0 < len(feedback.strip().encode()) <= MAX_FEEDBACK_BYTES:
            raise _refusal(
                "Feedback must be 1 byte to 10 KB of text.",
                {"code": "feedback_length", "values": {}},
            )
        if decision.version not in (None, review.version):
            raise _conflict("The plan has changed since that version.", code="plan_changed")
        if self._changing and review.status != "approved":
            raise _conflict("The plan is being changed.", code="plan_changing")
        if not decision.approves and review.status == "approved":
            raise _conflict("The plan has been approved.", code="plan_approved")
        if feedback and review.round >= MAX_ROUNDS:
            raise _conflict(f"A review has at most {MAX_ROUNDS} rounds.", code="no_more_feedback")
        if edits and review.version - review.round >= MAX_EDITS:
            raise _conflict(f"A review has at most {MAX_EDITS} edits.", code="no_more_edits")
        if edits is not None and (problem := edit_problem(edits, review.plan, self._context.job)):
            raise _refusal(str(problem), problem.coded)

    async def decide(self, decision: PlanDecision) -> PlanReview:
        if self._review.status == "reviewing":
            self._changing = True
            try:
                if decision.subtasks is not None:
                    await self._edit(decision.subtasks)
                elif decision.feedback:
                    await self._revise(decision.feedback)
                else:
                    await self._approve()
            finally:
                self._changing = False
        return self._review

    async def _approve(self) -> None:
        self._context.state.plan_review = self._review.model_copy(update={"status": "approved"})
        await self._context.announce(self._event(EventType.RESEARCH_PLAN_APPROVED))

    async def _edit(self, subtasks: list[SubTaskEdit]) -> None:
        context, review = self._context, self._review
        step = PlanEdit(**context.step_fields, plan=review.plan, subtasks=subtasks)
        plan = await execute_local(Plans.edit_plan, step)
        if plan != review.plan:
            self._propose(plan)
            await context.announce(self._event(EventType.RESEARCH_PLAN_UPDATED))

    async def _revise(self, feedback: str) -> None:
        """If the step fails, only the update fails with it, and the review is as it was."""
        context, review = self._context, self._review
        rounds = [*review.rounds, _turn("user", feedback)]
        wishes = [turn.message for turn in rounds if turn.role == "user"]
        step = PlanStep(**context.step_fields, previous=review.plan, feedback=wishes)
        model = context.model.portion(context.job.pipeline.shares.plan)
        plan = await model.ask(Reasoning.plan, step, "Revise the plan")
        rounds.append(_turn("assistant", plan_text(plan)))
        self._propose(plan, round=review.round + 1, rounds=rounds)
        said = event(EventType.REVIEW_USER_FEEDBACK, feedback)
        await context.announce(said, self._event(EventType.RESEARCH_PLAN_UPDATED))

    def _propose(self, plan: Plan, **changes: object) -> None:
        review = self._review
        changes |= {"version": review.version + 1, "plan": plan, "current_plan": plan_text(plan)}
        self._context.state.plan_review = review.model_copy(update=changes)

    @property
    def _review(self) -> PlanReview:
        if self._context.state.plan_review is None:
            raise no_plan()
        return self._context.state.plan_review

    def _event(self, type: EventType) -> NewEvent:
        return event(type, self._review.current_plan, review=self._review.model_dump(mode="json"))


def no_plan() -> ApplicationError:
    return _refusal("The run has no plan to review.")


def _refusal(reason: str, *coded: object) -> ApplicationError:
    return ApplicationError(reason, *coded, type=FailureType.USAGE_ERROR)


def _conflict(reason: str, *, code: str) -> ApplicationError:
    return ApplicationError(reason, {"code": code, "values": {}}, type=FailureType.CONFLICT)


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
