"""A person's direct edit of a plan. It is a step, so that the history has the new queries."""

from temporalio import activity

from activities.runtime.services import Activities
from footnoted.models.plan import Plan
from footnoted.models.state import PlanEdit
from footnoted.reasoning.extractive.editing import edited


class Plans(Activities):
    @activity.defn(name="edit_plan")
    def edit_plan(self, step: PlanEdit) -> Plan:
        return edited(step.plan, step.subtasks, step)
