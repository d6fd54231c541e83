"""One step's turn with the model, as an activity's result or its failure."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from temporalio import activity
from temporalio.exceptions import ApplicationError

from activities.context import EventLog, heartbeating, identity
from activities.services import Services
from footnoted.llm.faults import ModelFault, Unusable
from footnoted.llm.turn import Turn
from footnoted.models.event import EventType
from footnoted.models.steps import Answer, Step

T = TypeVar("T")


async def answer(
    services: Services,
    step: Step,
    work: Callable[[Turn | None], Awaitable[T]],
    *,
    writes: bool = False,
) -> Answer[T]:
    """`work` is given no turn when there is no model to ask. `writes` picks the large model."""
    settings = services.settings
    async with heartbeating():
        if step.without_model or not settings.llm_model:
            return Answer(value=await work(None))
        turn = Turn(
            services.chat,
            step=activity.info().activity_type,
            model=(not writes and settings.llm_small_model) or settings.llm_model,
            request_id=identity(),
            asking=step.asking,
        )
        result: Answer[T]
        try:
            result = Answer(value=await work(turn))
        except Unusable as unusable:
            result = Answer(again=unusable.again, problem=str(unusable))
        except ModelFault as fault:
            raise ApplicationError(
                str(fault), type="ModelFault", non_retryable=not fault.passing
            ) from None
        if call := turn.call:
            await EventLog(services.store, step.job.key).add(
                "usage",
                EventType.DATA_PROCESSING,
                f"{call.step}: {call.input_tokens + call.output_tokens} tokens",
                call=call.model_dump(),
            )
        return result.model_copy(update={"call": turn.call, "caveats": turn.caveats})
