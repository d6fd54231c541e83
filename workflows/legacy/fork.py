"""A run that starts from a finished run's evidence, and searches for nothing. Frozen."""

import asyncio

from activities.legacy import Legacy
from footnoted.models.draft import Section
from footnoted.models.plan import Plan
from footnoted.models.request import Fork
from workflows.legacy.review import review
from workflows.legacy.write import Drafter, checked, cite_enough, translated
from workflows.runtime.context import RunContext
from workflows.runtime.steps import execute_local

_INHERITED = ("plan", "queries", "findings", "retracted", "works", "skipped")
# These kinds of the old run's caveats still apply, depending on the stage that a fork starts from.
_OF_THE_EVIDENCE = ("unanswered", "not_found", "search_failed", "unread")
_KEPT_CAVEATS = {
    "write": _OF_THE_EVIDENCE,
    "verify": (*_OF_THE_EVIDENCE, "degraded", "budget", "unwritten", "cut"),
}


async def fork(context: RunContext, origin: Fork) -> None:
    state, old = context.state, await execute_local(Legacy.inherit, context.job)
    for field in _INHERITED:
        setattr(state, field, getattr(old, field))
    context.caveats.add(
        *(caveat for caveat in old.caveats if caveat.kind in _KEPT_CAVEATS[origin.step])
    )
    if not (old.plan and old.sections):
        return
    if origin.step == "verify":
        state.extractive = old.extractive
        await review(context, old.plan, await _checked_again(context, old.sections))
        return
    translate = old.job.language != context.job.language
    state.plan = plan = await _retitled(context, old.plan) if translate else old.plan
    await review(context, plan, await Drafter(context, plan).draft() or [])
    # Findings stay in the first run's language, which a fork of a fork does not know.
    await cite_enough(context, translate=translate or old.job.fork is not None)


async def _checked_again(context: RunContext, sections: list[Section]) -> list[Section]:
    models = context.model.portion(0.9).shares(len(section.text) for section in sections)
    async with context.stage("verify"):
        return await asyncio.gather(*map(checked, [context] * len(sections), models, sections))


async def _retitled(context: RunContext, plan: Plan) -> Plan:
    old = plan.report_structure
    title, *headings = await translated(
        context, [plan.title, *(section.heading for section in old)]
    )
    sections = [s.model_copy(update={"heading": h}) for s, h in zip(old, headings, strict=True)]
    return plan.model_copy(update={"title": title, "report_structure": sections})
