"""A run that starts from a finished run's evidence, and searches for nothing."""

import asyncio

from activities.archive import Archive
from footnoted.models.draft import Section
from footnoted.models.plan import Plan
from footnoted.models.request import Fork
from workflows.desk import Desk
from workflows.drafting import Drafter, checked, cite_enough, translated
from workflows.reviewing import review
from workflows.steps import record

_INHERITED = ("plan", "queries", "findings", "retracted", "works", "skipped")
# The kinds of caveat that still hold, by the step that a fork starts from.
_OF_THE_EVIDENCE = ("unanswered", "not_found", "search_failed")
_STANDING = {
    "write": _OF_THE_EVIDENCE,
    "verify": (*_OF_THE_EVIDENCE, "degraded", "budget", "unwritten", "cut"),
}


async def rework(desk: Desk, fork: Fork) -> None:
    state, old = desk.state, await record(Archive.inherit, desk.job)
    for field in _INHERITED:
        setattr(state, field, getattr(old, field))
    desk.ledger.note(*(caveat for caveat in old.caveats if caveat.kind in _STANDING[fork.step]))
    if not (old.plan and old.sections):
        return
    if fork.step == "verify":
        state.extractive = old.extractive
        await review(desk, old.plan, await _checked_again(desk, old.sections))
        return
    translate = old.job.language != desk.job.language
    state.plan = plan = await _retitled(desk, old.plan) if translate else old.plan
    await review(desk, plan, await Drafter(desk, plan).draft() or [])
    # Findings stay in the first run's language, which a fork of a fork does not know.
    await cite_enough(desk, translate=translate or old.job.fork is not None)


async def _checked_again(desk: Desk, sections: list[Section]) -> list[Section]:
    ledgers = desk.ledger.portion(0.9).shares(len(section.text) for section in sections)
    async with desk.step("verify"):
        return await asyncio.gather(*map(checked, [desk] * len(sections), ledgers, sections))


async def _retitled(desk: Desk, plan: Plan) -> Plan:
    old = plan.report_structure
    title, *headings = await translated(desk, [plan.title, *(section.heading for section in old)])
    sections = [s.model_copy(update={"heading": h}) for s, h in zip(old, headings, strict=True)]
    return plan.model_copy(update={"title": title, "report_structure": sections})
