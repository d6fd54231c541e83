"""The child workflow: one sub-task's observe, orient, decide, act."""

from typing import Any

from temporalio import workflow
from temporalio.exceptions import FailureError

from activities.llm import Reasoning
from activities.search import Searching
from footnoted.models.caveat import Caveat
from footnoted.models.control import PauseState
from footnoted.models.event import EventType
from footnoted.models.evidence import FileCounts, Finding, Skipped
from footnoted.models.steps import InvestigateStep, Investigation, ObserveStep, OrientStep
from footnoted.reasoning.planning import new_queries
from workflows import policies
from workflows.gate import Gate
from workflows.ledger import OVER_BUDGET, Ledger
from workflows.steps import announce, event, execute, kind, survivable


@workflow.defn
class InvestigateWorkflow:
    @workflow.init
    def __init__(self, step: InvestigateStep) -> None:
        self._step, self._subtask = step, step.subtask
        self._effort = step.job.effort[step.subtask.complexity]
        self._basis: dict[str, Any] = {
            name: getattr(step, name) for name in ("job", "today", "earlier", "subtask")
        }
        self._gate = Gate(self._tell_parent)
        self._gate.hold = step.hold
        self._ledger = Ledger(self._gate, step.allowance)
        self._findings: list[Finding] = []
        self._skipped: list[Skipped] = []
        self._files: FileCounts | None = None
        self._tried: list[str] = []
        self._seen = list(step.seen)
        self._unread: list[str] = []
        self._retracted: list[str] = []

    @workflow.run
    async def run(self, step: InvestigateStep) -> Investigation:
        failure = None
        try:
            queries = self._decide(step.subtask.search_queries, 1)
            for cycle in range(1, self._effort.cycles + 1):
                passage_ids = await self._observe(queries, cycle)
                suggested = await self._orient(passage_ids, cycle)
                if self._has_enough() or not (queries := self._decide(suggested, cycle + 1)):
                    break
        except FailureError as error:
            failure = survivable(error)
        await self._report(failure)
        return Investigation(
            findings=self._findings,
            queries=self._tried,
            failure=failure,
            unread=self._unread,
            retracted=self._retracted,
            skipped=self._skipped,
            files=self._files,
            calls=self._ledger.calls,
            caveats=self._ledger.caveats,
        )

    @workflow.signal
    def hold(self, hold: PauseState) -> None:
        self._gate.hold = hold

    async def _tell_parent(self, hold: PauseState) -> None:
        await workflow.get_external_workflow_handle(self._step.job.id).signal("fault", hold)

    async def _observe(self, queries: list[str], cycle: int) -> list[str]:
        await self._gate.passed()
        self._tried += queries
        step = ObserveStep(
            **self._basis, queries=queries, cycle=cycle, seen=self._seen, held=self._step.held
        )
        summary = "Search: " + ("; ".join(queries) or "the evidence at hand")
        observed = await execute(Searching.observe, step, policies.SEARCH, summary)
        self._skipped += observed.skipped
        self._files = observed.files or self._files
        self._retracted += observed.retracted
        self._ledger.note(*observed.caveats)
        if not observed.answered:
            text = f'Every search failed for "{self._subtask.name}".'
            self._ledger.note(Caveat(text=text, kind="search_failed"))
        return observed.passage_ids

    async def _orient(self, passage_ids: list[str], cycle: int) -> list[str]:
        """Draw findings from the passages, and return the queries that their gaps suggest."""
        if not passage_ids:  # nothing to pay a model for, but the plain objective may do better
            return [self._subtask.research_objective]
        step = OrientStep(
            **self._basis,
            passage_ids=passage_ids,
            known=self._findings,
            tried=self._tried,
            queries_left=self._queries_for(cycle + 1),
        )
        summary = f"Read for: {self._subtask.name}"
        try:
            found = await self._ledger.ask(Reasoning.orient, step, summary)
        except FailureError as error:
            if kind(error) != OVER_BUDGET:
                self._unread = passage_ids
                raise
            found = await self._ledger.do_without(Reasoning.orient, step, summary)
        self._findings += found.findings
        self._seen += [id for id in passage_ids if id not in found.unread]
        return found.next_queries

    def _has_enough(self) -> bool:
        evidence = {id for finding in self._findings for id in finding.passage_ids}
        return bool(self._step.enough and self._ledger.calls and len(evidence) >= self._step.enough)

    def _decide(self, suggested: list[str], cycle: int) -> list[str]:
        return new_queries(suggested, self._step.tried + self._tried)[: self._queries_for(cycle)]

    def _queries_for(self, cycle: int) -> int:
        """What is left of the budget, less one query for each cycle after this one."""
        left, later = self._effort.queries - len(self._tried), self._effort.cycles - cycle
        return 0 if later < 0 else min(left, max(1, left - later))

    async def _report(self, failure: str | None) -> None:
        outcome = f"failed: {failure}" if failure else f"{len(self._findings)} findings"
        done = event(
            EventType.AGENT_COMPLETED,
            f"{self._subtask.name}: {outcome}",
            self._subtask.id,
            findings=len(self._findings),
            failed=failure is not None,
        )
        await announce(self._step.job.key, done)
