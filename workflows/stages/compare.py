"""Comparing two runs. Code settles what it can, and the rest goes to the model in batches."""

import asyncio

from temporalio.exceptions import FailureError

from activities.diffs import Diffs
from footnoted.models.caveat import Caveat
from footnoted.models.comparison import AdvanceDiffStep, StartDiffStep
from footnoted.models.diff import Compared
from footnoted.models.names import FailureType
from footnoted.models.writing import BatchStep
from workflows.runtime import policies
from workflows.runtime.context import RunContext
from workflows.runtime.model_calls import ModelCaller
from workflows.runtime.steps import execute, failure_type, message_or_raise


async def compare(context: RunContext, compared: Compared) -> str:
    """Return the name of the diff, which is stored with the evidence that it quotes."""
    async with context.stage("compare"):
        start = StartDiffStep(**context.step_fields, compared=compared)
        summary = "Match the claims"
        progress = await execute(Diffs.start_diff, start, policies.VERIFICATION, summary)
        while progress.diff is None:
            answers, can_go_on = await _ask(context, progress.batches)
            step = AdvanceDiffStep(
                **context.step_fields,
                comparison=progress.comparison,
                answers=answers,
                without_model=not can_go_on,
            )
            summary = "Take in the verdicts"
            progress = await execute(Diffs.advance_diff, step, policies.VERIFICATION, summary)
        return progress.diff


async def _ask(context: RunContext, batches: list[str]) -> tuple[list[str], bool]:
    """Return the names of the answers, and whether the model can be asked further."""
    job, answers = context.job, list[str]()
    # A small budget pays for some whole calls, but its equal shares might pay for none.
    at_once = 1 if job.max_tokens or job.max_cost else job.max_concurrent_agents
    for start in range(0, len(batches), at_once):
        if context.was_told_to_finish():
            return answers, False
        steps = [BatchStep(**context.step_fields, batch=b) for b in batches[start:][:at_once]]
        results = await asyncio.gather(*map(_batch, steps, context.model.shares([1] * len(steps))))
        answers += [name for names, _ in results for name in names]
        if not all(can_go_on for _, can_go_on in results):
            return answers, False
    return answers, True


async def _batch(step: BatchStep, model: ModelCaller) -> tuple[list[str], bool]:
    """This takes one call, or more if the model's context can't hold the whole batch."""
    done: list[str] = []
    while True:
        try:
            result = await model.ask(Diffs.compare_batch, step, "Compare claims")
        except FailureError as error:
            text = f"Some claims were compared without the model. {message_or_raise(error)}"
            model.caveats.add(Caveat(text=text))
            return done, failure_type(error) == FailureType.UNUSABLE_REPLY
        done.append(result.done)
        if not result.rest:
            return done, True
        step = step.model_copy(update={"batch": result.rest})
