"""The child workflow: one sub-task's observe, orient, decide, act."""

from temporalio import workflow
from temporalio.exceptions import FailureError, is_cancelled_exception

from activities.llm import Reasoning
from activities.search import Searching
from footnoted.models.caveat import Caveat
from footnoted.models.dossier import Announcement
from footnoted.models.event import EventType
from footnoted.models.evidence import Finding, Skipped
from footnoted.models.steps import InvestigateStep, Investigation, ObserveStep, OrientStep
from footnoted.reasoning.planning import new_queries
from workflows import policies
from workflows.ledger import Ledger, announce, event, execute, reason


@workflow.defn
class InvestigateWorkflow:
    @workflow.init
    def __init__(self, step: InvestigateStep) -> None:
        self._step, self._subtask = step, step.subtask
        self._effort = step.job.effort[step.subtask.complexity]
        self._ledger = Ledger([], [])
        self._findings: list[Finding] = []
        self._skipped: list[Skipped] = []
        self._tried: list[str] = []
        self._seen: list[str] = []

    @workflow.run
    async def run(self, step: InvestigateStep) -> Investigation:
        failure = None
        try:
            queries = self._decide(step.subtask.search_queries, 1)
            for cycle in range(1, self._effort.cycles + 1):
                passage_ids = await self._observe(queries, cycle)
                suggested = await self._orient(passage_ids, cycle)
                if not (queries := self._decide(suggested, cycle + 1)):
                    break
        except FailureError as error:
            if is_cancelled_exception(error):
                raise
            failure = reason(error)
        await self._report(failure)
        return Investigation(
            findings=self._findings,
            queries=self._tried,
            failure=failure,
            skipped=self._skipped,
            calls=self._ledger.calls,
            caveats=self._ledger.caveats,
        )

    async def _observe(self, queries: list[str], cycle: int) -> list[str]:
        self._tried += queries
        step = ObserveStep(**dict(self._step), queries=queries, cycle=cycle, seen=self._seen)
        summary = "Search: " + "; ".join(queries)
        observed = await execute(Searching.observe, step, policies.SEARCH, summary)
        self._skipped += observed.skipped
        self._ledger.caveats += observed.caveats
        if not observed.answered:
            text = f'Every search failed for "{self._subtask.name}".'
            self._ledger.caveats.append(Caveat(text=text, kind="search_failed"))
        return observed.passage_ids

    async def _orient(self, passage_ids: list[str], cycle: int) -> list[str]:
        """Draw findings from the passages, and return the queries that their gaps suggest."""
        if not passage_ids:  # nothing to pay a model for, but the plain objective may do better
            return [self._subtask.research_objective]
        step = OrientStep(
            **dict(self._step),
            passage_ids=passage_ids,
            known=self._findings,
            tried=self._tried,
            queries_left=self._queries_for(cycle + 1),
        )
        found = await self._ledger.ask(Reasoning.orient, step, f"Read for: {self._subtask.name}")
        self._findings += found.findings
        self._seen += passage_ids if found.read is None else passage_ids[: found.read]
        return found.next_queries

    def _decide(self, suggested: list[str], cycle: int) -> list[str]:
        return new_queries(suggested, self._tried)[: self._queries_for(cycle)]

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
        await announce(Announcement(key=self._step.job.key, events=[done]))
