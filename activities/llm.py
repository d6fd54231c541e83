"""The steps that need judgement. Each activity makes at most one paid call."""

import asyncio
import uuid
from collections.abc import Iterable

from temporalio import activity

from activities.runtime.context import EventLog
from activities.runtime.model_calls import run_with_model
from activities.runtime.services import Activities
from footnoted.evidence.local_models import fold_twins
from footnoted.llm.client import OnText
from footnoted.llm.turn import Turn
from footnoted.models.draft import DraftReview
from footnoted.models.event import EventType
from footnoted.models.evidence import Passage
from footnoted.models.plan import Plan, SectionPlan
from footnoted.models.steps import (
    DraftReviewStep,
    Orientation,
    OrientStep,
    PlanStep,
    Step,
    StepResult,
    TranslateStep,
    WriteStep,
)
from footnoted.reasoning import Reasoner
from footnoted.reasoning.chat import Chat
from footnoted.reasoning.extractive import Extractive
from footnoted.reasoning.measured_review import weakest_point
from footnoted.reasoning.planning import make_plan
from footnoted.text.markdown import unmarked


class Reasoning(Activities):
    @activity.defn(name="plan")
    async def plan(self, step: PlanStep) -> StepResult[Plan]:
        async def work(turn: Turn | None) -> Plan:
            return make_plan(await _reasoner(turn).plan(step), step.job)

        return await run_with_model(self._services, step, work)

    @activity.defn(name="orient")
    async def orient(self, step: OrientStep) -> StepResult[Orientation]:
        async def work(turn: Turn | None) -> Orientation:
            passages = await self._passages(step, step.passage_ids, turn)
            found = await _reasoner(turn).orient(step, passages)
            await EventLog(self._store, step.job.key, step.subtask.id).add(
                "oriented",
                EventType.AGENT_THINKING,
                f"{len(found.findings)} findings, {len(found.gaps)} gaps",
                findings=len(found.findings),
                gaps=found.gaps,
            )
            return found

        return await run_with_model(self._services, step, work)

    @activity.defn(name="write")
    async def write(self, step: WriteStep) -> StepResult[str]:
        stream = SectionStream(EventLog(self._store, step.job.key), step.section)

        async def work(turn: Turn | None) -> str:
            ids = (id for finding in step.findings for id in finding.passage_ids)
            passages = await self._passages(step, ids, turn)
            text = await _reasoner(turn, stream.grow).write(step, passages)
            await stream.finish(text)
            return text

        return await run_with_model(self._services, step, work, writes=True)

    @activity.defn(name="review")
    async def review(self, step: DraftReviewStep) -> StepResult[DraftReview]:
        async def work(turn: Turn | None) -> DraftReview:
            found = await _reasoner(turn).review(step)
            # A model flatters its own draft, but the next round must have something to research.
            return DraftReview(scores=found.scores, gaps=found.gaps or [weakest_point(step)])

        return await run_with_model(self._services, step, work)

    @activity.defn(name="translate")
    async def translate(self, step: TranslateStep) -> StepResult[list[str]]:
        async def work(turn: Turn | None) -> list[str]:
            return await Chat(turn).translate(step) if turn else step.texts

        return await run_with_model(self._services, step, work)

    async def _passages(self, step: Step, ids: Iterable[str], turn: Turn | None) -> list[Passage]:
        """Load the passages. A model is shown only one of several that say the same."""

        def load() -> list[Passage]:
            passages = self._store.evidence.passages(step.job.key, dict.fromkeys(ids))
            return fold_twins(passages, self._settings) if turn else passages

        return await asyncio.to_thread(load)


def _reasoner(turn: Turn | None, on_text: OnText | None = None) -> Reasoner:
    return Chat(turn, on_text) if turn else Extractive()


class SectionStream:
    def __init__(self, log: EventLog, section: SectionPlan) -> None:
        self._log, self._section = log, section
        self._attempt = self._sent = ""
        self._start_over()

    async def grow(self, so_far: str) -> None:
        """Send what `so_far` adds to the text sent before."""
        text = unmarked(so_far)
        if len(text) > len(self._sent) and text.startswith(self._sent):
            await self._log.add(
                f"{self._attempt}/{len(self._sent)}",
                EventType.LLM_PARTIAL,
                text.removeprefix(self._sent),
                section=self._section.id,
                heading=self._section.heading,
                attempt=self._attempt,
                offset=len(self._sent),
            )
            self._sent = text

    async def finish(self, text: str) -> None:
        if not unmarked(text).startswith(self._sent):
            self._start_over()
        await self.grow(text)

    def _start_over(self) -> None:
        """Readers drop a section's earlier text when `attempt` changes."""
        self._attempt, self._sent = uuid.uuid4().hex[:8], ""
