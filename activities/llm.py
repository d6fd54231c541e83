"""The steps that need judgement. Each activity makes at most one paid call."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

from temporalio import activity
from temporalio.exceptions import ApplicationError

from activities.context import EventLog, heartbeating, identity
from activities.streaming import SectionStream
from footnoted.llm.client import ChatClient, OnText
from footnoted.llm.faults import ModelFault, Unusable
from footnoted.llm.turn import Turn
from footnoted.models.event import EventType
from footnoted.models.evidence import Passage
from footnoted.models.plan import Plan
from footnoted.models.steps import Answer, Orientation, OrientStep, PlanStep, Step, WriteStep
from footnoted.reasoning.chat import Chat
from footnoted.reasoning.extractive import Extractive
from footnoted.reasoning.planning import make_plan
from footnoted.reasoning.reasoner import Reasoner
from footnoted.store import Store

T = TypeVar("T")


class Reasoning:
    def __init__(self, store: Store, client: ChatClient) -> None:
        self._store, self._client = store, client

    @activity.defn(name="plan")
    async def plan(self, step: PlanStep) -> Answer[Plan]:
        async def work(reasoner: Reasoner) -> Plan:
            return make_plan(await reasoner.plan(step), step.job)

        return await self._answer(step, work)

    @activity.defn(name="orient")
    async def orient(self, step: OrientStep) -> Answer[Orientation]:
        async def work(reasoner: Reasoner) -> Orientation:
            found = await reasoner.orient(step, await self._passages(step, step.passage_ids))
            await EventLog(self._store, step.job.key, step.subtask.id).add(
                "oriented",
                EventType.AGENT_THINKING,
                f"{len(found.findings)} findings, {len(found.gaps)} gaps",
                findings=len(found.findings),
                gaps=found.gaps,
            )
            return found

        return await self._answer(step, work)

    @activity.defn(name="write")
    async def write(self, step: WriteStep) -> Answer[str]:
        stream = SectionStream(EventLog(self._store, step.job.key), step.section)

        async def work(reasoner: Reasoner) -> str:
            ids = (id for finding in step.findings for id in finding.passage_ids)
            text = await reasoner.write(step, await self._passages(step, ids))
            await stream.finish(text)
            return text

        return await self._answer(step, work, writes=True, on_text=stream.grow)

    async def _passages(self, step: Step, ids: Iterable[str]) -> list[Passage]:
        wanted = list(dict.fromkeys(ids))
        return await asyncio.to_thread(self._store.evidence.passages, step.job.key, wanted)

    async def _answer(
        self,
        step: Step,
        work: Callable[[Reasoner], Awaitable[T]],
        *,
        writes: bool = False,
        on_text: OnText | None = None,
    ) -> Answer[T]:
        settings = self._client.settings
        async with heartbeating():
            if not settings.llm_model:
                return Answer(value=await work(Extractive()))
            turn = Turn(
                self._client,
                step=activity.info().activity_type,
                model=(not writes and settings.llm_small_model) or settings.llm_model,
                request_id=identity(),
                asking=step.asking,
            )
            answer: Answer[T]
            try:
                answer = Answer(value=await work(Chat(turn, on_text)))
            except Unusable as unusable:
                answer = Answer(again=unusable.again, problem=str(unusable))
            except ModelFault as fault:
                raise ApplicationError(
                    str(fault), type="ModelFault", non_retryable=not fault.passing
                ) from None
            if call := turn.call:
                await EventLog(self._store, step.job.key).add(
                    "usage",
                    EventType.DATA_PROCESSING,
                    f"{call.step}: {call.input_tokens + call.output_tokens} tokens",
                    call=call.model_dump(),
                )
            return answer.model_copy(update={"call": turn.call, "caveats": turn.caveats})
