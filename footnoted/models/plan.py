"""A run's plan: what to investigate, and how the report is built."""

from typing import Literal

from footnoted.models.base import Model
from footnoted.models.brief import Brief
from footnoted.models.request import Complexity

MAX_NAME, MAX_SENTENCE = 120, 400  # characters

QueryType = Literal["simple", "depth_first", "breadth_first"]


class SubTask(Model):
    id: str
    name: str
    description: str
    search_queries: list[str]
    priority: int  # The sub-task with priority 1 starts first.
    expected_output: str
    scope_boundaries: str
    research_objective: str
    expected_sources: list[str]
    complexity: Complexity
    round: int = 1  # Later rounds research the gaps that the lead or a review found.
    optional: bool = False  # Nobody asked for this sub-task, so finding nothing is not reported.
    is_edited: bool = False  # A person said what it is to find out.


class SectionPlan(Model):
    id: str
    heading: str
    subtask_ids: list[str]  # the sub-tasks whose findings the section draws on
    synthesis: bool = False  # The section compares or weighs what the other sections report.


class Plan(Model):
    query_type: QueryType
    title: str
    report_structure: list[SectionPlan]
    worker_count: int
    subtasks: list[SubTask]
    language: str | None = None  # the question's, if the planner corrected the job's guess
    brief: Brief | None = None  # how the request was understood, if it asks for anything
    is_edited: bool = False  # A person arranged the sub-tasks, so the report follows them.


class Angle(Model):
    """The part of a sub-task that needs judgement. Code fills in the rest."""

    name: str  # also the heading of its section
    objective: str
    queries: list[str]
    optional: bool = False
    scope: str = ""
    complexity: Complexity = "medium"


class PlanDraft(Model):
    """A plan as a reasoner gives it, with the most important angle first."""

    query_type: QueryType
    title: str
    angles: list[Angle]
    synthesis: list[str] = []  # headings of sections that draw on every angle
    language: str = ""  # the question's, by its name or code
    brief: Brief | None = None
