"""What a child workflow does: search, read, and search again for the gaps. Frozen."""

from typing import Any

from temporalio.exceptions import FailureError

from activities.legacy import Legacy
from footnoted.models.caveat import Caveat
from footnoted.models.event import EventType
from footnoted.models.evidence import FileCounts, Finding, Skipped
from footnoted.models.names import FailureType
from footnoted.models.steps import InvestigateStep, Investigation, ObserveStep, OrientStep
from workflows.legacy.rules.rounds import new_queries
from workflows.runtime import policies
from workflows.runtime.budget import Budget
from workflows.runtime.caveats import CaveatList
from workflows.runtime.model_calls import ModelCaller
from workflows.runtime.pause import PauseControl
from workflows.runtime.steps import announce, event, execute, failure_type, message_or_raise


class Researcher:
    """Researches one sub-task, within its own number of queries and its share of the budget."""

    def __init__(self, step: InvestigateStep, pause: PauseControl) -> None:
        self._step, self._subtask = step, step.subtask
        self._effort = step.job.effort[step.subtask.complexity]
        self._step_fields: dict[str, Any] = {
            name: getattr(step, name) for name in ("job", "today", "earlier", "subtask")
        }
        self._pause = pause
        self._model = ModelCaller(pause, Budget(step.allowance, []), CaveatList([]))
        self._findings: list[Finding] = []
        self._skipped: list[Skipped] = []
        self._files: FileCounts | None = None
        self._tried: list[str] = []
        self._seen = list(step.seen)
        self._unread: list[str] = []
        self._retracted: list[str] = []

    async def investigate(self) -> Investigation:
        failure = None
        try:
            queries = self._next_queries(self._subtask.search_queries, 1)
            for cycle in range(1, self._effort.cycles + 1):
                passage_ids = await self._observe(queries, cycle)
                suggested = await self._orient(passage_ids, cycle)
                if self._has_enough() or not (queries := self._next_queries(suggested, cycle + 1)):
                    break
        except FailureError as error:
            failure = message_or_raise(error)
        await self._announce_end(failure)
        return Investigation(
            findings=self._findings,
            queries=self._tried,
            failure=failure,
            unread=self._unread,
            retracted=self._retracted,
            skipped=self._skipped,
            files=self._files,
            calls=self._model.budget.calls,
            caveats=self._model.caveats.items,
        )

    async def _observe(self, queries: list[str], cycle: int) -> list[str]:
        await self._pause.wait_until_running()
        self._tried += queries
        step = ObserveStep(
            **self._step_fields, queries=queries, cycle=cycle, seen=self._seen, held=self._step.held
        )
        summary = "Search: " + ("; ".join(queries) or "the evidence at hand")
        observed = await execute(Legacy.observe, step, policies.SEARCH, summary)
        self._skipped += observed.skipped
        self._files = observed.files or self._files
        self._retracted += observed.retracted
        self._model.caveats.add(*observed.caveats)
        if not observed.answered:
            text = f'Every search failed for "{self._subtask.name}".'
            self._model.caveats.add(Caveat(text=text, kind="search_failed"))
        return observed.passage_ids

    async def _orient(self, passage_ids: list[str], cycle: int) -> list[str]:
        """Draw findings from the passages, and return the queries that their gaps suggest."""
        if not passage_ids:
            # There is nothing to read, but the objective may find more as a query.
            return [self._subtask.research_objective]
        step = OrientStep(
            **self._step_fields,
            passage_ids=passage_ids,
            known=self._findings,
            tried=self._tried,
            queries_left=self._queries_for(cycle + 1),
        )
        summary = f"Read for: {self._subtask.name}"
        try:
            found = await self._model.ask(Legacy.orient, step, summary)
        except FailureError as error:
            if failure_type(error) != FailureType.OVER_BUDGET:
                self._unread = passage_ids
                raise
            found = await self._model.do_without(Legacy.orient, step, summary)
        self._findings += found.findings
        self._seen += [id for id in passage_ids if id not in found.unread]
        return found.next_queries

    def _has_enough(self) -> bool:
        evidence = {id for finding in self._findings for id in finding.passage_ids}
        return bool(
            self._step.enough and self._model.budget.calls and len(evidence) >= self._step.enough
        )

    def _next_queries(self, suggested: list[str], cycle: int) -> list[str]:
        return new_queries(suggested, self._step.tried + self._tried)[: self._queries_for(cycle)]

    def _queries_for(self, cycle: int) -> int:
        """The queries that are left, less one that is kept for each later cycle."""
        left, later = self._effort.queries - len(self._tried), self._effort.cycles - cycle
        return 0 if later < 0 else min(left, max(1, left - later))

    async def _announce_end(self, failure: str | None) -> None:
        outcome = f"failed: {failure}" if failure else f"{len(self._findings)} findings"
        done = event(
            EventType.AGENT_COMPLETED,
            f"{self._subtask.name}: {outcome}",
            self._subtask.id,
            findings=len(self._findings),
            failed=failure is not None,
        )
        await announce(self._step.job.key, done)
