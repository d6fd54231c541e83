"""A plan as a person reads it before approving it."""

from footnoted.models.plan import Plan
from footnoted.text.markdown import escape


def plan_text(plan: Plan) -> str:
    lines = [f"**{escape(plan.title)}**", ""]
    for number, task in enumerate(plan.subtasks, 1):
        objective = f": {escape(task.research_objective)}" * (task.research_objective != task.name)
        lines.append(f"{number}. {escape(task.name)}{objective}")
        lines += (f"   - {escape(query)}" for query in task.search_queries)
    return "\n".join(lines)
