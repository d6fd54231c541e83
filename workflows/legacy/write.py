"""Writing a round's draft. A section is checked while the others are being written. Frozen."""

import asyncio
from collections.abc import Sequence

from temporalio.exceptions import FailureError

from activities.legacy import Legacy
from activities.llm import Reasoning
from footnoted.models.caveat import Caveat
from footnoted.models.draft import OPENING, Section
from footnoted.models.names import FailureType
from footnoted.models.plan import Plan, SectionPlan
from footnoted.models.steps import Step, TranslateStep, WriteStep
from workflows.legacy.rules.outline import (
    findings_of,
    fit,
    further_evidence,
    leading,
    opening_plan,
    passed_over,
    points,
    words_for,
)
from workflows.legacy.verify import check
from workflows.runtime.context import RunContext
from workflows.runtime.model_calls import ModelCaller
from workflows.runtime.steps import failure_type, message_or_raise

# A draft may spend this part of the remaining budget, and the rest is kept for the review.
_SHARE = 0.9
# Writing and checking divide that part in this ratio.
_WRITING, _CHECKING = 3, 2


class Drafter:
    """Writes one round's draft."""

    def __init__(self, context: RunContext, plan: Plan) -> None:
        self._context, self._plan = context, plan
        self._findings = leading(context.state.findings)
        self._outline = fit(plan, self._findings, context.job)
        self._last = {section.id: section for section in context.state.latest}
        self._parts = [*filter(self._is_touched, self._outline), opening_plan(plan)]
        count, checking = len(self._parts), _CHECKING * context.job.enable_verification
        models = context.model.portion(_SHARE).shares([_WRITING] * count + [checking] * count)
        self._writers = {part.id: model for part, model in zip(self._parts, models, strict=False)}
        self._checkers = dict(zip(self._writers, models[count:], strict=True))
        self._checks: dict[str, asyncio.Task[Section]] = {}
        self._failures: dict[str, FailureError] = {}

    async def draft(self) -> list[Section] | None:
        """Return the opening and the sections, or None if a later round's writing failed."""
        async with self._context.stage("write"):
            *touched, opening = self._parts
            first = touched if self._context.job.opening_last else self._parts
            written = await asyncio.gather(*(self._write(part, []) for part in first))
            if touched and len(self._failures) == len(first):
                if not self._last and {*map(failure_type, self._failures.values())} == {
                    FailureType.OVER_BUDGET
                }:
                    written = [await self._short_answer(opening)]
            elif opening not in first:
                written.append(await self._write(opening, self._in_order(written)))
        if self._failures and not self._last:
            written = self._fall_back_on_points(written)
        if self._context.job.enable_verification:
            async with self._context.stage("verify"):
                await asyncio.gather(*self._checks.values())
                written = [
                    self._checks[s.id].result() if s.id in self._checks else s for s in written
                ]
        if self._failures and self._last:
            failure = message_or_raise(next(iter(self._failures.values())))
            self._context.caveats.add(Caveat(text=f"A later round could not be written: {failure}"))
            return None
        return [*(s for s in written if s.id == OPENING and s.text), *self._in_order(written)]

    def _is_touched(self, part: SectionPlan) -> bool:
        # An extractive report is one composition, which costs nothing to make again.
        if part.id not in self._last or self._context.state.extractive:
            return True
        return bool(self._gaps_in(part))

    def _gaps_in(self, part: SectionPlan) -> list[str]:
        """The gaps in that section for which this round found evidence."""
        found = {finding.subtask_id for finding in findings_of(part, self._findings)}
        fresh = (task for task in self._plan.subtasks if 1 < task.round == self._context.round)
        return [task.name for task in fresh if task.id in found]

    def _in_order(self, written: Sequence[Section]) -> list[Section]:
        sections = self._last | {section.id: section for section in written}
        return [s for part in self._outline if (s := sections.get(part.id)) and s.text]

    async def _write(self, part: SectionPlan, body: Sequence[Section]) -> Section:
        context, model = self._context, self._writers[part.id]
        step = WriteStep(
            **context.step_fields,
            section=part,
            outline=self._outline,
            findings=self._findings,
            words=words_for(part, self._outline, self._findings, context.job),
            written=[section.model_copy(update={"claims": None}) for section in body],
            gaps=self._gaps_in(part),
        )
        try:
            text = await model.ask(Legacy.write, step, f"Write: {part.heading}")
        except FailureError as error:
            message_or_raise(error)
            self._failures[part.id] = error
            return Section(id=part.id, heading=part.heading, text="")
        context.state.extractive = not model.budget.calls
        return self._to_check(Section(id=part.id, heading=part.heading, text=text))

    async def _short_answer(self, opening: SectionPlan) -> Section:
        """A budget that is too small to share among sections may still pay for one text."""
        weights = [_WRITING, _CHECKING * self._context.job.enable_verification]
        self._writers[OPENING], self._checkers[OPENING] = self._context.model.shares(weights)
        self._outline, self._failures = [], {}
        return await self._write(opening, [])

    def _fall_back_on_points(self, written: Sequence[Section]) -> list[Section]:
        """List findings in place of each failed section, or of the report if all failed."""
        note, parts = self._context.caveats.add, {part.id: part for part in self._parts}
        if not any(section.text for section in written):
            error = next(iter(self._failures.values()))
            if failure_type(error) != FailureType.OVER_BUDGET:
                note(
                    Caveat(
                        text=f"The model stayed down. {message_or_raise(error)}", kind="degraded"
                    )
                )
            self._context.state.stop_reason = (
                "budget" if failure_type(error) == FailureType.OVER_BUDGET else "model_down"
            )
            return [self._points(parts[OPENING])]
        for id, error in self._failures.items():
            text = f'"{parts[id].heading}" could not be written: {message_or_raise(error)}'
            note(Caveat(text=text, kind="unwritten", subject=parts[id].heading))
        return [self._points(parts[s.id]) if s.id in self._failures else s for s in written]

    def _points(self, part: SectionPlan) -> Section:
        text = points(findings_of(part, self._findings))
        return self._to_check(Section(id=part.id, heading=part.heading, text=text))

    def _to_check(self, section: Section) -> Section:
        last = self._last.get(section.id)
        if last and last.text == section.text:
            return last
        if section.text and self._context.job.enable_verification:
            checking = checked(self._context, self._checkers[section.id], section)
            self._checks[section.id] = asyncio.create_task(checking)
        return section


async def checked(context: RunContext, model: ModelCaller, section: Section) -> Section:
    """Return the section judged and rewritten, or as it was if the check itself fails."""
    findings = leading(context.state.findings)
    evidence = list(dict.fromkeys(id for finding in findings for id in finding.passage_ids))
    base = Step(**context.step_fields, without_model=context.state.stop_reason == "model_down")
    try:
        return await check(model, base, section, evidence)
    except FailureError as error:
        model.caveats.add(
            Caveat(text=f"The claims could not be checked: {message_or_raise(error)}")
        )
        return section.model_copy(update={"claims": None})


async def cite_enough(context: RunContext, *, translate: bool = False) -> None:
    """Add to the best draft the findings of sources that its writers passed over."""
    state = context.state
    wanted = passed_over(state.sections, state.findings, state.works)
    if not wanted or state.stop_reason == "model_down":
        return
    if translate:
        wanted = dict(zip(await translated(context, list(wanted)), wanted.values(), strict=True))
    further = further_evidence(wanted, context.job)
    if context.job.enable_verification:
        further = await checked(context, context.model, further)
    state.sections = [*state.sections, further]


async def translated(context: RunContext, texts: list[str]) -> list[str]:
    step = TranslateStep(**context.step_fields, texts=texts)
    return await context.model.portion(0.2).ask_or_do_without(
        Reasoning.translate, step, "Translate"
    )
