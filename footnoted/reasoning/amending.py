"""Change a plan as a person asks in words, without losing a sub-task that they want."""

import asyncio

from footnoted.llm.faults import Unusable
from footnoted.llm.turn import Turn
from footnoted.models.plan import Plan
from footnoted.models.plan_edit import most_subtasks, too_many
from footnoted.models.steps import PlanStep
from footnoted.reasoning.chat import planner
from footnoted.reasoning.extractive.editing import query_type_for
from footnoted.reasoning.extractive.revising import revise
from footnoted.reasoning.planning import make_plan


async def amend(turn: Turn | None, step: PlanStep, previous: Plan) -> Plan:
    if not turn:
        return await asyncio.to_thread(revise, previous, step.feedback[-1], step)
    # At the preset's own limit, a model would drop one topic to make room for another.
    job = step.job.model_copy(update={"max_subtasks": most_subtasks(step.job)})
    draft = await planner.plan(turn, step.model_copy(update={"job": job}), [])
    count = len(draft.angles)
    if problem := too_many(count, job):
        raise Unusable(problem, None)
    # `make_plan` cuts a simple plan to two sub-tasks, and adds a third to any other plan of two.
    if count > 2 or previous.is_edited:
        draft = draft.model_copy(update={"query_type": query_type_for(count, draft.query_type)})
    return make_plan(draft, job).model_copy(update={"is_edited": previous.is_edited})
