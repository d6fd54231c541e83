"""Give a plan the sub-tasks that a person listed, with queries for those that are new."""

import re
from collections.abc import Sequence

from footnoted.models.control import SubTaskEdit
from footnoted.models.plan import Angle, Plan, QueryType, SectionPlan, SubTask
from footnoted.models.plan_edit import edit_problem
from footnoted.models.request import Job
from footnoted.models.steps import Step
from footnoted.reasoning.extractive.follow_up import standalone, subject_in
from footnoted.reasoning.extractive.question import compared, is_aspect, topic
from footnoted.reasoning.planning import make_subtask
from footnoted.text.tokens import tokens

# Sources tell what happens to a thing without these words, which would crowd out its name.
_EFFECT_ON = re.compile(r"(?i)^(?:the )?(?:effects?|impacts?) on (?=\w)")


def edited(plan: Plan, edits: Sequence[SubTaskEdit], step: Step) -> Plan:
    """Return the plan with these sub-tasks, or the plan itself if they are those that it has.

    The sub-tasks are numbered anew, because later rounds number theirs by counting on.
    """
    job = step.job
    if problem := edit_problem(edits, plan, job):
        raise problem
    question = topic(standalone(job, step.earlier))
    planned = {task.id: task for task in plan.subtasks}
    chosen = [_subtask(edit, planned.get(edit.id or ""), question, job) for edit in edits]
    if chosen == plan.subtasks:
        return plan
    subtasks = [
        task.model_copy(update={"id": f"t{number}", "priority": number})
        for number, task in enumerate(chosen, 1)
    ]
    changes = {
        "subtasks": subtasks,
        "query_type": query_type_for(len(subtasks), plan.query_type),
        "report_structure": _sections(plan, subtasks),
        "worker_count": min(len(subtasks), job.max_concurrent_agents),
        "is_edited": True,
    }
    return plan.model_copy(update=changes)


def query_type_for(count: int, planned: QueryType) -> QueryType:
    """A simple plan has one or two sub-tasks, and any other has more."""
    return "simple" if count <= 2 else "depth_first" if planned == "simple" else planned


def _sections(plan: Plan, subtasks: Sequence[SubTask]) -> list[SectionPlan]:
    ids = [task.id for task in subtasks]
    own = [SectionPlan(id=task.id, heading=task.name, subtask_ids=[task.id]) for task in subtasks]
    closing = [
        section.model_copy(update={"subtask_ids": ids})
        for section in plan.report_structure
        if section.synthesis and len(ids) > 1
    ]
    # A sub-task for the whole question bears the report's title, and only feeds the closing.
    body = [section for section in own if not (closing and section.heading == plan.title)]
    return [*body, *closing]


def _subtask(edit: SubTaskEdit, old: SubTask | None, question: str, job: Job) -> SubTask:
    name = edit.name or (old.name if old else "")
    # A form sends the old objective back beside a new name, which it no longer fits.
    objective = "" if old and edit.objective == old.research_objective else edit.objective or ""
    if old and not objective and _says_the_same(name, old.name, subject_in(question)):
        return old.model_copy(update={"name": name})
    queries = _queries(name, question)
    if objective:
        queries = [*_queries(objective, question)[:1], *queries]
    angle = Angle(
        name=name,
        objective=objective or queries[0],
        queries=queries,
        complexity=old.complexity if old else "simple",
    )
    return make_subtask(angle, 0, job).model_copy(update={"is_edited": True})


def _says_the_same(name: str, old: str, subject: str) -> bool:
    """Whether two names differ only in form, or in naming the question's subject."""
    new_terms, old_terms, given = (set(tokens(text)) for text in (name, old, subject))
    return new_terms == old_terms or bool(new_terms - given == old_terms - given != set())


def _queries(words: str, question: str) -> list[str]:
    """Search for the words as an aspect of the question's subject, unless they name a subject."""
    subject, (subjects, aspect) = subject_in(question), compared(question)
    terms, about = tokens(words), tokens(subject)
    if subjects and any(set(tokens(one)) <= set(terms) for one in subjects):
        return [_joined(words, aspect)]
    if set(about) <= set(terms):
        return [words]
    names_aspect = is_aspect(words, spare=len(set(terms)) - 1)
    # "Solar power" stands beside "tidal power", as a further name does in a comparison.
    if not names_aspect and terms and (subjects or terms[-1] == about[-1]):
        return [_joined(words, aspect), _joined(words, subject)]
    # A heading's first capital would be taken for a name, which every sentence must then have.
    plain = words.lower() if words[1:].islower() else words
    return [f"{subject} {_EFFECT_ON.sub('', plain)}"]


def _joined(words: str, more: str) -> str:
    return words if set(tokens(more)) <= set(tokens(words)) else f"{words} {more}"
