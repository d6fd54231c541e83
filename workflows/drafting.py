"""Writing a round's draft. A section is checked while the others are still being written."""

import asyncio
from collections.abc import Sequence

from temporalio.exceptions import FailureError

from activities.llm import Reasoning
from footnoted.models.caveat import Caveat
from footnoted.models.draft import OPENING, Section
from footnoted.models.plan import Plan, SectionPlan
from footnoted.models.steps import Step, TranslateStep, WriteStep
from footnoted.reasoning import outline as outlining
from workflows.checking import check
from workflows.desk import Desk
from workflows.ledger import OVER_BUDGET, Ledger
from workflows.steps import kind, survivable

_SHARE = 0.9  # of the budget that is left; the rest is for the review
_WRITING, _CHECKING = 3, 2  # how that is divided


class Drafter:
    """Writes one round's draft."""

    def __init__(self, desk: Desk, plan: Plan) -> None:
        self._desk, self._plan = desk, plan
        self._findings = outlining.leading(desk.state.findings)
        self._outline = outlining.fit(plan, self._findings, desk.job)
        self._last = {section.id: section for section in desk.state.latest}
        self._parts = [*filter(self._is_touched, self._outline), outlining.opening(plan)]
        count, checking = len(self._parts), _CHECKING * desk.job.enable_verification
        ledgers = desk.ledger.portion(_SHARE).shares([_WRITING] * count + [checking] * count)
        self._writers = {
            part.id: ledger for part, ledger in zip(self._parts, ledgers, strict=False)
        }
        self._checkers = dict(zip(self._writers, ledgers[count:], strict=True))
        self._checks: dict[str, asyncio.Task[Section]] = {}
        self._failures: dict[str, FailureError] = {}

    async def draft(self) -> list[Section] | None:
        """The opening and the sections. None if a later round's writing failed."""
        async with self._desk.step("write"):
            *touched, opening = self._parts
            first = touched if self._desk.job.opening_last else self._parts
            written = await asyncio.gather(*(self._write(part, []) for part in first))
            if touched and len(self._failures) == len(first):
                if not self._last and {*map(kind, self._failures.values())} == {OVER_BUDGET}:
                    written = [await self._short_answer(opening)]
            elif opening not in first:
                written.append(await self._write(opening, self._in_order(written)))
        if self._failures and not self._last:
            written = self._stand_ins(written)
        if self._desk.job.enable_verification:
            async with self._desk.step("verify"):
                await asyncio.gather(*self._checks.values())
                written = [
                    self._checks[s.id].result() if s.id in self._checks else s for s in written
                ]
        if self._failures and self._last:
            failure = survivable(next(iter(self._failures.values())))
            self._desk.ledger.note(Caveat(text=f"A later round could not be written: {failure}"))
            return None
        return [*(s for s in written if s.id == OPENING and s.text), *self._in_order(written)]

    def _is_touched(self, part: SectionPlan) -> bool:
        # An extractive report is one composition, which costs nothing to make again.
        if part.id not in self._last or self._desk.state.extractive:
            return True
        return bool(self._gaps_in(part))

    def _gaps_in(self, part: SectionPlan) -> list[str]:
        """What this round found evidence for in that section."""
        found = {finding.subtask_id for finding in outlining.findings_of(part, self._findings)}
        fresh = (task for task in self._plan.subtasks if 1 < task.round == self._desk.round)
        return [task.name for task in fresh if task.id in found]

    def _in_order(self, written: Sequence[Section]) -> list[Section]:
        sections = self._last | {section.id: section for section in written}
        return [s for part in self._outline if (s := sections.get(part.id)) and s.text]

    async def _write(self, part: SectionPlan, body: Sequence[Section]) -> Section:
        desk, ledger = self._desk, self._writers[part.id]
        step = WriteStep(
            **desk.basis,
            section=part,
            outline=self._outline,
            findings=self._findings,
            words=outlining.words_for(part, self._outline, self._findings, desk.job),
            written=[section.model_copy(update={"claims": None}) for section in body],
            gaps=self._gaps_in(part),
        )
        try:
            text = await ledger.ask(Reasoning.write, step, f"Write: {part.heading}")
        except FailureError as error:
            survivable(error)
            self._failures[part.id] = error
            return Section(id=part.id, heading=part.heading, text="")
        desk.state.extractive = not ledger.calls
        return self._to_check(Section(id=part.id, heading=part.heading, text=text))

    async def _short_answer(self, opening: SectionPlan) -> Section:
        """A budget that is too small to share among sections may still pay for one text."""
        weights = [_WRITING, _CHECKING * self._desk.job.enable_verification]
        self._writers[OPENING], self._checkers[OPENING] = self._desk.ledger.shares(weights)
        self._outline, self._failures = [], {}
        return await self._write(opening, [])

    def _stand_ins(self, written: Sequence[Section]) -> list[Section]:
        """Points from the evidence for what no model wrote, or for all if it wrote nothing."""
        note, parts = self._desk.ledger.note, {part.id: part for part in self._parts}
        if not any(section.text for section in written):
            error = next(iter(self._failures.values()))
            if kind(error) != OVER_BUDGET:
                note(Caveat(text=f"The model stayed down. {survivable(error)}", kind="degraded"))
            self._desk.state.stop_reason = "budget" if kind(error) == OVER_BUDGET else "model_down"
            return [self._points(parts[OPENING])]
        for id, error in self._failures.items():
            text = f'"{parts[id].heading}" could not be written: {survivable(error)}'
            note(Caveat(text=text, kind="unwritten", subject=parts[id].heading))
        return [self._points(parts[s.id]) if s.id in self._failures else s for s in written]

    def _points(self, part: SectionPlan) -> Section:
        text = outlining.points(outlining.findings_of(part, self._findings))
        return self._to_check(Section(id=part.id, heading=part.heading, text=text))

    def _to_check(self, section: Section) -> Section:
        last = self._last.get(section.id)
        if last and last.text == section.text:
            return last
        if section.text and self._desk.job.enable_verification:
            checking = checked(self._desk, self._checkers[section.id], section)
            self._checks[section.id] = asyncio.create_task(checking)
        return section


async def checked(desk: Desk, ledger: Ledger, section: Section) -> Section:
    """The section with its claims judged and mended, or as it was if the check fails."""
    findings = outlining.leading(desk.state.findings)
    evidence = list(dict.fromkeys(id for finding in findings for id in finding.passage_ids))
    basis = Step(**desk.basis, without_model=desk.state.stop_reason == "model_down")
    try:
        return await check(ledger, basis, section, evidence)
    except FailureError as error:
        ledger.note(Caveat(text=f"The claims could not be checked: {survivable(error)}"))
        return section.model_copy(update={"claims": None})


async def cite_enough(desk: Desk, *, translate: bool = False) -> None:
    """Add to the best draft the findings of sources that its writers passed over."""
    state = desk.state
    wanted = outlining.passed_over(state.sections, state.findings, state.works)
    if not wanted or state.stop_reason == "model_down":
        return
    if translate:
        wanted = dict(zip(await translated(desk, list(wanted)), wanted.values(), strict=True))
    further = outlining.further_evidence(wanted, desk.job)
    if desk.job.enable_verification:
        further = await checked(desk, desk.ledger, further)
    state.sections = [*state.sections, further]


async def translated(desk: Desk, texts: list[str]) -> list[str]:
    step = TranslateStep(**desk.basis, texts=texts)
    return await desk.ledger.portion(0.2).ask_or_do_without(Reasoning.translate, step, "Translate")
