"""What a child workflow does: read, take notes, and choose what to read next."""

from typing import Any

from temporalio.exceptions import FailureError

from activities.llm import Reasoning
from activities.search import Searching
from footnoted.models.caveat import FINISHED_EARLY
from footnoted.models.event import EventType
from footnoted.models.names import FailureType
from footnoted.models.research import Lookup, NotesResult, NotesStep, ReadResult, ReadStep
from footnoted.models.steps import InvestigateStep, Investigation
from workflows.rules.research import queries_for, turns, untried
from workflows.runtime import policies
from workflows.runtime.budget import Budget
from workflows.runtime.caveats import CaveatList
from workflows.runtime.model_calls import ModelCaller
from workflows.runtime.pause import PauseControl
from workflows.runtime.steps import announce, event, execute, failure_type, message_or_raise

_OF_GIVEN = "all that the sources which the reader gave say about the request, whatever its part"


class Researcher:
    """Researches one sub-task, within its own turns, queries and share of the budget."""

    def __init__(self, step: InvestigateStep, pause: PauseControl) -> None:
        self._step, self._subtask, self._job = step, step.subtask, step.job
        self._step_fields: dict[str, Any] = {
            name: getattr(step, name) for name in ("job", "today", "earlier", "subtask")
        }
        self._pause = pause
        self._model = ModelCaller(pause, Budget(step.allowance, []), CaveatList([]))
        self._reads: list[ReadResult] = []
        self._notes: list[NotesResult] = []
        self._tried: list[str] = []
        self._searched: list[str] = []  # These lack the addresses that a tried query may have.
        self._noted_given = 0

    async def investigate(self) -> Investigation:
        failure = unread = None
        try:
            for urls in self._step.given:
                await self._study(urls)
            lookup = self._search(self._subtask.search_queries, 1)
            for turn in range(1, turns(self._subtask, self._job) + 1):
                if unread := (await self._read(lookup, turn)).reading:
                    lookup, unread = (await self._take_notes(unread, turn)).next, None
                elif turn < self._job.effort[self._subtask.complexity].cycles:
                    # There is nothing to read, but the objective may find more as a query.
                    lookup = self._search([self._subtask.research_objective], turn + 1)
                else:
                    break
                if lookup.is_empty or self._has_enough():
                    break
                if self._pause.state.finish and turn < turns(self._subtask, self._job):
                    self._model.caveats.add(FINISHED_EARLY)
                    break
        except FailureError as error:
            failure = message_or_raise(error)
        noted = sum(notes.noted for notes in self._notes)
        await self._announce_end(noted, failure)
        return Investigation(
            notebooks=[notes.notebook for notes in self._notes],
            noted=noted,
            noted_given=self._noted_given,
            queries=self._searched,
            failure=failure,
            search_problem=next((read.problem for read in self._reads if not read.answered), None),
            reading=unread,
            retracted=[id for read in self._reads for id in read.retracted],
            skipped=[skipped for read in self._reads for skipped in read.skipped],
            files=next((read.files for read in reversed(self._reads) if read.files), None),
            calls=self._model.budget.calls,
            caveats=self._model.caveats.items,
        )

    async def _study(self, urls: list[str]) -> None:
        """Take notes from given sources, and read on in one that did not fit its turn."""
        # In every preset, a given source is read in depth, and for the whole request.
        whole = {"research_objective": _OF_GIVEN, "scope_boundaries": ""}
        fields = self._step_fields | {
            "job": self._job.model_copy(update={"chase_gaps": True}),
            "subtask": self._subtask.model_copy(update=whole),
        }
        lookup, summary = Lookup(given=urls, why="the given sources"), "Read the given sources"
        for turn in (1, 2):
            read = await self._read(lookup, turn, fields)
            if not read.reading:
                return
            step = NotesStep(
                **fields,
                reading=read.reading,
                turn=turn,
                notebooks=self._notebooks,
                turns_left=int(turn == 1 and read.is_cut),
                is_given=True,
            )
            notes = await self._model.ask_or_do_without(Reasoning.take_notes, step, summary)
            self._notes.append(notes)
            self._noted_given += notes.noted
            if (lookup := notes.next).is_empty or self._pause.state.finish:
                return

    @property
    def _notebooks(self) -> list[str]:
        return [*(self._step.notebooks or []), *(notes.notebook for notes in self._notes)]

    def _search(self, queries: list[str], turn: int) -> Lookup:
        fresh = untried(queries, [*self._step.tried, *self._tried])
        most = queries_for(turn, len(self._tried), self._subtask, self._job)
        return Lookup(queries=fresh[:most], why=self._subtask.research_objective)

    async def _read(
        self, lookup: Lookup, turn: int, fields: dict[str, Any] | None = None
    ) -> ReadResult:
        await self._pause.wait_until_running()
        self._tried += lookup.queries
        before, self._searched = self._searched, [*self._searched, *lookup.queries]
        step = ReadStep(
            **(fields or self._step_fields),
            lookup=lookup,
            turn=turn,
            notebooks=self._notebooks,
            held=self._step.held,
        )
        summary = (
            f"Search: {'; '.join(lookup.queries)}" if lookup.queries else f"Read: {lookup.why}"
        )
        self._reads.append(read := await execute(Searching.read, step, policies.SEARCH, summary))
        if read.searched is not None:
            self._searched = [*before, *read.searched]
        self._model.caveats.add(*read.caveats)
        return read

    async def _take_notes(self, reading: str, turn: int) -> NotesResult:
        step = NotesStep(
            **self._step_fields,
            reading=reading,
            turn=turn,
            notebooks=self._notebooks,
            others=self._step.others,
            tried=self._tried,
            tried_by_others=self._step.tried,
            queries_left=queries_for(turn + 1, len(self._tried), self._subtask, self._job),
            turns_left=turns(self._subtask, self._job) - turn,
        )
        summary = f"Read for: {self._subtask.name}"
        try:
            notes = await self._model.ask(Reasoning.take_notes, step, summary)
        except FailureError as error:
            if failure_type(error) != FailureType.OVER_BUDGET:
                raise
            notes = await self._model.do_without(Reasoning.take_notes, step, summary)
        self._notes.append(notes)
        return notes

    def _has_enough(self) -> bool:
        enough, has_paid = self._step.enough, bool(self._model.budget.calls)
        return bool(enough and has_paid and self._notes and self._notes[-1].passages >= enough)

    async def _announce_end(self, noted: int, failure: str | None) -> None:
        outcome = f"failed: {failure}" if failure else f"{noted} findings"
        done = event(
            EventType.AGENT_COMPLETED,
            f"{self._subtask.name}: {outcome}",
            self._subtask.id,
            findings=noted,
            failed=failure is not None,
        )
        await announce(self._job.key, done)
