"""Run a step's turn with the model, and report it as the activity's result or failure."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from temporalio import activity
from temporalio.exceptions import ApplicationError

from activities.runtime.context import EventLog, heartbeating, identity
from activities.runtime.paid_steps import PaidStep
from activities.runtime.services import Services
from footnoted.errors import UsageError, coded
from footnoted.jobs.services import lacking, what_is_lacking
from footnoted.llm.choice import check_models, model_for
from footnoted.llm.faults import ModelFault, OverBudget, SettingsFault, Unusable
from footnoted.llm.turn import Turn
from footnoted.models.event import EventType
from footnoted.models.names import FailureType
from footnoted.models.request import Job
from footnoted.models.steps import Step, StepResult
from footnoted.store import Store
from footnoted.store.transcripts import Transcript

T = TypeVar("T")


async def run_with_model(
    services: Services,
    step: Step,
    work: Callable[[Turn | None], Awaitable[T]],
    *,
    writes: bool = False,
    name: str | None = None,
) -> StepResult[T]:
    """Run `work` with a turn, or with None if there is no model to ask, and record the call.

    `writes` picks the large model. `name` is the call's step in the result, which programs read,
    if that is not the activity's own name.
    """
    store, job = services.store, step.job
    async with heartbeating():
        if step.without_model:
            return StepResult(value=await work(None))
        if gone := await missing_model(services, job):
            raise gone
        if not (model := model_for(job, services.settings, writes=writes)):
            return StepResult(value=await work(None))
        if job.model or job.max_cost:
            await asyncio.to_thread(_check, services, job)
        paid = PaidStep(services, step, model)
        turn = Turn(
            services.chat,
            step=name or activity.info().activity_type,
            model=model,
            request_id=identity(),
            asking=step.asking,
            allowance=step.allowance,
            attendant=paid,
        )

        async def take_turn() -> StepResult[T]:
            try:
                result = await _outcome(work(turn))
            finally:
                await _record(store, job.key, turn)
            return result.model_copy(update={"call": turn.call, "caveats": turn.caveats})

        return await paid.run(take_turn)


async def missing_model(services: Services, job: Job) -> ApplicationError | None:
    """Return the failure that pauses a run which began with a model, if this worker has none."""
    problem = what_is_lacking(job, services.settings, for_model=True)
    # A job of release 1 does not say what it needs, but its prompts are in the store.
    may_have_asked = not (problem or services.settings.llm_model)
    if may_have_asked and await asyncio.to_thread(services.store.transcripts.exist, job.key):
        problem = lacking(["llm_model"])
    if not problem:
        return None
    cause = coded("settings_lacking")
    return ApplicationError(problem, cause, type=FailureType.SETTINGS_FAULT, non_retryable=True)


def _check(services: Services, job: Job) -> None:
    """Check the job's models against this worker's settings.

    A new run that fails the check is refused. A run that has paid for a call pauses instead, until
    the settings are corrected.
    """
    try:
        check_models(job, services.settings)
    except UsageError as error:
        has_paid = services.store.transcripts.exist(job.key)
        type = FailureType.SETTINGS_FAULT if has_paid else FailureType.USAGE_ERROR
        raise ApplicationError(str(error), error.coded, type=type, non_retryable=True) from None


async def _outcome(work: Awaitable[T]) -> StepResult[T]:
    try:
        return StepResult(value=await work)
    except Unusable as unusable:
        return StepResult(again=unusable.again, problem=str(unusable))
    except OverBudget as spent:
        return StepResult(over_budget=True, problem=str(spent))
    except ModelFault as fault:
        in_settings = isinstance(fault, SettingsFault)
        type = FailureType.SETTINGS_FAULT if in_settings else FailureType.MODEL_FAULT
        raise ApplicationError(str(fault), fault.coded, type=type, non_retryable=True) from None


async def _record(store: Store, key: str, turn: Turn) -> None:
    if sent := turn.sent:
        said = Transcript(system=sent.system, prompt=sent.prompt, reply=turn.received)
        attempt = activity.info().attempt
        await asyncio.to_thread(store.transcripts.add, key, identity(), attempt, said)
    if call := turn.call:
        await EventLog(store, key).add(
            "usage",
            EventType.DATA_PROCESSING,
            f"{call.step}: {call.input_tokens + call.output_tokens} tokens",
            call=call.model_dump(),
        )
