"""The reasons to refuse a person's direct edit of a plan."""

from collections.abc import Sequence

from footnoted.errors import UsageError
from footnoted.models.control import MAX_SUBTASKS, SubTaskEdit
from footnoted.models.plan import MAX_NAME, MAX_SENTENCE, Plan
from footnoted.models.request import Job


def most_subtasks(job: Job) -> int:
    """A person may ask for more sub-tasks than the preset lets a planner choose."""
    return max(MAX_SUBTASKS, job.max_subtasks)


def too_many(count: int, job: Job) -> str | None:
    if count > (most := most_subtasks(job)):
        return f"A plan has at most {most} sub-tasks, not {count}. Remove some to make room."
    return None


def edit_problem(edits: Sequence[SubTaskEdit], plan: Plan, job: Job) -> UsageError | None:
    """Return the reason why this can't be the plan's list of sub-tasks, if there is one."""
    if not edits:
        return UsageError("A plan needs at least one sub-task.", code="empty_plan")
    if problem := too_many(len(edits), job):
        return UsageError(problem, code="too_many_subtasks", limit=most_subtasks(job))
    planned = {task.id: task.name for task in plan.subtasks}
    ids, names = set(), set()
    for number, edit in enumerate(edits, 1):
        if edit.id is not None and edit.id not in planned:
            return UsageError(
                f"The plan has no sub-task {edit.id[:40]!r}. It has {', '.join(planned)}."
            )
        if edit.id is not None and edit.id in ids:
            return UsageError(f"The sub-task {edit.id} is given twice.")
        name = planned[edit.id] if edit.id and edit.name is None else edit.name or ""
        if error := _text_problem(number, name, edit.objective or ""):
            return error
        if name.casefold() in names:
            return UsageError(f'Two sub-tasks are named "{name}".', code="subtask_twice", name=name)
        ids.add(edit.id)
        names.add(name.casefold())
    return None


def _text_problem(number: int, name: str, objective: str) -> UsageError | None:
    if len(name) > MAX_NAME:
        return UsageError(
            f"Sub-task {number} has a name of over {MAX_NAME} characters.",
            code="subtask_name_too_long",
            number=number,
            limit=MAX_NAME,
        )
    if len(objective) > MAX_SENTENCE:
        return UsageError(f"Sub-task {number} has an objective of over {MAX_SENTENCE} characters.")
    if not any(map(str.isalnum, name)):
        return UsageError(f"Sub-task {number} needs a name.", code="subtask_unnamed", number=number)
    return None
