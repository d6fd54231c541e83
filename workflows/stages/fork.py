"""Starting a run from a finished run's evidence."""

from activities.archive import Archive
from activities.brief import Briefing
from activities.llm import Reasoning
from footnoted.models.brief import Brief
from footnoted.models.plan import Plan
from footnoted.models.request import Fork
from footnoted.models.steps import TranslateStep
from footnoted.models.writing import Inherited, UnderstandStep
from workflows.runtime.context import RunContext
from workflows.runtime.steps import execute_local

# These kinds of the old run's caveats still apply, depending on the stage that a fork starts from.
_OF_THE_EVIDENCE = ("unanswered", "not_found", "search_failed", "unread")
_KEPT_CAVEATS = {
    "write": _OF_THE_EVIDENCE,
    "verify": (*_OF_THE_EVIDENCE, "degraded", "budget", "unwritten", "cut", "unmet"),
}


async def inherit(context: RunContext, origin: Fork) -> Inherited:
    old = await execute_local(Archive.take_over, context.job)
    context.caveats.add(*(c for c in old.state.caveats if c.kind in _KEPT_CAVEATS[origin.step]))
    return old


async def understand(context: RunContext, draft: str) -> Brief:
    step = UnderstandStep(**context.step_fields, draft=draft)
    model = context.model.portion(context.job.pipeline.shares.translate)
    return await model.ask_or_do_without(Briefing.understand, step, "Read the instructions")


async def translated(context: RunContext, plan: Plan) -> tuple[Plan, Brief]:
    """Put the title, the headings and the assumptions into the fork's language."""
    old, brief = plan.report_structure, context.job.brief
    inherited = [] if "sections" in context.job.explicit else brief.sections
    assumptions = (each.assumption for each in brief.questions)
    texts = [plan.title, *(s.heading for s in old), *inherited, *assumptions]
    step = TranslateStep(**context.step_fields, texts=texts)
    model = context.model.portion(context.job.pipeline.shares.translate)
    new = iter(await model.ask_or_do_without(Reasoning.translate, step, "Translate"))
    title, sections = next(new), [s.model_copy(update={"heading": next(new)}) for s in old]
    changes = {
        "sections": list(dict.fromkeys([next(new) for _ in inherited])) or brief.sections,
        "questions": [q.model_copy(update={"assumption": next(new)}) for q in brief.questions],
    }
    plan = plan.model_copy(update={"title": title, "report_structure": sections})
    return plan, brief.model_copy(update=changes)
