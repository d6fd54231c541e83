"""What Temporal's own CLI and UI show of a run."""

from footnoted.models.control import RunStatus
from footnoted.models.plan import Plan
from footnoted.text.markdown import escape

_MOST_TASKS = 30


def details(status: RunStatus, plan: Plan | None) -> str:
    """Return the workflow's current details, which Temporal shows as Markdown."""
    state = status.status.removeprefix("TASK_STATUS_").capitalize()
    blocks = [f"**{state}**: {escape(status.step)} ({status.progress:.0%}, round {status.round})"]
    if status.pause_reason:
        blocks += [
            escape(status.pause_reason),
            "Send the signal `resume` to go on, or `finish` to end with what the run has.",
        ]
    if plan:
        tasks = (f"- {escape(task.name)}" for task in plan.subtasks[:_MOST_TASKS])
        blocks += [f"**{escape(plan.title)}**", "\n".join(tasks)]
    return "\n\n".join(blocks)
