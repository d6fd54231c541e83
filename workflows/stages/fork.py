"""Starting a run from a finished run's evidence."""

from activities.archive import Archive
from activities.llm import Reasoning
from footnoted.models.plan import Plan
from footnoted.models.request import Fork
from footnoted.models.steps import TranslateStep
from footnoted.models.writing import Inherited
from workflows.runtime.context import RunContext
from workflows.runtime.steps import execute_local

# These kinds of the old run's caveats still apply, depending on the stage that a fork starts from.
_OF_THE_EVIDENCE = ("unanswered", "not_found", "search_failed", "unread")
_KEPT_CAVEATS = {
    "write": _OF_THE_EVIDENCE,
    "verify": (*_OF_THE_EVIDENCE, "degraded", "budget", "unwritten", "cut"),
}


async def inherit(context: RunContext, origin: Fork) -> Inherited:
    old = await execute_local(Archive.take_over, context.job)
    context.caveats.add(*(c for c in old.state.caveats if c.kind in _KEPT_CAVEATS[origin.step]))
    return old


async def translated(context: RunContext, plan: Plan) -> Plan:
    """Put the plan's title and headings into the fork's language."""
    old = plan.report_structure
    step = TranslateStep(**context.step_fields, texts=[plan.title, *(s.heading for s in old)])
    model = context.model.portion(context.job.pipeline.shares.translate)
    title, *headings = await model.ask_or_do_without(Reasoning.translate, step, "Translate")
    sections = [s.model_copy(update={"heading": h}) for s, h in zip(old, headings, strict=True)]
    return plan.model_copy(update={"title": title, "report_structure": sections})
